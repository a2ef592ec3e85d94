"""If a literal is true, a weighted sum of distinct variables lies between two numbers. It reasons on bounds.

    CONDITION (three cells) LOW HIGH COUNT OPEN FIXED_SUM | variable weight | variable weight | ...

The first OPEN terms are not fixed, and the others add up to FIXED_SUM.
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment, Literal, can_be, holds, make, when_true
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_beyond, because_literal, first_bound, signed_bound
from cp_queens.solvers.compiled.engine.store import (
    ENTAILED,
    FAILED,
    HUGE,
    MAX,
    MIN,
    ON_MAX,
    ON_MIN,
    RAN,
    SETTLED,
    Store,
    save,
    swap_pairs,
    within,
)

CONDITION, LOW, HIGH, COUNT, OPEN, FIXED_SUM, TERMS = 0, 3, 4, 5, 6, 7, 8


def post(layout: Layout, condition: Literal, terms: Sequence[Term], low: int | None, high: int | None) -> None:
    watches = [when_true(condition)]
    if high is not None:
        watches += [x + (ON_MIN if weight > 0 else ON_MAX) for x, weight in terms]
    if low is not None:
        watches += [x + (ON_MAX if weight > 0 else ON_MIN) for x, weight in terms]
    limits = -HUGE if low is None else low, HUGE if high is None else high

    def is_kept(values: Assignment) -> bool:
        return not holds(condition, values) or limits[0] <= sum(weight * values[x] for x, weight in terms) <= limits[1]

    cells = [*condition, *limits, len(terms), len(terms), 0, *chain.from_iterable(terms)]
    layout.post(propagate, cells, watches, Explainer(refute, is_kept))


def propagate(store: Store, own: int) -> int:
    if not can_be(store, own + CONDITION, True):
        return ENTAILED
    terms, count, fixed_sum = cells_from(store, own + TERMS), store[own + OPEN], store[own + FIXED_SUM]
    least = most = widest = 0
    for i in range(count - 1, -1, -1):
        x, weight = terms[2 * i], terms[2 * i + 1]
        one_end, other_end = weight * store[x + MIN], weight * store[x + MAX]
        if one_end == other_end:
            count, fixed_sum = count - 1, fixed_sum + one_end
            swap_pairs(terms, i, count)
        else:
            least, most = least + min(one_end, other_end), most + max(one_end, other_end)
            widest = max(widest, abs(one_end - other_end))
    can_rise, can_fall = store[own + HIGH] - fixed_sum - least, most + fixed_sum - store[own + LOW]
    slack = min(can_rise, can_fall)
    if slack < 0:
        return ENTAILED if make(store, own + CONDITION, False) else FAILED
    if slack >= most - least:
        return ENTAILED
    if count != store[own + OPEN]:
        save(store, own + OPEN, count)
        save(store, own + FIXED_SUM, fixed_sum)
    if slack >= widest or can_be(store, own + CONDITION, False):
        return SETTLED
    for i in range(count):
        x, weight = terms[2 * i], terms[2 * i + 1]
        if abs(weight) * (store[x + MAX] - store[x + MIN]) > slack:
            up, down = (can_rise, can_fall) if weight > 0 else (can_fall, can_rise)
            if abs(weight) > 1:
                up, down = up // abs(weight), down // abs(weight)
            if not within(store, x, store[x + MAX] - down, store[x + MIN] + up):
                return FAILED
    return SETTLED if max(can_rise, can_fall) >= most - least else RAN


def refute(store: Store, own: int) -> int:
    """The least sum is too large, or the largest is too small. What it has to spare makes the reasons weaker."""
    terms, least, most = cells_from(store, own + TERMS), 0, 0
    for i in range(store[own + COUNT]):
        one_end, other_end = terms[2 * i + 1] * store[terms[2 * i] + MIN], terms[2 * i + 1] * store[terms[2 * i] + MAX]
        least, most = least + min(one_end, other_end), most + max(one_end, other_end)
    direction = 1 if least > store[own + HIGH] else -1
    spare = least - store[own + HIGH] - 1 if direction > 0 else store[own + LOW] - most - 1
    if spare < 0 or can_be(store, own + CONDITION, False):
        return False
    because_literal(store, own + CONDITION, True)
    # The terms that were fixed last stand first, so they are left out first. One term waits for the rest of `spare`.
    waiting = -1
    for i in range(store[own + COUNT]):
        x, weight = terms[2 * i], direction * terms[2 * i + 1]
        gain = signed_bound(store, x, weight) - first_bound(store, x, weight)
        if x != store[FOCUS] and gain * abs(weight) <= spare:
            spare -= gain * abs(weight)
        elif x != store[FOCUS] and gain > 1 and waiting < 0:
            waiting = i
        else:
            because_beyond(store, x, weight, signed_bound(store, x, weight))
    if waiting >= 0:
        x, weight = terms[2 * waiting], direction * terms[2 * waiting + 1]
        because_beyond(store, x, weight, signed_bound(store, x, weight) - spare // abs(weight))
    return True
