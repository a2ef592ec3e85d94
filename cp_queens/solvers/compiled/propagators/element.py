"""`result = items[index + OFFSET]`, where the items are variables.

Its cells are:

    INDEX OFFSET RESULT COUNT | item item ...
"""

from collections.abc import Sequence

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import (
    because_fixed,
    because_missing,
    because_unequal,
)
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    HUGE,
    MAX,
    MIN,
    ON_ANY,
    RAN,
    Store,
    contains,
    is_fixed,
    keep,
    remove,
    window,
    within,
)

INDEX, OFFSET, RESULT, COUNT, ITEMS = range(5)


def post(layout: Layout, items: Sequence[int], place: Term, result: int) -> None:
    index, offset = place

    def holds(values: Assignment) -> bool:
        return 0 <= values[index] + offset < len(items) and values[result] == values[items[values[index] + offset]]

    layout.allow_holes([index])
    watches = [x + ON_ANY for x in {index, result, *items}]
    layout.post(propagate, [index, offset, result, len(items), *items], watches, Explainer(refute, holds))


def propagate(store: Store, own: int) -> int:
    index, offset, result = store[own + INDEX], store[own + OFFSET], store[own + RESULT]
    items = cells_from(store, own + ITEMS + offset)
    if not within(store, index, -offset, store[own + COUNT] - 1 - offset):
        return FAILED
    base, top = store[result + MIN], store[result + MAX]
    is_one_word, wanted, least, most, reached = top - base < 64, window(store, result, base), HUGE, -HUGE, 0
    for i in range(store[index + MIN], store[index + MAX] + 1):
        if contains(store, index, i):
            low, high, shared = store[items[i] + MIN], store[items[i] + MAX], wanted & window(store, items[i], base)
            if low <= top and base <= high and (shared or not is_one_word):
                least, most, reached = min(least, low), max(most, high), reached | shared
            elif not remove(store, index, i):
                return FAILED
    if not (within(store, result, least, most) and (not is_one_word or keep(store, result, base, reached))):
        return FAILED
    if is_fixed(store, index):
        item, low, high = items[store[index + MIN]], store[result + MIN], store[result + MAX]
        if not (within(store, item, low, high) and keep(store, item, low, window(store, result, low))):
            return FAILED
    return RAN


def refute(store: Store, own: int) -> int:
    """Each item is out of the index's reach, or shares no value with the result."""
    index, offset, result = store[own + INDEX], store[own + OFFSET], store[own + RESULT]
    items, first, last = cells_from(store, own + ITEMS + offset), -offset, store[own + COUNT] - 1 - offset
    if is_fixed(store, index) and first <= store[index + MIN] <= last:
        because_fixed(store, index)
        first = last = store[index + MIN]
    for i in range(first, last + 1):
        if not contains(store, index, i):
            because_missing(store, index, i)
        elif not because_unequal(store, items[i], 1, 0, result):
            return False
    return True
