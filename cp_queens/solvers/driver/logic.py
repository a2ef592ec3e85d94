"""Constraints of the core language, as clauses and linear constraints."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

from cp_queens.flat.auxiliary import possible_rows, some_row
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.flat.tabulate import tabulate
from cp_queens.flat.views import is_boolean
from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Expression, Not, Variable, Xor
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.linear import linear_constraint
from cp_queens.modelling.model import Model
from cp_queens.solvers.driver.linear import Linear, combined, how_many, weighted
from cp_queens.solvers.driver.terms import LinearTerms
from cp_queens.solvers.driver.writer import Side, Statement

MAX_PAIRS = 70_000
"""A constraint on two variables is tabulated only if they have at most this many pairs of values."""


class Logic(LinearTerms[Statement]):
    def __init__(self, model: Model, check: Callable[[], object], simplify: bool, once: bool) -> None:
        super().__init__(model, check, simplify, once)
        self._literals: dict[Expression, int] = {}

    def require(self, constraint: Expression, truth: bool = True) -> None:
        """Make a constraint hold, or fail."""
        terms, sign = constraint.operands, 1 if truth else -1
        match constraint:
            case Not():
                self.require(terms[0], not truth)
            case Table() | Comparison() if self._suits_pairs(constraint, truth):
                self._require_pairs(constraint, truth)
            case AllOf() | AnyOf() if truth == isinstance(constraint, AnyOf):
                self._require_one([(term, truth) for term in terms])
            case AllOf() | AnyOf():
                for term in terms:
                    self.require(term, truth)
            case Comparison():
                self._require_one([(constraint, truth)])
            case Table() if truth:
                self._require_row(terms, possible_rows(constraint, self.flat.bounds))
            case Table():
                rows = possible_rows(constraint, self.flat.bounds)
                cells = [
                    {v: self.literal(term == v) for v in sorted(set(column))} for term, column in zip(terms, zip(*rows))
                ]
                for row in rows:
                    self.clause(-cell[value] for cell, value in zip(cells, row))
            case _:
                self.clause([sign * self.literal(constraint)])

    def literal(self, constraint: Expression) -> int:
        """A literal that is true exactly when the constraint holds, unless one direction of that is enough."""
        if constraint not in self._literals:
            self.check()
            self._literals[constraint] = self._define(constraint)
        return self._literals[constraint]

    def _define(self, constraint: Expression) -> int:
        terms = constraint.operands
        match constraint:
            case Variable():
                return min(self.number(constraint).weights)
            case Not():
                return -self.literal(terms[0])
            case _ if self._suits_values(constraint):
                cases = self.cases(constraint)
                return self.one_of(cases.get(1, []), cases)
            case AllOf():
                return self.all_of([self.literal(term) for term in terms])
            case AnyOf():
                return self.any_of([self.literal(term) for term in terms])
            case Xor():
                return reduce(self._differ, map(self.literal, terms), self.any_of([]))
            case Table():
                return self.literal(some_row(constraint, self.flat.bounds))
        assert isinstance(constraint, Comparison)
        if (direction := self.flat.direction(constraint)) is not Direction.BOTH:
            flag, truth = self.boolean(), direction is Direction.AT_MOST
            self.write_either([-flag], self._ranges(constraint, truth))
            return flag if truth else -flag
        ways = [
            self.all_of(
                [
                    *([] if low is None else [-self.at_most(number, low - 1)]),
                    *([] if high is None else [self.at_most(number, high)]),
                ]
            )
            for number, low, high in self._ranges(constraint, True)
        ]
        return self.any_of(ways)

    def _differ(self, a: int, b: int) -> int:
        return self.any_of([self.all_of([a, -b]), self.all_of([-a, b])])

    def _ranges(self, comparison: Comparison, truth: bool) -> list[tuple[Linear, Side, Side]]:
        """A comparison holds (or fails) exactly when a sum is in one of these ranges. Only `!=` has two."""
        weights, least, most, inside = linear_constraint(comparison, truth)
        number = combined([(weight, self.number(term)) for term, weight in weights.items()])
        low, high = None if least == -math.inf else int(least), None if most == math.inf else int(most)
        if inside:
            return [(number, low, high)]
        return [(number, None, int(least) - 1), (number, int(most) + 1, None)]

    def _suits_values(self, constraint: Expression) -> bool:
        """`x == 3` asks for a boolean for each value of x, and `x <= 3` does not."""
        is_order = isinstance(constraint, Comparison) and constraint.symbol not in ("==", "!=")
        return self.is_by_value(constraint) or (
            self.is_unary(constraint) and isinstance(constraint, Comparison | Table) and not is_order
        )

    def _require_one(self, options: Sequence[tuple[Expression, bool]]) -> None:
        """At least one constraint has the truth that is given with it. The comparisons are left to `write_either`."""
        literals, ranges = [], []
        for option, truth in options:
            while isinstance(option, Not):
                option, truth = option.operands[0], not truth
            if isinstance(option, Comparison) and option not in self._literals and not self._suits_values(option):
                ranges += self._ranges(option, truth)
            else:
                literals.append(self.literal(option) if truth else -self.literal(option))
        if ranges:
            self.write_either(literals, ranges)
        else:
            self.clause(literals)

    def write_either(self, literals: list[int], ranges: list[tuple[Linear, Side, Side]]) -> None:
        """Each range but the last gets a boolean that enforces it. The last holds if nothing else is true."""
        *others, last = ranges
        for each in others:
            literals.append(self.boolean())
            self.post(*each, when=literals[-1:])
        self.post(*last, when=[-literal for literal in literals])

    def _suits_pairs(self, constraint: Comparison | Table, truth: bool) -> bool:
        """Whether it is on two small variables, and is neither a linear equation nor a linear inequality."""
        scope = self.small_scope(constraint) or ()
        if len(scope) != 2 or math.prod(len(self.flat.domains[x]) for x in scope) > MAX_PAIRS:
            return False
        if isinstance(constraint, Table):
            return True
        weights, low, high, inside = linear_constraint(constraint)
        if all(map(is_boolean, scope)) or (all(map(self.is_by_value, weights)) and any(t.operands for t in weights)):
            return low == high and inside != truth
        return (low == high and inside != truth) or any(term.operands for term in weights)

    def _require_pairs(self, constraint: Expression, truth: bool) -> None:
        """Each value of the first variable excludes some values of the second, or needs one of the others."""
        first, second = self.flat.scopes[constraint]
        columns = {x: list(self.values(x)) for x in (first, second)}
        partners = list(self.values(second).values())
        allowed = tabulate(constraint, columns, self.flat.bounds) == truth
        for literal, row in zip(self.values(first).values(), allowed):
            if 2 * row.sum() <= len(row):
                self.clause([-literal, *(partners[j] for j in row.nonzero()[0])])
            elif excluded := [partners[j] for j in (~row).nonzero()[0]]:
                self.exclude(literal, excluded)

    def exclude(self, literal: int, others: list[int]) -> None:
        """The literal is not true together with any of the others, which are values of one variable."""
        for other in others:
            self.clause([-literal, -other])

    def _require_row(self, terms: Sequence[Expression], rows: Sequence[tuple[int, ...]]) -> None:
        """A boolean for each row of a table says that it is the one that the terms take."""
        if not rows:
            return self.clause([])
        chosen = self.choice(self.helper_name(), range(len(rows)))
        for term, column in zip(terms, zip(*rows)):
            if not self.has_few_values(term):
                self.equate(self.number(term), weighted(zip(column, chosen)))
                continue
            supports: dict[int, list[int]] = {}
            for value, literal in zip(column, chosen):
                supports.setdefault(value, []).append(literal)
            self.match_cases(term, supports)

    def match_cases(self, term: Expression, supports: dict[int, list[int]]) -> None:
        """The term has a value exactly when one of the literals that are listed for the value is true."""
        cases = self.cases(term)
        for value in sorted(cases.keys() | supports.keys()):
            self.equate(how_many(cases.get(value, [])), how_many(supports.get(value, [])))
