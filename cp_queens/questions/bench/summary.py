"""Medians and growth. A run without an answer counts as slower than any that has one."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cp_queens.questions.bench.records import INSTANCE, Record, grouped

FITTED_SIZES = 4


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
        """The commonest way in which its runs ended without an answer."""
        failures = Counter(run["status"] for run in self.runs if run["status"] != "finished")
        return failures.most_common(1)[0][0] if failures else None

    def samples(self, key: str) -> list[float]:
        """One value for each instance, the median of its repeats; or, of a single instance, the repeats."""
        if len(instances := self.instances) > 1:
            return sorted(value for each in instances if (value := each.median(key)) is not None)
        values = (run[key] if run["status"] == "finished" else math.inf for run in self.runs)
        return sorted(value for value in values if value is not None)

    def median(self, key: str = "seconds") -> float | None:
        """Infinite unless more than half finished. None if the solver does not report this."""
        values = self.samples(key)
        return statistics.median(values) if values else None

    def typical(self, key: str) -> float | None:
        """The median of a quantity that is known even of a run that was cut short, such as its clauses."""
        values = [run[key] for run in self.runs if run[key] is not None]
        return statistics.median_low(values) if values else None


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
