"""Turns a flat model into rules.

A rule takes terms that each depend on one variable. Any other term gets a helper variable. A helper is a function of
the variables before it, so it changes no count.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from cp_queens.flat.form import MAX_SCOPE, Check
from cp_queens.flat.model import FlatModel
from cp_queens.flat.natives import Natives
from cp_queens.flat.tabulate import as_array, tabulate
from cp_queens.flat.views import as_literal
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Expression,
    Not,
    Product,
    Quotient,
    Remainder,
    Sum,
    Variable,
    Xor,
    kind_of,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.linear import linear, linear_constraint
from cp_queens.solvers.diagram.rules import Cells, Ranges, RowRule, Rule, SumRule, outside, shifted, within

MAX_NUMBER = 2**58
MAX_VALUES = 1_000_000
"""Of a variable that is in some constraint, and of a helper's table."""
FEW_VALUES = 1024
"""A term whose variables have so few combinations of values becomes one table, and its parts get no helpers."""
LOGICAL = (Comparison, AnyOf, AllOf, Xor)
FUNCTIONS: dict[type | None, Callable[..., Any]] = {
    Abs: abs,
    Not: partial(operator.sub, 1),
    Product: operator.mul,
    Quotient: operator.floordiv,
    Remainder: operator.mod,
}
ZERO = 0
"""Variable 0 has the one value 0. A constant is a term of it. The model's variables follow, and then the helpers."""


class Term(NamedTuple):
    """A function of one variable."""

    variable: int
    values: Cells

    def times(self, weight: int) -> "Term":
        _require_fit(abs(weight) * max(int(abs(self.values).max()), 1))
        return Term(self.variable, self.values * weight)


