"""If a literal is true, `x + gap <= y`. This is the most common sum in a schedule, so it has a short kernel of its own.

Its cells are:

    CONDITION (three cells) X GAP Y
"""

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.literals import Literal, can_be, holds, make, when_true
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_at_least, because_at_most, because_literal
from cp_queens.solvers.compiled.engine.store import (
    ENTAILED,
    FAILED,
    HUGE,
    MAX,
    MIN,
    ON_MAX,
    ON_MIN,
    SETTLED,
    Store,
    within,
)

CONDITION, X, GAP, Y = 0, 3, 4, 5


def post(layout: Layout, condition: Literal, x: int, gap: int, y: int) -> None:
    explainer = Explainer(refute, lambda values: not holds(condition, values) or values[x] + gap <= values[y])
    layout.post(propagate, (*condition, x, gap, y), (when_true(condition), x + ON_MIN, y + ON_MAX), explainer)
    layout.note_order(condition, x, gap, y)


def propagate(store: Store, own: int) -> int:
    x, gap, y = store[own + X], store[own + GAP], store[own + Y]
    if store[x + MAX] + gap <= store[y + MIN] or not can_be(store, own + CONDITION, True):
        return ENTAILED
    if store[x + MIN] + gap > store[y + MAX]:
        return ENTAILED if make(store, own + CONDITION, False) else FAILED
    if can_be(store, own + CONDITION, False):
        return SETTLED
    is_kept = within(store, y, store[x + MIN] + gap, HUGE) and within(store, x, -HUGE, store[y + MAX] - gap)
    return SETTLED if is_kept else FAILED


def refute(store: Store, own: int) -> int:
    """`x` is too late for `y`."""
    x, gap, y = store[own + X], store[own + GAP], store[own + Y]
    least, most = store[x + MIN] + gap, store[y + MAX]
    between = most + 1 if y == store[FOCUS] else least if x == store[FOCUS] else (least + most + 1) >> 1
    because_literal(store, own + CONDITION, True)
    because_at_least(store, x, between - gap)
    because_at_most(store, y, between - 1)
    return least > most and not can_be(store, own + CONDITION, False)
