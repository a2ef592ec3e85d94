"""Runs the general kernel in slices, and turns what it finds back into values."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from cp_queens.flat import FlatModel
from cp_queens.solvers.compiled import general_kernel as kernel
from cp_queens.solvers.compiled.layout import lay_out
from cp_queens.solvers.compiled.network import Network
from cp_queens.solvers.contract import Values
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.running import jit
from cp_queens.solvers.running.deadline import Deadline

WORK_PER_SLICE = 50_000_000


class General:
    """Solutions that differ only outside the `shown` variables are one."""

    def __init__(self, flat: FlatModel, shown: Collection[int], smallest: bool, deadline: Deadline) -> None:
        self.deadline = deadline
        with deadline.timing("translation"):
            self.network = Network(flat, deadline)
            self.layout = lay_out(self.network)
        self.values = list(flat.domains.values())
        count = len(self.network.domains)
        self.words = len(self.layout.root) // count
        tiers = [0 if x in shown else kernel.HIDDEN for x in range(len(flat.domains))]
        self.ranks = np.array(tiers + [kernel.HELPER] * (count - len(tiers))) + np.arange(count)
        self.size_weight = kernel.SIZE_WEIGHT if smallest else 0

    def _search(self, cube: Cube, batch: int) -> Iterator[Any]:
        """After each slice, yield the solutions that it found: as rows of places, or with no batch, their number."""
        layout, count, words = self.layout, len(self.ranks), self.words
        domains = np.zeros((count + 1, count * words), dtype=np.uint64)
        domains[0] = layout.root
        for x, value in cube.pins:
            inside = value in self.values[x]
            domains[0] &= layout.supports[layout.first[x] + self.values[x].index(value)] if inside else np.uint64(0)
        counters, found = np.zeros(3, dtype=np.int64), np.zeros((batch, count), dtype=np.int64)
        scratch = np.zeros(count * words, dtype=np.uint64)
        state = (
            domains,
            np.arange(count, dtype=np.uint32),
            np.zeros(count, dtype=np.uint32),
            np.zeros(count, dtype=np.int64),
            scratch,
            counters,
        )
        worst_step = count * words + len(layout.sums.amounts) + len(layout.tables.cells) // 4
        arguments = layout, (0,) * words, (self.ranks, self.size_weight), state, found, 1 + WORK_PER_SLICE // worst_step
        jit.load(kernel.advance, self.deadline, *arguments)
        try:
            while self.network.feasible and counters[kernel.TOP] >= 0:
                self.deadline.check()
                kernel.advance(*arguments)
                yield found[: counters[kernel.FOUND]].tolist() if batch else int(counters[kernel.FOUND])
        finally:
            self.deadline.tally(nodes=int(counters[kernel.NODES]))

    def count(self, cube: Cube) -> Iterator[int]:
        return self._search(cube, 0)

    def solutions(self, batch: int) -> Iterator[Values]:
        """With an objective, each is better than the last; the batch must then be 1."""
        for rows in self._search(Cube(()), batch):
            for places in rows:
                yield [domain[place] for domain, place in zip(self.values, places)]
                if self.network.optimising:
                    amounts = self.network.totals[-1].amounts
                    self.layout.sums.high[-1] = sum(int(amounts[x][places[x.index]]) for x in amounts) - 1
