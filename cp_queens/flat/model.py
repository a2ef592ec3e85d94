"""What every back end reads: narrowed domains, and constraints over definitions with known bounds.

The core language has the operators, `Min`, `Max`, `Element` and `Table`, and every term in it is defined. A back end
names the other constraints that it takes natively. It gets those at the top level only, and the rest decomposed.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.lowering import IsNative, Lowering
from cp_queens.flat.tabulate import tabulate
from cp_queens.modelling.expressions import (
    AnyOf,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Interval,
    Not,
    Variable,
    kind_of,
)
from cp_queens.modelling.graph import Fold, bottom_up
from cp_queens.modelling.model import Model

MAX_FILTERED = 100_000
"""A unary constraint on a larger domain is translated like any other."""
MAX_SCOPE = 7
"""How many of a node's variables are listed. Whole scopes would take quadratic space in a long chain."""


class Posted(NamedTuple):
    """A constraint that must hold. It is never an `AllOf`, and a `Not` here has no `Not` or `AnyOf` inside it."""

    origin: Constraint
    """The constraint of the model that it came from."""
    definitions: Sequence[Expression]
    """The nodes below it that no earlier constraint has, each after its operands."""
    constraint: Constraint


class FlatModel:
    """`check` is called often, and may raise an exception to stop the work."""

    def __init__(self, model: Model, is_native: IsNative, check: Callable[[], object]) -> None:
        self.domains = {variable: variable.domain for variable in model.variables}
        """Each declared variable, in order, with the values that its unary constraints leave. None is empty."""
        self.bounds = Bounds()
        self.scopes: Fold[tuple[Variable, ...]] = Fold(_first_variables)
        self.constraints: list[Posted] = []
        self.definitions: dict[Expression, Interval] = {}
        """Every definition in order, with its bounds."""
        self._lowering = lower = Lowering(self.domains, self.bounds, is_native, check)
        others = []
        for constraint in model.without_objective().constraints:
            check()
            if not self._narrows(constraint):
                others.append(constraint)
        # Unary constraints go first, so that tables are built over the narrowed domains.
        for origin in sorted(others, key=lambda constraint: len(self.scopes[constraint]) > 1):
            for part in lower.conjuncts(origin):
                check()
                self._post(origin, part)
        self.aim(model.cost)

    def aim(self, cost: Expression | None) -> None:
        self.cost = None if cost is None else self._lowering.term(cost).value
        """The number to minimise."""
        self.cost_definitions = self._define([] if self.cost is None else [self.cost])

    def later(self, constraint: Constraint) -> tuple[list[Expression], Expression]:
        """A constraint that comes after the translation: its new definitions, and itself in the core language."""
        core = self._lowering.term(constraint).value
        return self._define(core.operands), core

    def later_parts(self, constraint: Constraint) -> list[Posted]:
        """The same, for a back end that can take the constraint away again. The parts may be native."""
        self._lowering.forget_conjuncts()
        return [self._posted(constraint, part) for part in self._lowering.conjuncts(constraint)]

    def _posted(self, origin: Constraint, part: Constraint) -> Posted:
        positive = part.operands[0] if isinstance(part, Not) else part
        return Posted(origin, self._define(positive.operands), part)

    def _post(self, origin: Constraint, part: Constraint) -> None:
        scope = self.scopes[part]
        if len(scope) > 1 or any(len(self.domains[x]) > MAX_FILTERED for x in scope):
            self.constraints.append(self._posted(origin, part))
        elif not (allowed := tabulate(part, {x: self.domains[x] for x in scope}, self.bounds)).any():
            self.constraints.append(Posted(origin, (), AnyOf([])))
        elif not allowed.all():
            self.domains[scope[0]] = tuple(v for v, ok in zip(self.domains[scope[0]], allowed.tolist()) if ok)

    def _define(self, terms: Iterable[Expression]) -> list[Expression]:
        def is_done(node: Expression) -> bool:
            return isinstance(node, Variable | Constant) or node in self.definitions

        definitions = []
        for term in terms:
            for node in () if is_done(term) else bottom_up(term, is_done):
                self.definitions[node] = self.bounds[node]
                definitions.append(node)
        return definitions

    def _narrows(self, constraint: Expression) -> bool:
        """Apply `x == k`, `x != k` or a negation of them, unless it empties the domain. Boards have thousands."""
        truth = True
        while kind_of(constraint) is Not:
            constraint, truth = constraint.operands[0], not truth
        match constraint:
            case Comparison(symbol="==" | "!=" as symbol, operands=[Variable() as x, Constant(value=value)]):
                if len(domain := self.domains[x]) > MAX_FILTERED:
                    return False
                equal = (symbol == "==") == truth
                left = tuple([v for v in domain if (v == value) == equal])
                self.domains[x] = left if 0 < len(left) < len(domain) else domain
                return bool(left)
        return False


def _first_variables(node: Expression, scopes: list[tuple[Variable, ...]]) -> tuple[Variable, ...]:
    if isinstance(node, Variable):
        return (node,)
    return tuple(dict.fromkeys(x for scope in scopes for x in scope))[:MAX_SCOPE]
