"""The global constraints that CP-SAT has too, with what must be added where its meaning differs from ours."""

from collections.abc import Sequence
from itertools import permutations
from typing import Any

from cp_queens.flat.natives import Natives
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, AnyOf, Expression
from cp_queens.modelling.globals.all_different import AllDifferent, is_all_different
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.routes import Routes
from cp_queens.modelling.globals.tasks import Tasks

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
        heads = [head for head in literals if head in nodes and (head != tail or constraint.optional)]
        leaving = [(tail, head, literals[head]) for head in heads]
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
    a, b = ([to.literals(term) for term in side] for side in (constraint.a, constraint.b))
    if all(a) and all(b):  # CP-SAT's own `inverse` would make new literals, beside those that the terms have here
        for own, others in ((a, b), (b, a)):
            for i, literals in enumerate(own):
                for j, literal in literals.items():
                    to.model.add_bool_or(
                        [~literal, others[j][i]] if 0 <= j < len(others) and i in others[j] else [~literal]
                    )
        return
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
    tasks = _tasks(to, constraint)
    if all(to.flat.bounds[duration][0] > 0 for duration in constraint.durations):
        to.model.add_no_overlap(tasks)
    else:  # CP-SAT's no_overlap forbids a task of duration 0 inside another, and its cumulative allows that
        to.model.add_cumulative(tasks, [1] * len(tasks), 1)
    if constraint.setups:
        _sequence(to, constraint, constraint.setups)


def _sequence(to: Any, constraint: NoOverlap, setups: Sequence[Sequence[int]]) -> None:
    """A circuit goes through the tasks that occupy a moment, in their order. One more node begins and ends it."""
    starts, durations, extra = constraint.starts, constraint.durations, len(setups)
    idle = [AnyOf(reasons) for reasons in constraint.idle()]
    arcs = [(i, i, to.term(is_idle)) for i, is_idle in enumerate([*idle, AllOf(idle)])]
    for i, j in permutations(range(extra + 1), 2):
        arcs.append((i, j, is_next := to.model.new_bool_var("")))
        if extra not in (i, j):
            to.require(starts[i] + durations[i] + setups[i][j] <= starts[j], when=[is_next])
    to.model.add_circuit(arcs)


@NATIVES.form(Cumulative)
def _cumulative(to: Any, constraint: Cumulative) -> None:
    demands = [_not_negative(to, demand, flag) for demand, flag in zip(constraint.demands, _flags(constraint))]
    to.model.add_cumulative(_tasks(to, constraint), demands, _not_negative(to, constraint.capacity))


@NATIVES.form(NoOverlap2D)
def _no_overlap_2d(to: Any, constraint: NoOverlap2D) -> None:
    """To CP-SAT a rectangle with a size of 0 may not lie inside another, so here it is absent."""
    across, down = [], []
    for (x, y, width, height), flag in zip(constraint.rectangles(constraint.operands), _flags(constraint)):
        flags = [] if flag is None else [flag]
        sizes = [size for size in (width, height) if to.flat.bounds[size][0] <= 0]
        for size in sizes:
            to.require(size >= 0, when=[to.term(each) for each in flags])
        has_cells = AllOf([*flags, *(size > 0 for size in sizes)]) if sizes else flag
        across.append(_interval(to, x, width, has_cells))
        down.append(_interval(to, y, height, has_cells))
    to.model.add_no_overlap_2d(across, down)


@NATIVES.form(Routes, when=lambda routes: routes.node_count > 1)
def _routes(to: Any, constraint: Routes) -> None:
    """Each customer has the load of its vehicle so far. Only where solutions are listed must that be exact."""
    arcs, demands, capacity = constraint.parts(constraint.operands)
    nodes, model, most = range(len(arcs)), to.model, to.flat.bounds[capacity][1]
    for node in nodes:
        to.require(arcs[node][node], False)
        to.require(demands[node] >= 0)
    steps = [(i, j, to.term(arcs[i][j])) for i, j in permutations(nodes, 2)]
    model.add_multiple_circuit(steps)
    loads = [
        0,
        *(model.new_int_var(min(max(to.flat.bounds[d][0], 0), max(most, 0)), max(most, 0), "") for d in demands[1:]),
    ]
    for load in loads[1:]:
        model.add(load <= to.number(capacity))
    for i, j, is_taken in (step for step in steps if step[1]):
        needed = loads[i] + to.number(demands[j])
        model.add(loads[j] == needed if to.flat.cost is None else loads[j] >= needed).only_enforce_if(is_taken)


def _flags(constraint: Tasks | NoOverlap2D) -> Sequence[Expression | None]:
    return constraint.flags(constraint.operands, None)


def _tasks(to: Any, constraint: Tasks) -> list[Any]:
    return [_interval(to, *task) for task in zip(constraint.starts, constraint.durations, _flags(constraint))]


def _interval(to: Any, start: Expression, size: Expression, flag: Expression | None) -> Any:
    parts = to.affine(start), _not_negative(to, size, flag), to.affine(start + size)
    if flag is None:
        return to.model.new_interval_var(*parts, "")
    return to.model.new_optional_interval_var(*parts, to.term(flag), "")


def _not_negative(to: Any, term: Expression, flag: Expression | None = None) -> Any:
    """CP-SAT refuses a duration or a demand unless the domains of its own variables keep it from being negative."""
    low, high = to.flat.bounds[term]
    if low == high >= 0:
        return low
    amount = to.model.new_int_var(max(low, 0), max(high, 0), "")
    equation = to.model.add(amount == to.number(term))
    if flag is not None and low < 0:
        equation.only_enforce_if(to.term(flag))
        to.model.add(amount == 0).only_enforce_if(~to.term(flag))
    return amount
