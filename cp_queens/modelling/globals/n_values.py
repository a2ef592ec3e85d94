from collections.abc import Sequence

from cp_queens.modelling.expressions import AllOf, AnyOf, Expression, Interval, Sum, Term, Terms, alike, compared
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import interval


class NValues(Expression):
    """How many distinct values the terms take."""

    examples = ("NValues([N, T])", "NValues([N, N, N, T])")

    def __init__(self, terms: Term | Terms, *more: Term | Terms) -> None:
        super().__init__(alike(compared(type(self).__name__, terms, more)))

    def apply(self, values: Sequence[int]) -> int:
        return len(set(values))

    def decompose(self) -> Expression:
        """Count the values that some term takes; or, if there are many values, the terms that repeat no earlier one."""
        terms, bounds = self.operands, Fold(interval)
        low, high = min((bounds[t][0] for t in terms), default=0), max((bounds[t][1] for t in terms), default=-1)
        require_small(self, len(terms) * min(high - low + 1, len(terms)))
        if high - low < len(terms):
            return Sum(AnyOf(term == value for term in terms) for value in range(low, high + 1))
        return Sum(AllOf(term != earlier for earlier in terms[:i]) for i, term in enumerate(terms))

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        taken = {low for low, high in spans if low == high}
        return max(len(taken), min(len(spans), 1)), len(taken) + sum(low < high for low, high in spans)
