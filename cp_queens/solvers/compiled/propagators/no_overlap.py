"""Tasks on one machine: edge finding, detectable precedences and not-last, each in quadratic time.

The rules are from Baptiste, Le Pape and Nuijten (2001) and Vilím (2004). They are applied twice, the second time with
time running backwards. A task counts with its least duration, and not at all while that is 0.

    COUNT | start duration | ... forwards | start duration | ... backwards | a record for each task
    a record    START EARLIEST DEADLINE LENGTH FINISH

Both lists of tasks are kept in the order of earliest start, which changes little from one run to the next.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Layout, on_bounds, require_fit
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, ON_MIN, RAN, Store, swap_pairs, within
from cp_queens.solvers.jit import inlined

COUNT, TASKS = range(2)
START, EARLIEST, DEADLINE, LENGTH, FINISH, NEW_EARLIEST, RECORD = range(7)


def post(layout: Layout, starts: Sequence[int], durations: Sequence[int]) -> None:
    require_fit(layout.magnitude([*starts, *durations]))
    count, tasks = len(starts), [*chain.from_iterable(zip(starts, durations))]
    watches = [*on_bounds(starts), *[duration + ON_MIN for duration in durations]]
    layout.post(propagate, [count, *tasks, *tasks], watches, scratch=RECORD * count, effort=1 + 3 * count**2)


def propagate(store: Store, own: int) -> int:
    count = store[own + COUNT]
    records = cells_from(store, own + TASKS + 4 * count)
    for backwards in range(2):
        end = _load(store, cells_from(store, own + TASKS + 2 * count * backwards), count, backwards, records)
        if end < 0 or not _find_edges(records, end):
            return FAILED
        for task in range(0, end, RECORD):
            low, high = _window_among_others(records, end, task)
            length = records[task + LENGTH]
            low, high = (-high - length, -low - length) if backwards else (low, high)
            if not within(store, records[task + START], low, high):
                return FAILED
    return RAN


@inlined
def _load(store: Store, tasks: Any, count: int, backwards: int, records: Any) -> Any:
    """Fill the records, in the order of earliest start. Returns where they end, or -1 for a negative duration."""
    for i in range(count):
        if not within(store, tasks[2 * i + 1], 0, HUGE):
            return -1
    for i in range(1, count):
        while i > 0 and _earliest(store, tasks, i, backwards) < _earliest(store, tasks, i - 1, backwards):
            swap_pairs(tasks, i, i - 1)
            i -= 1
    end = 0
    for i in range(count):
        start, length, earliest = tasks[2 * i], store[tasks[2 * i + 1] + MIN], _earliest(store, tasks, i, backwards)
        records[end + START], records[end + LENGTH] = start, length
        records[end + EARLIEST] = records[end + NEW_EARLIEST] = earliest
        records[end + DEADLINE] = earliest + store[start + MAX] - store[start + MIN] + length
        end += RECORD * (length > 0)
    return end


@inlined
def _earliest(store: Store, tasks: Any, i: int, backwards: int) -> Any:
    return -store[tasks[2 * i] + MAX] - store[tasks[2 * i + 1] + MIN] if backwards else store[tasks[2 * i] + MIN]


@inlined
def _find_edges(records: Any, end: int) -> bool:
    """A task that cannot end by a deadline together with tasks that must, comes after them."""
    for other in range(0, end, RECORD):
        deadline, work, finish = records[other + DEADLINE], 0, -HUGE
        for task in range(end - RECORD, -1, -RECORD):
            if records[task + DEADLINE] <= deadline:
                work += records[task + LENGTH]
                finish = max(finish, records[task + EARLIEST] + work)
            records[task + FINISH] = finish
        if finish > deadline:
            return False
        finish_of_earlier = -HUGE
        for task in range(0, end, RECORD):
            earliest, length = records[task + EARLIEST], records[task + LENGTH]
            if records[task + DEADLINE] <= deadline:
                finish_of_earlier, work = max(finish_of_earlier, earliest + work), work - length
            elif finish_of_earlier + length > deadline:
                records[task + NEW_EARLIEST] = max(records[task + NEW_EARLIEST], finish)
            elif earliest + work + length > deadline:
                records[task + NEW_EARLIEST] = max(records[task + NEW_EARLIEST], records[task + FINISH])
    return True


@inlined
def _window_among_others(records: Any, end: int, task: int) -> tuple[int, int]:
    """The first and last start of a task: after all that must precede it, and not last if it cannot be."""
    length, deadline = records[task + LENGTH], records[task + DEADLINE]
    predecessors_end = rivals_end = last_rival_start = -HUGE
    for other in range(0, end, RECORD):
        earliest, latest = records[other + EARLIEST], records[other + DEADLINE] - records[other + LENGTH]
        if other != task and latest < deadline:
            rivals_end = max(rivals_end, earliest) + records[other + LENGTH]
            last_rival_start = max(last_rival_start, latest)
            if latest < records[task + EARLIEST] + length:
                predecessors_end = max(predecessors_end, earliest) + records[other + LENGTH]
    if rivals_end > deadline - length:
        deadline = last_rival_start
    return max(records[task + NEW_EARLIEST], predecessors_end), deadline - length
