"""A Numba type for several words at once, so that a SIMD kernel reads like a scalar one.

Its width and its kind of word are those of a tuple, which Numba knows at compile time. Only `pack` needs certain
instructions: AVX-512 for 512 bits, and AVX2 for 256. With one lane it is branch-free scalar code for any processor.
All else is generic, and LLVM maps it to the vectors that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_model

INDEX = ir.IntType(32)

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def widths() -> list[int]:
    """How many 32-bit words this processor can `pack`, most first."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return [width for width, needs in ((16, "+avx512f"), (8, "+avx2")) if needs in features] + [1]


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: int, bits: int) -> None:
        self.width, self.vector = width, ir.VectorType(ir.IntType(bits), width)
        super().__init__(f"Lanes({width}x{bits})")

    @classmethod
    def like(cls, lanes: Any) -> "Lanes":
        return cls(len(lanes), lanes[0].bitwidth)


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _splat(builder: Any, word: Any, vector: Any) -> Any:
    first = ir.VectorType(INDEX, vector.count)(None)
    return builder.shuffle_vector(builder.insert_element(vector(None), word, INDEX(0)), vector(None), first)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _suffix(vector: Any) -> str:
    """How the name of an LLVM function ends for this type of vector."""
    return f"v{vector.count}{vector.element}"


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, vector: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


@intrinsic
def splat(typing: Any, word: Any, lanes: Any) -> Any:
    """The same word in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value = context.cast(builder, values[0], word, types.unliteral(lanes[0]))
        return _splat(builder, value, signature.return_type.vector)

    return Lanes.like(lanes)(word, lanes), emit


@intrinsic
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array[index : index + width]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], signature.return_type.vector)
        return builder.load(address, align=4)

    return Lanes.like(lanes)(array, types.int64, lanes), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, words: Any) -> Any:
    """`array[index : index + width] = words`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, values[0], values[1], words.vector), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, words), emit


def _test(relation: str) -> Any:
    @intrinsic
    def test(typing: Any, words: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            flags = builder.icmp_unsigned(relation, values[0], words.vector(None))
            return builder.zext(builder.bitcast(flags, ir.IntType(words.width)), ir.IntType(64))

        return types.int64(words), emit

    return test


nonzero = _test("!=")
"""A bit for each lane that is not 0."""
is_zero = _test("==")
"""A bit for each lane that is 0."""


@intrinsic
def pack(typing: Any, array: Any, index: Any, words: Any, keep: Any) -> Any:
    """Store the lanes whose bit is set in `keep` side by side from `array[index]`. Rubbish follows them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, at, vector, bits = values
        width, size = words.width, words.width * words.vector.element.width
        if size == 512:
            flags = builder.bitcast(builder.trunc(bits, ir.IntType(width)), ir.VectorType(ir.IntType(1), width))
            name = f"llvm.x86.avx512.mask.compress.{_suffix(words.vector)}"
            vector = _call(builder, name, vector.type, vector, vector, flags)
        elif size == 256:  # AVX2 cannot compress, so look up the permutation of 32-bit parts that does
            parts = ir.VectorType(INDEX, 8)
            rows = [parts(sorted(range(8), key=lambda i: not kept >> i * width // 8 & 1)) for kept in range(2**width)]
            table = context.insert_unique_const(builder.module, f"packings{width}", ir.ArrayType(parts, 2**width)(rows))
            permutation = builder.load(builder.gep(table, [INDEX(0), bits]), align=4)
            vector = _call(builder, "llvm.x86.avx2.permd", parts, builder.bitcast(vector, parts), permutation)
        builder.store(vector, _address(context, builder, array, target, at, vector.type), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, words, types.int64), emit


@intrinsic
def popcounts(typing: Any, words: Any) -> Any:
    """How many bits are set in each lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.ctpop.{_suffix(words.vector)}", words.vector, values[0])

    return words(words), emit


@intrinsic
def added_up(typing: Any, words: Any) -> Any:
    """The sum of lanes of 64 bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.vector.reduce.add.{_suffix(words.vector)}", words.vector.element, values[0])

    return types.int64(words), emit


@intrinsic
def popcount(typing: Any, word: Any) -> Any:
    return types.int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest(typing: Any, word: Any) -> Any:
    """The place of the lowest set bit of a 64-bit word that is not 0."""
    return types.int64(word), lambda context, builder, signature, values: builder.cttz(values[0], ir.IntType(1)(1))


def _define(operation: Callable[..., Any], instruction: Callable[..., Any]) -> None:
    @intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        return a(a, b), lambda context, builder, signature, values: instruction(builder, *values)

    overload(operation)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Lanes) and a == b else None)


def _shift(instruction: Callable[..., Any]) -> Callable[..., Any]:
    """LLVM leaves a shift by the word's length or more undefined. This gives 0, as the processor's vector shifts do."""

    def shift(builder: Any, words: Any, places: Any) -> Any:
        word = words.type.element
        within = builder.icmp_unsigned("<", places, _splat(builder, word(word.width), places.type))
        return builder.select(within, instruction(builder, words, places), words.type(None))

    return shift


_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.add, ir.IRBuilder.add)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.lshift, _shift(ir.IRBuilder.shl))
_define(operator.rshift, _shift(ir.IRBuilder.lshr))
