"""A Numba type for several 32-bit words at once, so that a SIMD kernel reads like a scalar one.

Its width is the length of a tuple, which Numba knows at compile time: 16 for AVX-512, 8 for AVX2, and 1 for
branch-free scalar code on any other processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import models, overload, register_model

WORD = ir.IntType(32)

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def widths() -> list[int]:
    """The widths that this processor can run, widest first."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    return [width for width, needs in ((16, "+avx512f"), (8, "+avx2")) if needs in features] + [1]


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(WORD, lanes.width))


def _splat(builder: Any, word: Any, width: int) -> Any:
    vector = ir.VectorType(WORD, width)
    return builder.shuffle_vector(builder.insert_element(vector(None), word, WORD(0)), vector(None), vector(None))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any, width: int) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), ir.VectorType(WORD, width).as_pointer())


@intrinsic
def splat(typing: Any, word: Any, lanes: Any) -> Any:
    """The same word in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _splat(builder, context.cast(builder, values[0], word, types.uint32), len(lanes))

    return Lanes(len(lanes))(word, lanes), emit


@intrinsic
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`array[index : index + width]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[0], values[1], len(lanes)), align=4)

    return Lanes(len(lanes))(array, types.int64, lanes), emit


@intrinsic
def nonzero(typing: Any, words: Any) -> Any:
    """A bit for each lane that is not 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = builder.icmp_unsigned("!=", values[0], values[0].type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(words.width)), ir.IntType(64))

    return types.int64(words), emit


@intrinsic
def pack(typing: Any, array: Any, index: Any, words: Any, keep: Any) -> Any:
    """Store the lanes whose bit is set in `keep` side by side from `array[index]`. Rubbish follows them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        target, at, vector, bits = values
        if words.width == 16:
            flags = builder.bitcast(builder.trunc(bits, ir.IntType(16)), ir.VectorType(ir.IntType(1), 16))
            vector = _call(builder, "llvm.x86.avx512.mask.compress.v16i32", vector.type, vector, vector, flags)
        elif words.width == 8:  # AVX2 cannot compress, so look up the permutation that does
            rows = [vector.type(sorted(range(8), key=lambda lane: not kept >> lane & 1)) for kept in range(256)]
            table = context.insert_unique_const(builder.module, "packings", ir.ArrayType(vector.type, 256)(rows))
            permutation = builder.load(builder.gep(table, [WORD(0), bits]), align=4)
            vector = _call(builder, "llvm.x86.avx2.permd", vector.type, vector, permutation)
        builder.store(vector, _address(context, builder, array, target, at, words.width), align=4)
        return context.get_dummy_value()

    return types.none(array, types.int64, words, types.int64), emit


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
    """LLVM leaves a shift by 32 or more undefined. This gives 0, as the processor's vector shifts do."""

    def shift(builder: Any, words: Any, places: Any) -> Any:
        within = builder.icmp_unsigned("<", places, _splat(builder, WORD(32), places.type.count))
        return builder.select(within, instruction(builder, words, places), words.type(None))

    return shift


_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.sub, ir.IRBuilder.sub)
_define(operator.lshift, _shift(ir.IRBuilder.shl))
_define(operator.rshift, _shift(ir.IRBuilder.lshr))
