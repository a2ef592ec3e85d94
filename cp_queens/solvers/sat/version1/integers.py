"""Integers in CNF. A narrow one has a literal for each value; a wide one is written in binary."""

import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from cp_queens.flat.auxiliary import helper_variable
from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.expressions import (
    Abs,
    BoolVariable,
    Constant,
    Constraint,
    Expression,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.linear import linear
from cp_queens.solvers.sat.cnf import FALSE, TRUE, Cnf
from cp_queens.solvers.sat.version1.sums import Part, Sums

MAX_NARROW = 2048
"""A variable with more values than this, and no holes, is written in binary."""
MAX_PAIRS = 40_000
"""An operation on more pairs of values than this is done in binary."""

Direct = dict[int, int]
"""Each value with its literal. Exactly one of them holds."""
Switched = tuple[list[tuple[int, int]], int]
"""Amounts that each count when their literal holds, and a constant to add."""

_BINARY: dict[type, Callable[[int, int], int]] = {
    Product: operator.mul,
    Quotient: operator.floordiv,
    Remainder: operator.mod,
    Min: min,
    Max: max,
}


def is_narrow(domain: Sequence[int]) -> bool:
    return len(domain) <= MAX_NARROW or not isinstance(domain, range)


class Integers:
    """`encode(constraint, output)` gives the literal of a constraint, or ties it to `output`."""

    def __init__(self, cnf: Cnf, bounds: Bounds, encode: Callable[[Any, int | None], int]) -> None:
        self.cnf, self.bounds, self.encode, self.sums = cnf, bounds, encode, Sums(cnf)
        self._direct: dict[Expression, Direct | None] = {}
        self._binary: dict[Expression, Switched] = {}

    def declare(self, variable: Variable, domain: Sequence[int]) -> None:
        """Give a variable its literals. `restrict` must follow."""
        if isinstance(variable, BoolVariable):
            literal = self.cnf.new() if len(domain) == 2 else TRUE if domain[0] else FALSE
            self._direct[variable] = _truth(literal)
        elif is_narrow(domain):
            self._direct[variable] = {value: self.cnf.new() for value in domain}
        else:
            step, places = domain[1] - domain[0], range((len(domain) - 1).bit_length())
            self._direct[variable] = None
            self._binary[variable] = [(step << place, self.cnf.new()) for place in places], domain[0]

    def restrict(self, variable: Variable, domain: Sequence[int]) -> None:
        """Say that the variable takes exactly one value of its domain."""
        if (values := self._direct[variable]) is None:
            self.encode(variable <= domain[-1], TRUE)
        elif not isinstance(variable, BoolVariable):
            self.cnf.add(*values.values())
            self.cnf.at_most_one(list(values.values()))

    def direct(self, node: Expression) -> Direct | None:
        """The literal of each value, or None for a wide node."""
        if node not in self._direct:
            self._direct[node] = self._make_direct(node)
        return self._direct[node]

    def _make_direct(self, node: Expression) -> Direct | None:
        if isinstance(node, Constant):
            return {node.value: TRUE}
        if isinstance(node, Constraint):
            return _truth(self.encode(node, None))
        weights, constant = linear(node)
        operands = [self.direct(term) for term in (weights if isinstance(node, Sum) else node.operands)]
        terms = [term for term in operands if term is not None]
        if len(terms) < len(operands):
            return None
        if isinstance(node, Sum):  # for x + c, this is a view of x's literals
            views = [{w * v: literal for v, literal in term.items()} for w, term in zip(weights.values(), terms)]
            return self._fold(operator.add, [{constant: TRUE}, *views])
        if isinstance(node, Abs):
            return self._combine(lambda _, value: abs(value), {0: TRUE}, terms[0])
        if isinstance(node, Element):
            *items, index = terms
            chosen = [(at, items[i]) for i, at in index.items() if 0 <= i < len(items)]
            return self._outcomes([(v, at, literal) for at, item in chosen for v, literal in item.items()])
        return self._fold(_BINARY[type(node)], terms)

    def _fold(self, operation: Callable[[int, int], int], terms: list[Direct]) -> Direct | None:
        values, pairs = set(terms[0]), 0
        for term in terms[1:]:
            pairs += len(values) * len(term) if min(len(values), len(term)) > 1 else 0
            if pairs > MAX_PAIRS:
                return None
            values = {operation(a, b) for a in values for b in _operands(operation, term)}
        result = terms[0]
        for term in terms[1:]:
            result = self._combine(operation, result, term)
        return result

    def _combine(self, operation: Callable[[int, int], int], left: Direct, right: Direct) -> Direct:
        divisors = _operands(operation, right)
        return self._outcomes([(operation(a, b), p, right[b]) for a, p in left.items() for b in divisors])

    def _outcomes(self, cases: list[tuple[int, int, int]]) -> Direct:
        """A new integer, from cases (value, p, q) of which exactly one has both p and q true."""
        ways: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for value, p, q in cases:
            ways[value].append((p, q))
        if all(TRUE in (p, q) for _, p, q in cases):
            return {value: self.cnf.any(q if p == TRUE else p for p, q in ways[value]) for value in sorted(ways)}
        result = {value: self.cnf.new() for value in sorted(ways)}
        for value, literal in result.items():
            partners: dict[int, list[int]] = defaultdict(list)
            for p, q in ways[value]:
                self.cnf.add(-p, -q, literal)
                partners[p].append(q)
            self.cnf.add(-literal, *partners)
            for p, fitting in partners.items():
                self.cnf.add(-literal, -p, *fitting)
        return result

    def weighted(self, weights: dict[Expression, int]) -> tuple[tuple[Part, ...], int]:
        """A weighted sum as parts that add positive amounts, and its least value."""
        parts: list[Part] = []
        least = 0
        for term, weight in weights.items():
            summands, base = self._summands(term)
            least += weight * base
            for summand in summands:
                choices = [(weight * amount, literal) for amount, literal in summand]
                least += (lowest := min(choices)[0])
                if part := tuple((amount - lowest, literal) for amount, literal in choices if amount > lowest):
                    parts.append(part)
        return tuple(parts), least

    def _summands(self, node: Expression) -> tuple[list[Part], int]:
        """Like `weighted` for one term, except that exactly one literal of each summand holds."""
        if (values := self.direct(node)) is not None:
            return [tuple(values.items())], 0
        parts, base = self.binary(node)
        return [((0, -literal), (amount, literal)) for amount, literal in parts], base

    def binary(self, node: Expression) -> Switched:
        """A wide node as a constant plus amounts that are each switched on by one literal."""
        if node not in self._binary:
            if isinstance(node, Product):
                (xs, a), (ys, b) = map(self._bits, node.operands)
                amounts = [(x * y, self.cnf.all([p, q])) for x, p in xs for y, q in ys]
                amounts += [(b * x, p) for x, p in xs] + [(a * y, q) for y, q in ys]
                self._binary[node] = amounts, a * b
            else:
                helper, equations = helper_variable(node, self.bounds)
                self.declare(helper, helper.domain)
                self.restrict(helper, helper.domain)
                for constraint in equations:
                    self.encode(constraint, TRUE)
                self._binary[node] = self._bits(helper)
        return self._binary[node]

    def _bits(self, node: Expression) -> Switched:
        weights, constant = linear(node)
        parts, least = self.weighted(weights)
        return [(1 << place, digit) for place, digit in enumerate(self.sums.digits(parts))], least + constant


def _truth(literal: int) -> Direct:
    return {value: each for value, each in enumerate([-literal, literal]) if each != FALSE}


def _operands(operation: Callable[[int, int], int], right: Direct) -> list[int]:
    """The right operand's values. A core divisor is never 0, though it may have a literal for it."""
    return [b for b in right if b or operation not in (operator.floordiv, operator.mod)]
