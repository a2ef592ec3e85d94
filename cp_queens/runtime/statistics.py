"""What a solver reports about its work."""

from collections.abc import Mapping
from typing import Any


class Statistics(dict[str, Any]):
    """A solver's counters and notes, by name. A solver may write what it likes here."""

    def __init__(self, values: Mapping[str, object] | None = None, solver: str | None = None) -> None:
        super().__init__(values or {})
        self.solver = solver
        """The label of the solver that the values come from, if the run was handed to another solver."""
        self.additive: set[str] = set()
        """The names of the values that add up over the pieces of a run, such as nodes."""

    def tally(self, **amounts: int) -> None:
        """Add to counters."""
        for name, amount in amounts.items():
            self[name] = self.get(name, 0) + amount
        self.additive.update(amounts)

    def merge(self, piece: "Statistics") -> None:
        """Include the statistics of a piece of this run."""
        self.tally(**{name: piece[name] for name in piece.additive})
        self.update({name: value for name, value in piece.items() if name not in self})
