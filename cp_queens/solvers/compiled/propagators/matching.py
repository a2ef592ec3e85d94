"""Removes each value of an AllDifferent that is in no solution of it (Régin, 1994). The values must fit in one word.

A matching gives each term a value of its own. A term can take another value if the owner of that value can move on in
turn, and so on, until some term takes a free value, or the value that the first term has left.

    COUNT FIRST_VALUE | variable offset | ... | scratch of `propagate` | scratch of `refute`

A scratch has the domain of each term as a word, its value in the matching, and three arrays of 64 cells, by value.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, Term
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from, highest, lowest
from cp_queens.solvers.compiled.engine.reasons import (
    FOCUS,
    because_at_least,
    because_at_most,
    because_fixed,
    because_missing,
)
from cp_queens.solvers.compiled.engine.store import FAILED, ON_ANY, RAN, Store, is_fixed, keep, window
from cp_queens.solvers.jit import inlined

COUNT, FIRST_VALUE, TERMS = range(3)
DOMAINS, MATCHES, OWNERS, WANTED_BY, REACH, SCRATCH = range(0, 6 * 64, 64)


def post(layout: Layout, terms: Sequence[Term], first_value: int) -> None:
    def holds(values: Assignment) -> bool:
        return len({values[x] + offset for x, offset in terms}) == len(terms)

    layout.allow_holes(x for x, _ in terms)
    cells, watches = [len(terms), first_value, *chain.from_iterable(terms)], [x + ON_ANY for x, _ in terms]
    layout.post(propagate, cells, watches, Explainer(refute, holds), scratch=2 * SCRATCH, effort=16 * len(terms))


def propagate(store: Store, own: int) -> int:
    count, terms = store[own + COUNT], cells_from(store, own + TERMS)
    scratch = cells_from(terms, 2 * count)
    taken, crowded = _match(store, own, scratch, 0)
    if crowded:
        return FAILED
    # REACH has the values to which the owner of a value, or an owner after it, can move. This is Warshall's method.
    shared = 0
    for i in range(count):
        scratch[REACH + scratch[MATCHES + i]] = domain = scratch[DOMAINS + i]
        shared |= (domain & (domain - 1) != 0) << scratch[MATCHES + i]
    between = shared
    while between:
        step, others = lowest(between), shared
        while others:
            value = lowest(others)
            scratch[REACH + value] |= -(scratch[REACH + value] >> step & 1) & scratch[REACH + step]
            others &= others - 1
        between &= between - 1
    for i in range(count):
        kept, ends = scratch[DOMAINS + i], ~taken | 1 << scratch[MATCHES + i]
        owned = kept & taken
        while owned:
            if not scratch[REACH + lowest(owned)] & ends:
                kept ^= owned & -owned
            owned &= owned - 1
        if kept != scratch[DOMAINS + i] and not keep(
            store, terms[2 * i], store[own + FIRST_VALUE] - terms[2 * i + 1], kept
        ):
            return FAILED
    return RAN


@inlined
def _match(store: Store, own: int, scratch: Any, last: int) -> tuple[int, int]:
    """Mend the matching of the last run. Returns its values; and if there is none, some terms with too few values.

    The variable `last` is matched after the others, so that it is among those terms.
    """
    count, terms, taken, unmatched, late = store[own + COUNT], cells_from(store, own + TERMS), 0, 0, 0
    for i in range(count):
        scratch[DOMAINS + i] = window(store, terms[2 * i], store[own + FIRST_VALUE] - terms[2 * i + 1])
        value = scratch[MATCHES + i]
        if terms[2 * i] == last:
            late |= 1 << i
        elif (scratch[DOMAINS + i] & ~taken) >> value & 1:
            scratch[OWNERS + value], taken = i, taken | 1 << value
        else:
            unmatched |= 1 << i
    while unmatched | late:
        first = lowest(unmatched or late)
        unmatched, late = unmatched & ~(1 << first), late & ~(1 << first)
        # Look for a free value, first among the term's own, then among those of their owners, and so on.
        term, visited, seen, waiting = first, 0, 0, 0
        while not scratch[DOMAINS + term] & ~taken:
            fresh, visited = scratch[DOMAINS + term] & ~seen, visited | 1 << term
            seen, waiting = seen | fresh, waiting | fresh
            while fresh:
                scratch[WANTED_BY + lowest(fresh)], fresh = term, fresh & (fresh - 1)
            if not waiting:
                return seen, visited
            term, waiting = scratch[OWNERS + lowest(waiting)], waiting & (waiting - 1)
        value = lowest(scratch[DOMAINS + term] & ~taken)
        taken |= 1 << value
        while True:
            left, scratch[MATCHES + term], scratch[OWNERS + value] = scratch[MATCHES + term], value, term
            if term == first:
                break
            term, value = scratch[WANTED_BY + left], left
    return taken, 0


def refute(store: Store, own: int) -> int:
    """Some terms have fewer values together than they need (Hall, 1935). The reasons are the values that they lack."""
    terms = cells_from(store, own + TERMS)
    values, crowded = _match(store, own, cells_from(terms, 2 * store[own + COUNT] + SCRATCH), store[FOCUS])
    if not crowded:
        return False
    while crowded:
        i, crowded = lowest(crowded), crowded & (crowded - 1)
        x, start = terms[2 * i], store[own + FIRST_VALUE] - terms[2 * i + 1]
        if is_fixed(store, x):
            because_fixed(store, x)
            continue
        because_at_least(store, x, start + lowest(values))
        because_at_most(store, x, start + highest(values))
        for value in range(lowest(values), highest(values)):
            if not values >> value & 1:
                because_missing(store, x, start + value)
    return True
