"""The order of the tasks on each machine, and the times that follow from it.

The head of a task is its earliest start. Its tail is the longest chain of work after its end. A task is critical if
head + duration + tail is the makespan. Heads and tails are worked out in the same way, each on its own `Side`.
"""

from typing import Any, NamedTuple

import numpy as np

from cp_queens.solvers.jit import inlined, kernel
from cp_queens.solvers.tabu.arrays import NEVER, Cells, Precedences, Problem, zeros


class Side(NamedTuple):
    """All that comes before each task, or all that comes after it."""

    precedences: Precedences
    neighbour: Cells
    """The task next to it on its machine."""
    time: Cells
    """The head or the tail."""
    job_time: Cells
    """The same by the precedences alone, as if the task had no neighbour."""


class Sequences(NamedTuple):
    """The number after the last task stands for no task. The number after the last machine stands for no machine."""

    early: Side
    late: Side
    mode: Cells
    length: Cells
    machine_of: Cells
    """For each mode."""
    first_on: Cells
    """For each machine, its first task."""
    order: Cells
    """The tasks, each after all that must come before it."""
    place: Cells
    is_marked: Cells
    waiting: Cells


def new_sequences(problem: Problem) -> Sequences:
    tasks, machines = len(problem.first_mode) - 1, len(problem.capacity)
    early, late = (
        Side(each, zeros(tasks + 1), np.full(tasks + 1, NEVER), zeros(tasks))
        for each in (problem.before, problem.after)
    )
    machine_of = np.full(len(problem.duration), machines)
    machine_of[np.diff(problem.first_use) > 0] = problem.resource
    by_task = zeros(tasks), zeros(tasks + 1), zeros(tasks + 1), zeros(tasks)
    return Sequences(early, late, zeros(tasks), zeros(tasks + 1), machine_of, zeros(machines + 1), *by_task)


@kernel
def take(problem: Problem, it: Sequences, order: Cells, mode: Cells) -> None:
    """Put the tasks on their machines in this order, which keeps the precedences."""
    nobody = len(order)
    for machine in range(len(it.first_on)):
        it.first_on[machine] = nobody
    for place in range(nobody - 1, -1, -1):
        task = it.order[place] = order[place]
        it.place[task] = place
        _insert(problem, it, task, mode[task], nobody)
    _update(it, it.early, 0, nobody, 1)
    _update(it, it.late, nobody - 1, -1, -1)


@kernel
def move(problem: Problem, it: Sequences, task: int, mode: int, previous: int) -> None:
    """Give the task this mode, and put it after `previous` on the mode's machine. `can_insert` must allow that."""
    nobody = len(it.order)
    old_previous, old_next = it.early.neighbour[task], it.late.neighbour[task]
    _link(it, it.machine_of[it.mode[task]], old_previous, old_next)
    _insert(problem, it, task, mode, previous)
    following, low, high = it.late.neighbour[task], it.place[task], it.place[task]
    if previous != nobody and it.place[previous] > high:
        high = it.place[previous]
        _carry(it, it.early, task, high, 1)
    elif following != nobody and it.place[following] < low:
        low = it.place[following]
        _carry(it, it.late, task, low, -1)
    _update(it, it.early, low, nobody, 1)
    _update(it, it.late, high, -1, -1)


@inlined
def can_insert(it: Sequences, task: int, previous: int, following: int) -> Any:
    """Whether it is sure that no cycle arises if the task goes between these two (Balas and Vazacopoulos, 1998)."""
    return not (
        _may_lead_to(it, it.early, it.late, task, previous) or _may_lead_to(it, it.late, it.early, task, following)
    )


@inlined
def _may_lead_to(it: Sequences, behind: Side, ahead: Side, task: int, target: int) -> bool:
    """Whether a chain could lead from a successor of the task to the target. Along a chain, heads and tails differ."""
    if target == len(it.order):
        return False
    arcs = ahead.precedences
    for arc in range(arcs.first[task], arcs.first[task + 1]):
        other = arcs.task[arc]
        has_time = behind.time[other] + it.length[other] <= behind.time[target]
        if other == target or (has_time and ahead.time[other] >= it.length[target] + ahead.time[target]):
            return True
    return False


@inlined
def reach(it: Sequences, side: Side, task: int) -> Any:
    """The head or the tail of the task, with its own duration."""
    return side.time[task] + it.length[task]


@inlined
def _insert(problem: Problem, it: Sequences, task: int, mode: int, previous: int) -> None:
    machine, nobody = it.machine_of[mode], len(it.order)
    it.mode[task], it.length[task] = mode, problem.duration[mode]
    if machine == len(problem.capacity):
        it.early.neighbour[task] = it.late.neighbour[task] = nobody
    else:
        _link(it, machine, task, it.first_on[machine] if previous == nobody else it.late.neighbour[previous])
        _link(it, machine, previous, task)


@inlined
def _link(it: Sequences, machine: int, first: int, second: int) -> None:
    it.late.neighbour[first], it.early.neighbour[second] = second, first
    if first == len(it.order):
        it.first_on[machine] = second


@inlined
def _carry(it: Sequences, behind: Side, task: int, last: int, step: int) -> None:
    """Mend `order`: carry the task past the place `last`, together with the tasks on the way that must follow it."""
    arcs, place, carried = behind.precedences, it.place[task], 0
    for old_place in range(place, last + step, step):
        other = it.order[old_place]
        follows = other == task or it.is_marked[behind.neighbour[other]] != 0
        for arc in range(arcs.first[other], arcs.first[other + 1]):
            follows |= it.is_marked[arcs.task[arc]] != 0
        if follows:
            it.is_marked[other], it.waiting[carried], carried = True, other, carried + 1
        else:
            it.order[place], it.place[other], place = other, place, place + step
    for number in range(carried):
        other = it.waiting[number]
        it.order[place], it.place[other], it.is_marked[other], place = other, place, False, place + step


@inlined
def _update(it: Sequences, side: Side, first: int, end: int, step: int) -> None:
    """Most of the time of the search is spent here. With unsigned indices, Numba does not test for negative ones."""
    arcs = side.precedences
    for place in range(first, end, step):
        task = np.uint64(it.order[np.uint64(place)])
        time = arcs.release[task]
        for arc in range(np.uint64(arcs.first[task]), np.uint64(arcs.first[task + np.uint64(1)])):
            other = np.uint64(arcs.task[arc])
            time = max(time, side.time[other] + it.length[other] + arcs.gap[arc])
        neighbour = np.uint64(side.neighbour[task])
        side.job_time[task], side.time[task] = time, max(time, side.time[neighbour] + it.length[neighbour])
