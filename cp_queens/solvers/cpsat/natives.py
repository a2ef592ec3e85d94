"""The global constraints that CP-SAT has too, with what must be added where its meaning differs from ours."""

from typing import Any

from cp_queens.flat.natives import Natives
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Expression
from cp_queens.modelling.globals.all_different import AllDifferent, is_all_different
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular

MAX_NODES = 500
"""A circuit or an inverse takes a literal for each pair of nodes."""
NATIVES = Natives()


@NATIVES.form(AllDifferent, when=is_all_different)
def _all_different(to: Any, constraint: AllDifferent) -> None:
    to.model.add_all_different([to.affine(term) for term in constraint.operands])


# To CP-SAT, a node that follows itself is left out of the cycle.
@NATIVES.form(Circuit, when=lambda circuit: len(circuit.operands) > 1)
def _circuit(to: Any, constraint: Circuit) -> None:
    nodes, arcs = range(len(constraint.operands)), []
    for tail, successor in enumerate(constraint.operands):
        literals = to.literals(successor) or {head: to.term(successor == head) for head in nodes}
        leaving = [(tail, head, literal) for head, literal in literals.items() if head in nodes and head != tail]
        to.model.add_bool_or([literal for _, _, literal in leaving])  # CP-SAT does not see a node without arcs
        arcs += leaving
        if len(arcs) > MAX_NODES**2:
            raise LimitError(f"a Circuit has more than the limit of {MAX_NODES**2:,} possible steps")
    if arcs:
        to.model.add_circuit(arcs)


@NATIVES.form(Inverse, when=lambda inverse: len(inverse.a) == len(inverse.b) > 0)
def _inverse(to: Any, constraint: Inverse) -> None:
    if len(constraint.a) > MAX_NODES:
        raise LimitError(f"an Inverse has {len(constraint.a):,} terms on each side, and the limit is {MAX_NODES}")
    to.model.add_inverse(*([to.variable(term) for term in side] for side in (constraint.a, constraint.b)))


@NATIVES.form(Regular, when=lambda each: each.is_deterministic and each.operands and each.arcs and each.final)
def _regular(to: Any, constraint: Regular) -> None:
    spans = [to.flat.bounds[term] for term in constraint.operands]
    low, high = min(low for low, _ in spans), max(high for _, high in spans)
    if arcs := [arc for arc in constraint.arcs if low <= arc[1] <= high]:
        to.model.add_automaton([to.variable(term) for term in constraint.operands], 0, sorted(constraint.final), arcs)
    else:
        to.model.add_bool_or([])


@NATIVES.form(NoOverlap)
def _no_overlap(to: Any, constraint: NoOverlap) -> None:
    tasks = [_task(to, *task) for task in zip(constraint.starts, constraint.durations)]
    if all(to.flat.bounds[duration][0] > 0 for duration in constraint.durations):
        to.model.add_no_overlap(tasks)
    else:  # CP-SAT's no_overlap forbids a task of duration 0 inside another, and its cumulative allows that
        to.model.add_cumulative(tasks, [1] * len(tasks), 1)


@NATIVES.form(Cumulative)
def _cumulative(to: Any, constraint: Cumulative) -> None:
    tasks = [_task(to, *task) for task in zip(constraint.starts, constraint.durations)]
    demands = [_not_negative(to, demand) for demand in constraint.demands]
    to.model.add_cumulative(tasks, demands, _not_negative(to, constraint.capacity))


def _task(to: Any, start: Expression, duration: Expression) -> Any:
    return to.model.new_interval_var(to.affine(start), _not_negative(to, duration), to.affine(start + duration), "")


def _not_negative(to: Any, term: Expression) -> Any:
    """CP-SAT refuses a duration or a demand unless the domains of its own variables keep it from being negative."""
    low, high = to.flat.bounds[term]
    if low == high >= 0:
        return low
    amount = to.model.new_int_var(max(low, 0), max(high, 0), "")
    to.model.add(amount == to.number(term))
    return amount
