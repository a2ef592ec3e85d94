"""Translates a flat model into CP-SAT's native constraints."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ortools.sat.python import cp_model

from cp_queens.flat.at_most_one import AtMostOne, as_at_most_one
from cp_queens.flat.auxiliary import helper_variable, possible_rows, some_row
from cp_queens.flat.model import FlatModel, Posted
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.flat.views import as_literal, as_view, is_boolean
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import (
    Abs,
    AllOf,
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Not,
    Product,
    Sum,
    Variable,
    Xor,
    extent,
    kind_of,
    shown,
)
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.linear import linear, linear_constraint
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.phases import Phase
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cpsat.natives import NATIVES
from cp_queens.solvers.found import SolverError

MAX_MAGNITUDE = 2**53
"""CP-SAT computes in 64 bits, but compares objectives as floats, which are exact only this far."""
MAX_LITERALS = 500
"""A term with at most this many values gets a literal for each, once `==` or a constant `Element` needs them."""

ORDERS = {
    "input": cp_model.CHOOSE_FIRST,
    "smallest": cp_model.CHOOSE_MIN_DOMAIN_SIZE,
    "lowest": cp_model.CHOOSE_LOWEST_MIN,
    "dom_wdeg": cp_model.CHOOSE_MIN_DOMAIN_SIZE,  # CP-SAT has no weights
}
VALUES = {
    "input": cp_model.SELECT_MIN_VALUE,
    "descending": cp_model.SELECT_MAX_VALUE,
    "split": cp_model.SELECT_LOWER_HALF,
}


class CpSatModel:
    """The declared variables come first, so each keeps its index. Unless it is used once, they fix every helper."""

    def __init__(self, flat: FlatModel, deadline: Deadline) -> None:
        self.flat, self.deadline = flat, deadline
        self.model: Any = cp_model.CpModel()
        self.origins: list[tuple[Constraint, range]] = []
        """Each constraint of the model, with the places of the CP-SAT constraints that it gave."""
        self._made: dict[Expression, Any] = {}
        """A variable, a literal or a sum of literals for each node."""
        self._variables: dict[Expression, Any] = {}
        self._literals: dict[Expression, dict[int, Any]] = {}
        roots = (as_literal(each.constraint).atom for each in flat.constraints)
        self._uses = Counter(term for node in (*flat.definitions, *roots) for term in node.operands)
        for variable, domain in flat.domains.items():
            deadline.check()
            self._require_small(variable)
            self._made[variable] = self.model.new_int_var_from_domain(_domain(domain), variable.name)
        for posted in flat.constraints:
            start = len(self.model.proto.constraints)
            self.post(posted)
            self.origins.append((posted.origin, range(start, len(self.model.proto.constraints))))
        self.minimize()
        self.require_valid()

    def post(self, posted: Posted) -> None:
        self._require_small(posted.constraint)
        self._define(posted.definitions)
        if isinstance(as_literal(posted.constraint).atom, Comparison) and (found := as_at_most_one(posted.constraint)):
            self._post_at_most_one(found)
        else:
            self.require(posted.constraint)

    def minimize(self) -> None:
        self.model.clear_objective()
        if self.flat.cost is not None:
            self._require_small(self.flat.cost)
            self._define(self.flat.cost_definitions)
            self.model.minimize(cost := self.number(self.flat.expanded_cost))
            if self.flat.least_cost > self.flat.bounds[self.flat.cost][0]:
                self.model.add(cost >= self.flat.least_cost)

    def require_valid(self) -> None:
        if problem := " ".join(self.model.validate().split()):
            if not any(word in problem.lower() for word in ("overflow", "int64", "too large")):
                raise SolverError(f"CP-SAT finds the translation invalid: {shorten(problem)}")
            raise LimitError(f"its numbers are past CP-SAT's 64-bit limit ({shorten(problem)})")

    @property
    def has_wide_helpers(self) -> bool:
        """A fixed search may step through every value of such a helper."""
        helpers = (list(variable.domain) for variable in list(self.model.proto.variables)[len(self.flat.domains) :])
        return any(domain[-1] - domain[0] > 1000 for domain in helpers)

    @property
    def roots(self) -> list[Constraint]:
        return [each.constraint for each in self.flat.constraints]

    @property
    def tuning(self) -> dict[str, int]:
        """The parameters that suit this model better than CP-SAT's defaults."""
        roots, tuning = self.roots, {}
        if self.flat.cost is not None and not {Circuit, Routes}.isdisjoint(map(kind_of, roots)):
            tuning["linearization_level"] = 2  # only then does it cut off subtours in its linear relaxation
        elif self._is_schedule(roots):
            tuning["linearization_level"] = 0  # the relaxation says little about a makespan, and slows the search
        elif self._has_penalties():
            tuning["linearization_level"] = 2  # only then does its relaxation see the sums inside the objective's terms
        if any(extent(root).depth > 100 for root in [*roots, *self.flat.cost_definitions[-1:]]):
            tuning["symmetry_level"] = 0  # on a long chain, its search for symmetries takes quadratic time
        return tuning

    def _has_penalties(self) -> bool:
        """Whether the variables are booleans, and the objective adds up many terms that are more than a variable."""
        terms = linear(self.flat.expanded_cost).weights
        is_two_valued = all(len(domain) <= 2 for domain in self.flat.domains.values())
        return is_two_valued and sum(not isinstance(term, Variable) for term in terms) >= 10

    def _is_schedule(self, roots: Iterable[Expression]) -> bool:
        """Whether it has tasks or rectangles, and minimises something short, such as the last end."""
        is_short = self.flat.cost is not None and len(linear(self.flat.expanded_cost).weights) < 4
        return is_short and any(isinstance(root, Tasks | NoOverlap2D) for root in roots)

    def steer(self, phases: Iterable[Phase], hint: Mapping[Variable, int]) -> None:
        for phase in phases:
            self.model.add_decision_strategy(
                list(map(self.variable, phase.variables)), ORDERS[phase.order], VALUES[phase.values]
            )
        for variable, value in hint.items():
            self.model.add_hint(self.variable(variable), value)

    def _define(self, definitions: Iterable[Expression]) -> None:
        """Operands come first, so no call has to go deep. Sums and comparisons wait, because their use shapes them."""
        for node in definitions:
            if isinstance(node, Comparison):
                for term in linear_constraint(node).weights:
                    self.term(term)
            elif not isinstance(node, Sum) and not isinstance(as_literal(node).atom, Comparison):
                self.term(node)

    def _require_small(self, node: Expression) -> None:
        if self.flat.bounds.magnitude[node] > MAX_MAGNITUDE:
            raise LimitError(f"{shorten(str(node), 80)} could overflow: its numbers can pass the limit of 2**53")

    # Constraints

    def require(self, constraint: Expression, truth: bool = True, when: Any = ()) -> None:
        """Make a constraint hold (or fail), if the literals in `when` do."""
        self.deadline.check()
        model, terms = self.model, constraint.operands
        match constraint:
            case Not():
                return self.require(terms[0], not truth, when)
            case AllOf() | AnyOf() if (
                truth == isinstance(constraint, AnyOf) and (inner := self._only_here(terms)) is not None
            ):
                others = [~self.term(term) if truth else self.term(term) for term in terms if term is not inner]
                return self.require(inner, truth, [*when, *others])
            case AllOf() | AnyOf():
                add = model.add_bool_and if truth == isinstance(constraint, AllOf) else model.add_bool_or
                added = add([self.term(term) if truth else ~self.term(term) for term in terms])
            case Comparison():
                weights, low, high, inside = linear_constraint(constraint, truth)
                allowed = cp_model.Domain(
                    cp_model.INT_MIN if low == -math.inf else low,
                    cp_model.INT_MAX if high == math.inf else high,
                )
                allowed = allowed if inside else allowed.complement()
                added = model.add_linear_expression_in_domain(self._weighted(weights), allowed)
            case _ if constraint in NATIVES:
                NATIVES.post(self, constraint)
                return
            case Table() if terms:
                add = model.add_allowed_assignments if truth else model.add_forbidden_assignments
                added = add([self.variable(term) for term in terms], possible_rows(constraint, self.flat.bounds))
            case _:
                added = model.add_bool_or([self.term(constraint) if truth else ~self.term(constraint)])
        if when:
            added.only_enforce_if(when)

    def _only_here(self, clause: Sequence[Expression]) -> Expression | None:
        """A comparison of a sum that only this clause has. It needs no literal: it holds if the rest of them fail."""
        for term in reversed(clause):
            atom = as_literal(term).atom
            is_on_sum = isinstance(atom, Comparison) and any(
                as_view(side) is None for side in atom.operands if side.operands
            )
            if is_on_sum and atom not in self._made and self._uses[term] == self._uses[atom] == 1:
                return term
        return None

    def _post_at_most_one(self, constraint: AtMostOne) -> None:
        """Without presolve, only this form lets CP-SAT join such constraints into cliques for its linear relaxation."""
        add = self.model.add_exactly_one if constraint.is_exactly_one else self.model.add_at_most_one
        add([self.term(atom) if truth else ~self.term(atom) for atom, truth in constraint.literals])

    def _literal(self, constraint: Constraint) -> Any:
        match constraint:
            case Not(operands=[inner]):
                return ~self.term(inner)
            case Table():
                return self.term(some_row(constraint, self.flat.bounds))
            case Comparison(symbol="<=", operands=[Variable() as x, Constant(value=0)]) if self.flat.bounds[x] == (
                0,
                1,
            ):
                return ~self.term(x)
            case Comparison(symbol="==" | "!=" as symbol, operands=[left, right]):
                if (literal := self.literals(left - right).get(0)) is not None:
                    return literal if symbol == "==" else ~literal
        flag = self.model.new_bool_var("")
        if isinstance(constraint, Xor):
            self.model.add_bool_xor([*map(self.term, constraint.operands), ~flag])
            return flag
        if Direction.AT_MOST in self.flat.direction(constraint):
            self.require(constraint, True, [flag])
        if Direction.AT_LEAST in self.flat.direction(constraint):
            self.require(constraint, False, [~flag])
        return flag

    def literals(self, node: Expression) -> dict[int, Any]:
        """A literal for each value of `a * term + b`; or none, if the node is more than that or has too many values.

        CP-SAT's presolve would make these. Without it, they are what lets the linear relaxation see counts and costs.
        """
        if (view := as_view(node)) is None:
            return {}
        if (term := view.term) not in self._literals:
            values = self.flat.domains.get(term) or self.flat.bounds.span(term)  # type: ignore[call-overload]
            if len(values) > MAX_LITERALS:
                return {}
            self._literals[term] = self._encode(term, values)
        return {view.value(value): literal for value, literal in self._literals[term].items()}

    def _encode(self, term: Expression, values: Sequence[int]) -> dict[int, Any]:
        self.deadline.check()
        model, number = self.model, self.variable(term)
        if is_boolean(term):
            return {0: ~self.term(term), 1: self.term(term)}
        literals = {
            value: model.new_bool_var(f"({term}={shown(value, term.labels)})" if isinstance(term, Variable) else "")
            for value in values
        }
        model.add_exactly_one(literals.values())
        for value, literal in literals.items():
            model.add(number == value).only_enforce_if(literal)
            model.add(number != value).only_enforce_if(~literal)
        return literals

    # Numbers

    def term(self, node: Expression) -> Any:
        """What stands for a node: a literal for a constraint, and otherwise a linear expression."""
        if node not in self._made:
            self.deadline.check()
            self._made[node] = self._literal(node) if isinstance(node, Constraint) else self._function(node)
        return self._made[node]

    def number(self, node: Expression) -> Any:
        """A linear expression with the node's value."""
        weights, constant = linear(node)
        return self._weighted(weights) + constant

    def _weighted(self, weights: dict[Expression, int]) -> Any:
        return cp_model.LinearExpr.weighted_sum([self.term(term) for term in weights], list(weights.values()))

    def affine(self, node: Expression) -> Any:
        """`a * x + b` with the node's value, which is what most of CP-SAT's constraints take."""
        if view := as_view(node):
            return view.scale * self.variable(view.term) + view.offset
        weights, constant = linear(node)
        return self.variable(node) if weights else constant

    def variable(self, node: Expression) -> Any:
        """One of CP-SAT's variables, with the node's value."""
        if isinstance(made := self.term(node), cp_model.IntVar):
            return made
        if node not in self._variables:
            self._variables[node] = self.model.new_int_var(*self.flat.span_in_solutions(node), "")
            self.model.add(self._variables[node] == made)
        return self._variables[node]

    def _function(self, node: Expression) -> Any:
        model, terms = self.model, node.operands
        if isinstance(node, Constant | Sum):
            return self.number(node)
        if isinstance(node, Element) and all(isinstance(item, Constant) for item in terms[:-1]):
            chosen = {i: literal for i, literal in self.literals(terms[-1]).items() if 0 <= i < len(terms) - 1}
            if chosen:
                least = min(numbers := [self.flat.bounds[terms[i]][0] for i in chosen])  # this makes the bound tight
                return least + cp_model.LinearExpr.weighted_sum(list(chosen.values()), [n - least for n in numbers])
        target = model.new_int_var(*self.flat.bounds[node], "")
        match node:
            case Abs():
                model.add_abs_equality(target, self.number(terms[0]))
            case Product():
                model.add_multiplication_equality(target, [self.affine(term) for term in terms])
            case Min() if self.flat.direction(node) is Direction.AT_MOST:
                for term in terms:
                    model.add(target <= self.number(term))
            case Max() if self.flat.direction(node) is Direction.AT_LEAST:
                for term in terms:
                    model.add(target >= self.number(term))
            case Min():
                model.add_min_equality(target, [self.number(term) for term in terms])
            case Max():
                model.add_max_equality(target, [self.number(term) for term in terms])
            case Element():
                self._element(terms[:-1], terms[-1], target)
            case _:  # CP-SAT's own // and % round toward zero, and ours round down
                helper, equations = helper_variable(node, self.flat.bounds)
                self._made[helper] = target
                for equation in equations:
                    self._require_small(equation)
                    self.require(equation)
        return target

    def _element(self, items: Sequence[Expression], index: Expression, target: Any) -> None:
        """CP-SAT's own `element` would make new literals for the index, beside those that it has here."""
        if not (literals := self.literals(index)):
            self.model.add_element(self.affine(index), [self.affine(item) for item in items], target)
        for place, literal in literals.items():
            if 0 <= place < len(items):
                self.model.add(target == self.number(items[place])).only_enforce_if(literal)


def _domain(values: Any) -> Any:
    if isinstance(values, range) and values.step == 1:
        return cp_model.Domain(values[0], values[-1])
    if len(values) > 1_000_000:
        raise LimitError(f"a domain with holes has {len(values):,} values, and the limit is 1,000,000")
    return cp_model.Domain.from_values(list(values))
