"""A variable is the number of true literals. This is what `Count` and `GlobalCardinality` become.

    TOTAL OPEN TRUE | variable relation number | ...

The first OPEN literals are undecided, and TRUE of the others are true.
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.literals import Literal, can_be, make, when_false, when_true
from cp_queens.solvers.compiled.engine.store import ENTAILED, FAILED, MAX, MIN, ON_MAX, ON_MIN, RAN, Store, save, within

TOTAL, OPEN, TRUE, LITERALS = range(4)


def post(layout: Layout, literals: Sequence[Literal], total: int) -> None:
    watches = [*{*map(when_true, literals), *map(when_false, literals)}, total + ON_MIN, total + ON_MAX]
    layout.post(propagate, [total, len(literals), 0, *chain.from_iterable(literals)], watches)


def propagate(store: Store, own: int) -> int:
    total, undecided, true = store[own + TOTAL], store[own + OPEN], store[own + TRUE]
    for i in range(undecided - 1, -1, -1):
        literal = own + LITERALS + 3 * i
        can_fail = can_be(store, literal, False)
        if not (can_fail and can_be(store, literal, True)):
            undecided, true = undecided - 1, true + (not can_fail)
            last = own + LITERALS + 3 * undecided
            for cell in range(3):
                store[last + cell], store[literal + cell] = store[literal + cell], store[last + cell]
    if undecided != store[own + OPEN]:
        save(store, own + OPEN, undecided)
        save(store, own + TRUE, true)
    if not within(store, total, true, true + undecided):
        return FAILED
    needs_all = store[total + MIN] == true + undecided
    if needs_all or store[total + MAX] == true:
        for i in range(undecided):
            if not make(store, own + LITERALS + 3 * i, needs_all):
                return FAILED
    return RAN if undecided else ENTAILED
