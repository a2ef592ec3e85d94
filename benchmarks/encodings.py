"""`sat` on job shops, in each encoding and beside `cpsat`. A time is translation plus search, with libraries loaded."""

import statistics
from itertools import combinations

import numpy as np

from benchmarks.suite import Problem, problems
from cp_queens import LimitError, Model, queens, solve

SOLVERS = ("cpsat", "sat", "sat:encoding=direct", "sat:encoding=log")
ROUNDS, BUDGET, TIME_LIMIT = 9, 3, 60


def with_disjunctions(problem: Problem) -> Model:
    """The gallery's job shop, with a disjunction for each pair of tasks in place of NoOverlap."""
    machine, duration = np.array(problem.data["machines"]), np.array(problem.data["durations"])
    model = Model("jobshop")
    start = model.int_vars("start", machine.shape, range(duration.sum() + 1))
    end = start + duration
    model.add(end[:, :-1] <= start[:, 1:])
    for a, b in combinations(np.ndindex(machine.shape), 2):
        if machine[a] == machine[b]:
            model.add((end[a] <= start[b]) | (end[b] <= start[a]))
    model.minimize(end[:, -1].max())
    return model


def cell(model: Model, solver: str, optimum: int | None) -> str:
    times: list[float] = []
    while len(times) < ROUNDS and sum(times) < BUDGET:
        try:
            result = solve(model, solver=solver, time_limit=TIME_LIMIT)
        except LimitError:
            return "refused"
        if not result.complete:
            return f"{result.objective or 'no schedule'} after {TIME_LIMIT} s"
        if result.objective != optimum:
            raise SystemExit(f"{solver} gives {result.objective}, not {optimum}")
        times.append(result.seconds)
    return f"{statistics.median(times):.3f} s"


def main() -> None:
    ft06, la01 = (problem for problem in problems() if problem.name in ("ft06", "la01"))
    rows = [("ft06", ft06, ft06.model()), ("ft06, with disjunctions", ft06, with_disjunctions(ft06))]
    for solver in SOLVERS:
        solve(queens(4), solver=solver)
    print("| problem |" + "".join(f" `{solver}` |" for solver in SOLVERS) + "\n| --- |" + " ---: |" * len(SOLVERS))
    for name, problem, model in [*rows, ("la01", la01, la01.model())]:
        print(f"| {name} |" + "".join(f" {cell(model, solver, problem.optimum)} |" for solver in SOLVERS), flush=True)


if __name__ == "__main__":
    main()
