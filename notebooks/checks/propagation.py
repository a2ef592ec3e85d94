"""Checks for the lesson on propagation."""

import itertools
from collections.abc import Iterable, Mapping

from checks.common import require, spell
from cp_queens import Constraint, Model, audit, propagate, solutions
from marking import verdict

STRENGTHS = ["weaker", "bounds", "domain"]


def same_fixed_point(given: Mapping[str, Iterable[int]], model: Model) -> None:
    """The student's domains are those that arc consistency leaves. Each constraint is on two variables."""
    left, domains = propagate(model), {}
    for x in model.variables:
        require(isinstance(given.get(x.name), list | tuple | set | range), f"Give a list of the values of `{x}`.")
        domains[x] = list(given[x.name])
        for value in domains[x]:
            require(value in x.domain, f"{x} = {value!r} was never in the domain. Propagation only removes values.")
    for solution, x in itertools.product(solutions(model, solver="backtrack"), model.variables):
        require(solution[x] in domains[x], f"{x} = {solution[x]} must stay. It is in the solution {spell(solution)}.")
    for constraint in model.constraints:
        for x, other in itertools.permutations(constraint.scope):
            for value in domains[x]:
                has_support = any(constraint.evaluate({x: value, other: each}) for each in domains[other])
                require(has_support, f"{x} = {value} has no support in `{constraint}` among your values of `{other}`.")
    is_same = all(set(domains[x]) == set(left[x]) for x in model.variables)
    verdict(is_same, "You removed a value that has a support in each constraint.")


def propagates(meanings: Mapping[Constraint, Constraint], strength: str) -> None:
    """Each constraint still has its meaning, and `audit` finds it sound and at least this strong."""
    for constraint, meaning in meanings.items():
        for values in itertools.product(*(x.domain for x in meaning.scope)):
            case = dict(zip(meaning.scope, values))
            is_same = bool(constraint.evaluate(case)) == meaning.evaluate(case)
            require(is_same, f"`holds` must mean `{meaning}`, but differs at {spell(case)}. Change only `propagate`.")
        result = audit(constraint)
        require(result.sound, f"For `{meaning}`, your propagator removes too much. {result.witness}")
        is_strong = STRENGTHS.index(result.strength) >= STRENGTHS.index(strength)
        require(is_strong, f"For `{meaning}`, your propagator removes too little. {result.witness}")
    verdict(True, "")
