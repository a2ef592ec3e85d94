"""Counts the values that the open terms of an AllDifferent have left.

With fewer values than terms it fails. With just as many, every value must be taken, so a value that only one term
has goes to that term.

    OPEN FIRST_VALUE LAST_VALUE | variable offset | variable offset | ...
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Layout, Term
from cp_queens.solvers.compiled.engine.machine import cells_from, highest, lowest, popcount
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    ON_ANY,
    RAN,
    SETTLED,
    Store,
    is_fixed,
    save,
    swap_pairs,
    window,
    within,
)
from cp_queens.solvers.jit import inlined

OPEN, FIRST_VALUE, LAST_VALUE, TERMS = range(4)


def post(layout: Layout, terms: Sequence[Term]) -> None:
    """It is left out where there are so many spare values that it would seldom prune."""
    first = min([layout.bounds(x)[0] + offset for x, offset in terms], default=0)
    last = max([layout.bounds(x)[1] + offset for x, offset in terms], default=0)
    if len(terms) > 2 and last - first < len(terms) + len(terms) // 4:
        cells = [len(terms), first, last, *chain.from_iterable(terms)]
        layout.post(propagate, cells, [x + ON_ANY for x, _ in terms], effort=len(terms) * (2 + (last - first) // 32))


def propagate(store: Store, own: int) -> int:
    terms, count = cells_from(store, own + TERMS), store[own + OPEN]
    for i in range(count - 1, -1, -1):
        if is_fixed(store, terms[2 * i]):
            count -= 1
            swap_pairs(terms, i, count)
    if count != store[own + OPEN]:
        save(store, own + OPEN, count)
    values = any_single = 0
    for start in range(store[own + FIRST_VALUE], store[own + LAST_VALUE] + 1, 64):
        some, single = _tally(store, terms, count, start)
        values, any_single = values + popcount(some), any_single | single
    if values != count or not any_single:
        return SETTLED if values >= count else FAILED
    for start in range(store[own + FIRST_VALUE], store[own + LAST_VALUE] + 1, 64):
        _, single = _tally(store, terms, count, start)
        for i in range(count):
            x, x_start = terms[2 * i], start - terms[2 * i + 1]
            mine = window(store, x, x_start) & single
            if mine and not within(store, x, x_start + highest(mine), x_start + lowest(mine)):
                return FAILED
    return RAN


@inlined
def _tally(store: Store, terms: Any, count: int, start: int) -> tuple[int, int]:
    """Of 64 values, those that some term has, and those that exactly one has."""
    once = twice = 0
    for i in range(count):
        bits = window(store, terms[2 * i], start - terms[2 * i + 1])
        once, twice = once | bits, twice | once & bits
    return once, once & ~twice
