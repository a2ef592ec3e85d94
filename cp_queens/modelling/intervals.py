"""Interval arithmetic: from an interval for each operand, an interval for the node."""

from collections.abc import Sequence

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Interval,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
    kind_of,
)

MAX_BITS = 100_000
_CONNECTIVES = {Not, AllOf, AnyOf, Xor}
_OPERATORS = {Sum, Product, Quotient, Remainder, Abs, Comparison, *_CONNECTIVES}


def interval(node: Expression, spans: Sequence[Interval]) -> Interval:
    """An interval that holds every defined value of the node, if each operand is defined and within its span."""
    if isinstance(node, Variable):
        return node.domain[0], node.domain[-1]
    if isinstance(node, Constant):
        return int(node.value), int(node.value)
    lows, highs = [low for low, _ in spans], [high for _, high in spans]
    match node if kind_of(node) in _OPERATORS else None:
        case Sum(weights=weights, constant=constant):
            parts = list(map(scaled, spans, weights))
            return constant + sum(low for low, _ in parts), constant + sum(high for _, high in parts)
        case Comparison(symbol=symbol):
            return _compare(symbol, lows[0] - highs[1], highs[0] - lows[1])
        case Not():
            return 1 - highs[0], 1 - lows[0]
        case AllOf():
            return min(lows, default=1), min(highs, default=1)
        case AnyOf():
            return max(lows, default=0), max(highs, default=0)
        case Xor() if lows == highs:
            return sum(lows) % 2, sum(lows) % 2
        case Abs():
            return max(lows[0], -highs[0], 0), max(-lows[0], highs[0])
        case Product():
            corners = [a * b for a in spans[0] for b in spans[1]]
            if max(map(int.bit_length, corners)) > MAX_BITS:
                raise LimitError(f"a product can pass the limit of {MAX_BITS:,} binary digits")
            return min(corners), max(corners)
        case Quotient():
            divisors = [b for b in (*spans[1], -1, 1) if b and lows[1] <= b <= highs[1]] or [1]
            corners = [a // b for a in spans[0] for b in divisors]
            return min(corners), max(corners)
        case Remainder() if lows == highs and lows[1]:
            return lows[0] % lows[1], lows[0] % lows[1]
        case Remainder():
            return min(lows[1] + 1, 0), max(highs[1] - 1, 0)
    return node.bounds_given(spans)


def outer_interval(node: Expression, spans: Sequence[Interval]) -> Interval:
    """The interval of a user's expression, whose parts may be undefined. That can make any constraint false."""
    low, high = interval(node, spans)
    return (0, high) if isinstance(node, Constraint) and kind_of(node) not in _CONNECTIVES else (low, high)


def scaled(span: Interval, weight: int) -> Interval:
    low, high = span
    return (low * weight, high * weight) if weight >= 0 else (high * weight, low * weight)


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
