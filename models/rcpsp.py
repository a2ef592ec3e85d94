"""Project scheduling: tasks share limited resources, some must wait for others, and all end as early as they can."""

from collections.abc import Sequence
from pathlib import Path

from cp_queens import Cumulative, Model, ModelError, Solution


def build(
    *,
    durations: Sequence[int] = (3, 2, 2, 4, 1),
    demands: Sequence[Sequence[int]] = ((2, 1, 2, 1, 3),),
    capacities: Sequence[int] = (3,),
    precedences: Sequence[Sequence[int]] = ((0, 2), (1, 3), (2, 4)),
) -> Model:
    if len(demands) != len(capacities) or any(len(demand) != len(durations) for demand in demands):
        raise ModelError("demands must have a row for each of the capacities, with a number for each of the durations")
    if any(number < 0 for numbers in (durations, capacities, *demands) for number in numbers):
        raise ModelError("durations, demands and capacities cannot be negative")
    if wrong := [pair for pair in precedences if len(pair) != 2 or not 0 <= min(pair) <= max(pair) < len(durations)]:
        raise ModelError(f"each of the precedences must be two tasks from 0 to {len(durations) - 1}, not {wrong[0]}")
    model = Model("rcpsp")
    start = model.int_vars("start", len(durations), range(sum(map(int, durations)) + 1))
    end = start + durations
    model.add(end[first] <= start[second] for first, second in precedences)
    for resource, (demand, capacity) in enumerate(zip(demands, capacities, strict=True)):
        model.add(Cumulative(start, durations, demand, capacity), name=f"resource {resource}")
    model.minimize(end.max())
    return model


def show(solution: Solution) -> str:
    starts = solution["start"]
    return "\n".join(f"at {t}, start {[i for i, s in enumerate(starts) if s == t]}" for t in sorted(set(starts)))


def read(path: Path) -> dict[str, object]:
    from formats.projects import project

    return project(path)
