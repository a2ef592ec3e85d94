"""The two kinds of constraint that the diagram knows. Variables are numbers, and a value is its place in the domain."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.int64]
Ranges = tuple[tuple[int, int], ...]
"""Some whole numbers, as pairs of a first and a last one, in rising order."""


@dataclass(frozen=True, eq=False)
class SumRule:
    """Each variable adds a gain that depends on its value. The total must be allowed."""

    gains: dict[int, Cells]
    """For each variable, the gain of each value. The least gain is 0."""
    allowed: Ranges
    remembers = "the sum so far"

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(self.gains)

    @property
    def key(self) -> object:
        """Equal rules have equal keys."""
        return frozenset((x, gains.tobytes()) for x, gains in self.gains.items()), self.allowed

    def decides(self, x: int) -> bool:
        """Whether the values of its other variables always leave this one at most one value."""
        is_equation = sum(last - first + 1 for first, last in self.allowed) <= 1
        return is_equation and len(np.unique(self.gains[x])) == len(self.gains[x])


@dataclass(frozen=True, eq=False)
class RowRule:
    """The values must be one of some rows, or none of them."""

    variables: tuple[int, ...]
    rows: Cells
    is_allowed: bool = True
    remembers = "the values so far"

    @property
    def key(self) -> object:
        return self.variables, self.rows.tobytes(), self.is_allowed

    def decides(self, x: int) -> bool:
        others = np.delete(self.rows, self.variables.index(x), axis=1)
        return self.is_allowed and len({row.tobytes() for row in others}) == len(others)


Rule = SumRule | RowRule


def within(ranges: Ranges, low: int, high: int) -> Ranges:
    return tuple((max(first, low), min(last, high)) for first, last in ranges if first <= high and last >= low)


def outside(ranges: Ranges, low: int, high: int) -> Ranges:
    """The numbers from `low` to `high` that are in none of the ranges."""
    firsts, lasts = [low, *(last + 1 for _, last in ranges)], [*(first - 1 for first, _ in ranges), high]
    return within(tuple((first, last) for first, last in zip(firsts, lasts) if first <= last), low, high)


def shifted(ranges: Ranges, amount: int) -> Ranges:
    return tuple((first + amount, last + amount) for first, last in ranges)
