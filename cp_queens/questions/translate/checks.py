"""The reference backtracker's propagators, each with what it does at the chosen rung of inference."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import Binding, shorten
from cp_queens.questions.translate.parts import OBJECTIVE, Brevity, Part, Subject, variables_in
from cp_queens.solvers.backtrack import Backtrack, propagators_for
from cp_queens.solvers.backtrack.propagators import Distinct, DistinctOffsets, Propagator
from cp_queens.solvers.backtrack.search import Inference
from cp_queens.solvers.backtrack.sums import Bounds
from cp_queens.solvers.lowering import Lowering
from cp_queens.solvers.running.deadline import Deadline


def _action(propagator: Propagator, inference: Inference, brevity: Brevity) -> str:
    looks_ahead, scope = inference in ("forward", "arc"), brevity.join(propagator.scope)
    known = "is down to one value" if inference == "arc" else "gets its value"
    match propagator:
        case DistinctOffsets(offsets=offsets) if looks_ahead and len(offsets) > 1:
            (first, own), *others = offsets.items()
            losses = [f"{brevity.total([(1, 'v')], own - offset)} from {x}" for x, offset in others]
            return f"when {first} {known} v, remove {brevity.join(losses)}; likewise for the others"
        case Distinct() if looks_ahead:
            return f"when a term {known}, remove the values that would make another term equal it"
        case Distinct() if inference == "marks":
            return f"when a term {known}, look that up in the set of values in use"
        case Distinct():
            return f"when a term {known}, compare it with each term that has one"
        case Bounds(terms=terms, low=low, high=high):
            total = brevity.total((w, shorten(term.within(Binding.SUM), 60)) for term, w in terms)
            window = f"== {low}" if low == high else f"<= {high}" if low == -math.inf else f">= {low}"
            return f"{'remove the values with which' if looks_ahead else 'fail once'} {total} {window} is out of reach"
    if len(propagator.scope) <= 1:
        return f"test it once, before the search{f', on each value of {scope}' if scope else ''}"
    if inference == "arc":
        return f"remove each value of {scope} that no values of the others support, if they are few enough to try"
    if inference == "forward":
        return f"when only one of {scope} is unassigned, remove its values that fail"
    return f"evaluate it when all of {scope} have values"


def backtrack_parts(
    solver: Backtrack, model: Model, brevity: Brevity, deadline: Deadline
) -> Iterator[tuple[Subject, Part]]:
    solver.admit(model)
    lowering = Lowering(None, deadline)

    def part(propagators: Sequence[Propagator]) -> Part:
        shown = brevity.pick(propagators, type)
        lines = tuple(f"{each.method}: {_action(each, solver.inference, brevity)}" for each in shown)
        return Part(solver.label, len(propagators), "propagator", lines)

    for declaration in model.declarations.values():
        lines = tuple(f"{x} in {brevity.values(x.domain)}" for x in brevity.pick(variables_in(declaration)))
        yield declaration, Part(solver.label, declaration.size, "variable", lines, "each with a set of the values left")
    for constraint, times in Counter(model.constraints).items():
        yield constraint, part(propagators_for(constraint, lowering) * times)
    if model.objective is not None:
        *_, defined = model.without_objective().constraints
        others = part(propagators_for(defined, lowering))
        lines = ("bounds: a ceiling on the cost, which each solution lowers (branch and bound)", *others.lines)
        yield OBJECTIVE, replace(others, count=others.count + 1, lines=tuple(brevity.pick(lines)))
