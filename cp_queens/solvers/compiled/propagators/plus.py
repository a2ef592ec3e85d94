"""`a + b = total + offset`. Once one variable is fixed, each hole in one of the others makes a hole in the third.

The variables are distinct, unless they are fixed.

    A B TOTAL OFFSET
"""

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import mirrored
from cp_queens.solvers.compiled.engine.store import (
    ENTAILED,
    FAILED,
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

A, B, TOTAL, OFFSET = range(4)
MAX_SPAN = 256
"""Holes are passed on only between domains that span less than this."""


def post(layout: Layout, a: int, b: int, total: int, offset: int) -> None:
    layout.post(propagate, (a, b, total, offset), (a + ON_ANY, b + ON_ANY, total + ON_ANY))


def propagate(store: Store, own: int) -> int:
    a, b, total, offset = store[own + A], store[own + B], store[own + TOTAL], store[own + OFFSET]
    if is_fixed(store, a):
        a, b = b, a
    low, high = store[a + MIN], store[a + MAX]
    if not within(store, total, low + store[b + MIN] - offset, high + store[b + MAX] - offset):
        return FAILED
    if is_fixed(store, b) and high - low < MAX_SPAN:
        while low <= high:
            image = low + store[b + MIN] - offset
            both = window(store, a, low) & window(store, total, image)
            if not (keep(store, a, low, both) and keep(store, total, image, both)):
                return FAILED
            low += 64
        return ENTAILED if is_fixed(store, a) and is_fixed(store, total) else SETTLED
    least, most = store[total + MIN] + offset, store[total + MAX] + offset
    if not within(store, b, least - high, most - low):
        return FAILED
    if least == most and high - low < MAX_SPAN:
        while low <= high:
            image = least - low - 63
            both = window(store, a, low) & mirrored(window(store, b, image))
            if not (keep(store, a, low, both) and keep(store, b, image, mirrored(both))):
                return FAILED
            low += 64
        return ENTAILED if is_fixed(store, a) and is_fixed(store, b) else SETTLED
    return RAN if within(store, a, least - store[b + MAX], most - store[b + MIN]) else FAILED
