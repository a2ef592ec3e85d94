"""`result = items[INDEX + OFFSET]`, where each item is a variable plus an offset.

Its cells are:

    INDEX OFFSET RESULT COUNT | variable offset | variable offset | ...
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import (
    FOCUS,
    because_beyond,
    because_fixed,
    because_missing,
    because_unequal,
    first_bound,
    signed_bound,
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


def post(layout: Layout, items: Sequence[Term], place: Term, result: int) -> None:
    index, offset = place

    def holds(values: Assignment) -> bool:
        chosen = values[index] + offset
        return 0 <= chosen < len(items) and values[result] == values[items[chosen][0]] + items[chosen][1]

    layout.allow_holes([index])
    if layout.span(result) <= 64 and not all(layout.is_wide(x) for x, _ in items):
        layout.allow_holes([result])
    cells = [index, offset, result, len(items), *chain.from_iterable(items)]
    watches = [x + ON_ANY for x in {index, result, *[x for x, _ in items]}]
    layout.post(propagate, cells, watches, Explainer(refute, holds))


def propagate(store: Store, own: int) -> int:
    index, result, first = store[own + INDEX], store[own + RESULT], -store[own + OFFSET]
    items = cells_from(store, own + ITEMS)
    if not within(store, index, first, first + store[own + COUNT] - 1):
        return FAILED
    base, top = store[result + MIN], store[result + MAX]
    is_one_word, wanted, least, most, reached = top - base < 64, window(store, result, base), HUGE, -HUGE, 0
    for i in range(store[index + MIN], store[index + MAX] + 1):
        if contains(store, index, i):
            x, offset = items[2 * (i - first)], items[2 * (i - first) + 1]
            low, high = store[x + MIN] + offset, store[x + MAX] + offset
            shared = wanted & window(store, x, base - offset) if is_one_word else -1
            if low <= top and base <= high and shared:
                least, most, reached = min(least, low), max(most, high), reached | shared
            elif not remove(store, index, i):
                return FAILED
    if not (within(store, result, least, most) and keep(store, result, base, reached)):
        return FAILED
    if is_fixed(store, index):
        x, offset = items[2 * (store[index + MIN] - first)], items[2 * (store[index + MIN] - first) + 1]
        low, high = store[result + MIN], store[result + MAX]
        if not (
            within(store, x, low - offset, high - offset) and keep(store, x, low - offset, window(store, result, low))
        ):
            return FAILED
    return RAN


def refute(store: Store, own: int) -> int:
    """Each item is out of the index's reach, or shares no value with the result."""
    index, result, first = store[own + INDEX], store[own + RESULT], -store[own + OFFSET]
    items, start, end = cells_from(store, own + ITEMS), 0, store[own + COUNT]
    if is_fixed(store, index) and 0 <= store[index + MIN] - first < end:
        because_fixed(store, index)
        start, end = store[index + MIN] - first, store[index + MIN] - first + 1
    for i in range(start, end):
        x, offset = items[2 * i], items[2 * i + 1]
        if contains(store, index, first + i):
            if not because_unequal(store, x, 1, offset, result):
                return False
        elif result == store[FOCUS] and first_bound(store, x, 1) + offset > store[result + MAX]:
            because_beyond(store, result, -1, signed_bound(store, result, -1))
        elif result == store[FOCUS] and offset - first_bound(store, x, -1) < store[result + MIN]:
            because_beyond(store, result, 1, signed_bound(store, result, 1))
        else:
            because_missing(store, index, first + i)
    return True
