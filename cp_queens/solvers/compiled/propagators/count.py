"""A variable is the number of true literals. This is what `Count` and `GlobalCardinality` become.

    TOTAL COUNT OPEN TRUE | variable relation number | ...

The first OPEN literals are undecided, and TRUE of the others are true.
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.literals import Literal, can_be, holds, make, when_false, when_true
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_at_least, because_at_most, because_literal
from cp_queens.solvers.compiled.engine.store import ENTAILED, FAILED, MAX, MIN, ON_MAX, ON_MIN, RAN, Store, save, within

TOTAL, COUNT, OPEN, TRUE, LITERALS = range(5)


def post(layout: Layout, literals: Sequence[Literal], total: int) -> None:
    watches = [*{*map(when_true, literals), *map(when_false, literals)}, total + ON_MIN, total + ON_MAX]
    explainer = Explainer(refute, lambda values: values[total] == sum(holds(each, values) for each in literals))
    layout.post(propagate, [total, len(literals), len(literals), 0, *chain.from_iterable(literals)], watches, explainer)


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


def refute(store: Store, own: int) -> int:
    """Too many literals are true, or too many are false. Those that were decided first stand last."""
    total, count, true, false = store[own + TOTAL], store[own + COUNT], 0, 0
    first, last = own + LITERALS, own + LITERALS + 3 * (count - 1)
    for literal in range(first, last + 1, 3):
        true, false = true + (not can_be(store, literal, False)), false + (not can_be(store, literal, True))
    truth = true > store[total + MAX]
    if truth:
        because_at_most(store, total, store[total + MAX])
        needed = store[total + MAX] + 1
    else:
        because_at_least(store, total, store[total + MIN])
        needed = count - store[total + MIN] + 1
    for is_focus in (True, False):
        for literal in range(last, first - 1, -3):
            if needed > 0 and (store[literal] == store[FOCUS]) == is_focus and not can_be(store, literal, not truth):
                because_literal(store, literal, truth)
                needed -= 1
    return needed <= 0  # type: ignore[no-any-return]
