"""A finished diagram. It gives the count, how many solutions use each value, and the solution of each rank."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from cp_queens.modelling.errors import LimitError
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.diagram.kernels import Places
from cp_queens.solvers.diagram.network import MAX_VALUES
from cp_queens.solvers.diagram.sweep import MAX_WORD, SLICE, Weights, pushed, slices


class FreeVariable:
    """A part that has no rule, and so needs no layer."""

    def __init__(self, x: int, size: int, is_shown: bool) -> None:
        self.order, self.count = [x], size if is_shown else 1
        self.widths = [1]

    def uses(self) -> Iterator[list[int]]:
        if self.count > MAX_VALUES:
            raise LimitError(f"a variable has {self.count:,} values to count, and the limit is {MAX_VALUES:,}")
        yield [1] * self.count

    def ranked(self, ranks: Weights) -> Iterator[Weights]:
        yield ranks


class Layers:
    """The diagram of one part. `arcs` has a table for each variable of the order. The first `shown` are counted."""

    def __init__(self, order: Sequence[int], shown: int, arcs: Sequence[Places], deadline: Deadline) -> None:
        self.order, self.shown, self.arcs, self.deadline = order, shown, arcs, deadline

    @property
    def widths(self) -> list[int]:
        """The number of states after each variable."""
        return [1 + int(arcs.max()) for arcs in self.arcs]

    @cached_property
    def completions(self) -> list[Weights]:
        """For each layer and state, in how many ways it can go on. One more cell holds 0, and DEAD is its index."""
        below = [np.array([1, 0])]
        for place in reversed(range(len(self.arcs))):
            arcs, following = self.arcs[place], below[-1]
            if following.dtype != object and float(following.max()) * arcs.shape[1] >= MAX_WORD:
                following = following.astype(object)
            below.append(np.zeros(len(arcs) + 1, dtype=following.dtype))
            for rows in slices(arcs, self.deadline):
                ways = following[arcs[rows]].sum(axis=1)
                below[-1][:-1][rows] = ways if place < self.shown else ways > 0
        return below[::-1]

    @property
    def count(self) -> int:
        return int(self.completions[0][0])

    def weights(self) -> Iterator[Weights]:
        """For each layer and state, how many partial assignments lead to it."""
        weights = np.ones(1, dtype=np.int64)
        for arcs, below in zip(self.arcs, self.completions[1:]):
            yield weights
            weights = pushed(weights, arcs, len(below) - 1, self.deadline)
        yield weights

    def uses(self) -> Iterator[list[int]]:
        """For each shown variable and value: the ways to reach an arc, times the ways to go on, over all its arcs."""
        kind = np.int64 if self.count < MAX_WORD else object
        for arcs, weights, below in zip(self.arcs[: self.shown], self.weights(), self.completions[1:]):
            uses = np.zeros(arcs.shape[1], dtype=object)
            for rows in slices(arcs, self.deadline):
                uses += (weights[rows, None] * below[arcs[rows]].astype(kind)).sum(axis=0).astype(object)
            yield uses.tolist()

    def ranked(self, ranks: Weights) -> Iterator[Weights]:
        """For each variable, its value in the solution of each rank. The ranks are below the count."""
        states, samples = np.zeros(len(ranks), dtype=np.int64), np.arange(len(ranks))
        for arcs, below in zip(self.arcs, self.completions[1:]):
            self.deadline.check()
            ways = below[children := arcs[states]].astype(ranks.dtype)
            ends = ways.cumsum(axis=1)
            values = (ends <= ranks[:, None]).sum(axis=1)
            ranks, states = ranks - (ends - ways)[samples, values], children[samples, values]
            yield values


class WholeDiagram:
    """The parts of one model, as a `SolutionSet`. `size` is the number of its declared variables."""

    def __init__(self, parts: Sequence[Layers | FreeVariable], domains: Sequence[Sequence[int]], size: int) -> None:
        self.parts, self._domains, self._size = parts, domains, size
        self.count = math.prod(part.count for part in parts)
        widths = (arcs.shape[1] for part in parts if isinstance(part, Layers) for arcs in part.arcs)
        self.batch = max(10 * SLICE // max(size, *widths, 2000), 1)

    def uses(self) -> dict[int, dict[int, int]]:
        """It is right only for the shown variables."""
        found = {}
        for part in self.parts if self.count else ():
            others = self.count // part.count
            for x, uses in zip(part.order, part.uses()):
                if x <= self._size:
                    found[x - 1] = {value: used * others for value, used in zip(self._domains[x], uses) if used}
        return found

    def solutions(self, ranks: Sequence[int]) -> list[ValueTuple]:
        columns: list[list[int]] = [[] for _ in range(self._size)]
        rest = np.array(ranks, dtype=object)
        for part in self.parts:
            rest, own = rest // part.count, (rest % part.count).astype(np.int64 if part.count < MAX_WORD else object)
            for x, places in zip(part.order, part.ranked(own)):
                if x <= self._size:
                    columns[x - 1] = list(map(self._domains[x].__getitem__, places.tolist()))
        return list(zip(*columns)) if columns else [()] * len(ranks)
