"""Measures where the time of a run goes."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Literal, get_args

Phase = Literal["translation", "search", "loading", "idle"]
"""Loading is imports and JIT compilation. A solver is idle while its caller reads a result."""


class Stopwatch:
    """Adds up the seconds of each phase. Exactly one phase runs at a time."""

    def __init__(self) -> None:
        self.spent: dict[Phase, float] = dict.fromkeys(get_args(Phase), 0.0)
        self.phase: Phase = "idle"
        self._since = perf_counter()

    def switch(self, phase: Phase) -> Phase:
        """Start this phase. Returns the phase that ends."""
        now, previous = perf_counter(), self.phase
        self.spent[previous] += now - self._since
        self.phase, self._since = phase, now
        return previous

    def move(self, phase: Phase, seconds: float) -> None:
        """Count some of the search time as this phase, because another thread or process spent it so."""
        self.spent[phase] += seconds
        self.spent["search"] -= seconds

    def reading(self) -> dict[Phase, float]:
        """The seconds of each phase until now. Another thread may ask."""
        return self.spent | {self.phase: self.spent[self.phase] + perf_counter() - self._since}

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        previous = self.switch(phase)
        try:
            yield
        finally:
            self.switch(previous)

    @contextmanager
    def without_garbage_collection(self) -> Iterator[None]:
        """Leave collections out of every phase. Their length depends on the whole process, and not on the solver."""
        started = perf_counter()

        def leave_out(event: str, details: object) -> None:
            nonlocal started
            if event == "start":
                started = perf_counter()
            else:
                self._since += perf_counter() - max(started, self._since)

        gc.callbacks.append(leave_out)
        try:
            yield
        finally:
            gc.callbacks.remove(leave_out)
