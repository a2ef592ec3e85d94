"""`result = numbers[index]`: an `Element` whose items are constants.

Its cells are:

    INDEX RESULT COUNT | number number ...
"""

from collections.abc import Sequence

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.machine import cells_from, lowest
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    HUGE,
    MAX,
    MIN,
    ON_ANY,
    SETTLED,
    Store,
    contains,
    keep,
    window,
    within,
)

INDEX, RESULT, COUNT, NUMBERS = range(4)


def post(layout: Layout, numbers: Sequence[int], index: int, result: int) -> None:
    layout.post(propagate, [index, result, len(numbers), *numbers], (index + ON_ANY, result + ON_ANY))


def propagate(store: Store, own: int) -> int:
    index, result, numbers = store[own + INDEX], store[own + RESULT], cells_from(store, own + NUMBERS)
    if not within(store, index, 0, store[own + COUNT] - 1):
        return FAILED
    start, base, least, most, reached = store[index + MIN], store[result + MIN], HUGE, -HUGE, 0
    while start <= store[index + MAX]:
        places = kept = window(store, index, start)
        while places:
            number = numbers[start + lowest(places)]
            if contains(store, result, number):
                least, most = min(least, number), max(most, number)
                reached |= (number - base < 64) << ((number - base) & 63)
            else:
                kept ^= places & -places
            places &= places - 1
        if not keep(store, index, start, kept):
            return FAILED
        start += 64
    if not (within(store, result, least, most) and (most - base >= 64 or keep(store, result, base, reached))):
        return FAILED
    return SETTLED
