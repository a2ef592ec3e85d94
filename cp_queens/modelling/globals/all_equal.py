from collections.abc import Iterable, Sequence
from itertools import pairwise

from cp_queens.modelling.expressions import Constraint, Term, Terms, alike, compared


class AllEqual(Constraint):
    """All the terms have the same value."""

    examples = ("AllEqual([N, T])", "AllEqual([N, N, T])")

    def __init__(self, terms: Term | Terms, *more: Term | Terms) -> None:
        super().__init__(alike(compared(type(self).__name__, terms, more)))

    def holds(self, values: Sequence[int]) -> bool:
        return len(set(values)) <= 1

    def decompose(self) -> Iterable[Constraint]:
        return (a == b for a, b in pairwise(self.operands))
