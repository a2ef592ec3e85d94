"""Translates a model's constraints into clauses."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations

from cp_queens.flat import FlatModel
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    BoolVariable,
    Comparison,
    Expression,
    Not,
    Variable,
    Xor,
)
from cp_queens.modelling.globals.all_different import AllDifferent, is_all_different
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.linear import linear_constraint
from cp_queens.modelling.model import Model
from cp_queens.solvers.sat.cnf import FALSE, TRUE, AmoFunction, AmoName, Cnf
from cp_queens.solvers.sat.version1.integers import Direct, Integers
from cp_queens.solvers.sat.version1.lowering import Version1


class Encoding1:
    def __init__(self, model: Model, amo: AmoName | AmoFunction, implied: bool, check: Callable[[], None]) -> None:
        flat = FlatModel(model, is_all_different, check, Version1)
        self.implied, self.cnf = implied, Cnf(amo, check)
        self.integers = Integers(self.cnf, flat.bounds, self.encode)
        self._literals: dict[Expression, int] = {}
        for variable, domain in flat.domains.items():
            check()
            self.integers.declare(variable, domain)
        for variable, domain in flat.domains.items():
            self.integers.restrict(variable, domain)
        for posted in flat.constraints:
            self.encode(posted.constraint, TRUE)

    def literals(self, variable: Variable, value: int) -> list[int]:
        """The literals that together say `variable == value`, for a value of its narrowed domain."""
        if (values := self.integers.direct(variable)) is not None:
            return [] if values[value] == TRUE else [values[value]]
        amounts, base = self.integers.binary(variable)
        rank = (value - base) // amounts[0][0]
        return [literal if rank >> place & 1 else -literal for place, (_, literal) in enumerate(amounts)]

    def encode(self, constraint: Expression, output: int | None = None) -> int:
        """The literal of a core constraint. Pass TRUE or FALSE as `output` to require that instead."""
        if output is not None:
            if (literal := self._encode(constraint, output)) != output:
                self.cnf.add(literal if output == TRUE else -literal)
            return output
        if constraint not in self._literals:
            self._literals[constraint] = self._encode(constraint, None)
        return self._literals[constraint]

    def _encode(self, constraint: Expression, output: int | None) -> int:
        cnf, terms = self.cnf, constraint.operands
        cnf.check()
        match constraint:
            case BoolVariable():
                return self.equals(constraint, 1)
            case Not():
                return -self.encode(terms[0], None if output is None else -output)
            case AllOf() | AnyOf() if output == (TRUE if isinstance(constraint, AllOf) else FALSE):
                for term in terms:
                    self.encode(term, output)
                return output
            case AllOf():
                return cnf.all(map(self.encode, terms), output)
            case AnyOf():
                return cnf.any(map(self.encode, terms), output)
            case Xor():
                odd, *others = map(self.encode, terms)
                for literal in others:
                    odd = cnf.parity(odd, literal)
                return odd
            case Comparison():
                return self._comparison(constraint, output)
            case Table():
                return self._table(constraint, output)
            case AllDifferent() if output == TRUE:
                self._all_different(terms)
                return TRUE
        raise AssertionError(f"{type(constraint).__name__} is not in the core language")

    def equals(self, term: Expression, value: int) -> int:
        values = self.integers.direct(term)
        return self.encode(term == value) if values is None else values.get(value, FALSE)

    def _all_different(self, terms: Sequence[Expression]) -> None:
        narrow = [values for term in terms if (values := self.integers.direct(term)) is not None]
        if len(narrow) < len(terms):
            for a, b in combinations(terms, 2):
                self.encode(a != b, TRUE)
            return
        takers: dict[int, list[int]] = defaultdict(list)
        for values in narrow:
            for value, literal in values.items():
                takers[value].append(literal)
        self.cnf.reserve(sum(self.cnf.amo_size(len(group)) for group in takers.values()))
        for _, group in sorted(takers.items()):
            self.cnf.at_most_one_of_any(group)
            if self.implied and len(takers) == len(terms):
                self.cnf.add(*group)
        if self.implied and len(takers) < len(terms):  # the pigeonhole principle, which resolution finds hard
            self.cnf.add()

    def _comparison(self, comparison: Comparison, output: int | None) -> int:
        weights, low, high, inside = linear_constraint(comparison)
        sign = 1 if inside else -1
        wanted = None if output is None else sign * output
        narrow = [self.integers.direct(term) for term in weights] if len(weights) <= 2 else [None]
        views = [{w * v: lit for v, lit in values.items()} for w, values in zip(weights.values(), narrow) if values]
        if len(views) == len(narrow) == 1:
            within = [literal for value, literal in views[0].items() if low <= value <= high]
            outside = [literal for value, literal in views[0].items() if not low <= value <= high]
            return sign * (self.cnf.any(within) if len(within) <= len(outside) else -self.cnf.any(outside))
        if len(views) == len(narrow) == 2 and low == high:
            return sign * self._same(views[0], {int(low) - v: lit for v, lit in views[1].items()}, wanted)
        return sign * self._sum_within(weights, low, high, wanted)

    def _same(self, left: Direct, right: Direct, output: int | None) -> int:
        output = self.cnf.new() if output is None else output
        for value in sorted(left.keys() | right.keys()):
            a, b = left.get(value, FALSE), right.get(value, FALSE)
            self.cnf.add(-a, -b, output)
            self.cnf.add(-output, -a, b)
            self.cnf.add(-output, a, -b)
        return output

    def _sum_within(self, weights: dict[Expression, int], low: float, high: float, output: int | None) -> int:
        parts, least = self.integers.weighted(weights)
        bottom = 0 if low == -math.inf else int(low) - least
        top = None if high == math.inf else int(high) - least
        choices = [choice for part in parts for choice in part]
        if output == TRUE and top == 1 and all(amount == 1 for amount, _ in choices):
            self.cnf.at_most_one_of_any([literal for _, literal in choices])
            top = None
        if bottom == 1:
            reached = self.cnf.any((literal for _, literal in choices), TRUE if output == TRUE else None)
        else:
            reached = self.integers.sums.at_least(parts, bottom)
        exceeded = FALSE if top is None else self.integers.sums.at_least(parts, top + 1)
        return self.cnf.all([reached, -exceeded], output)

    def _table(self, table: Table, output: int | None) -> int:
        rows = sorted(table.rows)
        columns = [
            {v: self.equals(t, v) for v in sorted({row[i] for row in rows})} for i, t in enumerate(table.operands)
        ]
        cells = [[column[value] for column, value in zip(columns, row)] for row in rows]
        matches = [self.cnf.all(literals, FALSE if output == FALSE else None) for literals in cells]
        if output == TRUE:  # a value needs a row that supports it, which gives arc consistency
            for i, term in enumerate(table.operands):
                supports = defaultdict(list)
                for row, match in zip(rows, matches):
                    supports[row[i]].append(match)
                for value, literal in (self.integers.direct(term) or {}).items():
                    self.cnf.add(-literal, *supports[value])
        return self.cnf.any(matches, output)
