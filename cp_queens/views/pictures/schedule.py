"""A Gantt chart for each `NoOverlap` and a resource profile for each `Cumulative`, over one axis of time."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.solution import Solution
from cp_queens.views import svg
from cp_queens.views.pictures.canvas import LINE, MARGIN, Canvas, labels_of, length, ticks

BAR, PROFILE = 22, 60


@dataclass(frozen=True, eq=False)
class Task:
    term: Expression
    start: int
    end: int
    demand: int


def draw_schedule(canvas: Canvas, solution: Solution, resources: Mapping[NoOverlap | Cumulative, str]) -> None:
    tasks = {each: _tasks(each, solution) for each in resources}
    lanes = [(name, tasks[each]) for each, name in resources.items() if isinstance(each, NoOverlap)]
    on_machines = {task.term for _, lane in lanes for task in lane}
    if others := {task.term: task for each in tasks.values() for task in each if task.term not in on_machines}:
        lanes.append(("tasks", list(others.values())))
    chart = _Chart(canvas, [task for each in tasks.values() for task in each], [*resources.values(), "tasks"])
    chart.axis()
    for name, lane in lanes:
        chart.lane(name, sorted(lane, key=lambda task: task.start))
    for each, name in resources.items():
        if isinstance(each, Cumulative):
            chart.profile(name, tasks[each], solution[each.capacity])
    chart.axis()
    canvas.caption(f"Time goes from left to right. {chart.about_labels}")


def _tasks(constraint: NoOverlap | Cumulative, solution: Solution) -> list[Task]:
    """The tasks that are present and take time."""
    starts = constraint.starts
    demands = solution[[*constraint.demands]] if isinstance(constraint, Cumulative) else [1] * len(starts)
    rows = zip(starts, solution[[*starts]], solution[[*constraint.durations]], demands, solution[[*constraint.present]])
    return [Task(term, start, start + lasts, uses) for term, start, lasts, uses, is_in in rows if is_in and lasts > 0]


def _job(term: Expression) -> Hashable:
    """The tasks of one row of an array get one colour."""
    if not isinstance(term, Variable) or not term.declaration.shape:
        return term
    return term.declaration.name, (term.index - term.declaration.start) // term.declaration.shape[-1]


class _Chart:
    def __init__(self, canvas: Canvas, tasks: Sequence[Task], names: Sequence[str]) -> None:
        terms = list(dict.fromkeys(task.term for task in tasks))
        labels, self.about_labels = labels_of(terms)
        self.canvas, self.labels, has_jobs = canvas, dict(zip(terms, labels)), len(set(map(_job, terms))) > 1
        declared = sorted(terms, key=lambda term: [x.index for x in term.scope])  # the same order in every plan
        self.colours = {term: canvas.colour(_job(term) if has_jobs else term) for term in declared}
        self.first, self.last = min((t.start for t in tasks), default=0), max((t.end for t in tasks), default=1)
        self.left, self.width = MARGIN + max(map(length, names)) + 8, min(max(5 * len(terms), 600), 1100)
        self.ticks = ticks(self.first, self.last, int(self.width // max(length(self.last) + 20, 50)))

    def x(self, time: int) -> float:
        return self.left + self.width * (time - self.first) / (self.last - self.first)

    def axis(self) -> None:
        for time in [*(t for t in self.ticks if self.x(self.last) - self.x(t) > length(self.last) + 6), self.last]:
            self.canvas.text(self.x(time), self.canvas.bottom + LINE / 2, time)
        self.canvas.bottom += LINE + 6

    def _band(self, name: str, height: float) -> float:
        """Take the next part of the page, and give its top."""
        canvas, top = self.canvas, self.canvas.bottom
        canvas.text(self.left - 8, top + BAR / 2, name, "end")
        for time in self.ticks:
            canvas.line([(self.x(time), top - 4), (self.x(time), top + height + 4)])
        canvas.bottom += height + 8
        return top

    def lane(self, name: str, tasks: Sequence[Task]) -> None:
        """A label that does not fit in its bar stands below it."""
        for number, row in enumerate(_rows({task: (task.start, task.end) for task in tasks}) or [[]]):
            middles = {task: (self.x(task.start) + self.x(task.end)) / 2 for task in row}
            halves = {task: length(self.labels[task.term]) / 2 for task in row}
            outside = [task for task in row if halves[task] > middles[task] - self.x(task.start)]
            below = _rows({task: (middles[task] - 2, middles[task] + 2 * halves[task] + 4) for task in outside})
            top = self._band("" if number else name, BAR + LINE * len(below))
            for task in row:
                left, colour = self.x(task.start), self.colours[task.term]
                tip = f"{task.term}: from {task.start} to {task.end}"
                self.canvas.box(left, top, max(self.x(task.end) - left, 1.0), BAR, colour, tip)
                if task not in outside:
                    self.canvas.text(middles[task], top + BAR / 2, self.labels[task.term])
            for depth, task in ((depth, task) for depth, line in enumerate(below) for task in line):
                x, y = middles[task], top + BAR + LINE * (depth + 0.6)
                self.canvas.line([(x, top + BAR - 3), (x, y + 4)], "#777")
                self.canvas.text(x + 2, y, self.labels[task.term], "start")

    def profile(self, name: str, tasks: Sequence[Task], capacity: int) -> None:
        changes = Counter({self.first: 0, self.last: 0})
        for task in tasks:
            changes.update({task.start: task.demand, task.end: -task.demand})
        times, top = sorted(changes), self._band(name, PROFILE + 6) + 6
        loads = list(accumulate((changes[time] for time in times), initial=0))
        floor, scale = top + PROFILE, PROFILE / max(*loads, capacity, 1)
        steps = [(self.x(time), floor - scale * load) for i, time in enumerate(times) for load in loads[i : i + 2]]
        self.canvas.line(steps, "#555", "#96beff")
        right, level = self.x(self.last), floor - scale * capacity
        self.canvas.line([(self.left, level), (right, level)], svg.ALERT, stroke_dasharray="5 3")
        self.canvas.text(right + 6, level, f"capacity {capacity}", "start")
        self.canvas.text(right + 6, level + LINE, f"(highest use {max(loads)})", "start")


def _rows(spans: Mapping[Task, tuple[float, float]]) -> list[list[Task]]:
    """Put each task in the first row where its span is free. The spans come in the order of their beginnings."""
    rows: list[list[Task]] = []
    for task, (begin, _) in spans.items():
        if (row := next((row for row in rows if spans[row[-1]][1] <= begin), None)) is None:
            rows.append(row := [])
        row.append(task)
    return rows
