"""A schedule as arrays for the kernels. Tasks, modes and resources are numbers.

A list of lists is two arrays: the items of list `i` are at the places from `first[i]` up to `first[i + 1]`.
"""

from collections.abc import Iterable, Sized
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.errors import LimitError
from cp_queens.structure.schedule import Schedule

Cells = NDArray[np.int64]

NEVER = -(2**60)
"""A time that is too early to matter."""
MAX_NUMBER = 2**40


class Precedences(NamedTuple):
    """For each task, the tasks that must be before it. With time reversed, they are those that must be after it."""

    first: Cells
    task: Cells
    gap: Cells
    release: Cells
    """With time reversed, this is what the makespan adds to the task's end, or NEVER."""


class Problem(NamedTuple):
    before: Precedences
    after: Precedences
    first_mode: Cells
    duration: Cells
    first_use: Cells
    """A mode has a use for each resource that it needs."""
    resource: Cells
    demand: Cells
    capacity: Cells


class Best(NamedTuple):
    """The best schedule so far, and the counters of the search."""

    start: Cells
    mode: Cells
    counters: Cells


MAKESPAN, STEPS, IMPROVED_AT = range(3)


def zeros(*shape: int) -> Cells:
    return np.zeros(shape, dtype=np.int64)


def as_problem(schedule: Schedule) -> Problem:
    tasks = schedule.tasks
    numbers = {task: number for number, task in enumerate(tasks)}
    before = [{numbers[other]: gap for other, gap in task.gaps.items()} for task in tasks]
    after: list[dict[int, int]] = [{} for _ in tasks]
    for second, gaps in enumerate(before):
        for first, gap in gaps.items():
            after[first][second] = gap
    tails = _cells(task.tail or 0 for task in tasks)
    tails[[task.tail is None for task in tasks]] = NEVER
    modes = [mode for task in tasks for mode in task.modes]
    return Problem(
        _precedences(before, _cells(task.release for task in tasks)),
        _precedences(after, tails),
        _firsts(task.modes for task in tasks),
        _cells(mode.duration for mode in modes),
        _firsts(mode.demands for mode in modes),
        _cells(resource for mode in modes for resource in mode.demands),
        _cells(demand for mode in modes for demand in mode.demands.values()),
        _cells(schedule.capacities),
    )


def _precedences(gaps: list[dict[int, int]], release: Cells) -> Precedences:
    others = _cells(other for each in gaps for other in each)
    return Precedences(_firsts(gaps), others, _cells(gap for each in gaps for gap in each.values()), release)


def _firsts(lists: Iterable[Sized]) -> Cells:
    return _cells(accumulate(map(len, lists), initial=0))


def _cells(numbers: Iterable[int]) -> Cells:
    numbers = list(numbers)
    if (largest := max(map(abs, numbers), default=0)) > MAX_NUMBER:
        raise LimitError(f"a time or an amount is as large as {largest:,}, and the limit is {MAX_NUMBER:,}")
    return np.array(numbers, dtype=np.int64)
