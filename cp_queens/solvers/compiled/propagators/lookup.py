"""`result = numbers[index + OFFSET]`: an `Element` whose items are constants.

Its cells are:

    INDEX OFFSET RESULT COUNT | number number ...
"""

from collections.abc import Sequence

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from, lowest
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_fixed, because_missing
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    HUGE,
    MAX,
    MIN,
    ON_ANY,
    SETTLED,
    Store,
    contains,
    is_fixed,
    keep,
    window,
    within,
)

INDEX, OFFSET, RESULT, COUNT, NUMBERS = range(5)


def post(layout: Layout, numbers: Sequence[int], place: Term, result: int) -> None:
    index, offset = place

    def holds(values: Assignment) -> bool:
        return 0 <= values[index] + offset < len(numbers) and values[result] == numbers[values[index] + offset]

    layout.allow_holes([index])
    cells = [index, offset, result, len(numbers), *numbers]
    layout.post(propagate, cells, (index + ON_ANY, result + ON_ANY), Explainer(refute, holds))


def propagate(store: Store, own: int) -> int:
    index, offset, result = store[own + INDEX], store[own + OFFSET], store[own + RESULT]
    numbers = cells_from(store, own + NUMBERS + offset)
    if not within(store, index, -offset, store[own + COUNT] - 1 - offset):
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


def refute(store: Store, own: int) -> int:
    """Each number is missing from the result, or out of the index's reach."""
    index, offset, result = store[own + INDEX], store[own + OFFSET], store[own + RESULT]
    numbers, first, last = cells_from(store, own + NUMBERS + offset), -offset, store[own + COUNT] - 1 - offset
    if is_fixed(store, index) and first <= store[index + MIN] <= last:
        because_fixed(store, index)
        first = last = store[index + MIN]
    for i in range(first, last + 1):
        is_possible = contains(store, result, numbers[i])
        if not contains(store, index, i) and (is_possible or result != store[FOCUS]):
            because_missing(store, index, i)
        elif is_possible:
            return False
        else:
            because_missing(store, result, numbers[i])
    return True
