"""Runs solvers on problems of real size, one run at a time, and prints a Markdown table.

    python -m benchmarks.challenge FOLDER [--solver NAME]... [--peer chuffed.msc]

The folder holds `challenge/` with its `results.json` (MiniZinc Challenge problems), and `roster/`. They are not ours
to ship. A time limit covers the search and the translation, and not the reading of the model. A peer is a solver
of MiniZinc. It runs natively, with free search, on its own flattening of each problem, and that time does not count.
"""

import argparse
import csv
import json
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from cp_queens import Max, Model, Sum, load_model, solve
from cp_queens.flat.model import FlatModel
from cp_queens.inputs.minizinc.flattening import MznFile
from cp_queens.runtime.garbage import no_collections
from cp_queens.solvers.cpsat.natives import NATIVES

SOLVERS = ("auto", "lcg", "cpsat:num_workers=8,cp_model_presolve=true")
SHIFTS = "ELN"
PEER_STATUSES = {"OPTIMAL_SOLUTION": "optimal", "UNSATISFIABLE": "unsatisfiable"}


def roster(folder: Path, ranked: bool = False) -> Model:
    """A ward for four weeks. Each nurse that a shift lacks costs 10,000, unless that objective is ranked first."""
    nurses, cover, requests = (
        list(csv.DictReader((folder / f"{name}.csv").read_text().splitlines()))
        for name in ("nurses", "cover", "requests")
    )
    model, days = Model("ward"), 1 + max(int(row["day"]) for row in cover)
    x = model.bool_vars("x", (len(nurses), days, len(SHIFTS)))
    works, place = x.sum(axis=2), {row["nurse"]: i for i, row in enumerate(nurses)}
    model.add(works <= 1, works.sum(axis=1) <= [int(row["max_shifts"]) for row in nurses])
    model.add(works[:, day : day + 6].sum(axis=1) <= 5 for day in range(days - 5))
    model.add(x[:, :-1, late] + x[:, 1:, early] <= 1 for late, early in [(2, 0), (2, 1), (1, 0)])
    lacking = Sum(Max(0, int(row["need"]) - x[:, int(row["day"]), SHIFTS.index(row["shift"])].sum()) for row in cover)
    if ranked:
        for row in requests:
            model.add(works[place[row["nurse"]], int(row["day"])] == 0, name=row["nurse"], weight=int(row["weight"]))
        model.add((works[:, day] == works[:, day + 1] for day in range(5, days - 1, 7)), name="weekends", weight=2)
        model.minimize(lacking, model.penalty)
        return model
    asked = Sum(int(row["weight"]) * works[place[row["nurse"]], int(row["day"])] for row in requests)
    split = Sum(abs(works[:, day] - works[:, day + 1]).sum() for day in range(5, days - 1, 7))
    model.minimize(10_000 * lacking + asked + 2 * split)
    return model


def timed_load(folder: Path, entry: dict[str, Any]) -> tuple[Model, float, float]:
    """The model, the time that MiniZinc took to write its FlatZinc, and the time to read that."""
    marks: list[float] = []
    flatten = MznFile._flatten

    def timed(*arguments: Any) -> Any:
        marks.append(time.perf_counter())
        text = flatten(*arguments)
        marks.append(time.perf_counter())
        return text

    with patch.object(MznFile, "_flatten", timed):
        model = load_model(folder / entry["model"], data=entry["data"] and folder / entry["data"])
    return model, marks[-1] - marks[-2], time.perf_counter() - marks[-1]


def simplifying_seconds(model: Model) -> float:
    """The time from the end of lowering to the end of the last pass."""
    marks: list[float] = []
    with no_collections():
        FlatModel(
            model,
            NATIVES.takes,
            lambda: None,
            simplify=True,
            once=True,
            listener=lambda *_: marks.append(time.perf_counter()),
        )
        return time.perf_counter() - marks[0]


class PeerResult(NamedTuple):
    """The fields of a `SolveResult` that the table needs."""

    status: str
    objective: int | None
    complete: bool
    seconds: float
    stats: dict[str, Any]
    bound: None = None

    def __bool__(self) -> bool:
        return self.status in ("solved", "optimal")


