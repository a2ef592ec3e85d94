"""The serial schedule: take the tasks by priority, and give each the earliest start at which it fits.

The profile says how much of each resource is free. It is a linked list of segments, and a task adds at most two.

    time     0      3      5
    free     [2, 1] [0, 1] [3, 2]       the last segment has no end
"""

from typing import Any, NamedTuple

from cp_queens.solvers.jit import inlined, kernel
from cp_queens.solvers.tabu.arrays import NEVER, Cells, Precedences, Problem, zeros

END = 0
"""Segment 0 stands for the end of time. Segment 1 is the first."""


class Serial(NamedTuple):
    priority: Cells
    """The input. Of the tasks whose predecessors are placed, the one with the least number is next."""
    start: Cells
    mode: Cells
    time: Cells
    following: Cells
    free: Cells
    segment: Cells
    """For each task that is placed, the segment at its start."""
    unplaced: Cells
    """For each task, how many of its predecessors are not placed yet."""
    ready: Cells
    """A heap of the tasks that can be placed, from place 1 on."""


def new_serial(problem: Problem) -> Serial:
    tasks = len(problem.first_mode) - 1
    segments = 2 * tasks + 2
    profile = zeros(segments), zeros(segments), zeros(segments, len(problem.capacity))
    return Serial(zeros(tasks), zeros(tasks), zeros(tasks), *profile, zeros(tasks), zeros(tasks), zeros(tasks + 1))


@kernel
def place_all(problem: Problem, before: Precedences, after: Precedences, it: Serial) -> int:
    """Fill `start` and `mode`, and return the makespan. With `before` and `after` exchanged, time runs backwards."""
    it.time[END], it.time[1], it.following[1] = -2 * NEVER, 2 * NEVER, END
    for resource in range(len(problem.capacity)):
        it.free[1, resource] = problem.capacity[resource]
    segments, ready, makespan = 2, 0, 3 * NEVER
    for task in range(len(it.start)):
        it.unplaced[task] = before.first[task + 1] - before.first[task]
        if not it.unplaced[task]:
            ready = _push(it, ready, task)
    while ready:
        task, ready = _pop(it, ready), ready - 1
        segments = _place(problem, before, it, task, segments)
        makespan = max(makespan, it.start[task] + problem.duration[it.mode[task]] + after.release[task])
        for arc in range(after.first[task], after.first[task + 1]):
            it.unplaced[after.task[arc]] -= 1
            if not it.unplaced[after.task[arc]]:
                ready = _push(it, ready, after.task[arc])
    return makespan


@inlined
def _place(problem: Problem, before: Precedences, it: Serial, task: int, segments: int) -> int:
    """Choose the mode that ends first, and take its demands from the profile. Returns the new number of segments."""
    earliest, near = before.release[task], 1
    for arc in range(before.first[task], before.first[task + 1]):
        other = before.task[arc]
        time = it.start[other] + problem.duration[it.mode[other]] + before.gap[arc]
        if time > earliest:
            earliest, near = time, it.segment[other] if time >= it.start[other] else 1
    while it.time[it.following[near]] <= earliest:
        near = it.following[near]
    end, first = it.time[END], near
    for mode in range(problem.first_mode[task], problem.first_mode[task + 1]):
        segment = _first_fit(problem, it, mode, earliest, near)
        start = max(earliest, it.time[segment])
        if start + problem.duration[mode] < end:
            it.start[task], it.mode[task], end, first = start, mode, start + problem.duration[mode], segment
    if it.time[first] < it.start[task]:
        first, segments = _split(it, first, it.start[task], segments), segments + 1
    it.segment[task] = segment = first
    while it.time[segment] < end:
        if it.time[it.following[segment]] > end:
            _split(it, segment, end, segments)
            segments += 1
        for use in range(problem.first_use[it.mode[task]], problem.first_use[it.mode[task] + 1]):
            it.free[segment, problem.resource[use]] -= problem.demand[use]
        segment = it.following[segment]
    return segments


@inlined
def _first_fit(problem: Problem, it: Serial, mode: int, earliest: int, segment: int) -> int:
    """The first segment, from this one on, in which the mode can start."""
    first, end = segment, earliest + problem.duration[mode]
    while it.time[segment] < end:
        for use in range(problem.first_use[mode], problem.first_use[mode + 1]):
            if it.free[segment, problem.resource[use]] < problem.demand[use]:
                first = it.following[segment]
                end = it.time[first] + problem.duration[mode]
                break
        segment = it.following[segment]
    return first


@inlined
def _split(it: Serial, segment: int, time: int, new: int) -> int:
    it.time[new], it.following[new], it.following[segment] = time, it.following[segment], new
    for resource in range(it.free.shape[1]):
        it.free[new, resource] = it.free[segment, resource]
    return new


@inlined
def _push(it: Serial, size: int, task: int) -> int:
    place = size + 1
    while place > 1 and it.priority[it.ready[place >> 1]] > it.priority[task]:
        it.ready[place], place = it.ready[place >> 1], place >> 1
    it.ready[place] = task
    return size + 1


@inlined
def _pop(it: Serial, size: int) -> Any:
    first, last, place = it.ready[1], it.ready[size], 1
    while 2 * place < size:
        child = 2 * place
        if child + 1 < size and it.priority[it.ready[child + 1]] < it.priority[it.ready[child]]:
            child += 1
        if it.priority[it.ready[child]] >= it.priority[last]:
            break
        it.ready[place], place = it.ready[child], child
    it.ready[place] = last
    return first
