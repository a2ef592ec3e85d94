"""The conflicts within one constraint, when every variable has a value. Each is given as the terms that cause it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any, cast

from cp_queens.modelling.expressions import Expression, Variable, kind_of
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D

Places = Sequence[int]
"""Some terms of a constraint, by their places among its operands."""


def clashes(constraint: Expression, assignment: Mapping[Variable, int]) -> list[tuple[Variable, ...]]:
    """The variables of each conflict. A broken constraint that has no smaller parts is one conflict."""
    if constraint.evaluate(assignment):
        return []
    terms = constraint.operands
    values = [term.evaluate(assignment) for term in terms] if kind_of(constraint) in PARTS else []
    found: list[Places] = [[place] for place, value in enumerate(values) if value is None]
    if values and not found:
        found = list(PARTS[kind_of(constraint)](constraint, cast("list[int]", values)))
    groups = [tuple(dict.fromkeys(x for place in places for x in terms[place].scope)) for places in found]
    return groups or [tuple(constraint.scope)]


def _equal_terms(constraint: AllDifferent, values: Sequence[int]) -> Iterator[Places]:
    takers: dict[int, list[int]] = {}
    for place, value in enumerate(values):
        if value != constraint.except_:
            takers.setdefault(value, []).append(place)
    for places in takers.values():
        yield from combinations(places, 2)


def _overlapping_tasks(constraint: NoOverlap, values: Sequence[int]) -> Iterator[Places]:
    places = range(len(values))
    tasks = list(zip(constraint.column(places, 0), constraint.column(places, 1)))
    return _overlapping(tasks, constraint.flags(places, None), values)


def _overlapping_rectangles(constraint: NoOverlap2D, values: Sequence[int]) -> Iterator[Places]:
    places = range(len(values))
    return _overlapping(constraint.rectangles(places), constraint.flags(places, None), values)


def _overlapping(boxes: Sequence[Places], flags: Sequence[int | None], values: Sequence[int]) -> Iterator[Places]:
    """A box has a start on each axis, and then a size on each axis. A negative size is a conflict by itself."""
    present = []
    for box, flag in zip(boxes, flags):
        if flag is None or values[flag]:
            axes = len(box) // 2
            spans = [(values[start], values[start] + values[size]) for start, size in zip(box[:axes], box[axes:])]
            present.append((_with_flag(box, flag), spans))
    yield from (places for places, spans in present if any(end < start for start, end in spans))
    for (one, spans), (other, other_spans) in combinations(present, 2):
        if all(max(a[0], b[0]) < min(a[1], b[1]) for a, b in zip(spans, other_spans)):
            yield [*one, *other]


def _overloads(constraint: Cumulative, values: Sequence[int]) -> Iterator[Places]:
    """The tasks that run together and need more than the capacity. The load is highest when some task starts."""
    places = range(len(values))
    columns = zip(*(constraint.column(places, place) for place in range(3)), constraint.flags(places, None))
    tasks = [_with_flag(task, flag) for *task, flag in columns if flag is None or values[flag]]
    yield from (task for task in tasks if min(values[task[1]], values[task[2]]) < 0)
    capacity, busy = places[-1], [task for task in tasks if min(values[task[1]], values[task[2]]) > 0]
    for moment in sorted({values[task[0]] for task in busy}):
        running = [task for task in busy if 0 <= moment - values[task[0]] < values[task[1]]]
        if sum(values[task[2]] for task in running) > values[capacity]:
            yield [*(place for task in running for place in task), capacity]


def _with_flag(places: Places, flag: int | None) -> Places:
    return places if flag is None else [*places, flag]


PARTS: dict[type | None, Callable[[Any, Sequence[int]], Iterator[Places]]] = {
    AllDifferent: _equal_terms,
    Cumulative: _overloads,
    NoOverlap: _overlapping_tasks,
    NoOverlap2D: _overlapping_rectangles,
}
