"""Runs our solvers and the peers in turn, and prints the ratios of their median times as a Markdown table."""

import argparse
import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from benchmarks.contenders import (
    Missing,
    baseline,
    blocked,
    checkpointed,
    gecode,
    on_dask,
    ours,
    peak_megabytes,
    peer,
    whole_process,
)

CONTENDERS: dict[str, Callable[[], float]] = {
    **{f"`compiled`, count {n}": partial(ours, n) for n in (16, 17, 18)},
    **{f"C baseline, {n}": partial(baseline, n) for n in (16, 17, 18)},
    "`compiled`, count 16 with b1 blocked": partial(blocked, 16, "b1"),
    "`compiled`, count 13 of `queens_pairwise`": partial(ours, 13, model="queens_pairwise"),
    "Gecode, 13": partial(gecode, 13),
    "NuCS, 13": partial(peer, "nucs", 13),
    **{f"two workers, count {n}": partial(ours, n, workers=2) for n in (17, 18)},
    **{f"`{solver}`, count 12": partial(ours, 12, solver) for solver in ("sat", "cpsat", "backtrack")},
    "CPMpy, 12": partial(peer, "cpmpy", 12),
    "python-constraint2, 12": partial(peer, "python-constraint2", 12),
    "`solve 1000000`, whole process": partial(whole_process, "solve", "1000000"),
    "`solve 1000 --solver local`": partial(whole_process, "solve", "1000", "--solver", "local"),
    "`count 16 --unique`, whole process": partial(whole_process, "count", "16", "--unique"),
    "`count 16`": partial(whole_process, "count", "16"),
    "two workers and a checkpoint, count 18": partial(checkpointed, 18),
    "two Dask workers, count 18": partial(on_dask, 18),
}


class Pair(NamedTuple):
    work: str
    against: str
    as_cost: bool = False
    """Whether the ratio is how many times as long the work takes, and not how many times as fast it is."""


PAIRS = [
    Pair("`compiled`, count 16", "C baseline, 16"),
    Pair("`compiled`, count 17", "C baseline, 17"),
    Pair("`compiled`, count 18", "C baseline, 18"),
    Pair("`compiled`, count 16 with b1 blocked", "C baseline, 16"),
    Pair("`compiled`, count 13 of `queens_pairwise`", "Gecode, 13"),
    Pair("`compiled`, count 13 of `queens_pairwise`", "NuCS, 13"),
    Pair("two workers, count 17", "`compiled`, count 17"),
    Pair("`sat`, count 12", "CPMpy, 12"),
    Pair("`cpsat`, count 12", "CPMpy, 12"),
    Pair("`backtrack`, count 12", "python-constraint2, 12"),
    Pair("`solve 1000000`, whole process", "`solve 1000 --solver local`", as_cost=True),
    Pair("`count 16 --unique`, whole process", "`count 16`", as_cost=True),
    Pair("two workers and a checkpoint, count 18", "two workers, count 18", as_cost=True),
    Pair("two Dask workers, count 18", "two workers, count 18", as_cost=True),
]


def measure(names: list[str], rounds: int, budget: float) -> dict[str, list[float]]:
    """Each round runs every contender once, so that a drift in the machine's speed affects all equally."""
    times: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds):
        for name in [name for name, seconds in times.items() if sum(seconds) < budget]:
            try:
                times[name].append(CONTENDERS[name]())
                print(f"{name}: {times[name][-1]:.3f} s", file=sys.stderr)
            except Missing as missing:
                print(f"{name}: skipped, because {missing} is not installed", file=sys.stderr)
                del times[name]
    return times


def row(pair: Pair, times: dict[str, list[float]]) -> str:
    if not {pair.work, pair.against} <= times.keys():
        return f"| {pair.work} | | {pair.against} | | skipped: not installed |"
    work, against = (statistics.median(times[name]) for name in pair[:2])
    ratio = work / against if pair.as_cost else against / work
    cells = [f"{name} | {seconds:.3g} s ({len(times[name])})" for name, seconds in zip(pair[:2], (work, against))]
    return f"| {' | '.join([*cells, f'{ratio:.3g}× as ' + ('long' if pair.as_cost else 'fast')])} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the rows whose work contains one of these texts")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--budget", type=float, default=30, help="seconds after which a contender gets no more rounds")
    arguments = parser.parse_args()
    pairs = [pair for pair in PAIRS if any(text in pair.work for text in arguments.only or [""])]
    times = measure(
        list(dict.fromkeys(name for pair in pairs for name in pair[:2])), arguments.rounds, arguments.budget
    )
    print("| work | median (runs) | against | median (runs) | ratio |\n" + "| --- " * 5 + "|")
    print("\n".join(row(pair, times) for pair in pairs))
    if megabytes := peak_megabytes.get("solve 1000000"):
        print(f"Peak memory of `solve 1000000`: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
