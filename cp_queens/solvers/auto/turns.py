"""A search that runs only in its turns. Between them it waits inside `deadline.check()`, so it loses no work."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import POLL_SECONDS, Relay, unwind


class Turns(Deadline):
    """The deadline of one such search. Its answers are the results of `relay`."""

    def __init__(self, search: Callable[[Deadline], Iterable[Any]], run: Deadline, optimising: bool) -> None:
        super().__init__()
        self.relay, self._run = Relay(optimising), run

        def work() -> None:
            self.check()
            for answer in search(self):
                self.relay.emit(answer)
                self.check()

        self.relay.start(work, Deadline(), unwind)

    def advance(self, seconds: float) -> float:
        """Let the search run for a moment. Returns the time that it took, without loading."""
        start, before = perf_counter(), self.stopwatch.reading()
        self.relay.wait(min(seconds, POLL_SECONDS))
        after = self.stopwatch.reading()  # this stopwatch also runs between turns, so only the difference counts
        for phase in ("translation", "loading"):
            self._run.stopwatch.move(phase, after[phase] - before[phase])
        loading = after["loading"] - before["loading"]
        self._run.extend(0 if self._run.counts_loading else loading)
        return perf_counter() - start - loading

    def check(self) -> None:
        self.relay.check()

    @property
    def remaining(self) -> float:
        return self._run.remaining

    @property
    def is_limited(self) -> bool:
        return self._run.is_limited
