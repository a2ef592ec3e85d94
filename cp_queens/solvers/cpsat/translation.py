"""Translates a model into CP-SAT's native constraints."""

import math
from typing import Any

from ortools.sat.python import cp_model

from cp_queens.modelling.constraints import AllDifferent, Table
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    BoolVariable,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Not,
    Product,
    Sum,
    Xor,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.notation import shorten
from cp_queens.solvers.bounds import bounds, linear, magnitude, window
from cp_queens.solvers.core import Core
from cp_queens.solvers.lowering import definition, helper_for
from cp_queens.solvers.running.deadline import Deadline

MAX_MAGNITUDE = 2**53
"""CP-SAT computes in 64 bits, but compares objectives as floats, which are exact only this far."""


class Translation:
    """The declared variables come first, so each keeps its index. Every helper is fixed by them."""

    def __init__(self, core: Core, deadline: Deadline) -> None:
        self.core, self.deadline = core, deadline
        self.model: Any = cp_model.CpModel()
        self.origins: list[tuple[Constraint, range]] = []
        """Each constraint of the model, with the places of the CP-SAT constraints that it gave."""
        self._made: dict[Expression, Any] = {}
        for variable, domain in core.domains.items():
            deadline.check()
            _require_small(variable)
            self._made[variable] = self.model.new_int_var_from_domain(_domain(domain), variable.name)
        for origin, constraint in core.constraints:
            _require_small(constraint)
            start = len(self.model.proto.constraints)
            self.require(constraint)
            self.origins.append((origin, range(start, len(self.model.proto.constraints))))
        if core.cost is not None:
            _require_small(core.cost)
            self.model.minimize(self.number(core.cost))
        if problem := self.model.validate():
            raise LimitError(f"its numbers are past CP-SAT's 64-bit limit ({shorten(' '.join(problem.split()))})")

    @property
    def suits_presolve(self) -> bool:
        """On nested logic, the presolve of OR-Tools 9.15 can lose solutions, and so the optimum."""
        return not any(len(each.enforcement_literal) or each.has_table() for each in self.model.proto.constraints)

    @property
    def has_wide_helpers(self) -> bool:
        """A fixed search may step through every value of such a helper."""
        helpers = (list(variable.domain) for variable in list(self.model.proto.variables)[len(self.core.domains) :])
        return any(domain[-1] - domain[0] > 1000 for domain in helpers)

    def require(self, constraint: Expression, truth: bool = True, when: Any = ()) -> None:
        """Make a core constraint hold (or fail), if the literals in `when` do."""
        self.deadline.check()
        model, terms = self.model, constraint.operands
        match constraint:
            case Not():
                return self.require(terms[0], not truth, when)
            case AllOf() | AnyOf() if truth == isinstance(constraint, AllOf):
                for term in terms:
                    self.require(term, truth, when)
                return None
            case AllOf() | AnyOf():
                added = model.add_bool_or([self.literal(term, truth) for term in terms])
            case Comparison():
                weights, low, high, inside = window(constraint)
                allowed = cp_model.Domain(
                    cp_model.INT_MIN if low == -math.inf else low,
                    cp_model.INT_MAX if high == math.inf else high,
                )
                allowed = allowed if inside == truth else allowed.complement()
                added = model.add_linear_expression_in_domain(self._weighted(weights), allowed)
            case AllDifferent():
                added = model.add_all_different([self.affine(term) for term in terms])
            case Table() if terms and not when:
                add = model.add_allowed_assignments if truth else model.add_forbidden_assignments
                added = add([self.variable(term) for term in terms], _possible_rows(constraint))
            case Table():
                rows = _possible_rows(constraint)
                cells = [{value: term == value for value in {r[i] for r in rows}} for i, term in enumerate(terms)]
                return self.require(AnyOf(AllOf(map(dict.get, cells, row)) for row in rows), truth, when)
            case _:
                added = model.add_bool_or([self.literal(constraint, truth)])
        if when:
            added.only_enforce_if(when)

    def literal(self, constraint: Expression, truth: bool = True) -> Any:
        if isinstance(constraint, Not):
            return self.literal(constraint.operands[0], not truth)
        if constraint not in self._made:
            flag = self._made[constraint] = self.model.new_bool_var("")
            if isinstance(constraint, Xor):
                self.model.add_bool_xor([*map(self.literal, constraint.operands), ~flag])
            else:
                self.require(constraint, True, [flag])
                self.require(constraint, False, [~flag])
        return self._made[constraint] if truth else ~self._made[constraint]

    def number(self, node: Expression) -> Any:
        """A linear expression with the node's value."""
        weights, constant = linear(node)
        return self._weighted(weights) + constant

    def _weighted(self, weights: dict[Expression, int]) -> Any:
        return cp_model.LinearExpr.weighted_sum([self.variable(term) for term in weights], list(weights.values()))

    def affine(self, node: Expression) -> Any:
        """`a * x + b` with the node's value, which is what most of CP-SAT's constraints take."""
        return self.number(node) if len(linear(node).weights) == 1 else self.variable(node)

    def variable(self, node: Expression) -> Any:
        if isinstance(node, Constraint) and not isinstance(node, Not | BoolVariable):
            return self.literal(node)
        if node not in self._made:
            model, terms = self.model, node.operands
            target = self._made[node] = model.new_int_var(*bounds(node), "")
            match node:
                case Constant() | Sum():
                    model.add(target == self.number(node))
                case Not():
                    model.add(target == 1 - self.variable(terms[0]))
                case Abs():
                    model.add_abs_equality(target, self.number(terms[0]))
                case Product():
                    model.add_multiplication_equality(target, [self.affine(term) for term in terms])
                case Min():
                    model.add_min_equality(target, [self.number(term) for term in terms])
                case Max():
                    model.add_max_equality(target, [self.number(term) for term in terms])
                case Element():
                    model.add_element(self.variable(terms[-1]), [self.affine(term) for term in terms[:-1]], target)
                case _:  # CP-SAT's own // and % round toward zero, and ours round down
                    self._made[helper := helper_for(node)] = target
                    for constraint in definition(node, helper):
                        _require_small(constraint)
                        self.require(constraint)
        return self._made[node]


def _possible_rows(table: Table) -> list[tuple[int, ...]]:
    spans = [bounds(term) for term in table.operands]
    return sorted(row for row in table.rows if all(low <= v <= high for v, (low, high) in zip(row, spans)))


def _domain(values: Any) -> Any:
    if isinstance(values, range) and values.step == 1:
        return cp_model.Domain(values[0], values[-1])
    if len(values) > 1_000_000:
        raise LimitError(f"a domain with holes has {len(values):,} values, and the limit is 1,000,000")
    return cp_model.Domain.from_values(list(values))


def _require_small(node: Expression) -> None:
    if magnitude(node) > MAX_MAGNITUDE:
        raise LimitError(f"{shorten(str(node), 80)} could overflow: its numbers can pass the limit of 2**53")
