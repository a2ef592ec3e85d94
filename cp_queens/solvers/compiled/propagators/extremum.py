"""`result` is the largest of some variables, or with a sign of -1 the smallest. It reasons on bounds.

Its cells are:

    RESULT SIGN COUNT | variable variable ...
"""

from collections.abc import Sequence
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, on_bounds
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_beyond
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, RAN, Store, within
from cp_queens.solvers.jit import inlined

RESULT, SIGN, COUNT, TERMS = range(4)


def post(layout: Layout, terms: Sequence[int], result: int, sign: int) -> None:
    explainer = Explainer(refute, lambda values: sign * values[result] == max(sign * values[x] for x in terms))
    layout.post(propagate, [result, sign, len(terms), *terms], on_bounds([result, *terms]), explainer)


def propagate(store: Store, own: int) -> int:
    result, sign, terms = store[own + RESULT], store[own + SIGN], cells_from(store, own + TERMS)
    floor, ceiling = _signed_bounds(store, result, sign)
    least, most, reaching, last = -HUGE, -HUGE, 0, 0
    for i in range(store[own + COUNT]):
        if not _signed_within(store, terms[i], sign, -HUGE, ceiling):
            return FAILED
        low, high = _signed_bounds(store, terms[i], sign)
        least, most = max(least, low), max(most, high)
        if high >= floor:
            reaching, last = reaching + 1, terms[i]
    if reaching == 1 and not _signed_within(store, last, sign, floor, HUGE):
        return FAILED
    return RAN if _signed_within(store, result, sign, least, most) else FAILED


def refute(store: Store, own: int) -> int:
    """One term is past the result, or all fall short of it."""
    result, sign, terms = store[own + RESULT], store[own + SIGN], cells_from(store, own + TERMS)
    floor, ceiling = _signed_bounds(store, result, sign)
    most, limit = -HUGE, floor
    for i in range(store[own + COUNT]):
        low, high = _signed_bounds(store, terms[i], sign)
        if low > ceiling:
            between = ceiling + 1 if result == store[FOCUS] else low
            because_beyond(store, terms[i], sign, between)
            because_beyond(store, result, -sign, 1 - between)
            return True
        most = max(most, high)
    if result != store[FOCUS]:
        limit = most + 1
    because_beyond(store, result, sign, limit)
    for i in range(store[own + COUNT]):
        because_beyond(store, terms[i], -sign, 1 - limit)
    return most < floor  # type: ignore[no-any-return]


@inlined
def _signed_bounds(store: Store, x: int, sign: int) -> Any:
    return (store[x + MIN], store[x + MAX]) if sign > 0 else (-store[x + MAX], -store[x + MIN])


@inlined
def _signed_within(store: Store, x: int, sign: int, low: int, high: int) -> Any:
    return within(store, x, low if sign > 0 else -high, high if sign > 0 else -low)
