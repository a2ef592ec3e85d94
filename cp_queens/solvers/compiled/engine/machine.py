"""Single machine instructions that Numba has no name for. A word is 64 bits, and a store is a pointer to words."""

from typing import Any

from llvmlite import ir
from numba import types

from cp_queens.solvers.compiled.lanes import intrinsic, lowest, popcount

__all__ = [
    "call",
    "cells_at",
    "cells_from",
    "floats_at",
    "highest",
    "lowest",
    "mirrored",
    "popcount",
    "shift_down",
    "straddle",
]

WORD = ir.IntType(64)


@intrinsic
def highest(typing: Any, word: Any) -> Any:
    """The place of the highest set bit of a word that is not 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(WORD(63), builder.ctlz(values[0], ir.IntType(1)(1)))

    return types.int64(types.int64), emit


@intrinsic
def shift_down(typing: Any, word: Any, places: Any) -> Any:
    """`word >> places` for 0 to 63 places, with zeros coming in at the top."""
    return types.int64(types.int64, types.int64), lambda context, builder, signature, values: builder.lshr(*values)


@intrinsic
def straddle(typing: Any, upper: Any, lower: Any, place: Any) -> Any:
    """The 64 bits that start at bit `place % 64` of the lower word, and go on in the upper one."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.call(
            builder.module.declare_intrinsic("llvm.fshr", [WORD], ir.FunctionType(WORD, [WORD] * 3)), values
        )

    return types.int64(types.int64, types.int64, types.int64), emit


@intrinsic
def mirrored(typing: Any, word: Any) -> Any:
    """The bits in reverse order."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.bitreverse(values[0])


@intrinsic
def cells_from(typing: Any, store: Any, start: Any) -> Any:
    """`store[start:]`."""
    return store(store, types.int64), lambda context, builder, signature, values: builder.gep(values[0], values[1:])


@intrinsic
def cells_at(typing: Any, address: Any) -> Any:
    """The array of words that starts at an address."""
    return types.CPointer(types.int64)(types.int64), _as_pointer


@intrinsic
def floats_at(typing: Any, address: Any) -> Any:
    return types.CPointer(types.float64)(types.int64), _as_pointer


def _as_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.inttoptr(values[0], context.get_value_type(signature.return_type))


@intrinsic
def call(typing: Any, address: Any, arguments: Any) -> Any:
    """Call the kernel at an address with a tuple of arguments. So each kernel is compiled and cached on its own."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        given = [builder.extract_value(values[1], i) for i in range(len(arguments))]
        kind = ir.FunctionType(WORD, [each.type for each in given])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), given)

    return types.int64(types.int64, arguments), emit
