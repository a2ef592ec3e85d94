"""A model in the core language, before and between the passes that simplify it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cp_queens.flat.bounds import Bounds
from cp_queens.flat.lowering import Lowering
from cp_queens.flat.tabulate import tabulate
from cp_queens.flat.views import View, as_literal
from cp_queens.modelling.expressions import AnyOf, Comparison, Constant, Constraint, Expression, Sum, Variable
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.model import Model

MAX_FILTERED = 100_000
"""A unary constraint on a larger domain is translated like any other."""
WIDE = 2000
"""A few holes in a larger domain stay a constraint. To list the other values would take too much time and memory."""
MAX_SCOPE = 7
"""How many of a node's variables are listed. Whole scopes would take quadratic space in a long chain."""

Check = Callable[[], object]
"""It is called often, and may raise an exception to stop the work."""
Domains = dict[Variable, Sequence[int]]


class Stated(NamedTuple):
    """A constraint that must hold. It is never an `AllOf`, and a `Not` here has no `Not` or `AnyOf` inside it."""

    origin: Constraint
    """The constraint of the model that it came from."""
    constraint: Constraint


class Alias(NamedTuple):
    """What a merged variable is equal to: a view of another variable, with the scale 1 or -1."""

    origin: Constraint
    view: View[Variable]


@dataclass(frozen=True)
class Form:
    """Its solutions are the values in the domains for which all the constraints and all the aliases hold."""

    domains: Domains
    """Each declared variable, in order, with the values that are left to it. None is empty."""
    constraints: Sequence[Stated]
    aliases: dict[Variable, Alias] = field(default_factory=dict)
    """The variables that were merged into others. After the next normal form, no constraint mentions them."""

    def equations(self) -> Iterator[Stated]:
        """The aliases as constraints, so that a solver gives the merged variables their values too."""
        for x, (origin, view) in self.aliases.items():
            if len(self.domains[x]) > 1:
                yield Stated(origin, Comparison(x, "==", Sum.weighted([(view.scale, view.term)], view.offset)))

    def update_aliases(self) -> None:
        """Give each merged variable the values that its alias can take."""
        for x, (_, view) in self.aliases.items():
            self.domains[x] = view.values(self.domains[view.term])

    def refuted(self, origin: Constraint) -> "Form":
        """What a form becomes once it is known to have no solution."""
        return Form(self.domains, [Stated(origin, AnyOf([]))])


class Scopes(Fold[tuple[Variable, ...]]):
    """`scopes[node]` has the variables of the node, up to `MAX_SCOPE` of them."""

    def __init__(self) -> None:
        super().__init__(_first_variables)


def _first_variables(node: Expression, scopes: list[tuple[Variable, ...]]) -> tuple[Variable, ...]:
    if isinstance(node, Variable):
        return (node,)
    return tuple(dict.fromkeys(x for scope in scopes for x in scope))[:MAX_SCOPE]


def lower(model: Model, lowering: Lowering, scopes: Scopes) -> Form:
    """The model's constraints in the core language. Those on one variable go into the domains of the lowering."""
    domains, others = lowering.domains, []
    for constraint in model.without_objective().constraints:
        lowering.check()
        if not _apply_clue(constraint, domains):
            others.append(constraint)
    constraints = []
    # Unary constraints go first, so that tables are built over the narrowed domains.
    for origin in sorted(others, key=lambda constraint: len(scopes[constraint]) > 1):
        for part in lowering.conjuncts(origin):
            lowering.check()
            if (left := apply_unary(part, scopes[part], domains, lowering.bounds)) is not None:
                constraints.append(Stated(origin, left))
    return Form(domains, constraints)


def apply_unary(
    constraint: Constraint, scope: Sequence[Variable], domains: Domains, bounds: Bounds
) -> Constraint | None:
    """Put a constraint on at most one variable into the domain. Returns what is left to state, if anything."""
    if len(scope) > 1 or any(len(domains[x]) > MAX_FILTERED for x in scope):
        return constraint
    if (clue := _as_clue(constraint)) and _is_hole_in_wide_domain(clue, domains):
        return constraint
    allowed = tabulate(constraint, {x: domains[x] for x in scope}, bounds)
    if not allowed.any():
        return AnyOf([])
    if allowed.all():
        return None
    x, places = scope[0], allowed.nonzero()[0]
    domain, between = domains[x], slice(int(places[0]), int(places[-1]) + 1)
    domains[x] = domain[between]
    if len(places) == len(domains[x]):
        return None
    if len(places) > max(WIDE, len(domains[x]) // 2) and not any(
        isinstance(each, Table) for each in constraint.nodes()
    ):
        return constraint
    domains[x] = tuple(domain[place] for place in places.tolist())
    return None


class _Clue(NamedTuple):
    """`x == value` or `x != value`."""

    x: Variable
    is_equal: bool
    value: int


def _as_clue(constraint: Expression) -> _Clue | None:
    atom, truth = as_literal(constraint)
    match atom:
        case Comparison(symbol="==" | "!=" as symbol, operands=[Variable() as x, Constant(value=value)]):
            return _Clue(x, (symbol == "==") == truth, value)
    return None


def _is_hole_in_wide_domain(clue: _Clue, domains: Domains) -> bool:
    domain = domains[clue.x]
    return not clue.is_equal and len(domain) > WIDE and domain[0] < clue.value < domain[-1]


def _apply_clue(constraint: Expression, domains: Domains) -> bool:
    """Apply `x == k`, `x != k` or a negation of them, unless it empties the domain. Boards have thousands."""
    if (clue := _as_clue(constraint)) is None or len(domain := domains[clue.x]) > WIDE:
        return False
    x, is_equal, value = clue
    left = tuple([v for v in domain if (v == value) == is_equal])
    domains[x] = left if 0 < len(left) < len(domain) else domain
    return bool(left)
