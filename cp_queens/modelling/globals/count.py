from collections.abc import Sequence

from cp_queens.modelling.expressions import Expression, Interval, Sum, Term, Terms, alike, leaves, single
from cp_queens.modelling.labels import Label
from cp_queens.modelling.notation import call


class Count(Expression):
    """How many of the terms equal `value`."""

    examples = ("Count([N, T, T], T)",)

    def __init__(self, terms: Terms, value: Term | Label) -> None:
        super().__init__(alike(leaves([terms, single(value, "Count's value")])))

    def apply(self, values: Sequence[int]) -> int:
        return values[:-1].count(values[-1])

    def decompose(self) -> Expression:
        *terms, value = self.operands
        return Sum(term == value for term in terms)

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        *terms, (least, most) = spans
        surely = sum(low == high == least == most for low, high in terms)
        return surely, sum(low <= most and least <= high for low, high in terms)

    def __repr__(self) -> str:
        return call("Count", self.operands[:-1], self.operands[-1])
