"""What our modelling layer costs: `cpsat` beside CPMpy on the suite, and translation at ten times the suite's sizes."""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import psutil

from benchmarks.suite import MODELS, Problem, problems
from cp_queens import CpSat, LimitError, Sat, load_model, queens, solve
from cp_queens.runtime.deadline import Deadline

ROUNDS, TIME_LIMIT = 3, 60
chance = random.Random(0)


def ours(problem: Problem) -> float:
    """Building the model, translating it, solving it and checking the solutions."""
    start = time.perf_counter()
    result = solve(problem.model(), solver="cpsat", time_limit=TIME_LIMIT)
    if not (result and result.complete and result.objective == problem.optimum):
        raise SystemExit(f"{problem.name}: {result}")
    return time.perf_counter() - start


def cpmpy(problem: Problem) -> float:
    program = [os.environ.get("PEERS_PYTHON", sys.executable), str(Path(__file__).with_name("cpmpy_models.py"))]
    printed = subprocess.check_output(
        [*program, MODELS[problem.name], str(TIME_LIMIT)], input=json.dumps(problem.data), text=True
    )
    objective, seconds = json.loads(printed)
    if objective != problem.optimum and seconds < TIME_LIMIT:
        raise SystemExit(f"{problem.name}: CPMpy gives {objective}")
    return float(seconds)


def beside_cpmpy() -> None:
    print("| problem | `cpsat` | CPMpy | ratio |\n| --- | ---: | ---: | ---: |")
    ratios = []
    for problem in problems():
        rounds: list[tuple[float, float]] = []
        while len(rounds) < ROUNDS and sum(map(sum, rounds)) < 10:
            rounds.append((ours(problem), cpmpy(problem)))
        mine, theirs = map(statistics.median, zip(*rounds))
        if theirs >= TIME_LIMIT:  # left out of the mean
            print(f"| {problem.name} | {mine:.3f} s | over {TIME_LIMIT} s | |", flush=True)
            continue
        ratios.append(mine / theirs)
        print(f"| {problem.name} | {mine:.3f} s | {theirs:.3f} s | {ratios[-1]:.2f} |", flush=True)
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} |\n")


def numbers(*shape: int, top: int = 9) -> Any:
    return [numbers(*shape[1:], top=top) for _ in range(shape[0])] if shape else chance.randint(1, top)


GROWN: dict[str, Callable[[int], dict[str, Any]]] = {
    "jobshop": lambda k: {
        "machines": [chance.sample(range(6), 6) for _ in range(6 * k)],
        "durations": numbers(6 * k, 6),
    },
    "knapsack": lambda k: {"values": numbers(50 * k, top=900), "weights": numbers(50 * k, top=90), "capacity": 850 * k},
    "tsp": lambda k: {"distances": numbers(30 * k, 30 * k, top=99)},
    "rcpsp": lambda k: {
        "durations": numbers(30 * k),
        "demands": numbers(2, 30 * k, top=5),
        "capacities": [12, 12],
        "precedences": [sorted(chance.sample(range(30 * k), 2)) for _ in range(100 * k)],
    },
    "roster": lambda k: {"dislike": numbers(6 * k, 7, 4)},
    "colouring": lambda k: {"nodes": 25 * k, "edges": [chance.sample(range(25 * k), 2) for _ in range(160 * k)]},
    "nonogram": lambda k: {"rows": numbers(10 * k, 3, top=2), "columns": numbers(10, 3 * k, top=2)},
    "knight": lambda k: {"n": round(6 * k**0.5)},
}
"""Random data for each model, with k times the tasks, items, cities, nurses, nodes or squares of the suite."""


def cost(solver: str, name: str, data: dict[str, Any]) -> tuple[int, float, float]:
    """The size of the encoding (0 if it is refused), the seconds, and the MB that it adds to a new process."""
    memory, start = psutil.Process().memory_info().rss, time.process_time()
    try:
        model = load_model(name, **data)
        built: Any = Sat().encode(model, Deadline()) if solver == "sat" else CpSat().translate(model, Deadline())
    except LimitError:
        return 0, time.process_time() - start, 0
    seconds, megabytes = time.process_time() - start, (psutil.Process().memory_info().rss - memory) / 1e6
    return len(built.cnf.clauses if solver == "sat" else built.model.proto.constraints), seconds, megabytes


def growth(solver: str, name: str) -> str:
    with ProcessPoolExecutor(1, get_context("fork")) as first, ProcessPoolExecutor(1, get_context("fork")) as second:
        costs = [pool.submit(cost, solver, name, GROWN[name](k)).result() for pool, k in ((first, 1), (second, 10))]
    cells = (
        f"{size:,} | {seconds:.2f} s | {mb:.0f} MB" if size else f"refused | {seconds:.2f} s |"
        for size, seconds, mb in costs
    )
    return " | ".join(cells)


def at_ten_times_the_size() -> None:
    print(
        "| model | solver | constraints or clauses | time | memory | at ten times | time | memory |\n"
        + "| --- " * 8
        + "|"
    )
    for solver in ("cpsat", "sat"):
        for name in GROWN:
            print(f"| {name} | `{solver}` | {growth(solver, name)} |", flush=True)


if __name__ == "__main__":
    solve(queens(4), solver="cpsat"), solve(queens(4), solver="sat")  # imports are not timed
    for part in sys.argv[1:] or ["cpmpy", "growth"]:
        {"cpmpy": beside_cpmpy, "growth": at_ten_times_the_size}[part]()
