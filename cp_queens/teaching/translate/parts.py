"""What one solver makes of one constraint, and how that is shortened."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.expressions import Constraint, Expression, Variable, shown
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity
from cp_queens.modelling.variables import Declaration

OBJECTIVE = "objective"

Subject = Declaration | Expression | str
"""A declaration, a constraint of the model, or `OBJECTIVE`."""


@dataclass(frozen=True)
class Part:
    solver: str
    count: int
    unit: str
    """What is counted: a variable, constraint, clause, propagator, row, rule or command."""
    lines: tuple[str, ...] = ()
    """One for each thing counted; or fewer, where they are shortened."""
    note: str = ""


def variables_in(declaration: Declaration) -> list[Variable]:
    return [declaration.variable(i) for i in range(declaration.size)]


def values_text(x: Variable, values: Sequence[int], brevity: Brevity) -> str:
    """Some values of a variable, by their labels if it has any."""
    return f"{{{brevity.join([shown(v, x.labels) for v in values])}}}" if x.labels else brevity.values(values)


def numbering(declaration: Declaration, brevity: Brevity) -> str:
    """The number of each label, for a solver that knows only numbers."""
    return brevity.join([f"{number} is {label}" for number, label in enumerate(spelled(declaration.labels or ()))])


def places(model: Model, origins: Iterable[tuple[Expression, range]]) -> dict[Subject, list[int]]:
    """For each constraint, the places of what it gave. The one that the model lacks keeps its objective defined."""
    found: dict[Subject, list[int]] = {constraint: [] for constraint in model.constraints}
    found[OBJECTIVE] = []
    for origin, span in origins:
        found[origin if origin in found else OBJECTIVE] += span
    return found


def why_nothing(constraint: Constraint, flat: FlatModel, brevity: Brevity) -> str:
    """For a constraint that gave nothing at all."""
    if len(constraint.scope) == 1 and (domain := flat.domains[x := constraint.scope[0]]) is not x.domain:
        return f"it goes into the domain: {x} in {values_text(x, domain, brevity)}"
    return "the domains, or what is already there, say it all"
