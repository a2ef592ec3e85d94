"""The bounds of a wide variable are among some values, which stand in rising order.

Its cells are:

    VARIABLE COUNT | value value ...
"""

from collections.abc import Sequence
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, on_bounds
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import because_at_least, because_at_most
from cp_queens.solvers.compiled.engine.store import FAILED, MAX, MIN, SETTLED, Store, within
from cp_queens.solvers.jit import inlined

VARIABLE, COUNT, VALUES = range(3)


def post(layout: Layout, x: int, values: Sequence[int]) -> None:
    layout.post(propagate, [x, len(values), *values], on_bounds([x]), Explainer(refute, lambda each: each[x] in values))


def propagate(store: Store, own: int) -> int:
    x, count, values = store[own + VARIABLE], store[own + COUNT], cells_from(store, own + VALUES)
    first, end = _count_below(values, count, store[x + MIN]), _count_below(values, count, store[x + MAX] + 1)
    return SETTLED if first < end and within(store, x, values[first], values[end - 1]) else FAILED


def refute(store: Store, own: int) -> int:
    """The variable lies between two of the values."""
    x, count, values = store[own + VARIABLE], store[own + COUNT], cells_from(store, own + VALUES)
    first = _count_below(values, count, store[x + MIN])
    if first > 0:
        because_at_least(store, x, values[first - 1] + 1)
    if first < count:
        because_at_most(store, x, values[first] - 1)
    return first == count or values[first] > store[x + MAX]  # type: ignore[no-any-return]


@inlined
def _count_below(values: Any, count: int, limit: int) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < limit else (low, middle)
    return low
