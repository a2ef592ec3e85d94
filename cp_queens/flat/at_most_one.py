"""Recognises a constraint that lets at most one of some literals be true, however it is written."""

from typing import NamedTuple

from cp_queens.flat.views import Literal, as_literal, is_boolean
from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Expression
from cp_queens.modelling.linear import linear_constraint


class AtMostOne(NamedTuple):
    literals: list[Literal]
    is_exactly_one: bool = False


def as_at_most_one(constraint: Expression) -> AtMostOne | None:
    """For example `a + b + c <= 1`, `a + b == 1`, `a <= b`, `~a | ~b` or `~(a & b)`."""
    atom, truth = as_literal(constraint)
    if isinstance(atom, AnyOf if truth else AllOf) and len(atom.operands) == 2:
        return AtMostOne([as_literal(part, not truth) for part in atom.operands])
    if not isinstance(atom, Comparison):
        return None
    weights, low, high, inside = linear_constraint(atom, truth)
    if not inside or len(weights) < 2:
        return None
    if not all(abs(weight) == 1 and is_boolean(term) for term, weight in weights.items()):
        return None
    for sign, least, most in [(1, low, high), (-1, -high, -low)]:
        negated = sum(weight != sign for weight in weights.values())  # `-x` is `~x - 1`
        if most + negated == 1:
            return AtMostOne([as_literal(term, weight == sign) for term, weight in weights.items()], least == most)
    return None
