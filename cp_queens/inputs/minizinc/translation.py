"""Builds a `Model` from FlatZinc. A defined variable becomes an expression, and any other a variable."""

from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from cp_queens.inputs.minizinc.arithmetic import may_be_undefined, member, new_bounds
from cp_queens.inputs.minizinc.definitions import fill_in_domains, find_definitions
from cp_queens.inputs.minizinc.flatzinc import FlatZinc, Named, Var
from cp_queens.inputs.minizinc.search import searches
from cp_queens.inputs.minizinc.statements import Statement, statement_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AllOf, Constant, Constraint, Expression, Sum, Variable, as_constraint
from cp_queens.modelling.globals.defined import Defined
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import nest

MAX_WIDENING = 4
"""A definition stays a variable if its expression spans this many times the values of the variable's domain."""
MAX_GROWTH = 30
"""A sum stays a variable if the sums in it add this many terms. A chain of sums would take quadratic space."""


def translate(flat: FlatZinc, model: Model) -> list[str]:
    """Fill an empty model. Returns the warnings for the user."""
    translation = _Translation(flat, model)
    model.rule_count = len(model.constraints)
    return translation.remarks


class _Translation:
    def __init__(self, flat: FlatZinc, model: Model) -> None:
        self.model, self.bounds = model, new_bounds()
        self.terms: dict[Var, Expression] = {}
        self.remarks: list[str] = []
        self._added: list[tuple[str | None, Constraint]] = []
        self._checked: set[Expression] = set()
        statements, phases = list(map(statement_of, flat.constraints)), list(searches(flat.search, self.remarks))
        named = flat.declared | flat.outputs
        kept = {x for each in named.values() for x in each.elements if isinstance(x, Var)}
        kept.update(x for phase in phases for x in phase.variables)
        definitions = find_definitions(statements, kept)
        used = {*kept, *_variables([flat.objective]), *(x for each in statements for x in (*each.inputs, each.result))}
        variables = [x for x in flat.variables if x in used]
        names = {x: key for key, each in named.items() for x in _variables(each.elements)}
        fill_in_domains(variables, statements, definitions, names)

        for key, each in named.items():
            self._declare_named(key, each)
        # A variable that holds only constants and output variables tells no more solutions apart, so it is shown.
        output = {x for each in flat.outputs.values() for x in _variables(each.elements)}
        shown = {key for key, each in named.items() if output.issuperset(_variables(each.elements))}
        for x in variables:
            if x not in self.terms and x not in definitions:
                self._declare(x)
        definitions = {x: each for x, each in definitions.items() if x not in self.terms}
        for x, statement in definitions.items():
            self._define(x, statement, must_stay=x in kept)
        done = {id(each.call) for each in definitions.values()}
        for statement in statements:
            if id(statement.call) not in done:
                self._post(statement)

        for label, group in groupby(self._added, key=itemgetter(0)):  # one call checks a shared term only once
            self.model.add([constraint for _, constraint in group], name=label)

        self._aim(flat.goal, flat.objective)
        for phase in phases:
            self.model.branch([self.terms[x] for x in phase.variables], phase.order, phase.values)
        self.model.hidden = frozenset(self.model.declarations.keys() - shown)

    def _declare_named(self, name: str, named: Named) -> None:
        """An element may be a constant, or a variable that has another name too."""
        if named.boolean:
            self.model.bool_vars(name, named.shape)
        else:
            domains = [x.domain if isinstance(x, Var) else [x] for x in named.elements] or [[0]]
            alike = all(domain == domains[0] for domain in domains)
            self.model.int_vars(name, named.shape, domains[0] if alike else nest(domains, named.shape))  # type: ignore[arg-type]
        for position, x in enumerate(named.elements):
            variable = self.model.declarations[name].variable(position)
            if isinstance(x, Var) and x.boolean != named.boolean:
                raise ModelError(f"the array {name!r} mixes integers and booleans")
            if isinstance(x, Var) and x not in self.terms:
                self.terms[x] = variable
            elif isinstance(x, Var) or named.boolean:
                self.model.add(variable == (self.terms[x] if isinstance(x, Var) else int(x)))

    def _declare(self, x: Var) -> Variable:
        name = x.name
        while name in self.model:
            name += "_"
        self.terms[x] = variable = self.model.bool_var(name) if x.boolean else self.model.int_var(name, x.domain or ())
        return variable

    def _define(self, x: Var, statement: Statement, must_stay: bool) -> None:
        value, domain = self._expression(statement), x.domain or ()
        low, high = self.bounds[value]
        too_wide = high - low > MAX_WIDENING * (domain[-1] - domain[0] + 1)
        too_long = isinstance(value, Sum) and len(value.operands) > MAX_GROWTH + len(statement.inputs)
        is_alias = isinstance(value, Variable) and (value.declaration.boolean or not x.boolean)
        if (must_stay or too_wide or too_long) and not is_alias:
            self._add(self._declare(x) == value, statement)
            return
        self.terms[x] = value == 1 if x.boolean and not isinstance(value, Constraint) else value
        if not isinstance(domain, range):
            self._add(member(value, frozenset(domain)), statement)
        else:
            limits = []
            if low < domain[0]:
                limits.append(value >= domain[0])
            if high > domain[-1]:
                limits.append(value <= domain[-1])
            self._add(limits, statement)

    def _post(self, statement: Statement) -> None:
        value, result = self._expression(statement), statement.result
        if isinstance(result, bool) and isinstance(value, Constraint):
            self._add(value.operands if result and type(value) is AllOf else value if result else ~value, statement)
        else:
            self._add(value == (self.terms[result] if isinstance(result, Var) else int(result)), statement)

    def _expression(self, statement: Statement) -> Expression:
        """In FlatZinc, a division by zero or an index out of range rules a solution out wherever it stands."""
        value = statement.expression(self.terms, self.bounds)
        if not isinstance(value, Constraint):
            nodes = list(bottom_up(value, lambda node: isinstance(node, Constraint) or node in self._checked))
            self._checked.update(nodes)
            if any(may_be_undefined(node, self.bounds) for node in nodes):
                self._add(Defined([value]), statement)
        return value

    def _add(self, constraints: Constraint | Sequence[Expression], statement: Statement) -> None:
        name = statement.call.notes.get("mzn_constraint_name")
        listed = [constraints] if isinstance(constraints, Constraint) else constraints
        self._added += [(name, each) for each in map(as_constraint, listed)]

    def _aim(self, goal: str, objective: object) -> None:
        if goal == "satisfy":
            return
        if not isinstance(objective, Var | int):
            raise ModelError("the objective must be an integer variable")
        term = self.terms[objective] if isinstance(objective, Var) else Constant(int(objective))
        (self.model.maximize if goal == "maximize" else self.model.minimize)(term)


def _variables(values: Sequence[object]) -> list[Var]:
    return [x for x in values if isinstance(x, Var)]
