"""Time limits."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from numbers import Real
from time import perf_counter
from typing import Any, NamedTuple

from cp_queens.modelling.errors import InputError
from cp_queens.runtime.statistics import Statistics
from cp_queens.runtime.stopwatch import Phase, Stopwatch


class Incumbent(NamedTuple):
    """The best solution so far."""

    cost: int
    values: Sequence[int]


class Deadline:
    """Tells a solver when to stop. Through it, the solver also reaches the run's stopwatch and statistics."""

    counts_loading = False
    """Whether imports and compilation use up the limit."""
    is_enough: Callable[[], bool] | None = None
    """Tells whether the caller has what it wants, so that the run may end."""
    incumbent: Incumbent | None = None
    """From another solver that works on the same question. A solver need look only for better ones."""
    settled: tuple[int, ...] = ()
    """With ranked objectives: the proved optima of the ranks before the one that the solver works on."""
    has_later_ranks = False

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise InputError(f"the time limit must be a number of seconds, 0 or more, not {seconds!r}")
        self.stopwatch, self.statistics = Stopwatch(), Statistics()
        self._end = math.inf if seconds is None else perf_counter() + seconds
        self._paused_at: float | None = None

    @property
    def remaining(self) -> float:
        """Seconds left; infinite where there is no time limit."""
        return max(self._end - (self._paused_at or perf_counter()), 0.0)

    @property
    def is_limited(self) -> bool:
        return self._end < math.inf

    @property
    def expired(self) -> bool:
        return not self.remaining

    def check(self) -> None:
        """Raise `TimeoutError` if the time is up."""
        if self.is_enough is not None and self.is_enough():
            self.stop()
        if perf_counter() >= self._end and self.expired:  # the first test is quicker, and searches call this often
            raise TimeoutError("the time limit was reached")

    def stop(self) -> None:
        """End the run now, from any thread."""
        self._end = -math.inf

    def extend(self, seconds: float) -> None:
        self._end += seconds

    @contextmanager
    def paused(self) -> Iterator[None]:
        """The time in this block does not use up the limit."""
        if self._paused_at is not None:
            yield
            return
        self._paused_at = start = perf_counter()
        try:
            yield
        finally:
            self.extend(perf_counter() - start)
            self._paused_at = None

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        """Measure this block as a phase of the run."""
        with (
            self.stopwatch.timing(phase),
            self.paused() if phase == "loading" and not self.counts_loading else nullcontext(),
        ):
            yield

    @property
    def stats(self) -> dict[str, Any]:
        """The solver's own counters. It may write what it likes here."""
        return self.statistics.values

    @stats.setter
    def stats(self, values: dict[str, Any]) -> None:
        self.statistics = Statistics(values, solver=self.statistics.solver)

    def tally(self, **amounts: int) -> None:
        """Add to counters in `stats`."""
        self.statistics.tally(**amounts)


class Attempt(Deadline):
    """The deadline of a short attempt within a run. It has statistics of its own, which the run may merge."""

    def __init__(self, seconds: float, run: Deadline) -> None:
        run.check()
        super().__init__(min(seconds, run.remaining))
        self._run = run

    def check(self) -> None:
        if self._run.counts_loading:  # its time goes on while ours is paused
            self._run.check()
        super().check()

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        """What a trial loads does not use up the run's limit either."""
        with super().timing(phase), self._run.timing(phase) if phase == "loading" else nullcontext():
            yield
