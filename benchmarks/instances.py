"""The default solver on published instance files, beside the same models written directly for OR-Tools.

    python -m benchmarks.instances FOLDER [SECONDS]

Both run in this process, on all cores, from the data that was read to a proved optimum or the time limit.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations, product
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter
from typing import Any

from ortools.sat.python.cp_model import FEASIBLE, OPTIMAL, CpModel, CpSolver, Domain

from cp_queens import InputError, load_model, solve
from cp_queens.inputs.gallery import Definition


def jobshop(model: Any, machines: Any, durations: Any, closed: range = range(0)) -> Any:
    return flexible_jobshop(model, [[[task] for task in zip(*job)] for job in zip(machines, durations)], closed)


def flexible_jobshop(model: Any, jobs: Any, closed: range = range(0)) -> Any:
    """No task starts at a `closed` time."""
    horizon, offers = sum(max(d for _, d in task) for job in jobs for task in job), defaultdict(list)
    makespan = model.new_int_var(0, horizon, "")
    for job in jobs:
        end = 0
        for task in job:
            start = model.new_int_var_from_domain(
                Domain.from_intervals([[0, closed.start - 1], [closed.stop, horizon]]), ""
            )
            flags = [model.new_bool_var("") for _ in task] if len(task) > 1 else [True]
            model.add_exactly_one(flags)
            model.add(end <= start)
            for (machine, duration), flag in zip(task, flags):
                offers[machine].append(model.new_optional_fixed_size_interval_var(start, duration, flag, ""))
            end = start + sum(duration * flag for (_, duration), flag in zip(task, flags))
        model.add(end <= makespan)
    for intervals in offers.values():
        model.add_no_overlap(intervals)
    return makespan


def rcpsp(model: Any, durations: Any, demands: Any, capacities: Any, precedences: Any) -> Any:
    makespan, *starts = (model.new_int_var(0, sum(durations), "") for _ in range(len(durations) + 1))
    tasks = [model.new_fixed_size_interval_var(start, duration, "") for start, duration in zip(starts, durations)]
    for first, second in precedences:
        model.add(tasks[first].end_expr() <= starts[second])
    for demand, capacity in zip(demands, capacities):
        model.add_cumulative(tasks, demand, capacity)
    model.add_max_equality(makespan, [task.end_expr() for task in tasks])
    return makespan


def tsp(model: Any, distances: Any) -> Any:
    arcs, rows = [(i, j, model.new_bool_var("")) for i, j in permutations(range(len(distances)), 2)], list(distances)
    model.add_circuit(arcs)
    return sum(rows[i][j] * arc for i, j, arc in arcs)


def vrp(model: Any, distances: Any, demands: Any, capacity: int, vehicles: Any, rivals: range = range(0)) -> Any:
    """At most one of the `rivals` is the first of a route."""
    arcs, rows = [(i, j, model.new_bool_var("")) for i, j in permutations(range(len(distances)), 2)], list(distances)
    model.add_multiple_circuit(arcs)
    loads, routes = [model.new_int_var(d, capacity, "") for d in demands], sum(arc for i, _, arc in arcs if not i)
    for i, j, arc in (each for each in arcs if each[0] and each[1]):
        model.add(loads[j] >= loads[i] + demands[j]).only_enforce_if(arc)
    model.add_at_most_one(arc for i, j, arc in arcs if not i and j in rivals)
    model.add_linear_constraint(routes, *vehicles)
    model.add(capacity * routes >= sum(demands))
    return sum(rows[i][j] * arc for i, j, arc in arcs)


DIRECT: list[Callable[..., Any]] = [jobshop, flexible_jobshop, rcpsp, tsp, vrp]


def directly(write: Callable[..., Any], data: Any, limit: float, workers: int = 0) -> tuple[int | None, bool]:
    model, solver = CpModel(), CpSolver()
    model.minimize(write(model, **data))
    solver.parameters.max_time_in_seconds, solver.parameters.num_workers = limit, workers
    status = solver.solve(model)
    return round(solver.objective_value) if status in (FEASIBLE, OPTIMAL) else None, bool(status == OPTIMAL)


def by_default(write: Callable[..., Any], data: Any, limit: float) -> tuple[Any, bool]:
    result = solve(load_model(write.__name__, data=data), time_limit=limit)
    return result.objective, result.complete


def instances(folder: str) -> Iterator[tuple[Path, Callable[..., Any], Any]]:
    """Each file that a model reads, with the direct form of that model, and the data."""
    for path, write in product(sorted(Path(folder).iterdir()), DIRECT):
        with suppress(InputError):  # the file is for another model
            if path.suffix != ".json":
                yield path, write, Definition.load(write.__name__).data(path)


def main(folder: str, limit: str = "60") -> None:
    ratios = []
    print("| file | default | seconds | OR-Tools | seconds |\n| --- | --- | --- | --- | --- |")
    for path, write, data in instances(folder):
        cells, seconds = [], []
        for run in (by_default, directly):
            start = perf_counter()
            value, is_proved = run(write, data, float(limit))
            seconds.append(perf_counter() - start)
            cells.append(f"{value}{'' if is_proved else ', not proved'} | {seconds[-1]:.2f}")
        ratios.append(seconds[0] / seconds[1])
        print(f"| {path.name} | {' | '.join(cells)} |", flush=True)
    print(f"\nThe default takes {geometric_mean(ratios):.2f} times as long, as a geometric mean.")


if __name__ == "__main__":
    main(*sys.argv[1:])
