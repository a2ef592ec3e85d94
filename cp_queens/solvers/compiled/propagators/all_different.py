"""No two terms are equal, where a term is a variable plus an offset. A fixed term takes its value from the others.

    OPEN COUNT HAS_WIDE SPARE | variable offset | variable offset | ...

The first OPEN terms have not been seen fixed. The value SPARE may repeat.
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_fixed
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    HUGE,
    MIN,
    ON_FIX,
    SETTLED,
    Store,
    is_fixed,
    remove,
    save,
    swap_pairs,
)

OPEN, COUNT, HAS_WIDE, SPARE, TERMS = range(5)


def post(layout: Layout, terms: Sequence[Term], spare: int | None = None) -> None:
    def holds(values: Assignment) -> bool:
        taken = [values[x] + offset for x, offset in terms if values[x] + offset != spare]
        return len(set(taken)) == len(taken)

    layout.allow_holes(x for x, _ in terms)
    has_wide = any(layout.is_wide(x) for x, _ in terms)
    cells = [len(terms), len(terms), has_wide, HUGE if spare is None or abs(spare) > HUGE else spare]
    layout.post(
        propagate, [*cells, *chain.from_iterable(terms)], [x + ON_FIX for x, _ in terms], Explainer(refute, holds)
    )


def propagate(store: Store, own: int) -> int:
    terms, count, i = cells_from(store, own + TERMS), store[own + OPEN], 0
    while i < count:
        if not is_fixed(store, terms[2 * i]):
            i += 1
            continue
        value, count = store[terms[2 * i] + MIN] + terms[2 * i + 1], count - 1
        swap_pairs(terms, i, count)
        if value != store[own + SPARE]:
            # A wide variable may have kept a value that was taken, so it is compared with the fixed terms too.
            for j in range(store[own + COUNT] if store[own + HAS_WIDE] else count):
                if j != count and not remove(store, terms[2 * j], value - terms[2 * j + 1]):
                    return FAILED
            i = 0
    if count != store[own + OPEN]:
        save(store, own + OPEN, count)
    return SETTLED


def refute(store: Store, own: int) -> int:
    """The focus is fixed to the value of another term."""
    terms, x = cells_from(store, own + TERMS), store[FOCUS]
    for i in range(store[own + COUNT]):
        value = store[x + MIN] + terms[2 * i + 1]
        if terms[2 * i] == x and is_fixed(store, x) and value != store[own + SPARE]:
            for j in range(store[own + COUNT] - 1, -1, -1):
                y = terms[2 * j]
                if store[y + MIN] + terms[2 * j + 1] == value and is_fixed(store, y) and j != i:
                    because_fixed(store, x)
                    because_fixed(store, y)
                    return True
    return False
