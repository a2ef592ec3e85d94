"""Interval arithmetic, and the linear form of sums. Both are for expressions that are always defined."""

import math
from collections.abc import Callable
from typing import NamedTuple

from cp_queens.modelling.constraints import Predicate, Table
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Expression,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min

Interval = tuple[int, int]


class Linear(NamedTuple):
    """`constant` plus each term times its weight. No term is a sum, and no weight is 0."""

    weights: dict[Expression, int]
    constant: int


def linear(expression: Expression) -> Linear:
    flat = Sum([expression])
    weights: dict[Expression, int] = {}
    for weight, term in zip(flat.weights, flat.operands):
        weights[term] = weights.get(term, 0) + weight
    return Linear({term: weight for term, weight in weights.items() if weight}, flat.constant)


class Window(NamedTuple):
    """A comparison as `low <= weighted sum <= high`, or with `inside` false, its opposite."""

    weights: dict[Expression, int]
    low: float
    high: float
    inside: bool = True


def window(comparison: Comparison) -> Window:
    weights, constant = linear(comparison.operands[0] - comparison.operands[1])
    k = -constant
    one_sided = {"<": (-math.inf, k - 1), "<=": (-math.inf, k), ">": (k + 1, math.inf), ">=": (k, math.inf)}
    low, high = one_sided.get(comparison.symbol, (k, k))
    return Window(weights, low, high, comparison.symbol != "!=")


def declared(variable: Variable) -> Interval:
    return variable.domain[0], variable.domain[-1]


def scaled(interval: Interval, weight: int) -> Interval:
    low, high = interval
    return (low * weight, high * weight) if weight >= 0 else (high * weight, low * weight)


def bounds(expression: Expression, of: Callable[[Variable], Interval] = declared) -> Interval:
    """An interval that holds every value of the expression. It is exact once the variables are fixed."""
    if isinstance(expression, Variable):
        return of(expression)
    if isinstance(expression, Constant):
        return int(expression.value), int(expression.value)
    spans = [bounds(term, of) for term in expression.operands]
    lows, highs = [low for low, _ in spans], [high for _, high in spans]
    match expression:
        case Sum(weights=weights, constant=constant):
            spans = list(map(scaled, spans, weights))
            return constant + sum(low for low, _ in spans), constant + sum(high for _, high in spans)
        case Comparison(symbol=symbol):
            return _compare(symbol, lows[0] - highs[1], highs[0] - lows[1])
        case Not():
            return 1 - highs[0], 1 - lows[0]
        case AllOf() | Min():
            return min(lows, default=1), min(highs, default=1)
        case AnyOf() | Max():
            return max(lows, default=0), max(highs, default=0)
        case Abs():
            return max(lows[0], -highs[0], 0), max(-lows[0], highs[0])
        case Product():
            corners = [a * b for a in spans[0] for b in spans[1]]
            return min(corners), max(corners)
        case Quotient():
            divisors = [b for b in (*spans[1], -1, 1) if b and lows[1] <= b <= highs[1]] or [1]
            corners = [a // b for a in spans[0] for b in divisors]
            return min(corners), max(corners)
        case Remainder() if lows == highs and lows[1]:
            return lows[0] % lows[1], lows[0] % lows[1]
        case Remainder():
            return min(lows[1] + 1, 0), max(highs[1] - 1, 0)
        case Element():
            reachable = slice(max(lows.pop(), 0), highs.pop() + 1)
            return min(lows[reachable], default=0), max(highs[reachable], default=0)
        case Table(rows=rows) if not any(all(a <= v <= b for a, v, b in zip(lows, r, highs)) for r in rows):
            return 0, 0
        case Xor() | Table() | Predicate() if lows == highs:
            truth = int(expression.holds(lows))
            return truth, truth
    return 0, 1


def _compare(symbol: str, low: int, high: int) -> Interval:
    """Whether a comparison surely holds, and whether it can, when left - right lies between low and high."""
    surely, possibly = {
        "==": (low == 0 == high, low <= 0 <= high),
        "!=": (not low <= 0 <= high, not low == 0 == high),
        "<": (high < 0, low < 0),
        "<=": (high <= 0, low <= 0),
        ">": (low > 0, high > 0),
        ">=": (low >= 0, high >= 0),
    }[symbol]
    return int(surely), int(possibly)


def magnitude(expression: Expression) -> int:
    """A bound on the size of every number that is met while working the expression out."""
    if isinstance(expression, Variable | Constant):
        return max(map(abs, bounds(expression)))
    sizes = [max(magnitude(term), 1) for term in expression.operands]
    match expression:
        case Sum(weights=weights, constant=constant):
            steps = (abs(w) * max(1, *map(abs, bounds(t))) for w, t in zip(weights, expression.operands))
            sizes.append(abs(constant) + sum(steps))
        case Product():
            sizes += map(abs, bounds(expression))
    return max(sizes, default=1)
