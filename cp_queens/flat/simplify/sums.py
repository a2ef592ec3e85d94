"""The normal form of sums, and of comparisons.

A sum has each term once, in a fixed order, and no term is a sum, a negation or a constant. A comparison is
`sum <= k` or `sum == k`, where the weights have no common divisor and the first is positive. Any other comparison is
the negation of one of these. So `y > x`, `2*x < 2*y` and `~(x >= y)` all become `x - y <= -1`.
"""

import math
from bisect import bisect_right
from collections.abc import Iterable

from cp_queens.flat.simplify.logic import all_of, any_of, odd_number_of
from cp_queens.flat.simplify.sharing import FALSE, TRUE, SharedNodes
from cp_queens.flat.views import is_boolean
from cp_queens.modelling.expressions import Comparison, Constant, Constraint, Expression, Interval, Not, Sum, Variable
from cp_queens.modelling.functions import Element
from cp_queens.modelling.linear import Linear

MAX_INDICES = 3
"""`Element(numbers, i) == k` is stated about `i`, if it holds for at most this many indices, or fails for as few."""

Weights = dict[Expression, int]


def collected(nodes: SharedNodes, pairs: Iterable[tuple[int, Expression]], constant: int = 0) -> Linear:
    """The constant plus each weight times its term, where the terms are in normal form already."""
    weights: Weights = {}
    for weight, term in pairs:
        low, high = nodes.spans[term]
        if low == high:
            constant += weight * low
        elif isinstance(term, Sum):
            constant += weight * term.constant
            for factor, inner in zip(term.weights, term.operands):
                weights[inner] = weights.get(inner, 0) + weight * factor
        else:
            atom, scale, offset = _without_negation(nodes, term)
            weights[atom] = weights.get(atom, 0) + weight * scale
            constant += weight * offset
    return Linear({term: weights[term] for term in nodes.in_order(list(weights)) if weights[term]}, constant)


def _without_negation(nodes: SharedNodes, term: Expression) -> tuple[Expression, int, int]:
    """`~b` is `1 - b`. For a variable of 0 or 1, `x <= 0` is `1 - x`."""
    scale, offset = 1, 0
    if isinstance(term, Not):
        term, scale, offset = term.operands[0], -1, 1
    if isinstance(term, Comparison) and isinstance(x := term.operands[0], Variable) and nodes.spans[x] == (0, 1):
        term, scale, offset = x, -scale, offset + scale
    return term, scale, offset


def total(nodes: SharedNodes, form: Linear) -> Expression:
    weights, constant = form
    if not weights:
        return nodes.constant(constant)
    if len(weights) == 1:
        ((term, weight),) = weights.items()
        if (weight, constant) == (1, 0):
            return term
        if (weight, constant) == (-1, 1) and isinstance(term, Constraint):
            return nodes.negation(term)
    low, high = _span(nodes, weights)
    span = low + constant, high + constant
    return nodes.node(Sum, list(weights), span, weights=tuple(weights.values()), constant=constant)


def _span(nodes: SharedNodes, weights: Weights) -> Interval:
    low = high = 0
    for term, weight in weights.items():
        least, most = nodes.spans[term]
        low += weight * (least if weight > 0 else most)
        high += weight * (most if weight > 0 else least)
    return low, high


def comparison(
    nodes: SharedNodes, left: Expression, symbol: str, right: Expression, *, stays_linear: bool = False
) -> Constraint:
    """A comparison of a few booleans becomes logic, unless it `stays_linear`."""
    if symbol in (">", ">="):
        left, right = right, left
    weights, constant = collected(nodes, [(1, left), (-1, right)])
    if symbol in ("==", "!="):
        return nodes.literal(_equal(nodes, weights, -constant, stays_linear), symbol == "==")
    return _at_most(nodes, weights, -constant - 1 if symbol in ("<", ">") else -constant, stays_linear)


