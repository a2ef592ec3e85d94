"""MiniZinc's arithmetic in our expressions. Its `div` and `mod` round toward zero, where ours round down."""

from collections.abc import Sequence
from functools import partial

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    AllOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Interval,
    Quotient,
    Remainder,
    Sum,
    kind_of,
)
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.if_then_else import IfThenElse
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import interval

MAX_EXPONENT = 64

Bounds = Fold[Interval]
new_bounds = partial(Bounds, interval)


def plain(total: Sum) -> Expression:
    """A sum of one term, or of none, as that term or number. Solvers recognise those more easily."""
    if not total.operands:
        return Constant(total.constant)
    return total.operands[0] if total.weights == (1,) and not total.constant else total


def shifted(terms: Sequence[Expression], first: int) -> list[Expression]:
    """Indices that count from `first`, made to count from 0."""
    return [plain(Sum(term, -first)) for term in terms]


def weighted(weights: Sequence[int], terms: Sequence[Expression], constant: int = 0) -> Expression:
    return plain(Sum.weighted([pair for pair in zip(weights, terms, strict=True) if pair[0]], constant))


def linear(symbol: str, weights: Sequence[int], terms: Sequence[Expression], limit: Expression) -> Constraint:
    """Terms with a negative weight move to the right, so that `x - y <= -3` reads `x <= y - 3`."""
    pairs = list(zip(weights, terms, strict=True))
    left = Sum.weighted([pair for pair in pairs if pair[0] > 0])
    right = Sum.weighted([*((-weight, term) for weight, term in pairs if weight < 0), (1, limit)])
    return Comparison(plain(left), symbol, plain(right))


def member(term: Expression, values: range | frozenset[int]) -> Constraint:
    """The term has one of the values. A set with few holes is stated by its holes."""
    if not values:
        return Table([term], [])
    low, high = (values[0], values[-1]) if isinstance(values, range) else (min(values), max(values))
    if isinstance(values, range) or high - low < 2 * len(values):
        holes = () if isinstance(values, range) else (v for v in range(low, high) if v not in values)
        return term == low if low == high else AllOf([term >= low, term <= high, *(term != v for v in holes)])
    return term.isin(sorted(values))


def div(a: Expression, b: Expression, bounds: Bounds) -> Expression:
    if bounds[a][0] >= 0 and bounds[b][0] >= 0:
        return Quotient([a, b])
    size = Quotient([abs(a), abs(b)])
    return IfThenElse((a < 0) ^ (b < 0), -size, size)


def mod(a: Expression, b: Expression, bounds: Bounds) -> Expression:
    divisor = b if bounds[b][0] >= 0 else abs(b)
    if bounds[a][0] >= 0:
        return Remainder([a, divisor])
    size = Remainder([abs(a), divisor])
    return IfThenElse(a < 0, -size, size)


def power(base: Expression, exponent: Expression, bounds: Bounds) -> Expression:
    """For a negative exponent, MiniZinc defines `pow(x, k)` as `1 div pow(x, -k)`."""
    low, high = bounds[exponent]
    if max(-low, high) > MAX_EXPONENT:
        raise LimitError(f"the exponent {exponent!s:.40} can pass the limit of {MAX_EXPONENT}")
    powers = [base**k if k >= 0 else div(Constant(1), base**-k, bounds) for k in range(low, high + 1)]
    return powers[0] if low == high else Element(powers, exponent - low)


def may_be_undefined(node: Expression, bounds: Bounds) -> bool:
    """Whether this node can be undefined although its operands are defined."""
    if isinstance(node, Quotient | Remainder):
        return bounds[node.operands[1]][0] <= 0 <= bounds[node.operands[1]][1]
    if kind_of(node) is Element:
        return bounds[node.operands[-1]][0] < 0 or bounds[node.operands[-1]][1] >= len(node.operands) - 1
    return False
