"""Tasks that share a resource, by time-tabling.

A task surely runs from its latest start to its earliest end. Those parts add up to a profile, and no task may lie
where it would take the profile past the capacity.

    COUNT CAPACITY | start duration demand LATEST EARLIEST_END HEIGHT | ... | time height | time height | ...

Each step of the profile lasts until the time of the next.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Layout, require_fit
from cp_queens.solvers.compiled.engine.machine import cells_from
from cp_queens.solvers.compiled.engine.store import FAILED, HUGE, MAX, MIN, ON_MAX, ON_MIN, RAN, Store, is_fixed, within
from cp_queens.solvers.jit import inlined

COUNT, CAPACITY, TASKS = range(3)
START, DURATION, DEMAND, LATEST, EARLIEST_END, HEIGHT, RECORD = range(7)


def post(layout: Layout, tasks: Sequence[tuple[int, int, int]], capacity: int) -> None:
    """A task is its start, its duration and its demand."""
    require_fit(layout.magnitude(chain.from_iterable(tasks)))
    cells = [len(tasks), capacity, *[cell for task in tasks for cell in (*task, 0, 0, 0)]]
    watches = {capacity + ON_MAX, *[task[START] + ON_MAX for task in tasks], *[x + ON_MIN for t in tasks for x in t]}
    layout.post(propagate, cells, [*watches], scratch=4 * len(tasks), effort=1 + len(tasks) * (4 + len(tasks) // 2))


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
    for task in range(own + TASKS, end, RECORD):
        room = store[capacity + MAX] - store[task + HEIGHT]
        is_movable = store[store[task + DURATION] + MIN] > 0 and not is_fixed(store, store[task + START])
        if is_movable and room < peak and not (room >= 0 and _avoid(store, task, room, profile, steps)):
            return FAILED
    return RAN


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
    """Move the bounds of a task's start past the steps that are higher than `room`, other than its own."""
    start, length = store[task + START], store[store[task + DURATION] + MIN]
    low, high, own_from, own_to = (
        store[start + MIN],
        store[start + MAX],
        store[task + LATEST],
        store[task + EARLIEST_END],
    )
    for step in range(steps - 1):
        time, until = profile[2 * step], profile[2 * step + 2]
        if time >= low + length:
            break
        if until > low and profile[2 * step + 1] > room and not own_from <= time < own_to:
            low = until
    for step in range(steps - 2, -1, -1):
        time, until = profile[2 * step], profile[2 * step + 2]
        if until <= high:
            break
        if time < high + length and profile[2 * step + 1] > room and not own_from <= time < own_to:
            high = time - length
    return within(store, start, low, high)
