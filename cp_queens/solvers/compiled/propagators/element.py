"""`result = items[index]`, where the items are variables.

Its cells are:

    INDEX RESULT COUNT | item item ...
"""

from collections.abc import Sequence

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import cells_from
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

INDEX, RESULT, COUNT, ITEMS = range(4)


def post(layout: Layout, items: Sequence[int], index: int, result: int) -> None:
    layout.post(propagate, [index, result, len(items), *items], [x + ON_ANY for x in {index, result, *items}])


def propagate(store: Store, own: int) -> int:
    index, result, items = store[own + INDEX], store[own + RESULT], cells_from(store, own + ITEMS)
    if not within(store, index, 0, store[own + COUNT] - 1):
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
