"""If a literal is true, a weighted sum of distinct variables is not a certain number.

Its cells are:

    CONDITION (three cells) NUMBER COUNT | variable weight | variable weight | ...
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment, Literal, can_be, holds, make, when_true
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import because_fixed, because_literal
from cp_queens.solvers.compiled.engine.store import (
    ENTAILED,
    FAILED,
    IS_WIDE,
    MIN,
    ON_FIX,
    SETTLED,
    Store,
    contains,
    is_fixed,
    remove,
)
from cp_queens.solvers.compiled.limits import FEW_VALUES

CONDITION, NUMBER, COUNT, TERMS = 0, 3, 4, 5


def post(layout: Layout, condition: Literal, terms: Sequence[Term], number: int) -> None:
    def is_kept(values: Assignment) -> bool:
        return not holds(condition, values) or sum(weight * values[x] for x, weight in terms) != number

    layout.allow_holes(x for x, _ in terms if layout.span(x) <= FEW_VALUES)
    watches = [when_true(condition), *[x + ON_FIX for x, _ in terms]]
    layout.post(
        propagate, [*condition, number, len(terms), *chain.from_iterable(terms)], watches, Explainer(refute, is_kept)
    )


def propagate(store: Store, own: int) -> int:
    terms, rest, last_open, its_weight = cells_from(store, own + TERMS), store[own + NUMBER], 0, 0
    for i in range(store[own + COUNT]):
        x, weight = terms[2 * i], terms[2 * i + 1]
        if is_fixed(store, x):
            rest -= weight * store[x + MIN]
        elif last_open:
            return SETTLED
        else:
            last_open, its_weight = x, weight
    if not last_open:
        return ENTAILED if rest != 0 or make(store, own + CONDITION, False) else FAILED
    if can_be(store, own + CONDITION, False):
        return SETTLED
    value = rest * its_weight if abs(its_weight) == 1 else rest // its_weight
    if value * its_weight != rest:
        return ENTAILED
    if not remove(store, last_open, value):
        return FAILED
    return SETTLED if store[last_open + IS_WIDE] and contains(store, last_open, value) else ENTAILED


def refute(store: Store, own: int) -> int:
    """The condition is true, and all terms are fixed."""
    terms, rest = cells_from(store, own + TERMS), store[own + NUMBER]
    for i in range(store[own + COUNT]):
        if not is_fixed(store, terms[2 * i]):
            return False
        because_fixed(store, terms[2 * i])
        rest -= terms[2 * i + 1] * store[terms[2 * i] + MIN]
    because_literal(store, own + CONDITION, True)
    return rest == 0 and not can_be(store, own + CONDITION, False)
