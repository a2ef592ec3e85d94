"""`result = a * b`. It reasons on bounds. Division is stated with it: `x = quotient * divisor + remainder`.

Its cells are:

    A B RESULT
"""

from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, on_bounds, require_fit
from cp_queens.solvers.compiled.engine.reasons import because_at_least, because_at_most
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, RAN, Store, remove, within
from cp_queens.solvers.jit import inlined

A, B, RESULT = range(3)


def post(layout: Layout, a: int, b: int, result: int) -> None:
    require_fit(layout.magnitude([a]) * layout.magnitude([b]))
    explainer = Explainer(refute, lambda values: values[result] == values[a] * values[b])
    layout.post(propagate, (a, b, result), on_bounds({a, b, result}), explainer)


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


def refute(store: Store, own: int) -> int:
    """With factors that are not negative, their product is too large or too small."""
    a, b, result = store[own + A], store[own + B], store[own + RESULT]
    if store[a + MIN] < 0 or store[b + MIN] < 0:
        return False
    if store[a + MIN] * store[b + MIN] > store[result + MAX]:
        because_at_least(store, a, store[a + MIN])
        because_at_least(store, b, store[b + MIN])
        because_at_most(store, result, store[a + MIN] * store[b + MIN] - 1)
        return True
    most = store[a + MAX] * store[b + MAX]
    because_at_least(store, result, most + 1)
    for x, other in ((a, b), (b, a)):
        if store[other + MAX] > 0 or (x == a and store[a + MAX] == 0):  # a factor of 0 is enough
            because_at_least(store, x, 0)
            because_at_most(store, x, store[x + MAX])
    return most < store[result + MIN]  # type: ignore[no-any-return]
