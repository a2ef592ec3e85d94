from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, TypeGuard

from cp_queens.modelling.arrays import Array, compact
from cp_queens.modelling.expressions import Assignment, Constraint, Expression, gathered, kind_of


class AllDifferent(Constraint):
    """No two of the terms are equal."""

    examples = ("AllDifferent([N, T])", "AllDifferent([N, N, N])", "AllDifferent([N + K, N + K, T, T])")
    terms: Array

    def __init__(self, terms: Any, *more: Any) -> None:
        self.terms = compact(terms if isinstance(terms, Array) and not more else gathered(terms, more))

    def holds(self, values: Sequence[int]) -> bool:
        return len(set(values)) == len(values)

    def decompose(self) -> Iterable[Constraint]:
        return (a != b for a, b in combinations(self.operands, 2))

    def evaluate(self, assignment: Assignment) -> int | None:
        return self.value_given(self.terms.flat_values(assignment))  # this makes no object for each term

    def with_terms(self, terms: Sequence[Expression]) -> Expression:
        twin = super().with_terms(terms)
        vars(twin).update({} if twin is self else {"terms": Array(terms)})
        return twin

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.terms})"


def is_all_different(constraint: Expression) -> TypeGuard[AllDifferent]:
    return kind_of(constraint) is AllDifferent
