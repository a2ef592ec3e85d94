"""How good the solutions of an optimisation are, and how soon they come. This compares runs that prove nothing.

The primal gap and the primal integral are from Berthold, "Measuring the impact of primal heuristics", 2013.
Of ranked objectives, only the first rank is measured.
"""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from cp_queens.harness.bench.records import INSTANCE, Record, grouped
from cp_queens.harness.bench.summary import Cell

T = TypeVar("T")
MEASURES = ("reference", "gap", "first_seconds", "primal_integral")
"""The keys of `Contest.measures`."""


def primal_gap(value: float, best: float) -> float:
    """From 0 at the best value to 1, which is also the primal gap of no solution."""
    if value == best:
        return 0.0
    if value * best < 0:
        return 1.0
    return abs(value - best) / max(abs(value), abs(best))


def _first_rank(value: T | Sequence[T]) -> T:
    return value[0] if isinstance(value, Sequence) else value


class Contest:
    """The runs of all solvers on one instance with an objective. They must have been `judged`.

    A run without a solution has an infinite gap, and an infinite time to the first solution.
    """

    def __init__(self, runs: Sequence[Record]) -> None:
        self.runs, self.time_limit = runs, Cell(runs).limit
        self.solvers = {solver: Cell(own) for (solver,), own in grouped(runs, "solver").items()}
        self._doubted = {solver for solver, cell in self.solvers.items() if cell.is_doubted}
        self.sign = -1 if any(_first_rank(run["maximizing"]) for run in runs) else 1
        self.known: float | None = runs[0]["best_known"]
        self.found = self._best_of([value for run in runs for _, value in self._history(run)])
        """The best value of any run."""
        self.reference = self.found if self.known is None else self.known
        """The value from which a gap is measured."""
        self._best = self._best_of([self.known, self.found])

    def _best_of(self, values: Sequence[float | None]) -> float | None:
        return min((value for value in values if value is not None), key=lambda value: self.sign * value, default=None)

    def _history(self, run: Record) -> list[tuple[float, float]]:
        """One wrong answer spoils all the repeats of its solver. Records of format 1 have only their last solution."""
        if run["best"] is None or run["solver"] in self._doubted:
            return []
        return [(seconds, _first_rank(value)) for seconds, value in run["history"] or [(run["seconds"], run["best"])]]

    def gap_of(self, value: float) -> float:
        """Negative if the value beats the reference. Nothing is relative to 0, so such a reference counts as 1."""
        assert self.reference is not None
        return (self.sign * value - self.sign * self.reference) / (abs(self.reference) or 1)

    def gap(self, run: Record) -> float:
        history = self._history(run)
        return self.gap_of(history[-1][1]) if history else math.inf

    def first_seconds(self, run: Record) -> float:
        history = self._history(run)
        return history[0][0] if history else math.inf

    def primal_steps(self, run: Record) -> list[tuple[float, float]]:
        """The seconds at which the primal gap changes, each with its new value. No run is better than its zero."""
        steps = [(0.0, 1.0)]
        for seconds, value in self._history(run):
            assert self._best is not None
            steps.append((min(seconds, self.time_limit), primal_gap(value, self._best)))
        return steps

    def primal_integral(self, run: Record) -> float:
        """The area under the primal gap, in seconds. A run that ends early keeps its last gap until the time limit."""
        steps = [*self.primal_steps(run), (self.time_limit, 0.0)]
        return sum(gap * (end - start) for (start, gap), (end, _) in pairwise(steps))

    def measures(self, run: Record) -> Record:
        """As plain data, with None where there is no solution."""
        values = self.reference, self.gap(run), self.first_seconds(run), self.primal_integral(run)
        return {key: None if value == math.inf else value for key, value in zip(MEASURES, values)}

    def quality(self, solver: str) -> "Quality":
        """The medians of a solver's repeats."""
        runs = self.solvers[solver].runs
        measures = self.gap, self.first_seconds, self.primal_integral
        return Quality(*(statistics.median(map(measure, runs)) for measure in measures))


@dataclass(frozen=True)
class Quality:
    gap: float
    first_seconds: float
    primal_integral: float


def contests(records: Sequence[Record]) -> list[Contest]:
    """One for each instance with an objective, unless a run has proved that it has no solution."""
    return [
        Contest(runs)
        for runs in grouped(records, *INSTANCE).values()
        if any(run["maximizing"] is not None for run in runs)
        and not any(run["status"] == "finished" and not run["satisfiable"] for run in runs)
    ]


def needs_quality(records: Sequence[Record]) -> bool:
    """Whether times alone do not tell how the solvers did, or the user gave values to compare with."""
    return any(
        each.found is not None and (each.known is not None or len(Cell(each.runs).finished) < len(each.runs))
        for each in contests(records)
    )


@dataclass(frozen=True)
class Standing:
    """How a solver did on all instances. The gap and the first solution are of those where it has a solution."""

    solver: str
    instances: int
    with_solution: int
    best_on: int
    """The instances where no other solver has a smaller gap."""
    mean_gap: float | None
    mean_first_seconds: float | None
    mean_primal_integral: float


def ranking(instances: Sequence[Contest]) -> list[Standing]:
    """The best solver first: by the most instances with a solution, then the mean gap, then the primal integral."""
    qualities: dict[str, list[Quality]] = {}
    wins = Counter[str]()
    for contest in instances:
        here = {solver: contest.quality(solver) for solver in contest.solvers}
        least = min(each.gap for each in here.values())
        for solver, quality in here.items():
            qualities.setdefault(solver, []).append(quality)
            if quality.gap == least < math.inf:
                wins[solver] += 1
    standings = [_standing(solver, each, wins[solver]) for solver, each in qualities.items()]
    return sorted(standings, key=lambda each: (-each.with_solution, each.mean_gap or 0, each.mean_primal_integral))


def _standing(solver: str, qualities: Sequence[Quality], wins: int) -> Standing:
    solved = [each for each in qualities if each.gap < math.inf]
    return Standing(
        solver=solver,
        instances=len(qualities),
        with_solution=len(solved),
        best_on=wins,
        mean_gap=statistics.fmean(each.gap for each in solved) if solved else None,
        mean_first_seconds=statistics.fmean(each.first_seconds for each in solved) if solved else None,
        mean_primal_integral=statistics.fmean(each.primal_integral for each in qualities),
    )