def run_peer(peer: Path, folder: Path, entry: dict[str, Any], time_limit: float) -> PeerResult:
    files = [str(folder / name) for name in (entry["model"], entry["data"]) if name]
    options = ["--free-search", "--statistics", "--json-stream", "--solver-time-limit", str(int(1000 * time_limit))]
    output = subprocess.run(["minizinc", "--solver", str(peer), *options, *files], capture_output=True, check=False)
    stats: dict[str, Any] = {}
    status = "unknown"
    for message in map(json.loads, filter(None, output.stdout.splitlines())):
        stats |= message.get("statistics", {})
        status = "solved" if message["type"] == "solution" else PEER_STATUSES.get(message.get("status"), status)
    is_complete = status in PEER_STATUSES.values() or (status == "solved" and entry["goal"] == "satisfy")
    objective = stats.get("objective") if status in ("solved", "optimal") else None
    return PeerResult(
        status,
        objective,
        is_complete,
        stats.get("time", 0 if is_complete else time_limit),
        stats | {"conflicts": stats.get("failures")},
    )


def rate(results: Sequence[Any], counter: str) -> str:
    """The geometric mean of a counter per second, over the runs of at least a second that have it."""
    rates = [each.stats[counter] / each.seconds for each in results if each.seconds >= 1 and each.stats.get(counter)]
    return f"{statistics.geometric_mean(rates):,.0f}" if rates else ""


def contradicts(result: Any, entry: dict[str, Any]) -> bool:
    sign, best = -1 if entry["goal"] == "maximize" else 1, entry["best"]
    if result.status == "unsatisfiable" or entry["proved"] == "unsatisfiable":
        return bool(result) if entry["proved"] == "unsatisfiable" else best is not None or entry["goal"] == "satisfy"
    is_beaten = best is not None and result.bound is not None and sign * best < sign * result.bound
    return is_beaten or bool(entry["proved"] and result.objective is not None and sign * result.objective < sign * best)


def cell(result: Any) -> str:
    value = result.status if result.objective is None else str(result.objective)
    if result.objective is not None and result.complete:
        value += ", proved"
    return f"{value} ({result.seconds:.1f} s)" if result.complete else str(value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--solver", action="append")
    parser.add_argument("--peer", type=Path, action="append", default=[], help="the .msc file of a MiniZinc solver")
    parser.add_argument("--time-limit", type=float, default=10)
    parser.add_argument("--only", nargs="*", default=[""], help="run the problems whose names contain one of these")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    solvers, folder = arguments.solver or SOLVERS, arguments.folder / "challenge"
    entries = [each for each in json.loads((folder / "results.json").read_text()) if "cpsat8" in each]
    titles = [*(f"`{solver}`" for solver in solvers), *(peer.stem for peer in arguments.peer)]
    print(f"| problem | {' | '.join(titles)} |\n|" + " --- |" * (len(titles) + 1))
    ratios, rows = [], []
    for entry in (each for each in entries if any(part in each["name"] for part in arguments.only)):
        model, flattening, reading = timed_load(folder, entry)
        ours = [solve(model, solver=solver, time_limit=arguments.time_limit) for solver in solvers]
        rows.append([*ours, *(run_peer(peer, folder, entry, arguments.time_limit) for peer in arguments.peer)])
        ratios.append((reading / flattening, simplifying_seconds(model) / flattening))
        print(f"| {entry['name']} | {' | '.join(map(cell, rows[-1]))} |", flush=True)
        if any(contradicts(result, entry) for result in ours):
            sys.exit(f"an answer to {entry['name']} contradicts results.json")
    for title, test in {"finished": lambda r: r.complete, "found nothing": lambda r: r.status == "unknown"}.items():
        print(f"| {title} | {' | '.join(str(sum(map(test, column))) for column in zip(*rows))} |")
    for counter in "conflicts", "propagations":
        print(f"| {counter} per second | {' | '.join(rate(column, counter) for column in zip(*rows))} |")
    for work, column in zip(("Reading FlatZinc", "Simplifying"), zip(*ratios)):
        print(f"\n{work} takes {statistics.geometric_mean(column):.2f} of MiniZinc's time, as a geometric mean.")
    for solver, ranked in [*((solver, False) for solver in (*solvers, "mip")), ("auto", True)]:
        result = solve(roster(arguments.folder / "roster", ranked), solver=solver, time_limit=15)
        print(f"The ward{', with ranks' if ranked else ''}, `{solver}`: {cell(result)}")


if __name__ == "__main__":
    main()