class Network:
    """Raises `LimitError` if the model does not fit."""

    def __init__(self, flat: FlatModel, forms: Natives, check: Check) -> None:
        self.flat, self.check = flat, check
        self.domains: list[Sequence[int]] = [(0,), *flat.domains.values()]
        self.inputs: dict[int, tuple[int, ...]] = {}
        """For each helper, the variables that decide its value."""
        self.origins: dict[Rule, Expression] = {}
        """All the rules, each with the constraint of the model that it came from."""
        self.is_impossible = False
        self._terms: dict[Expression, Term] = {}
        self._keys: set[object] = set()
        for self._origin, _, constraint in flat.constraints:
            check()
            if constraint in forms:
                forms.post(self, constraint)
            else:
                self._post(*as_literal(constraint))

    def _post(self, node: Expression, truth: bool) -> None:
        if kind_of(node) is Table:
            self.require_rows([self.term(each) for each in node.operands], vars(node)["rows"], truth)
        elif kind_of(node) in LOGICAL and (not self._is_small(node) or self._has_unary_terms(node)):
            self.require_sum(*self._as_sum(node, truth))
        elif self._is_small(node):
            variables, table = self._tabulated(node)
            self._add(RowRule(variables, np.argwhere(table == truth)))
        else:
            self.require_sum([self.term(node)], ((truth, truth),))

    # Rules

    def require_sum(self, terms: Iterable[Term], allowed: Ranges) -> None:
        gains, least, most = _gains(terms)
        allowed = shifted(within(allowed, least, most), -least)
        if allowed != ((0, most - least),):
            self._add(SumRule(gains, allowed))

    def require_rows(self, terms: Sequence[Term], rows: Iterable[Sequence[int]], is_allowed: bool = True) -> None:
        """The terms have the values of one of the rows, or of none."""
        columns: list[Term] = []
        for term in terms:
            is_plain = len(np.unique(term.values)) == len(term.values)
            is_new = all(term.variable != other.variable for other in columns)
            columns.append(term if is_plain and is_new else self._helper([term.variable], term.values))
        places = [{value: place for place, value in enumerate(term.values.tolist())} for term in columns]
        found = [[each.get(value, -1) for each, value in zip(places, row)] for row in rows]
        cells = np.array(found, dtype=np.int64).reshape(len(found), len(columns))
        self._add(RowRule(tuple(term.variable for term in columns), cells[(cells >= 0).all(axis=1)], is_allowed))

    def _add(self, rule: Rule) -> None:
        if isinstance(rule, RowRule) and ZERO in rule.variables:
            others = [place for place, x in enumerate(rule.variables) if x != ZERO]
            rule = RowRule(tuple(rule.variables[place] for place in others), rule.rows[:, others], rule.is_allowed)
        if not rule.variables:
            self.is_impossible |= isinstance(rule, SumRule) or bool(len(rule.rows)) != rule.is_allowed
        elif (key := rule.key) not in self._keys:
            self._keys.add(key)
            self.origins[rule] = self._origin

    def _as_sum(self, node: Expression, truth: bool) -> tuple[list[Term], Ranges]:
        """Terms, and the totals at which a comparison or a connective has this truth value."""
        if isinstance(node, Comparison):
            weights, low, high, inside = linear_constraint(node, truth)
            terms = [self.term(term).times(weight) for term, weight in weights.items()]
            allowed = within(
                ((int(max(low, -2 * MAX_NUMBER)), int(min(high, 2 * MAX_NUMBER))),), -MAX_NUMBER, MAX_NUMBER
            )
            return terms, allowed if inside else outside(allowed, -MAX_NUMBER, MAX_NUMBER)
        size = len(node.operands)
        if isinstance(node, Xor):
            allowed = tuple((total, total) for total in range(1, size + 1, 2))
        else:
            allowed = ((size, size),) if isinstance(node, AllOf) else outside(((0, 0),), 0, size)
        return list(map(self.term, node.operands)), allowed if truth else outside(allowed, 0, size)

    # Terms

    def term(self, root: Expression) -> Term:
        def is_ready(node: Expression) -> bool:
            return node in self._terms or self._is_small(node)

        if root not in self._terms:
            for node in [root] if is_ready(root) else bottom_up(root, is_ready):
                self.check()
                if node is root or not isinstance(node, Sum):  # a sum inside a comparison needs no helper
                    self._terms[node] = self._new_term(node)
        return self._terms[root]

    def _new_term(self, node: Expression) -> Term:
        if isinstance(node, Variable):
            domain = self.flat.domains[node]
            _require_few(len(domain))
            _require_fit(max(-domain[0], domain[-1]))
            return Term(node.index + 1 if len(domain) > 1 else ZERO, as_array(domain))
        if self._is_small(node):
            variables, table = self._tabulated(node)
            return self._helper(variables, table) if len(variables) > 1 else Term(variables[0], table)
        if isinstance(node, Sum):
            weights, constant = linear(node)
            return self._total([_constant(constant), *(self.term(term).times(w) for term, w in weights.items())])
        if kind_of(node) in LOGICAL:
            return self._flag(*self._as_sum(node, True))
        terms = list(map(self.term, node.operands))
        if isinstance(node, Max | Min):
            return reduce(partial(self.function, np.maximum if isinstance(node, Max) else np.minimum), terms)
        if isinstance(node, Element):
            return self._element(terms[:-1], terms[-1])
        if isinstance(node, Product):
            _require_fit(math.prod(int(abs(term.values).max()) for term in terms))
        return self.function(FUNCTIONS.get(kind_of(node)) or np.vectorize(lambda *row: node.value_given(row)), *terms)

    def _element(self, items: Sequence[Term], index: Term) -> Term:
        """The sum of the items, each times whether the index is its place."""
        chosen = (Term(index.variable, (index.values == place).astype(np.int64)) for place in range(len(items)))
        return self._total([self.function(operator.mul, flag, item) for flag, item in zip(chosen, items)])

    def function(self, apply: Callable[..., Any], *terms: Term) -> Term:
        """`apply` takes arrays. It also meets combinations that cannot occur, such as a divisor of 0."""
        self.check()
        variables = list(dict.fromkeys(term.variable for term in terms if term.variable != ZERO)) or [ZERO]
        shape = [len(self.domains[x]) for x in variables]
        _require_few(math.prod(shape))
        grids = (term.values.reshape([-1 if x == term.variable else 1 for x in variables]) for term in terms)
        with np.errstate(divide="ignore"):
            table = np.broadcast_to(apply(*grids), shape).astype(np.int64)
        return self._helper(variables, table) if len(variables) > 1 else Term(variables[0], table)

    def _helper(self, variables: Sequence[int], table: Cells) -> Term:
        """A variable for the value in a table, which has an axis for each of the variables."""
        values, places = np.unique(table.ravel(), return_inverse=True)
        helper = self.new_helper(values, variables)
        self._add(
            RowRule(
                (*variables, helper.variable), np.vstack([*np.indices(table.shape).reshape(table.ndim, -1), places]).T
            )
        )
        return helper

    def new_helper(self, values: Cells, inputs: Iterable[int]) -> Term:
        """The caller must add a rule that leaves it one value for each assignment to the inputs, or none."""
        self.inputs[len(self.domains)] = tuple(x for x in inputs if x != ZERO)
        self.domains.append(values.tolist())
        return Term(len(self.domains) - 1, values)

    def _total(self, terms: Sequence[Term]) -> Term:
        gains, least, most = _gains(terms)
        if len(gains) <= 1:
            return next((Term(x, least + own) for x, own in gains.items()), _constant(least))
        step = math.gcd(*(int(np.gcd.reduce(own)) for own in gains.values()))
        _require_few((most - least) // step + 1)
        total = self.new_helper(as_array(range(least, most + 1, step)), gains)
        self.require_sum([*terms, total.times(-1)], ((0, 0),))
        return total

    def _flag(self, terms: Sequence[Term], allowed: Ranges) -> Term:
        """1 where the total is allowed. The flag adds more than all other terms, so one sum can tell both cases."""
        gains, least, most = _gains(terms)
        flag, weight = self.new_helper(np.arange(2), gains), most - least + 1
        both = outside(allowed, least, most) + shifted(within(allowed, least, most), weight)
        self.require_sum([*terms, flag.times(weight)], both)
        return flag

    def _open_variables(self, node: Expression) -> list[Variable] | None:
        """The variables of a node that has only a few. Those with one value are left out."""
        scope = self.flat.scopes[node]
        return [x for x in scope if len(self.flat.domains[x]) > 1] if len(scope) < MAX_SCOPE else None

    def _is_small(self, node: Expression) -> bool:
        if (variables := self._open_variables(node)) is None:
            return False
        return len(variables) <= 1 or math.prod(len(self.flat.domains[x]) for x in variables) <= FEW_VALUES

    def _has_unary_terms(self, node: Expression) -> bool:
        terms = linear_constraint(node).weights if isinstance(node, Comparison) else node.operands
        return all(len(self.flat.scopes[term]) <= 1 for term in terms)

    def _tabulated(self, node: Expression) -> tuple[tuple[int, ...], Cells]:
        """The variables of a small node, and its values, with an axis for each of them."""
        domains = {x: self.flat.domains[x] for x in self.flat.scopes[node]}
        _require_few(math.prod(map(len, domains.values())))
        table = tabulate(node, domains, self.flat.bounds)
        _require_fit(max(-int(table.min()), int(table.max())))
        variables = tuple(x.index + 1 for x, domain in domains.items() if len(domain) > 1) or (ZERO,)
        return variables, table.astype(np.int64).reshape([len(self.domains[x]) for x in variables])


def _constant(value: int) -> Term:
    _require_fit(abs(value))
    return Term(ZERO, np.array([value]))


def _gains(terms: Iterable[Term]) -> tuple[dict[int, Cells], int, int]:
    """What each variable adds to the least total of the terms; that total; and the largest."""
    gains: dict[int, Cells] = {}
    least = most = 0
    for x, values in terms:
        gains[x] = gains[x] + values if x in gains else values
        if gains[x] is not values:
            _require_fit(int(abs(gains[x]).max()))
    for x, own in list(gains.items()):
        low, high = int(own.min()), int(own.max())
        least, most, gains[x] = least + low, most + high, own - low
        if low == high:
            del gains[x]
    _require_fit(max(-least, most))
    return gains, least, most


def _require_fit(number: int) -> None:
    if number > MAX_NUMBER:
        raise LimitError("a number or a sum can pass the limit of 2^58")


def _require_few(values: int) -> None:
    if values > MAX_VALUES:
        raise LimitError(f"a term has {values:,} values or combinations of values, and the limit is {MAX_VALUES:,}")
