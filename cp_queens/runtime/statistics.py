"""What a solver reports about its run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any


def best_bound(*bounds: int | None) -> int | None:
    """The highest of several lower bounds on one cost."""
    return max((bound for bound in bounds if bound is not None), default=None)


@dataclass
class Statistics:
    values: dict[str, Any] = field(default_factory=dict)
    additive: set[str] = field(default_factory=set)
    """The names of the values that add up over the pieces of a run, such as nodes."""
    solver: str | None = None
    """The label of the solver that they come from, if the run was handed to another solver."""
    bound: int | None = None
    """A proved lower bound on the cost."""
    found_by: str | None = None
    """The label of the solver that found the best solution, if several worked on the run."""
    checked: Sequence[int] | None = None
    """The values of a solution that the oracle has already accepted."""

    def tally(self, **amounts: int) -> None:
        for name, amount in amounts.items():
            self.values[name] = self.values.get(name, 0) + amount
        self.additive.update(amounts)

    def merge(self, piece: "Statistics") -> None:
        """Include the statistics of a piece of this run."""
        self.tally(**{name: piece.values[name] for name in piece.additive})
        self.values.update({name: value for name, value in piece.values.items() if name not in self.values})
