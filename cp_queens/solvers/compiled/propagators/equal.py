"""If a literal is true, `y = sign * x + shift`, where the sign is 1 or -1. Each hole in one makes a hole in the other.

Its cells are:

    CONDITION (three cells) X SIGN SHIFT Y
"""

from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.literals import Assignment, Literal, can_be, holds, make, when_true
from cp_queens.solvers.compiled.engine.machine import mirrored
from cp_queens.solvers.compiled.engine.reasons import because_literal, because_unequal, signed_bound
from cp_queens.solvers.compiled.engine.store import (
    ENTAILED,
    FAILED,
    IS_WIDE,
    MAX,
    MIN,
    ON_ANY,
    RAN,
    SETTLED,
    Store,
    is_fixed,
    keep,
    window,
    within,
)
from cp_queens.solvers.jit import inlined

CONDITION, X, SIGN, SHIFT, Y = 0, 3, 4, 5, 6
MAX_SPAN = 256
"""Holes are looked at only while the bounds are nearer than this."""


def post(layout: Layout, condition: Literal, x: int, sign: int, shift: int, y: int) -> None:
    def is_kept(values: Assignment) -> bool:
        return not holds(condition, values) or values[y] == sign * values[x] + shift

    if not (layout.is_wide(x) and layout.is_wide(y)):
        layout.allow_holes(each for each in (x, y) if layout.span(each) <= MAX_SPAN)
    watches = when_true(condition), x + ON_ANY, y + ON_ANY
    layout.post(propagate, (*condition, x, sign, shift, y), watches, Explainer(refute, is_kept))


def propagate(store: Store, own: int) -> int:
    if not can_be(store, own + CONDITION, True):
        return ENTAILED
    x, sign, shift, y = store[own + X], store[own + SIGN], store[own + SHIFT], store[own + Y]
    low = max(signed_bound(store, x, sign) + shift, store[y + MIN])
    high = min(shift - signed_bound(store, x, -sign), store[y + MAX])
    sees_holes = high - low < MAX_SPAN and not (store[x + IS_WIDE] and store[y + IS_WIDE])
    if can_be(store, own + CONDITION, False):
        for start in range(low, high + 1, 64):
            if not sees_holes or _shared(store, own, start):
                return SETTLED
        return ENTAILED if make(store, own + CONDITION, False) else FAILED
    least, most = (low - shift, high - shift) if sign > 0 else (shift - high, shift - low)
    if not (within(store, y, low, high) and within(store, x, least, most)):
        return FAILED
    if not sees_holes:
        return (
            SETTLED
            if (store[y + MIN], store[y + MAX], store[x + MIN], store[x + MAX]) == (low, high, least, most)
            else RAN
        )
    for start in range(low, high + 1, 64):
        both = _shared(store, own, start)
        if not keep(store, y, start, both):
            return FAILED
        if not (
            keep(store, x, start - shift, both) if sign > 0 else keep(store, x, shift - start - 63, mirrored(both))
        ):
            return FAILED
    return ENTAILED if is_fixed(store, x) and is_fixed(store, y) else RAN


@inlined
def _shared(store: Store, own: int, start: int) -> Any:
    """The values of `y` from `start` to `start + 63` that have a value of `x` to go with them."""
    x, shift = store[own + X], store[own + SHIFT]
    image = window(store, x, start - shift) if store[own + SIGN] > 0 else mirrored(window(store, x, shift - start - 63))
    return image & window(store, store[own + Y], start)


def refute(store: Store, own: int) -> int:
    if can_be(store, own + CONDITION, False):
        return False
    because_literal(store, own + CONDITION, True)
    return because_unequal(store, store[own + X], store[own + SIGN], store[own + SHIFT], store[own + Y])  # type: ignore[no-any-return]
