"""A solution is made of parts: variables, tasks or nodes. A neighbourhood frees some parts, and keeps the others."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.solvers.lcg.engine import Atoms, Engine
from cp_queens.solvers.lcg.memory import Cells

Mask = NDArray[np.bool_]
Kind = Callable[[int, int], Cells]
"""A kind of neighbourhood. For a part and a size, it gives that many parts that belong with it."""


class Statements(NamedTuple):
    """Atoms that are true in a solution, each with a part that it is about."""

    atoms: Cells
    parts: Cells

    def where(self, mask: Mask) -> "Statements":
        return Statements(self.atoms[mask], self.parts[mask])


def joined(*statements: Statements) -> Statements:
    return Statements(*map(np.concatenate, zip(*statements)))


class Parts(ABC):
    """The parts are numbered from 0."""

    is_whole = True
    """Whether the objective is about these parts, so that no other neighbourhoods are needed."""
    has_slack = False
    """Whether the `wishes` may lead from a solution to a better one."""

    def __init__(self, engine: Engine, count: int, rng: np.random.Generator) -> None:
        self.engine, self.count, self.rng = engine, count, rng

    @abstractmethod
    def kinds(self) -> Sequence[Kind]:
        """A repair uses the first."""

    @abstractmethod
    def adopt(self, values: Sequence[int]) -> None:
        """Take these values of the model's variables as the solution to change."""

    @abstractmethod
    def kept(self, is_free: Mask) -> Statements:
        """What must stay true if only the free parts may change."""

    def centre(self) -> int:
        """A part around which to make the next neighbourhood."""
        return int(self.rng.integers(self.count))

    def wishes(self) -> Atoms:
        """Decisions that lead to this solution, or to one that is like it."""
        return ()

    def at_random(self, centre: int, size: int) -> Cells:
        return self.rng.choice(self.count, size, replace=False)

    def nearest(self, distances: Cells, size: int) -> Cells:
        """Of parts with the same distance, chance decides."""
        return (distances + self.rng.random(self.count)).argpartition(size - 1)[:size]

    def fixing(self, places: Sequence[int], values: Sequence[int], parts: Sequence[int]) -> Statements:
        """That the variables at these places have these values. There are two atoms for each."""
        atoms = self.engine.fixing(dict(zip(places, values)))
        return Statements(np.array(atoms, dtype=np.int64), np.array(parts, dtype=np.int64).repeat(2))
