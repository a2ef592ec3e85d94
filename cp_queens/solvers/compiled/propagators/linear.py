"""If a literal is true, a weighted sum of distinct variables lies between two numbers. It reasons on bounds.

    CONDITION (three cells) LOW HIGH OPEN FIXED_SUM | variable weight | variable weight | ...

The first OPEN terms are not fixed, and the others add up to FIXED_SUM.
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Layout, Term
from cp_queens.solvers.compiled.engine.literals import Literal, can_be, make, when_true
from cp_queens.solvers.compiled.engine.machine import cells_from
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

CONDITION, LOW, HIGH, OPEN, FIXED_SUM, TERMS = 0, 3, 4, 5, 6, 7


def post(layout: Layout, condition: Literal, terms: Sequence[Term], low: int | None, high: int | None) -> None:
    watches = [when_true(condition)]
    if high is not None:
        watches += [x + (ON_MIN if weight > 0 else ON_MAX) for x, weight in terms]
    if low is not None:
        watches += [x + (ON_MAX if weight > 0 else ON_MIN) for x, weight in terms]
    limits = -HUGE if low is None else low, HUGE if high is None else high
    layout.post(propagate, [*condition, *limits, len(terms), 0, *chain.from_iterable(terms)], watches)


def propagate(store: Store, own: int) -> int:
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
