"""Time limits."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from numbers import Real
from time import perf_counter

from cp_queens.modelling.errors import InputError
from cp_queens.runtime.progress import Progress
from cp_queens.runtime.statistics import Statistics
from cp_queens.runtime.stopwatch import Phase, Stopwatch

StopRule = Callable[[], bool]
"""Tells whether the caller has what it wants, such as a small enough gap, so that the run may end early."""


class Deadline:
    """Tells a solver when to stop: at the time limit, or when a stop rule holds.

    A solver gets only this object beside the model. So it also leads to the three records of the run: `progress`
    (what is known about the answer), `stopwatch` (where the time went) and `stats` (the solver's counters).
    """

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise InputError(f"the time limit must be a number of seconds, 0 or more, not {seconds!r}")
        self.stop_rules: list[StopRule] = []
        self.counts_loading = False
        """Whether imports and compilation use up the limit."""
        self.progress = Progress()
        self.stopwatch = Stopwatch()
        self._stats = Statistics()
        self._start = perf_counter()
        self._end = math.inf if seconds is None else self._start + seconds
        self._paused_at: float | None = None

    @property
    def remaining(self) -> float:
        """Seconds left; infinite where there is no time limit."""
        return max(self._end - (self._paused_at or perf_counter()), 0.0)

    @property
    def elapsed(self) -> float:
        """Seconds since the start, without the pauses."""
        return (self._paused_at or perf_counter()) - self._start

    @property
    def is_limited(self) -> bool:
        return self._end < math.inf

    @property
    def expired(self) -> bool:
        """Whether the time is over."""
        return not self.remaining

    def check(self) -> None:
        """Raise `TimeoutError` if the time is up."""
        for rule in self.stop_rules:
            if rule():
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
            pause = perf_counter() - start
            self.extend(pause)
            self._start += pause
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
    def stats(self) -> Statistics:
        """A dict for the solver's counters."""
        return self._stats

    @stats.setter
    def stats(self, values: Mapping[str, object]) -> None:
        """A user's solver may assign a plain dict."""
        self._stats = values if isinstance(values, Statistics) else Statistics(values, self._stats.solver)


class Attempt(Deadline):
    """The deadline of a short attempt within a run. It has statistics of its own, which the run may merge."""

    def __init__(self, seconds: float, run: Deadline) -> None:
        run.check()
        super().__init__(seconds)
        self._run = run

    @property
    def remaining(self) -> float:
        return min(super().remaining, self._run.remaining)

    @property
    def is_limited(self) -> bool:
        return super().is_limited or self._run.is_limited

    def check(self) -> None:
        self._run.check()
        super().check()

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        """What an attempt loads does not use up the run's limit either."""
        with super().timing(phase), self._run.timing(phase) if phase == "loading" else nullcontext():
            yield
