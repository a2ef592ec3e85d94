"""Gives each node of a flat model a variable or a literal, with the propagators that tie it to its operands."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from cp_queens.flat.simplify.polarity import OPPOSITE, Direction
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Expression,
    Not,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
    kind_of,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.intervals import interval
from cp_queens.solvers.compiled import sums
from cp_queens.solvers.compiled.engine.layout import Layout, Term
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, Literal, negation
from cp_queens.solvers.compiled.propagators import (
    absolute,
    clause,
    count,
    element,
    extremum,
    lookup,
    member,
    product,
    table,
)
from cp_queens.solvers.compiled.sums import Total

SPARSE = 16
"""A domain is sparse if it has at most one in so many of the values between its bounds."""


class TermVariables:
    """A node must be defined after its operands. A sum gets a variable only where some propagator needs one."""

    def __init__(self, layout: Layout, direction: Callable[[Expression], Direction]) -> None:
        self.layout, self._direction = layout, direction
        self._variables: dict[Expression, int] = {}
        self._literals: dict[Expression, Literal] = {}
        self._counters: dict[tuple[Literal, ...], int] = {}

    def declare(self, variable: Variable, domain: Sequence[int]) -> int:
        self._variables[variable] = x = self.among(domain)
        return x

    def among(self, values: Sequence[int]) -> int:
        """A new variable with these values, which stand in rising order."""
        layout, low, high = self.layout, values[0], values[-1]
        if high - low < len(values):
            return layout.variable(low, high)
        x = layout.variable(low, high, values)
        if high - low < SPARSE * len(values):
            layout.allow_holes([x])
        if layout.is_wide(x) and isinstance(values, range):
            steps = layout.variable(0, len(values) - 1)
            sums.require(layout, Total({steps: values.step, x: -1}, low), "==", layout.true)
        elif layout.is_wide(x):
            member.post(layout, x, values)
        return x

    def variable(self, node: Expression) -> int:
        if node not in self._variables:
            self._variables[node] = sums.variable_for(self.layout, self.total([(node, 1)]))
        return self._variables[node]

    def variables(self, nodes: Iterable[Expression]) -> list[int]:
        return [self.variable(node) for node in nodes]

    def with_offset(self, node: Expression) -> Term:
        """A variable and a number that add up to the node."""
        if node in self._variables:
            return self._variables[node], 0
        total = self.total([(node, 1)])
        if list(total.weights.values()) != [1]:
            return self.variable(node), 0
        sums.span_of(self.layout, total)
        return next(iter(total.weights)), total.constant

    def literal(self, node: Expression) -> Literal:
        return self._literals.get(node) or (self._variables[node], ABOVE, 0)

    def difference(self, comparison: Expression) -> Total:
        left, right = comparison.operands
        return self.total([(left, 1), (right, -1)])

    def total(self, parts: list[tuple[Any, int]]) -> Total:
        """A weighted sum of nodes, over variables. Literals of one weight share a variable that counts them."""
        weights: dict[int, int] = {}
        counted: dict[int, list[Literal]] = {}
        constant = 0
        for node, weight in parts:
            if x := self._variables.get(node):
                weights[x] = weights.get(x, 0) + weight
            elif isinstance(node, Constant):
                constant += weight * node.value
            elif isinstance(node, Sum):
                constant += weight * node.constant
                parts += [(term, weight * factor) for term, factor in zip(node.operands, node.weights)]
            elif self.layout.bounds(x := (literal := self._literals[node])[0]) == (0, 1) and literal[1:] in _FLAG_SIGNS:
                sign = _FLAG_SIGNS[literal[1:]]
                weights[x] = weights.get(x, 0) + sign * weight
                if sign < 0:
                    constant += weight
            elif x == self.layout.zero:
                if literal == self.layout.true:
                    constant += weight
            else:
                counted.setdefault(weight, []).append(literal)
        for weight, literals in counted.items():
            x = self.counter(tuple(literals))
            weights[x] = weights.get(x, 0) + weight
        return Total({x: weight for x, weight in weights.items() if weight}, constant)

    def counter(self, literals: tuple[Literal, ...]) -> int:
        if literals not in self._counters:
            self._counters[literals] = self.layout.variable(0, len(literals))
            count.post(self.layout, literals, self._counters[literals])
        return self._counters[literals]

    def define(self, node: Any) -> None:
        kind, layout = kind_of(node), self.layout
        if kind is Comparison:
            self._literals[node] = sums.literal_for(layout, self.difference(node), node.symbol, self._direction(node))
        elif kind is Not:
            self._literals[node] = negation(self.literal(node.operands[0]))
        elif kind is AnyOf:
            self._literals[node] = self._any_of([self.literal(term) for term in node.operands], self._direction(node))
        elif kind is AllOf:
            negations = [negation(self.literal(term)) for term in node.operands]
            self._literals[node] = negation(self._any_of(negations, OPPOSITE[self._direction(node)]))
        elif kind is Xor:
            self._literals[node] = self.parity(node)
        elif kind is Table:
            self._literals[node] = sums.new_flag(layout)
            self.post_table(node, self._literals[node])
        elif kind is Element:
            self._variables[node] = self._element(node.operands[:-1], self.with_offset(node.operands[-1]))
        elif kind is Max or kind is Min:
            self._variables[node] = self._extremum(node, 1 if kind is Max else -1)
        elif kind is not Sum:
            self._variables[node] = self._function(node, self.variables(node.operands))

    def _any_of(self, literals: list[Literal], direction: Direction) -> Literal:
        if len(literals) <= 1:
            return literals[0] if literals else negation(self.layout.true)
        flag = sums.new_flag(self.layout)
        if Direction.AT_MOST in direction:
            clause.post(self.layout, [*literals, negation(flag)])
        for literal in literals if Direction.AT_LEAST in direction else ():
            clause.post(self.layout, [negation(literal), flag])
        return flag

    def parity(self, node: Expression) -> Literal:
        """Whether an odd number of the operands hold."""
        total, odd = self.total([(term, 1) for term in node.operands]), sums.new_flag(self.layout)
        pairs = self.layout.variable(0, len(node.operands) // 2)
        difference = Total({**total.weights, pairs: -2, odd[0]: -1}, total.constant)
        sums.require(self.layout, difference, "==", self.layout.true)
        return odd

    def post_table(self, node: Table, holds: Literal) -> None:
        """A variable that stands in several columns keeps the first, and the rows in which they agree."""
        variables, rows = self.variables(node.operands), list(node.rows)
        for place, x in enumerate(variables):
            self.layout.deadline.check()
            (low, high), first = self.layout.bounds(x), variables.index(x)
            rows = [row for row in rows if low <= row[place] <= high and row[place] == row[first]]
        distinct = list(dict.fromkeys(variables))
        cells = np.array(rows, dtype=np.int64).reshape(len(rows), len(variables))
        table.post(self.layout, holds, distinct, cells[:, [variables.index(x) for x in distinct]])

    def _element(self, items: Sequence[Expression], index: Term) -> int:
        layout = self.layout
        numbers = [item.value for item in items if isinstance(item, Constant)]
        if len(numbers) == len(items):
            values = sorted(set(numbers))
            result = layout.variable(values[0], values[-1], values)
            lookup.post(layout, numbers, index, result)
        else:
            terms = [self.with_offset(item) for item in items]
            lows, highs = zip(*map(self._span, terms))
            result = layout.variable(min(lows), max(highs))
            element.post(layout, terms, index, result)
        return result

    def _span(self, term: Term) -> tuple[int, int]:
        low, high = self.layout.bounds(term[0])
        return low + term[1], high + term[1]

    def _extremum(self, node: Expression, sign: int) -> int:
        terms = [self.with_offset(operand) for operand in node.operands]
        spans = [self._span(term) for term in terms]
        low, high = interval(node, spans)
        # An Element's index is often held in range by a Min and a Max, and often needs neither.
        rivals = [i for i, (least, most) in enumerate(spans) if (most > low if sign > 0 else least < high)]
        if len(rivals) == 1 and spans[rivals[0]] == (low, high):
            return self.variable(node.operands[rivals[0]])
        result = self.layout.variable(low, high)
        extremum.post(self.layout, terms, result, sign)
        return result

    def _function(self, node: Expression, operands: list[int]) -> int:
        kind, layout = kind_of(node), self.layout
        if kind in (Quotient, Remainder):
            return self._divide(*operands)[kind is Remainder]
        result = layout.variable(*interval(node, [layout.bounds(x) for x in operands]))
        if kind is Abs:
            absolute.post(layout, operands[0], result)
        else:
            product.post(layout, operands[0], operands[1], result)
        return result

    def _divide(self, dividend: int, divisor: int) -> tuple[int, int]:
        """The quotient and the remainder, which has the sign of the divisor."""
        layout = self.layout
        spans = _, (low, high) = layout.bounds(dividend), layout.bounds(divisor)
        quotient = layout.variable(*interval(Quotient(), spans))
        remainder = layout.variable(min(low + 1, 0), max(high - 1, 0))
        if low == high != 0:
            sums.require(layout, Total({quotient: low, remainder: 1, dividend: -1}, 0), "==", layout.true)
            return quotient, remainder
        corners = [a * b for a in layout.bounds(quotient) for b in (low, high)]
        multiple = layout.variable(min(corners), max(corners))
        product.post(layout, quotient, divisor, multiple)
        sums.require(layout, Total({multiple: 1, remainder: 1, dividend: -1}, 0), "==", layout.true)
        for sign, condition in (1, (divisor, ABOVE, 0)), (-1, (divisor, AT_MOST, 0)):
            sums.require(layout, Total({remainder: sign}, 0), ">=", condition)
            sums.require(layout, Total({remainder: sign, divisor: -sign}, 0), "<", condition)
        return quotient, remainder


_FLAG_SIGNS = {(ABOVE, 0): 1, (AT_MOST, 0): -1}
"""A literal on a variable of 0 or 1 is that variable, or 1 minus it."""
