"""Medians, scores and growth. A run without an answer counts as slower than any that has one."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from cp_queens.harness.bench.agreement import cost
from cp_queens.harness.bench.records import INSTANCE, Record, grouped

FITTED_SIZES = 4
DOUBTED = ("wrong", "disputed")


@dataclass(frozen=True)
class Cell:
    """The runs behind one row of a table, or one point of a plot."""

    runs: Sequence[Record]

    @property
    def instances(self) -> list["Cell"]:
        return [Cell(runs) for runs in grouped(self.runs, *INSTANCE).values()]

    @property
    def finished(self) -> list[Record]:
        return [run for run in self.runs if run["status"] == "finished"]

    @property
    def failure(self) -> str | None:
        """The commonest way in which its runs ended without an answer. A wrong answer comes before any other."""
        failures = Counter(run["status"] for run in self.runs if run["status"] != "finished")
        return max(failures, key=lambda status: (status in DOUBTED, failures[status]), default=None)

    @property
    def is_doubted(self) -> bool:
        return self.failure in DOUBTED

    @property
    def seconds(self) -> float:
        """The median time. It is infinite without an answer."""
        return self.median() or 0.0

    @property
    def answered(self) -> int:
        return sum(each.seconds < math.inf for each in self.instances)

    @property
    def par2(self) -> float:
        """The mean time of its instances, where one without an answer costs twice the time limit."""
        return statistics.fmean(each.seconds if each.seconds < math.inf else 2 * each.limit for each in self.instances)

    @property
    def limit(self) -> float:
        """That of a run without an answer, if there is one. A finished run may be reused under another limit."""
        return float(max(self.runs, key=lambda run: run["status"] != "finished")["time_limit"])

    @property
    def best_run(self) -> Record:
        """Of one instance: the fastest run that finished, or else the run with the best objective."""
        return min(self.runs, key=_rank)

    @property
    def best(self) -> int | None:
        """The best objective that any repeat found. None for several instances, or after a doubted answer."""
        return self._extreme("best", min)

    @property
    def bound(self) -> int | None:
        """The proved bound that is nearest to the optimum."""
        return self._extreme("bound", max)

    def _extreme(self, key: str, choose: Callable[..., int | None]) -> int | None:
        if self.is_doubted or len(self.instances) != 1:
            return None
        maximizing = next((run["maximizing"] for run in self.runs if run["maximizing"]), False)
        values = (run[key] for run in self.runs if run[key] is not None)
        return choose(values, key=lambda value: cost(value, maximizing), default=None)

    def samples(self, key: str) -> list[float]:
        """One value for each instance, the median of its repeats; or, of a single instance, the repeats."""
        if len(instances := self.instances) > 1:
            return sorted(value for each in instances if (value := each.median(key)) is not None)
        is_trusted = not self.is_doubted  # one wrong answer spoils the other repeats too
        values = (run[key] if run["status"] == "finished" and is_trusted else math.inf for run in self.runs)
        return sorted(value for value in values if value is not None)

    def median(self, key: str = "seconds") -> float | None:
        """Infinite unless more than half finished. None if the solver does not report this."""
        values = self.samples(key)
        return statistics.median(values) if values else None

    def typical(self, key: str) -> float | None:
        """The median of a quantity that is known even of a run that was cut short, such as its clauses."""
        values = [run[key] for run in self.runs if run[key] is not None]
        return statistics.median_low(values) if values else None


def _rank(run: Record) -> tuple[float, float]:
    """Finished runs by their time, and then the others by their best objective."""
    if run["status"] == "finished":
        return run["seconds"], 0
    return math.inf, math.inf if run["best"] is None else cost(run["best"], run["maximizing"])


def fastest(cells: Mapping[str, Cell]) -> list[str]:
    """The names of the cells with the least time. There are none if no cell has an answer."""
    least = min(cell.seconds for cell in cells.values())
    return [name for name, cell in cells.items() if cell.seconds == least < math.inf]


def virtual_best(records: Sequence[Record]) -> Cell:
    """The runs of the best solver on each instance: the fastest, or else the one with the best objective."""
    best: list[Record] = []
    for runs in grouped(records, *INSTANCE).values():
        cells = map(Cell, grouped(runs, "solver").values())
        best += min(cells, key=lambda cell: (cell.seconds, cell.is_doubted, _rank(cell.best_run))).runs
    return Cell(best)


def needs_log_scale(sizes: Sequence[int]) -> bool:
    """Whether sizes are spread as 8, 32, 128 are, and so belong on a log scale."""
    return max(sizes) >= 8 * min(sizes) and len(set(sizes)) < (max(sizes) - min(sizes)) / 8


def growth(times: dict[int, float], per_doubling: bool) -> float | None:
    """The factor by which time grows when N rises by one, or doubles: a least-squares fit to the log of time.

    Only the largest finished sizes count, because at the smallest the time is all overhead.
    """
    points = sorted((n, seconds) for n, seconds in times.items() if 0 < seconds < math.inf)[-FITTED_SIZES:]
    if len(points) < 3:
        return None
    steps = [math.log2(n) if per_doubling else n for n, _ in points]
    return math.exp(statistics.linear_regression(steps, [math.log(seconds) for _, seconds in points]).slope)
