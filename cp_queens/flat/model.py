"""What every back end reads: narrowed domains, and constraints over definitions with known bounds.

The core language has the operators, `Min`, `Max`, `Element` and `Table`, and every term in it is defined. A back end
names the other constraints that it takes natively. It gets those at the top level only, and the rest decomposed.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.form import Check, Form, Scopes, Stated, lower
from cp_queens.flat.lowering import IsNative, Lowering
from cp_queens.flat.outline import DECOMPOSED_LAST, Outline
from cp_queens.flat.simplify.cliques import join_cliques
from cp_queens.flat.simplify.expansion import expanded
from cp_queens.flat.simplify.implied import SumLimits, least_cost
from cp_queens.flat.simplify.normal_form import NormalForm
from cp_queens.flat.simplify.passes import Listener, simplified
from cp_queens.flat.simplify.polarity import Direction, directions
from cp_queens.modelling.expressions import Constant, Constraint, Expression, Interval, Not, Variable, kind_of
from cp_queens.modelling.globals.tasks import Tasks
from cp_queens.modelling.graph import bottom_up
from cp_queens.modelling.model import Model


class Posted(NamedTuple):
    """A constraint that must hold. It is never an `AllOf`, and a `Not` here has no `Not` or `AnyOf` inside it."""

    origin: Constraint
    """The constraint of the model that it came from."""
    definitions: Sequence[Expression]
    """The nodes below it that no earlier constraint has, each after its operands."""
    constraint: Constraint


class FlatModel:
    def __init__(
        self,
        model: Model,
        is_native: IsNative,
        check: Check,
        *,
        simplify: bool,
        once: bool = False,
        require_fit: Callable[[Outline], object] = lambda outline: None,
        listener: Listener = lambda name, form: None,
    ) -> None:
        """With `once`, the translation serves only to find one solution or the best. Then no constraint may come
        later, apart from limits on the cost.

        `require_fit` may refuse a model that is too large for the back end, before most of the work is done.
        """
        self._is_native, self._check = is_native, check
        self._normal: NormalForm | None = None
        self._resources: list[Tasks] = []
        self._directions: dict[Expression, Direction] = {}
        self.scopes = Scopes()
        self._has_postponed = False
        form = self._lower(model, self._stays_whole)
        listener("lowering", form)
        if simplify:
            form = self._simplify(form, listener)
            self._resources = [each for _, each in form.constraints if isinstance(each, Tasks)]
        self._before_decomposition, self._lowering.is_native = form, is_native
        if self._has_postponed:
            waiting = [constraint for _, constraint in form.constraints if self._waits(constraint)]
            require_fit(Outline(waiting, form.domains, self.bounds, check))
            form = self._decompose(form, listener) if simplify else self._lower(model, is_native)
        if simplify:
            listener("cliques", form := join_cliques(form, check))
        self.domains = form.domains
        """Each declared variable, in order, with the values that are left to it. None is empty."""
        self.definitions: dict[Expression, Interval] = {}
        """Every definition in order, with its bounds."""
        self.constraints = [self._posted(*each) for each in (*form.constraints, *form.equations())]
        self.aim(model.cost)
        if simplify and once:
            constraints = [posted.constraint for posted in self.constraints]
            self._directions = directions(constraints, self.cost, list(self.definitions))

    def _lower(self, model: Model, stays_whole: IsNative) -> Form:
        self.bounds = Bounds()
        self._lowering = Lowering({x: x.domain for x in model.variables}, self.bounds, stays_whole, self._check)
        return lower(model, self._lowering, self.scopes)

    def _simplify(self, form: Form, listener: Listener) -> Form:
        form, self._normal = simplified(form, self._check, listener)
        self.bounds = Bounds()
        self.bounds.update(self._normal.nodes.spans)
        return form

    def _stays_whole(self, constraint: Constraint) -> bool:
        self._has_postponed |= self._waits(constraint)
        return self._waits(constraint) or self._is_native(constraint)

    def _waits(self, constraint: Constraint) -> bool:
        return kind_of(constraint) in DECOMPOSED_LAST and not self._is_native(constraint)

    def _decompose(self, form: Form, listener: Listener) -> Form:
        constraints = []
        for origin, constraint in form.constraints:
            parts = self._lowering.parts_of(constraint) if self._waits(constraint) else [constraint]
            constraints += [Stated(origin, part) for part in parts]
        listener("decomposition", form := Form(form.domains, constraints, form.aliases))
        return self._simplify(form, listener)

    # The objective

    def aim(self, cost: Expression | None) -> None:
        self.cost = None if cost is None else self._core(cost)
        """The number to minimise."""
        self.cost_definitions = self._define([] if self.cost is None else [self.cost])
        self.expanded_cost = Constant(0) if self.cost is None else self.cost
        """The same number. A variable that an equation defines as a long sum is replaced by that sum."""
        if self._normal is not None:
            self.expanded_cost = expanded(self.expanded_cost, [posted.constraint for posted in self.constraints])
        self.least_cost = 0 if cost is None else self.least_value(cost)
        """No solution costs less. It can be higher than the lower end of the cost's bounds."""

    def least_value(self, cost: Expression) -> int:
        """A lower bound on the model's cost, or on any other expression that is always defined."""
        return least_cost(self._before_decomposition, self._resources, self._core(cost), self.bounds, self._check)

    def span_in_solutions(self, node: Expression) -> Interval:
        """The domain for a helper variable that equals the node. It can be narrower than the node's bounds."""
        return self._limits.narrowed(node, self.bounds[node])

    @cached_property
    def _limits(self) -> SumLimits:
        return SumLimits(() if self._normal is None else (posted.constraint for posted in self.constraints))

    def direction(self, node: Expression) -> Direction:
        """How a helper must be tied to the node."""
        return self._directions.get(node, Direction.BOTH)

    # Constraints that come after the translation

    def later(self, constraint: Constraint) -> tuple[list[Expression], Expression]:
        """Its new definitions, and itself in the core language. It narrows no domain, so it can be dropped again."""
        core = self._core(constraint)
        return self._define(core.operands), core

    def later_parts(self, constraint: Constraint) -> list[Posted]:
        """The same as a list of parts, which may be native."""
        self._lowering.forget_conjuncts()
        parts: Iterable[Constraint] = self._lowering.conjuncts(constraint)
        if self._normal is not None:
            parts = [each for part in parts for each in self._normal.conjuncts(part, set())]
        return [self._posted(constraint, part) for part in parts]

    def _core(self, expression: Expression) -> Expression:
        lowered = self._lowering.term(expression).value
        return lowered if self._normal is None else self._normal[lowered]

    def _posted(self, origin: Constraint, part: Constraint) -> Posted:
        self._check()
        positive = part.operands[0] if isinstance(part, Not) else part
        return Posted(origin, self._define(positive.operands), part)

    def _define(self, terms: Iterable[Expression]) -> list[Expression]:
        def is_done(node: Expression) -> bool:
            return isinstance(node, Variable | Constant) or node in self.definitions

        definitions = []
        for term in terms:
            for node in () if is_done(term) else bottom_up(term, is_done):
                self.definitions[node] = self.bounds[node]
                definitions.append(node)
        return definitions
