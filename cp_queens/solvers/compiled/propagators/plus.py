"""`a + b = total + offset`. Once one variable is fixed, each hole in one of the others makes a hole in the third.

A B TOTAL OFFSET
"""

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import mirrored
from cp_queens.solvers.compiled.engine.store import FAILED, MAX, MIN, ON_ANY, RAN, Store, is_fixed, keep, window, within

A, B, TOTAL, OFFSET = range(4)
MAX_SPAN = 256
"""Holes are passed on only between domains that span less than this."""


def post(layout: Layout, a: int, b: int, total: int, offset: int) -> None:
    layout.post(propagate, (a, b, total, offset), (a + ON_ANY, b + ON_ANY, total + ON_ANY))


def propagate(store: Store, own: int) -> int:
    a, b, total, offset = store[own + A], store[own + B], store[own + TOTAL], store[own + OFFSET]
    if is_fixed(store, a):
        a, b = b, a
    if not (
        within(store, total, store[a + MIN] + store[b + MIN] - offset, store[a + MAX] + store[b + MAX] - offset)
        and within(store, a, store[total + MIN] + offset - store[b + MAX], store[total + MAX] + offset - store[b + MIN])
        and within(store, b, store[total + MIN] + offset - store[a + MAX], store[total + MAX] + offset - store[a + MIN])
    ):
        return FAILED
    start, end = store[a + MIN], store[a + MAX]
    if end - start >= MAX_SPAN:
        return RAN
    while start <= end and is_fixed(store, b):
        image = start + store[b + MIN] - offset
        both = window(store, a, start) & window(store, total, image)
        if not (keep(store, a, start, both) and keep(store, total, image, both)):
            return FAILED
        start += 64
    while start <= end and is_fixed(store, total):
        image = store[total + MIN] + offset - start - 63
        both = window(store, a, start) & mirrored(window(store, b, image))
        if not (keep(store, a, start, both) and keep(store, b, image, mirrored(both))):
            return FAILED
        start += 64
    return RAN
