"""`result = a * b`. It reasons on bounds. Division is stated with it: `x = quotient * divisor + remainder`.

Its cells are:

    A B RESULT
"""

from typing import Any

from cp_queens.solvers.compiled.engine.layout import Layout, on_bounds, require_fit
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, RAN, Store, remove, within
from cp_queens.solvers.jit import inlined

A, B, RESULT = range(3)


def post(layout: Layout, a: int, b: int, result: int) -> None:
    require_fit(layout.magnitude([a]) * layout.magnitude([b]))
    layout.post(propagate, (a, b, result), on_bounds({a, b, result}))


def propagate(store: Store, own: int) -> int:
    a, b, result = store[own + A], store[own + B], store[own + RESULT]
    least, most = HUGE, -HUGE
    for corner in range(4):
        value = store[a + MIN + (corner & 1)] * store[b + MIN + (corner >> 1)]
        least, most = min(least, value), max(most, value)
    if not within(store, result, max(least, 0) if a == b else least, most):
        return FAILED
    for _ in range(2):
        if not _divide(store, result, a, b):
            return FAILED
        a, b = b, a
    return RAN


@inlined
def _divide(store: Store, result: int, known: int, factor: int) -> Any:
    """Narrow one factor to the quotients of the result and the other factor."""
    low, high = store[result + MIN], store[result + MAX]
    if store[known + MIN] <= 0 <= store[known + MAX]:
        reach = max(-low, high)
        return low <= 0 <= high or (remove(store, known, 0) and within(store, factor, -reach, reach))
    least, most = HUGE, -HUGE
    for corner in range(4):
        dividend, divisor = high if corner & 1 else low, store[known + MIN + (corner >> 1)]
        least, most = min(least, -(-dividend // divisor)), max(most, dividend // divisor)
    return within(store, factor, least, most)
