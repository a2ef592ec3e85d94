"""The values that one term can still take, as a propagator sees them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cp_queens.modelling.labels import Label, spelled
from cp_queens.modelling.notation import Brevity, shorten

MAX_LISTED = 1_000_000
"""A longer range of values keeps a value that is removed from its middle. Keeping more is always safe."""

Value = int | np.integer | Label
"""A number; or a label, if the term is a labelled variable."""

Why = tuple[object, ...] | None
"""The reason for a removal: a sentence with `{}` in it, and what goes there. It is formatted only for a trace."""


class Failure(BaseException):
    """A domain was emptied, so this node of the search has no solution. `except Exception` does not hide it."""

    def __init__(self, why: Why = None) -> None:
        self.why = why


class Domain:
    """The values that a term has left, as `propagate` gets them. `len`, `in` and a loop work on it.

    Each method that removes values raises `Failure` if none is left. It may be given a reason, `why`.
    """

    __slots__ = ("steps", "term", "values")

    def __init__(self, term: Any, values: Sequence[int]) -> None:
        self.term, self.values = term, values
        self.steps: list[tuple[Sequence[int], Why]] = []
        """What was left after each removal, with the reason."""

    @property
    def min(self) -> int:
        """The smallest value that is left."""
        return self.values[0]

    @property
    def max(self) -> int:
        """The largest value that is left."""
        return self.values[-1]

    def remove(self, value: Value, why: Why = None) -> None:
        """Remove this value."""
        self.remove_between(number := self._number(value), number, why)

    def remove_between(self, low: int, high: int, why: Why = None) -> None:
        """Remove the values from low to high."""
        values = self.values
        start, stop = bisect_left(values, low), bisect_right(values, high)
        if start == 0 or stop == len(values):
            self._narrow(values[stop:] if start == 0 else values[:start], why)
        elif start < stop and len(values) <= MAX_LISTED:
            self._narrow([*values[:start], *values[stop:]], why)

    def keep(self, values: Iterable[Value], why: Why = None) -> None:
        """Remove all values but these."""
        wanted = values.values if isinstance(values, Domain) else values
        if isinstance(wanted, range) and wanted.step == 1:
            self.at_least(wanted.start, why)
            self.at_most(wanted.stop - 1, why)
        else:
            self._narrow(sorted(int(v) for v in set(map(self._number, wanted)) if v in self), why)

    def at_least(self, value: Value, why: Why = None) -> None:
        """Remove the values below this one."""
        if (low := self._number(value)) > self.values[0]:
            self._narrow(self.values[bisect_left(self.values, low) :], why)

    def at_most(self, value: Value, why: Why = None) -> None:
        """Remove the values above this one."""
        if (high := self._number(value)) < self.values[-1]:
            self._narrow(self.values[: bisect_right(self.values, high)], why)

    def _narrow(self, values: Sequence[int], why: Why) -> None:
        if len(values) < len(self.values):
            self.values = values
            self.steps.append((values, why))
            if not values:
                raise Failure(why)

    def _number(self, value: Value) -> int:
        labels = None if type(value) is int else getattr(self.term, "labels", None)
        return labels.number(value) if labels and isinstance(value, Label) else value  # type: ignore[return-value]

    def __contains__(self, value: Value) -> bool:
        place = bisect_left(self.values, number := self._number(value))
        return place < len(self.values) and bool(self.values[place] == number)

    def __iter__(self) -> Iterator[int]:
        return iter(self.values)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"{self.term} in {Brevity(1).values(self.values)}"


def sentence(why: tuple[object, ...]) -> str:
    """A domain is shown as its term, a list of domains as their terms, and a set as values of the first of them."""
    template, *parts = why
    first = next((each for part in parts for each in (part if isinstance(part, list) else [part])), None)
    labels = getattr(getattr(first, "term", None), "labels", None)

    def text(part: object) -> str:
        if isinstance(part, set):
            return f"{{{Brevity(1).join([spelled(labels[v]) if labels else v for v in sorted(part)])}}}"
        if isinstance(part, list):
            return Brevity(1).join(part, text=text)
        return shorten(str(part.term if isinstance(part, Domain) else part), 60)

    return str(str(template).format(*map(text, parts)))
