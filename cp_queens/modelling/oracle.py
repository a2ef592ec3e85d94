"""Judges an assignment by the plain meaning of the model, with no solver involved."""

from collections.abc import Iterable, Iterator
from itertools import compress, count, product, repeat
from operator import ne

from cp_queens.modelling.expressions import Constraint, Evaluation
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution


def fault(model: Model, solution: Solution, constraints: Iterable[Constraint] | None = None) -> str | None:
    """Why the assignment is not a solution, or None if it is one. If `constraints` are given, the others hold."""
    for name, declaration in model.declarations.items():
        values, domain = solution.part(name), declaration.domain
        unbroken = declaration.domains is None and len(domain) == domain[-1] - domain[0] + 1
        if unbroken and domain[0] <= min(values, default=domain[0]) and max(values, default=domain[0]) <= domain[-1]:
            continue
        for position, (value, allowed) in enumerate(zip(values, declaration.domains or repeat(domain))):
            if value not in allowed:
                why = f"is none of its labels {declaration.labels}" if declaration.labels else "is outside its domain"
                return f"gives {declaration.variable(position)} the value {value}, which {why}"
    value_of = Evaluation(solution)
    for constraint in model.constraints if constraints is None else constraints:
        if not value_of[constraint]:
            return f"breaks {model.describe(constraint)}"
    if model.objective is not None and value_of[model.objective] is None:
        return f"leaves the objective {model.objective} undefined"
    return None


class RepeatedOracle:
    """Judges many assignments to one model. A constraint that held is evaluated again only if a variable changes."""

    def __init__(self, model: Model) -> None:
        self._own = set(model.constraints)
        self._readers: list[list[Constraint]] = [[] for _ in model.variables]
        for constraint in self._own:
            for x in constraint.scope:
                self._readers[x.index].append(constraint)
        self._values: tuple[int, ...] = ()
        self._holding: set[Constraint] = set()
        """The model's constraints that are known to hold for `_values`."""

    def accepts(self, model: Model, values: tuple[int, ...]) -> bool:
        """This model has the same variables as the first, and may have other constraints."""
        if len(values) != len(self._readers):
            return False
        for index in compress(count(), map(ne, values, self._values)):
            self._holding.difference_update(self._readers[index])
        self._values, unknown = values, set(model.constraints) - self._holding
        if fault(model, model.solution(values), unknown):
            return False
        self._holding |= unknown & self._own
        return True


def brute_force(model: Model) -> Iterator[Solution]:
    """Every solution, found by trying every assignment."""
    constraints = model.without_objective().constraints
    for values in product(*(variable.domain for variable in model.variables)):
        value_of = Evaluation(model.solution(values))
        if all(value_of[constraint] for constraint in constraints):
            yield model.solution(values)
