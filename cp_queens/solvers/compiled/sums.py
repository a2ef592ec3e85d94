"""Comparisons of sums, as literals and as the cheapest propagator that fits them."""

from collections.abc import Iterable
from typing import NamedTuple

from cp_queens.flat.simplify.polarity import OPPOSITE, Direction
from cp_queens.modelling.linear import OPPOSITES
from cp_queens.solvers.compiled.engine.layout import Layout, Term, require_fit
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, Literal, negation
from cp_queens.solvers.compiled.propagators import clause, equal, linear, plus, precedence, unequal


class Total(NamedTuple):
    """`constant` plus each variable times its weight."""

    weights: dict[int, int]
    constant: int


def total_of(layout: Layout, terms: Iterable[Term], constant: int) -> Total:
    """A variable may stand in several terms. One that has a single value becomes part of the constant."""
    weights: dict[int, int] = {}
    for x, weight in terms:
        if layout.span(x) == 1:
            constant += weight * layout.bounds(x)[0]
        else:
            weights[x] = weights.get(x, 0) + weight
    return Total({x: weight for x, weight in weights.items() if weight}, constant)


def span_of(layout: Layout, total: Total) -> tuple[int, int]:
    low = high = total.constant
    magnitude = abs(low)
    for x, weight in total.weights.items():
        least, most = layout.bounds(x)
        low, high = (
            (low + weight * least, high + weight * most) if weight > 0 else (low + weight * most, high + weight * least)
        )
        magnitude += abs(weight) * max(-least, most, 1)
    require_fit(magnitude)
    return low, high


def require(layout: Layout, total: Total, symbol: str, condition: Literal) -> None:
    """If the condition is true, `total symbol 0` holds."""
    terms, number = list(total.weights.items()), -total.constant
    if len(terms) <= 1:
        if (holds := literal_for(layout, total, symbol)) != layout.true:
            clause.post(layout, [holds, negation(condition)])
        return
    span_of(layout, total)
    if symbol == "!=":
        unequal.post(layout, condition, terms, number)
    elif symbol != "==":
        limit = number + {"<": -1, ">": 1}.get(symbol, 0)
        if len(terms) == 2 and terms[0][1] == -terms[1][1] in (1, -1):
            (added, _), (subtracted, _) = terms if terms[0][1] > 0 else terms[::-1]
            ordered = (added, -limit, subtracted) if "<" in symbol else (subtracted, limit, added)
            precedence.post(layout, condition, *ordered)
        else:
            linear.post(layout, condition, terms, *((None, limit) if "<" in symbol else (limit, None)))
    elif layout.learns and len(terms) == 2 and abs(terms[0][1]) == abs(terms[1][1]) == 1:
        (x, weight), (y, sign) = terms
        equal.post(layout, condition, x, -sign * weight, sign * number, y)
    # A search that learns does without `plus`, because its holes would have long explanations.
    elif layout.learns or not (condition == layout.true and len(terms) <= 3 and _post_plus(layout, total)):
        linear.post(layout, condition, terms, number, number)


def _post_plus(layout: Layout, total: Total) -> bool:
    added = [x for x, weight in total.weights.items() if weight == 1]
    subtracted = [x for x, weight in total.weights.items() if weight == -1]
    offset = -total.constant
    if len(added) < len(subtracted):
        added, subtracted, offset = subtracted, added, -offset
    if len(added) > 2 or len(added) + len(subtracted) < len(total.weights):
        return False
    a, b = [*added, layout.zero][:2]
    plus.post(layout, a, b, subtracted[0] if subtracted else layout.zero, offset)
    return True


def literal_for(layout: Layout, total: Total, symbol: str, direction: Direction = Direction.BOTH) -> Literal:
    """A literal that is true exactly when `total symbol 0` holds, unless one direction of that is enough."""
    if symbol in ("!=", ">", ">="):
        return negation(literal_for(layout, total, OPPOSITES[symbol], OPPOSITE[direction]))
    if symbol == "<":
        total, symbol = Total(total.weights, total.constant + 1), "<="
    low, high = span_of(layout, total)
    if low > 0 or (symbol == "==" and high < 0):
        return negation(layout.true)
    if high <= 0 and (symbol == "<=" or low == 0):
        return layout.true
    if len(total.weights) > 1:
        flag = new_flag(layout)
        if Direction.AT_MOST in direction:
            require(layout, total, symbol, flag)
        if Direction.AT_LEAST in direction:
            require(layout, total, OPPOSITES[symbol], negation(flag))
        return flag
    ((x, weight),) = total.weights.items()
    if symbol == "<=":
        return (x, AT_MOST, -total.constant // weight) if weight > 0 else (x, ABOVE, (total.constant - 1) // -weight)
    value, rest = divmod(-total.constant, weight)
    least, most = layout.bounds(x)
    if rest:
        return negation(layout.true)
    if value in (least, most):
        return (x, AT_MOST, value) if value == least else (x, ABOVE, value - 1)
    return layout.equality(x, value)


def new_flag(layout: Layout) -> Literal:
    return layout.variable(0, 1), ABOVE, 0


def variable_for(layout: Layout, total: Total) -> int:
    """A variable that equals the total."""
    if not total.weights:
        return layout.constant(total.constant)
    if not total.constant and list(total.weights.values()) == [1]:
        return next(iter(total.weights))
    x = layout.variable(*span_of(layout, total))
    require(layout, Total({**total.weights, x: -1}, total.constant), "==", layout.true)
    return x
