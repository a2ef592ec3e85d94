"""The default solver on instances that nobody proves, beside OR-Tools with 8 workers and PyVRP.

    python -m benchmarks.large FOLDER [--time-limit 15] [--only NAME]... [--no-peers]

The folder holds instance files, and `best.json` with the best known objective of each. Each run has a new process and
all cores. The first job shop of 600 tasks or more, and the first routing problem, are also solved with one more rule.
That job shop is also solved as two MiniZinc models.
"""

import argparse
import json
import multiprocessing
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks.instances import directly, instances
from cp_queens import Model, load_model, solve
from cp_queens.runtime.processes import tree

CLOSED, RIVALS = range(900, 950), range(1, 21)
SHOP = """
include "disjunctive.mzn";
int: jobs; int: steps;
array[1..jobs, 1..steps] of int: machine;
array[1..jobs, 1..steps] of int: time;
array[1..jobs, 1..steps] of var 0..sum(time): start;
var 0..sum(time): end;
constraint forall(j in 1..jobs, s in 2..steps)(start[j, s - 1] + time[j, s - 1] <= start[j, s]);
constraint forall(j in 1..jobs)(start[j, steps] + time[j, steps] <= end);
solve minimize end;
"""
MACHINES = {
    "`disjunctive`": """
        constraint forall(m in min(machine)..max(machine))(disjunctive(
            [start[j, s] | j in 1..jobs, s in 1..steps where machine[j, s] = m],
            [time[j, s] | j in 1..jobs, s in 1..steps where machine[j, s] = m]));""",
    "pairs": """
        constraint forall(i, j in 1..jobs where i < j, s, t in 1..steps where machine[i, s] = machine[j, t])(
            start[i, s] + time[i, s] <= start[j, t] \\/ start[j, t] + time[j, t] <= start[i, s]);""",
}


class Outcome(NamedTuple):
    objective: Any
    first_after: float | None = None
    bound: Any = None


class Case(NamedTuple):
    title: str
    best: int | None
    build: Callable[[], Model]
    peers: list[Callable[[float], Outcome] | None]


def by_default(build: Callable[[], Model], limit: float) -> Outcome:
    warnings.simplefilter("ignore")
    result = solve(build(), time_limit=limit)
    return Outcome(result.objective, result.history[0][0] if result.history else None, result.bound)


def by_or_tools(write: Callable[..., Any], data: Any, limit: float) -> Outcome:
    return Outcome(directly(write, data, limit, workers=8)[0])


def by_pyvrp(data: Any, limit: float) -> Outcome:
    import pyvrp
    from pyvrp.stop import MaxRuntime

    distances: Any = np.array(list(data["distances"]))
    np.fill_diagonal(distances, 0)
    demands, vehicles = data.get("demands", [0] * len(distances)), data.get("vehicles", [1])[-1]
    clients = [pyvrp.Client(node, delivery=[demand]) for node, demand in enumerate(demands) if node]
    fleet, places = pyvrp.VehicleType(vehicles, [data.get("capacity", 0)]), [pyvrp.Location(0, 0)] * len(distances)
    problem = pyvrp.ProblemData(places, clients, [pyvrp.Depot(0)], [fleet], [distances], [0 * distances])
    result = pyvrp.solve(problem, MaxRuntime(limit), collect_stats=False)
    return Outcome(result.cost() if result.is_feasible() else None)


def with_rule(name: str, data: Any) -> Model:
    model = load_model(name, data=data)
    if name == "jobshop":
        model.add((model["start"] < CLOSED.start) | (model["start"] >= CLOSED.stop))
    else:
        model.add(model["drives"][0, RIVALS.start : RIVALS.stop].sum() <= 1)
    return model


def in_minizinc(machines: str, data: Any) -> Model:
    jobs, steps = np.shape(data["machines"])
    tables = {"machine": np.array(data["machines"]).tolist(), "time": np.array(data["durations"]).tolist()}
    with TemporaryDirectory() as folder:
        (path := Path(folder, "shop.mzn")).write_text(SHOP + machines)
        return load_model(path, data={"jobs": jobs, "steps": steps, **tables})


def cases(folder: str) -> Iterator[Case]:
    known, rules = (
        json.loads(Path(folder, "best.json").read_text()),
        {"jobshop": {"closed": CLOSED}, "vrp": {"rivals": RIVALS}},
    )
    for path, write, data in instances(folder):
        name, best = write.__name__, known.get(path.name)
        peers = [partial(by_or_tools, write, data), partial(by_pyvrp, data) if "distances" in data else None]
        yield Case(f"`{path.name}`", best, partial(load_model, name, data=data), [*peers])
        if name in rules and (name == "vrp" or np.size(data["machines"]) >= 600):
            peer = partial(by_or_tools, write, {**data, **rules.pop(name)})
            yield Case(f"`{path.name}`, with the rule", best, partial(with_rule, name, data), [peer, None])
            for form, text in MACHINES.items() if name == "jobshop" else ():
                yield Case(f"`{path.name}`, MiniZinc, {form}", best, partial(in_minizinc, text, data), [None, None])


def measured(run: Callable[[float], Outcome], limit: float) -> tuple[Outcome, float]:
    """The outcome, and the peak memory of all the processes of the run, in megabytes."""
    peak = 0.0
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        future = pool.submit(run, limit)
        while wait([future], timeout=0.25).not_done:
            peak = max(peak, tree.megabytes(psutil.Process().children(recursive=True)))
    return future.result(), peak


def gap(value: int | None, best: int | None) -> str:
    return "nothing" if value is None else str(value) if best is None else f"{value / best - 1:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--time-limit", type=float, default=15)
    parser.add_argument("--only", action="append", help="run the rows whose titles contain this")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| file | default | OR-Tools | PyVRP | first solution | bound | memory |\n| --- |" + " ---: |" * 6)
    for title, best, build, peers in cases(arguments.folder):
        if any(part in title for part in arguments.only or [""]):
            ours, megabytes = measured(partial(by_default, build), arguments.time_limit)
            cells = [title, gap(ours.objective, best)]
            for peer in peers:
                is_run = peer is not None and not arguments.no_peers
                cells.append(gap(measured(peer, arguments.time_limit)[0].objective, best) if peer and is_run else "")
            first = "" if ours.first_after is None else f"{ours.first_after:.1f} s"
            print(f"| {' | '.join(cells)} | {first} | {gap(ours.bound, best)} | {megabytes:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
