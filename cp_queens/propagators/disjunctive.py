"""NoOverlap, by detectable precedences and edge finding (Carlier and Pinson, 1994; Vilím, 2004)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.no_overlap import NoOverlap


class Task(NamedTuple):
    earliest_start: int
    latest_end: int
    duration: int
    start: Domain


def propagate(constraint: NoOverlap, domains: Sequence[Domain]) -> None:
    """Start each task after the tasks that must come before it, and end it before those that must come after."""
    flags = constraint.flags(domains, Domain(None, [1]))
    every = list(zip(constraint.column(domains, 0), constraint.column(domains, 1), flags))
    for _, duration, flag in every:
        if flag.min:
            duration.at_least(0, ("a duration cannot be negative",))
    tasks = [Task(s.min, s.max + d.min, d.min, s) for s, d, flag in every if flag.min and d.min > 0]
    for start, duration, flag in every:
        for task in tasks if len(flag) > 1 and duration.min > 0 else ():
            if start.min + duration.min > task.start.max and task.start.min + task.duration > start.max:
                flag.at_most(0, ("the task at {} would overlap the task at {}", start, task.start))
    for task, others, end in _must_follow(tasks):
        task.start.at_least(end, ("{} must come after {}", task.start, [other.start for other in others]))
    mirrored = [Task(-task.latest_end, -task.earliest_start, task.duration, task.start) for task in tasks]
    for task, others, end in _must_follow(mirrored):
        task.start.at_most(
            -end - task.duration, ("{} must come before {}", task.start, [other.start for other in others])
        )


def _must_follow(tasks: list[Task]) -> Iterator[tuple[Task, list[Task], int]]:
    """Each task that cannot start as early as it would like, with the tasks before it and their earliest end."""
    tasks = sorted(tasks, key=lambda task: task.earliest_start)
    for task in tasks:
        ends = task.earliest_start + task.duration
        before = [other for other in tasks if other is not task and other.latest_end - other.duration < ends]
        if before and (end := _earliest_end(before)) > task.earliest_start:
            while len(before) > 1 and _earliest_end(before[1:]) == end:  # that task plays no part in the reason
                del before[0]
            yield task, before, end
    for deadline in {task.latest_end for task in tasks}:
        due = [task for task in tasks if task.latest_end <= deadline]
        if (end := _earliest_end(due)) > deadline:
            raise Failure(("{} do not fit in their time", [task.start for task in due]))
        for task in tasks:
            is_later = task.latest_end > deadline and task.earliest_start < end
            if is_later and _earliest_end(t for t in tasks if t is task or t.latest_end <= deadline) > deadline:
                yield task, due, end


def _earliest_end(tasks: Iterable[Task]) -> int:
    """When the tasks can all have ended. They come in the order of their earliest starts."""
    end = None
    for start, _, duration, _ in tasks:
        end = (start if end is None or start > end else end) + duration
    return end or 0
