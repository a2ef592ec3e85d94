"""A model made ready for translation: narrowed domains, and constraints in the core language."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cp_queens.modelling.constraints import AllDifferent
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AnyOf, Comparison, Constant, Constraint, Expression, Not, Variable
from cp_queens.modelling.model import Model
from cp_queens.solvers.lowering import Lowering
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.tabulate import tabulate

MAX_FILTERED = 100_000
"""A unary constraint on a larger domain is translated like any other."""


@dataclass(frozen=True)
class Core:
    domains: Mapping[Variable, Sequence[int]]
    """Each declared variable, in order, with the values that its unary constraints leave. None is empty."""
    constraints: Sequence[tuple[Constraint, Constraint]]
    """Each core constraint, after the constraint of the model that it came from."""
    cost: Expression | None
    """The number to minimise."""


def core(model: Model, deadline: Deadline) -> Core:
    domains = {variable: variable.domain for variable in model.variables}
    lowering = Lowering(domains, deadline)
    kept: list[tuple[Constraint, Constraint]] = []
    others = []
    for constraint in model.without_objective().constraints:
        deadline.check()
        if not _narrows(constraint, domains):
            others.append(constraint)
    # Unary constraints go first, so that tables are built over the narrowed domains.
    for origin in sorted(others, key=lambda constraint: len(constraint.scope) > 1):
        for part in lowering.conjuncts(origin):
            deadline.check()
            if len(part.scope) > 1 or any(len(domains[x]) > MAX_FILTERED for x in part.scope):
                kept.append((origin, part))
            elif not (allowed := tabulate(part, {x: domains[x] for x in part.scope})).any():
                kept.append((origin, AnyOf([])))
            elif not allowed.all():
                (x,) = part.scope
                domains[x] = tuple(value for value, ok in zip(domains[x], allowed.tolist()) if ok)
    cost = model.cost
    return Core(domains, kept, None if cost is None else lowering.term(cost)[0])


def _narrows(constraint: Expression, domains: dict[Variable, Sequence[int]], truth: bool = True) -> bool:
    """Apply `x == k`, `x != k` or a negation of them, unless it empties the domain. Boards have thousands."""
    match constraint:
        case Not(operands=[inner]):
            return _narrows(inner, domains, not truth)
        case Comparison(symbol="==" | "!=" as symbol, operands=[Variable() as x, Constant(value=value)]):
            if len(domains[x]) > MAX_FILTERED:
                return False
            equal = (symbol == "==") == truth
            left = tuple([v for v in domains[x] if (v == value) == equal])
            domains[x] = left if 0 < len(left) < len(domains[x]) else domains[x]
            return bool(left)
    return False


def value_count(model: Model) -> int:
    """The sum of the sizes of all domains."""
    return sum(d.size * len(d.domain) for d in model.declarations.values())


def require_short_all_different(model: Model, most: int) -> None:
    """For solvers whose AllDifferent grows with the square of its length."""
    longest = max((len(c.terms) for c in model.constraints if isinstance(c, AllDifferent)), default=0)
    if longest > most:
        raise LimitError(f"an AllDifferent has {longest:,} terms, and the limit is {most:,}")
