"""Judges an assignment by the plain meaning of the model, with no solver involved."""

from collections.abc import Iterator
from itertools import product, repeat

from cp_queens.modelling.expressions import Evaluation
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution


def fault(model: Model, solution: Solution) -> str | None:
    """Why the assignment is not a solution, or None if it is one."""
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
    for constraint in model.constraints:
        if not value_of[constraint]:
            return f"breaks {model.describe(constraint)}"
    if model.objective is not None and value_of[model.objective] is None:
        return f"leaves the objective {model.objective} undefined"
    return None


def brute_force(model: Model) -> Iterator[Solution]:
    """Every solution, found by trying every assignment."""
    constraints = model.without_objective().constraints
    for values in product(*(variable.domain for variable in model.variables)):
        value_of = Evaluation(model.solution(values))
        if all(value_of[constraint] for constraint in constraints):
            yield model.solution(values)
