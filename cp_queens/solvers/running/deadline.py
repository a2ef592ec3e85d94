"""The clock of one run."""

import math
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from numbers import Real
from time import perf_counter
from typing import Any, Literal

from cp_queens.modelling.errors import InputError

Account = Literal["translation", "search", "loading", "idle"]


class Deadline:
    """Tells a solver when to stop, and keeps what the run has measured so far, even if it is cut short."""

    def __init__(self, seconds: float | None = None) -> None:
        if seconds is not None and not (isinstance(seconds, Real) and seconds >= 0):
            raise InputError(f"the time limit must be a number of seconds, 0 or more, not {seconds!r}")
        self.stats: dict[str, Any] = {}
        """The solver's own counters. It may write what it likes here."""
        self.tallied: set[str] = set()
        """The counters that add up over the pieces of a run."""
        self.picked: str | None = None
        """The solver that `auto` handed the run to."""
        self.spent: dict[Account, float] = {"translation": 0.0, "search": 0.0, "loading": 0.0, "idle": 0.0}
        self._account: Account = "idle"
        self._since = perf_counter()
        self._end = math.inf if seconds is None else self._since + seconds

    @property
    def remaining(self) -> float:
        """Seconds left; infinite where there is no time limit."""
        return max(self._end - perf_counter(), 0.0)

    @property
    def expired(self) -> bool:
        return perf_counter() >= self._end

    def check(self) -> None:
        """Raise `TimeoutError` if the time is up."""
        if perf_counter() >= self._end:
            raise TimeoutError("the time limit was reached")

    def stop(self) -> None:
        """End the run now, from any thread."""
        self._end = -math.inf

    def absorb(self, stats: Mapping[str, Any], tallied: Collection[str]) -> None:
        """Take over the counters of a piece of this run."""
        self.tally(**{name: stats[name] for name in tallied})
        self.stats.update({name: value for name, value in stats.items() if name not in self.stats})

    def tally(self, **counters: int) -> None:
        """Add to counters in `stats`."""
        for name, amount in counters.items():
            self.stats[name] = self.stats.get(name, 0) + amount
        self.tallied.update(counters)

    def charge(self, account: Account) -> Account:
        """Book time from now on to this account. Returns the account that was open."""
        now, previous = perf_counter(), self._account
        self.spent[previous] += now - self._since
        if previous == "loading":  # imports and JIT compilation do not use up the time limit
            self._end += now - self._since
        self._account, self._since = account, now
        return previous

    def excuse(self, seconds: float) -> None:
        """Move time that a piece of this run spent on loading out of the open account."""
        self.spent[self._account] -= seconds
        self.spent["loading"] += seconds
        self._end += seconds

    @contextmanager
    def timing(self, account: Account) -> Iterator[None]:
        previous = self.charge(account)
        try:
            yield
        finally:
            self.charge(previous)

    @property
    def seconds(self) -> float:
        """Translation plus search."""
        return self.spent["translation"] + self.spent["search"]
