"""`result` is the largest of some variables, or with a sign of -1 the smallest. It reasons on bounds.

Its cells are:

    RESULT SIGN COUNT | variable variable ...
"""

from collections.abc import Sequence
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Layout, on_bounds
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, RAN, Store, within
from cp_queens.solvers.jit import inlined

RESULT, SIGN, COUNT, TERMS = range(4)


def post(layout: Layout, terms: Sequence[int], result: int, sign: int) -> None:
    layout.post(propagate, [result, sign, len(terms), *terms], on_bounds([result, *terms]))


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


@inlined
def _signed_bounds(store: Store, x: int, sign: int) -> Any:
    return (store[x + MIN], store[x + MAX]) if sign > 0 else (-store[x + MAX], -store[x + MIN])


@inlined
def _signed_within(store: Store, x: int, sign: int, low: int, high: int) -> Any:
    return within(store, x, low if sign > 0 else -high, high if sign > 0 else -low)
