"""At least one of some literals is true.

    COUNT | variable relation number | variable relation number | ...

Two literals that can be true are moved to the front, so most runs look no further.
"""

from collections.abc import Sequence
from itertools import chain

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.literals import Literal, can_be, make, when_false
from cp_queens.solvers.compiled.engine.store import ENTAILED, FAILED, SETTLED, Store

COUNT, LITERALS = range(2)


def post(layout: Layout, literals: Sequence[Literal]) -> None:
    if not layout.keeps_clause(literals):
        layout.post(propagate, [len(literals), *chain.from_iterable(literals)], [*map(when_false, literals)])


def propagate(store: Store, own: int) -> int:
    first = front = own + LITERALS
    for i in range(store[own + COUNT]):
        literal = first + 3 * i
        if can_be(store, literal, True):
            if not can_be(store, literal, False):
                return ENTAILED
            if literal != front:
                for cell in range(3):
                    store[front + cell], store[literal + cell] = store[literal + cell], store[front + cell]
            if front > first:
                return SETTLED
            front += 3
    if front == first or not make(store, first, True):
        return FAILED
    return SETTLED if can_be(store, first, False) else ENTAILED
