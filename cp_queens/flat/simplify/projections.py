"""Interval arithmetic backwards: from the bounds of a node, bounds for its operands."""

from collections.abc import Iterator, Sequence

from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Expression,
    Interval,
    Not,
    Product,
    Quotient,
    Sum,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.intervals import scaled

Projections = Iterator[tuple[Expression, int, int]]
"""Some of the operands, each with a least and a greatest value."""


def projections(node: Expression, span: Interval, spans: Sequence[Interval]) -> Projections:
    """`span` has the bounds of a node in normal form, and `spans` those of its operands."""
    terms, (low, high) = node.operands, span
    match node:
        case Sum():
            yield from _summands(node, span, spans)
        case Comparison(symbol=symbol) if low == high:
            (least, most), (number, _) = spans
            if symbol == "<=":
                yield (terms[0], least, number) if low else (terms[0], number + 1, most)
            elif low:
                yield terms[0], number, number
        case Not():
            yield terms[0], 1 - high, 1 - low
        case AnyOf() | Max():
            yield from ((term, least, high) for term, (least, most) in zip(terms, spans) if most > high)
            if len(able := [term for term, (_, most) in zip(terms, spans) if most >= low]) == 1:
                yield able[0], low, high
        case AllOf() | Min():
            yield from ((term, low, most) for term, (least, most) in zip(terms, spans) if least < low)
            if len(able := [term for term, (least, _) in zip(terms, spans) if least <= high]) == 1:
                yield able[0], low, high
        case Xor() if low == high:
            if len(undecided := [term for term, (least, most) in zip(terms, spans) if least < most]) == 1:
                value = (low + sum(least for least, _ in spans)) % 2
                yield undecided[0], value, value
        case Abs():
            yield terms[0], -high, high
        case Element() if spans[-1][0] == spans[-1][1]:
            yield terms[spans[-1][0]], low, high
        case Product() if min(spans)[0] >= 0:
            for term, (least, most), (other_least, other_most) in zip(terms, spans, spans[::-1]):
                yield term, -(-low // other_most) if other_most else least, high // other_least if other_least else most
        case Quotient() if spans[1][0] == spans[1][1] > 0:
            divisor = spans[1][0]
            yield terms[0], low * divisor, (high + 1) * divisor - 1


def _summands(total: Sum, span: Interval, spans: Sequence[Interval]) -> Projections:
    """A term can rise only as far as the sum may rise while all the others are low. The same holds for falling."""
    parts = list(map(scaled, spans, total.weights))
    may_rise = span[1] - total.constant - sum(low for low, _ in parts)
    may_fall = total.constant + sum(high for _, high in parts) - span[0]
    room = min(may_rise, may_fall)
    for term, weight, (least, most), (low, high) in zip(total.operands, total.weights, spans, parts):
        if high - low > room:
            up, down = (may_rise, may_fall) if weight > 0 else (may_fall, may_rise)
            yield term, most - down // abs(weight), least + up // abs(weight)
