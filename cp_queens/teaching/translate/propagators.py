"""The reference backtracker's propagators, each with what it does under the chosen inference."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.registry import propagators_for
from cp_queens.propagators.store import Store
from cp_queens.propagators.terms import TermDomains
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.solver import Backtrack
from cp_queens.teaching.translate.parts import OBJECTIVE, Part, Subject, values_text, variables_in


def backtrack_parts(
    solver: Backtrack, model: Model, brevity: Brevity, deadline: Deadline
) -> Iterator[tuple[Subject, Part]]:
    terms, schedule = TermDomains(Store({x: x.domain for x in model.variables}, deadline.check)), solver.schedule(model)

    def part(constraint: Constraint, times: int = 1) -> Part:
        propagators = list(propagators_for(constraint, terms, schedule)) * times
        lines = tuple(f"{each.method}: {each.describe(schedule, brevity)}" for each in brevity.pick(propagators, type))
        return Part(solver.label, len(propagators), "propagator", lines)

    for declaration in model.declarations.values():
        lines = tuple(f"{x} in {values_text(x, x.domain, brevity)}" for x in brevity.pick(variables_in(declaration)))
        yield declaration, Part(solver.label, declaration.size, "variable", lines, "each with a set of the values left")
    for constraint, times in Counter(model.constraints).items():
        yield constraint, part(constraint, times)
    if model.objective is not None:
        defined = part(model.without_objective().constraints[-1])
        lines = ("bounds: a ceiling on the cost, which each solution lowers (branch and bound)", *defined.lines)
        yield OBJECTIVE, replace(defined, count=defined.count + 1, lines=tuple(brevity.pick(lines)))
