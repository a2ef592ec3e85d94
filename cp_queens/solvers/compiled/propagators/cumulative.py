"""Tasks that share a resource, by time-tabling.

A task surely runs from its latest start to its earliest end. Those parts add up to a profile, and no task may lie
where it would take the profile past the capacity.

    COUNT CAPACITY | start duration demand LATEST EARLIEST_END HEIGHT | ... | time height | time height | ...

Each step of the profile lasts until the time of the next.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout, require_fit
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.reasons import FOCUS, because_at_least, because_at_most
from cp_queens.solvers.compiled.engine.store import (
    CHANGES,
    FAILED,
    HUGE,
    MAX,
    MIN,
    ON_MAX,
    ON_MIN,
    RAN,
    Store,
    is_fixed,
    within,
)
from cp_queens.solvers.jit import inlined

COUNT, CAPACITY, TASKS = range(3)
START, DURATION, DEMAND, LATEST, EARLIEST_END, HEIGHT, RECORD = range(7)


def post(layout: Layout, tasks: Sequence[tuple[int, int, int]], capacity: int) -> None:
    """A task is its start, its duration and its demand."""

    def holds(values: Assignment) -> bool:
        plan = [(values[start], values[duration], values[demand]) for start, duration, demand in tasks]
        loads = [sum(demand for start, length, demand in plan if start <= time < start + length) for time, _, _ in plan]
        return all(length >= 0 and demand >= 0 for _, length, demand in plan) and max([0, *loads]) <= values[capacity]

    require_fit(layout.magnitude(chain.from_iterable(tasks)))
    cells = [len(tasks), capacity, *[cell for task in tasks for cell in (*task, 0, 0, 0)]]
    watches = {capacity + ON_MAX, *[task[START] + ON_MAX for task in tasks], *[x + ON_MIN for t in tasks for x in t]}
    effort = 1 + len(tasks) * (4 + len(tasks) // 2)
    layout.post(propagate, cells, [*watches], Explainer(refute, holds), scratch=4 * len(tasks), effort=effort)


def propagate(store: Store, own: int) -> int:
    capacity, end = store[own + CAPACITY], own + TASKS + RECORD * store[own + COUNT]
    profile, steps = cells_from(store, end), 0
    for task in range(own + TASKS, end, RECORD):
        start, duration, demand = store[task + START], store[task + DURATION], store[task + DEMAND]
        if not (within(store, duration, 0, HUGE) and within(store, demand, 0, HUGE)):
            return FAILED
        store[task + LATEST], store[task + HEIGHT] = store[start + MAX], store[demand + MIN]
        store[task + EARLIEST_END] = store[start + MIN] + store[duration + MIN]
        if store[task + LATEST] < store[task + EARLIEST_END] and store[task + HEIGHT]:
            steps = _add_change(profile, steps, store[task + LATEST], store[task + HEIGHT])
            steps = _add_change(profile, steps, store[task + EARLIEST_END], -store[task + HEIGHT])
    height = peak = 0
    for step in range(steps):
        profile[2 * step + 1] = height = height + profile[2 * step + 1]
        peak = max(peak, height)
    if not within(store, capacity, peak, HUGE):
        return FAILED
    enough = store[CHANGES] + 2 * (end - own)  # one run may make only as many changes as there is room to note
    for task in range(own + TASKS, end, RECORD):
        if store[CHANGES] > enough:
            break
        room = store[capacity + MAX] - store[task + HEIGHT]
        is_movable = store[store[task + DURATION] + MIN] > 0 and not is_fixed(store, store[task + START])
        if is_movable and room < peak and not (room >= 0 and _avoid(store, task, room, profile, steps)):
            return FAILED
        if not is_fixed(store, store[task + DEMAND]) and not _limit_demand(store, task, capacity, profile, steps):
            return FAILED
    return RAN


@inlined
def _limit_demand(store: Store, task: int, capacity: int, profile: Any, steps: int) -> Any:
    """A task can demand only what the others leave while it surely runs."""
    highest = -HUGE
    for step in range(steps - 1):
        if max(profile[2 * step], store[task + LATEST]) < min(profile[2 * step + 2], store[task + EARLIEST_END]):
            highest = max(highest, profile[2 * step + 1] - store[task + HEIGHT])
    return highest < 0 or within(store, store[task + DEMAND], 0, store[capacity + MAX] - highest)


@inlined
def _add_change(profile: Any, steps: int, time: int, change: int) -> int:
    """Put a change of height in its place. Returns the new number of steps."""
    place = steps
    while place > 0 and profile[2 * place - 2] > time:
        place -= 1
    if place > 0 and profile[2 * place - 2] == time:
        profile[2 * place - 1] += change
        return steps
    for step in range(steps, place, -1):
        profile[2 * step], profile[2 * step + 1] = profile[2 * step - 2], profile[2 * step - 1]
    profile[2 * place], profile[2 * place + 1] = time, change
    return steps + 1


@inlined
def _avoid(store: Store, task: int, room: int, profile: Any, steps: int) -> Any:
    """Move the bounds of a task's start past the steps that are higher than `room`, other than its own.

    Each step makes a change of its own, so that the tasks of one step explain it.
    """
    start, length = store[task + START], store[store[task + DURATION] + MIN]
    own_from, own_to = store[task + LATEST], store[task + EARLIEST_END]
    for step in range(steps - 1):
        time, until = profile[2 * step], profile[2 * step + 2]
        if time >= store[start + MIN] + length:
            break
        if profile[2 * step + 1] > room and not own_from <= time < own_to and not within(store, start, until, HUGE):
            return False
    for step in range(steps - 2, -1, -1):
        time, until = profile[2 * step], profile[2 * step + 2]
        if until <= store[start + MAX]:
            break
        is_full = profile[2 * step + 1] > room and not own_from <= time < own_to
        if is_full and not within(store, start, -HUGE, time - length):
            return False
    return True


def refute(store: Store, own: int) -> int:
    """Some tasks surely run together, and demand too much (Schutt and others, 2011)."""
    end = own + TASKS + RECORD * store[own + COUNT]
    for task in range(own + TASKS, end, RECORD):
        if store[task + START] == store[FOCUS]:
            # The task runs at all moments from `latest` to `last`. If `last` is earlier, it runs at one of them.
            latest, last = (
                store[store[FOCUS] + MAX],
                store[store[FOCUS] + MIN] + store[store[task + DURATION] + MIN] - 1,
            )
            if _is_blocked(store, own, task, min(latest, last), latest):
                return True
            for other in range(own + TASKS, end, RECORD):
                time = store[store[other + START] + MAX]
                is_rise = latest < time <= last and _covers(store, other, time, time)
                if is_rise and _is_blocked(store, own, task, time, time):
                    return True
    for task in range(own + TASKS, end, RECORD):
        time = store[store[task + START] + MAX]
        if _covers(store, task, time, time) and _is_blocked(store, own, task, time, time):
            return True
    return False


@inlined
def _covers(store: Store, task: int, first: int, last: int) -> Any:
    """Whether a task surely uses the resource at all moments from the first to the last."""
    start, length = store[task + START], store[store[task + DURATION] + MIN]
    return store[start + MAX] <= first and last < store[start + MIN] + length and store[store[task + DEMAND] + MIN] > 0


@inlined
def _is_blocked(store: Store, own: int, task: int, first: int, last: int) -> bool:
    """The task runs at some moment from the first to the last. If others leave no room then, name the reasons."""
    capacity, end = store[own + CAPACITY], own + TASKS + RECORD * store[own + COUNT]
    excess = store[store[task + DEMAND] + MIN] - store[capacity + MAX]
    for other in range(own + TASKS, end, RECORD):
        if other != task and _covers(store, other, first, last):
            excess += store[store[other + DEMAND] + MIN]
    if excess <= 0 or store[store[task + DURATION] + MIN] <= 0:
        return False
    _because_task(store, task, last, first)
    for other in range(own + TASKS, end, RECORD):
        if other != task and _covers(store, other, first, last):
            if store[store[other + DEMAND] + MIN] < excess:
                excess -= store[store[other + DEMAND] + MIN]
            else:
                _because_task(store, other, first, last)
    because_at_most(store, capacity, store[capacity + MAX] + excess - 1)
    return True


@inlined
def _because_task(store: Store, task: int, starts_by: int, ends_after: int) -> None:
    length = store[store[task + DURATION] + MIN]
    because_at_most(store, store[task + START], starts_by)
    because_at_least(store, store[task + START], ends_after + 1 - length)
    because_at_least(store, store[task + DURATION], length)
    because_at_least(store, store[task + DEMAND], store[store[task + DEMAND] + MIN])