def _at_most(nodes: SharedNodes, weights: Weights, limit: int, stays_linear: bool) -> Constraint:
    low, high = _span(nodes, weights)
    if not low <= limit < high:
        return TRUE if high <= limit else FALSE
    divisor = math.gcd(*weights.values())
    if next(iter(weights.values())) < 0:
        opposites = {term: -weight for term, weight in weights.items()}
        return nodes.negation(_at_most(nodes, opposites, -limit - 1, stays_linear))
    if divisor > 1:
        smaller = {term: weight // divisor for term, weight in weights.items()}
        return _at_most(nodes, smaller, limit // divisor, stays_linear)
    if len(weights) == 1:
        return _on_one_term(nodes, next(iter(weights)), "<=", limit)
    if not stays_linear and all(map(is_boolean, weights)):
        step = min(map(abs, weights.values()))
        if high - step <= limit:  # one term at its lower end is enough
            return any_of(nodes, _at_lower_ends(nodes, weights))
        if low + step > limit:  # one term at its upper end is too much
            return all_of(nodes, _at_lower_ends(nodes, weights))
    return _compared(nodes, total(nodes, Linear(weights, 0)), "<=", limit)


def _at_lower_ends(nodes: SharedNodes, weights: Weights) -> list[Constraint]:
    return [nodes.literal(_on_one_term(nodes, term, "<=", 0), weight > 0) for term, weight in weights.items()]


def _equal(nodes: SharedNodes, weights: Weights, value: int, stays_linear: bool) -> Constraint:
    low, high = _span(nodes, weights)
    if not weights or not low <= value <= high:
        return TRUE if low == value == high else FALSE
    divisor = math.gcd(*weights.values()) * (1 if next(iter(weights.values())) > 0 else -1)
    if value % divisor:
        return FALSE
    if divisor != 1:
        smaller = {term: weight // divisor for term, weight in weights.items()}
        return _equal(nodes, smaller, value // divisor, stays_linear)
    if len(weights) == 1:
        return _on_one_term(nodes, next(iter(weights)), "==", value)
    if not stays_linear and all(map(is_boolean, weights)):
        if value == low:
            return _at_most(nodes, weights, low, stays_linear)
        if value == high:
            return nodes.negation(_at_most(nodes, weights, high - 1, stays_linear))
        if high - low == 2:  # `a + b == 1`, or `a - b == 0`
            return odd_number_of(nodes, _at_lower_ends(nodes, weights))
    return _compared(nodes, total(nodes, Linear(weights, 0)), "==", value)


def _on_one_term(nodes: SharedNodes, term: Expression, symbol: str, number: int) -> Constraint:
    """The bounds of the term leave the comparison open."""
    if isinstance(term, Constraint):
        return nodes.literal(term, symbol == "==" and number == 1)
    if isinstance(term, Variable):
        return _on_variable(nodes, term, symbol, number)
    if isinstance(term, Element) and (about_index := _on_index(nodes, term, symbol, number)) is not None:
        return about_index
    return _compared(nodes, term, symbol, number)


def _on_variable(nodes: SharedNodes, x: Variable, symbol: str, number: int) -> Constraint:
    values = nodes.domains[x]
    nearest = values[bisect_right(values, number) - 1]
    if symbol == "==" and nearest != number:
        return FALSE
    if len(values) == 2:  # every comparison of this variable is one literal, or its negation
        return nodes.literal(_compared(nodes, x, "<=", values[0]), nearest == values[0])
    return _compared(nodes, x, symbol, nearest)


def _on_index(nodes: SharedNodes, element: Element, symbol: str, number: int) -> Constraint | None:
    *items, index = element.operands
    first, last = nodes.spans[index]
    places: dict[bool, list[int]] = {True: [], False: []}
    for place in range(first, last + 1):
        if not isinstance(item := items[place], Constant):
            return None
        places[item.value == number if symbol == "==" else item.value <= number].append(place)
        if min(map(len, places.values())) > MAX_INDICES:
            return None
    truth = len(places[True]) <= len(places[False])
    if isinstance(index, Element) or any(isinstance(term, Element) for term in index.operands):
        return None  # a chain of lookups would multiply the cases
    cases = [comparison(nodes, index, "==", nodes.constant(place)) for place in places[truth]]
    return nodes.literal(any_of(nodes, cases), truth)


def _compared(nodes: SharedNodes, term: Expression, symbol: str, number: int) -> Constraint:
    return nodes.node(Comparison, (term, nodes.constant(number)), (0, 1), symbol=symbol)
