"""Breaks a model down into what the general kernel prunes with: supports, sums and tables.

Anything else is given a helper variable, which the declared variables determine.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.flat import FlatModel
from cp_queens.flat.auxiliary import helper_variable, some_row
from cp_queens.flat.tabulate import tabulate
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    BoolVariable,
    Comparison,
    Constraint,
    Expression,
    Not,
    Sum,
    Variable,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.linear import linear, linear_constraint
from cp_queens.solvers.running.deadline import Deadline

MAX_VARIABLES = 4000
MAX_DOMAIN = 1024
MAX_CELLS = 20_000
"""A constraint on three or more variables is tabulated if it has at most this many combinations."""
UNBOUNDED = 2**62


class Total(NamedTuple):
    """`low <= sum <= high`, where each variable adds an amount that depends on its value."""

    amounts: dict[Variable, NDArray[np.int64]]
    low: int
    high: int


class Rows(NamedTuple):
    """The allowed (or the forbidden) combinations, as places in the domains."""

    scope: Sequence[Variable]
    rows: NDArray[np.int64]
    allowed: bool


class Network:
    """Raises `LimitError` if the model does not fit."""

    def __init__(self, flat: FlatModel, deadline: Deadline) -> None:
        self.deadline, self.bounds, self.scopes = deadline, flat.bounds, flat.scopes
        self.domains: dict[Variable, Sequence[int]] = {}
        self.masks: dict[Variable, NDArray[np.bool_]] = {}
        """Unary constraints that turn up on the way."""
        self.pairs: dict[tuple[Variable, Variable], NDArray[np.bool_]] = {}
        self.totals: list[Total] = []
        self.tables: list[Rows] = []
        self.feasible = True
        self._unary: dict[Expression, Expression] = {}
        self._cells = 0
        for variable, domain in flat.domains.items():
            self._declare(variable, domain)
        for _, definitions, constraint in flat.constraints:
            self._define(definitions)
            self.post(constraint)
        self.optimising = flat.cost is not None
        if flat.cost is not None:  # the objective is the last sum
            self._define(flat.cost_definitions)
            self._total(linear(flat.cost).weights, -math.inf, math.inf)

    def _define(self, definitions: Sequence[Expression]) -> None:
        """Operands come first, so no call has to go deep. A small node may be tabulated as part of a larger one."""
        for node in definitions:
            if not isinstance(node, Sum) and not self._is_small(node):
                self.unary(node)

    def _declare(self, variable: Variable, domain: Sequence[int]) -> None:
        if len(domain) > MAX_DOMAIN or len(self.domains) >= MAX_VARIABLES:
            raise LimitError("too many variables or values for bitsets")
        self.domains[variable] = domain

    def _table_of(self, node: Expression) -> NDArray[Any]:
        self.deadline.check()
        if self.bounds.magnitude[node] >= UNBOUNDED // 4:
            raise LimitError("numbers too large for 64 bits")
        return tabulate(node, {x: self.domains[x] for x in self.scopes[node]}, self.bounds)

    def _is_small(self, node: Expression) -> bool:
        return len(self.scopes[node]) <= 2 or (
            len(self.scopes[node]) <= 6 and math.prod(len(self.domains[x]) for x in self.scopes[node]) <= MAX_CELLS
        )

    def _relate(self, scope: Sequence[Variable], allowed: NDArray[np.bool_]) -> None:
        self._cells += allowed.size
        if self._cells > 200_000_000:
            raise LimitError("too many combinations to tabulate")
        if len(scope) == 0:
            self.feasible &= bool(allowed)
        elif len(scope) == 1:
            self.masks[scope[0]] = self.masks.get(scope[0], True) & allowed
        elif len(scope) == 2:
            self.pairs[scope[0], scope[1]] = self.pairs.get((scope[0], scope[1]), True) & allowed
        else:
            fewer = 2 * int(allowed.sum()) <= allowed.size
            self.tables.append(Rows(scope, np.argwhere(allowed == fewer), fewer))

    def post(self, constraint: Expression) -> None:
        """Require a core constraint."""
        match constraint:
            case AllDifferent() if len(self.scopes[constraint]) > 2:
                terms = [(self.scopes[term], self._table_of(term)) for term in map(self.unary, constraint.operands)]
                for (xs, a), (ys, b) in combinations(terms, 2):
                    self.deadline.check()
                    shared = bool(xs and ys) and xs[0] is ys[0]
                    self._relate(xs if shared else xs + ys, a != b if shared else np.not_equal.outer(a, b))
            case Comparison(symbol=symbol) if symbol != "!=" and len(self.scopes[constraint]) > 3:
                self._total(*linear_constraint(constraint)[:3])
            case AnyOf() if len(self.scopes[constraint]) > 3:
                self.post(Sum(constraint.operands) >= 1)
            case _ if self._is_small(constraint):
                self._relate(self.scopes[constraint], self._table_of(constraint) != 0)
            case Comparison(symbol=symbol) if symbol != "!=":
                self._total(*linear_constraint(constraint)[:3])
            case Table():
                self._rows(constraint, allowed=True)
            case Not(operands=[Table() as table]):
                self._rows(table, allowed=False)
            case _:
                self.post(self.unary(constraint))

    def _total(self, weights: dict[Expression, int], low: float, high: float) -> None:
        amounts: dict[Variable, Any] = {}
        for term, weight in weights.items():
            part = weight * self.unary(term)
            if self.scopes[part]:
                amounts[self.scopes[part][0]] = amounts.get(self.scopes[part][0], 0) + self._table_of(part)
            else:
                low, high = (limit - int(self._table_of(part)) for limit in (low, high))
        if sum(int(abs(amount).max()) for amount in amounts.values()) >= UNBOUNDED // 4:
            raise LimitError("numbers too large for 64 bits")
        if not amounts:
            self.feasible &= low <= 0 <= high
        self.totals.append(Total(amounts, *(int(min(max(limit, -UNBOUNDED), UNBOUNDED)) for limit in (low, high))))

    def _rows(self, table: Table, allowed: bool) -> None:
        scope: list[Variable] = []
        for term in table.operands:
            fresh = isinstance(term, Variable) and not any(term is x for x in scope)
            scope.append(term if fresh else self._tabulated(self.unary(term)))  # type: ignore[arg-type]
        places = [{value: place for place, value in enumerate(self.domains[x])} for x in scope]
        rows = [list(map(dict.get, places, row)) for row in sorted(table.rows)]
        possible = np.array([row for row in rows if None not in row], dtype=np.int64)
        self.tables.append(Rows(scope, possible.reshape(-1, len(scope)), allowed))

    def unary(self, node: Expression) -> Expression:
        """An expression of at most one variable, with the node's value."""
        if len(self.scopes[node]) <= 1:
            return node
        if node not in self._unary:
            self._unary[node] = self._tabulated(node) if self._is_small(node) else self._broken_down(node)
        return self._unary[node]

    def _helper(self, node: Expression, values: Sequence[int]) -> Variable:
        helper = (BoolVariable if isinstance(node, Constraint) else Variable)("helper", values, len(self.domains))
        self._declare(helper, values)
        return helper

    def _tabulated(self, node: Expression) -> Variable:
        results = self._table_of(node)
        values, places = np.unique(results.ravel(), return_inverse=True)
        helper = self._helper(node, tuple(values.tolist()))
        if len(self.scopes[node]) <= 1:
            self._relate((*self.scopes[node], helper), np.equal.outer(results, values))
        else:
            rows = np.column_stack([*np.indices(results.shape).reshape(results.ndim, -1), places])
            self.tables.append(Rows((*self.scopes[node], helper), rows, True))
        return helper

    def _broken_down(self, node: Expression) -> Expression:
        terms = node.operands
        match node:
            case AllOf():
                return self.unary(Sum(terms) >= len(terms))
            case AnyOf():
                return self.unary(Sum(terms) >= 1)
            case Xor():
                return self.unary(self.unary(Sum(terms)) % 2 == 1)
            case Table():
                return self.unary(some_row(node, self.bounds))
            case Comparison(symbol="=="):
                return self.unary((terms[0] <= terms[1]) & (terms[0] >= terms[1]))
            case Comparison(symbol="!="):
                return ~self.unary(terms[0] == terms[1])
            case Comparison(symbol=symbol):
                # The comparison is `excess <= 0`. A flag switches off whichever of two bounds does not apply.
                excess = (terms[0] - terms[1]) * (1 if "<" in symbol else -1) + (len(symbol) == 1)
                flag, reach = self._helper(node, range(2)), self.bounds.magnitude[excess] + 1
                self.post(excess <= reach * (1 - flag))
                self.post(excess >= 1 - reach * flag)
                return flag
            case Sum() | Min() | Max() | Element():
                simple = node if isinstance(node, Sum) else node.with_terms([self.unary(term) for term in terms])
                helper, equations = helper_variable(simple, self.bounds, len(self.domains))
                self._declare(helper, helper.domain)
                for equation in equations:
                    if isinstance(node, Sum):
                        self._total(*linear_constraint(equation)[:3])  # type: ignore[arg-type]
                    else:
                        self.post(equation)
                return helper
        return self.unary(node.with_terms([self.unary(term) for term in terms]))
