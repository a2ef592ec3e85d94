"""The linear form of sums and comparisons. It leaves out terms of weight 0, even those that can be undefined."""

import math
from typing import NamedTuple

from cp_queens.modelling.expressions import Comparison, Expression, Sum


class Linear(NamedTuple):
    """`constant` plus each term times its weight. No term is a sum, and no weight is 0."""

    weights: dict[Expression, int]
    constant: int


def linear(expression: Expression) -> Linear:
    total = expression if isinstance(expression, Sum) else Sum([expression])
    weights: dict[Expression, int] = {}
    for weight, term in zip(total.weights, total.operands):
        weights[term] = weights.get(term, 0) + weight
    return Linear({term: weight for term, weight in weights.items() if weight}, total.constant)


class LinearConstraint(NamedTuple):
    """`low <= weighted sum <= high`; or, if `inside` is false, its opposite."""

    weights: dict[Expression, int]
    low: float
    high: float
    inside: bool = True


OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def linear_constraint(comparison: Comparison, truth: bool = True) -> LinearConstraint:
    """The constraint that the comparison has this truth value."""
    symbol = comparison.symbol if truth else OPPOSITES[comparison.symbol]
    weights, constant = linear(Sum.weighted(zip((1, -1), comparison.operands)))
    k = -constant
    one_sided = {"<": (-math.inf, k - 1), "<=": (-math.inf, k), ">": (k + 1, math.inf), ">=": (k, math.inf)}
    low, high = one_sided.get(symbol, (k, k))
    return LinearConstraint(weights, low, high, symbol != "!=")


def rebuilt(node: Expression, terms: list[Expression]) -> Expression:
    """The node over other terms. If a term of a sum has become a sum, the two are merged."""
    if (twin := node.with_terms(terms) if terms else node) is not node and isinstance(node, Sum):
        return Sum.weighted(zip(node.weights, terms), node.constant)
    return twin
