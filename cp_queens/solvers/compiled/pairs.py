"""Forward checking for a small model whose constraints are all between two variables.

It prunes less than the queue of propagators does, but a node costs only a few vector instructions.
"""

import random
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from cp_queens.flat.model import FlatModel
from cp_queens.flat.tabulate import tabulate
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.compiled import pairs_kernel as kernel

MAX_SIZE = 32
"""The most variables, and the most values in a domain."""
ORDERS = ("smallest", "input")
STEPS_PER_SLICE = 300_000


def fits(flat: FlatModel) -> bool:
    def is_binary(constraint: Expression) -> bool:
        if is_all_different(constraint) and all(len(flat.scopes[term]) == 1 for term in constraint.operands):
            return True
        return len(flat.scopes[constraint]) == 2

    is_small = 0 < len(flat.domains) <= MAX_SIZE and max(map(len, flat.domains.values())) <= MAX_SIZE
    return is_small and flat.cost is None and all(is_binary(posted.constraint) for posted in flat.constraints)


class SupportMasks:
    """What each assignment leaves of every domain. With a seed, the values of each domain stand in a random order."""

    def __init__(self, flat: FlatModel, seed: int | None, deadline: Deadline) -> None:
        self.flat, self.deadline = flat, deadline
        self.domains = {x: list(values) for x, values in flat.domains.items()}
        if seed is not None:
            chance = random.Random(seed)
            for values in self.domains.values():
                chance.shuffle(values)
        sizes = [len(values) for values in self.domains.values()]
        self.width = width = 16 if max(len(sizes), *sizes) <= 16 else MAX_SIZE
        self._allowed = allowed = np.ones((width,) * 4, dtype=bool)
        """`allowed[x, i, y, j]` says whether the i-th value of x goes with the j-th value of y."""
        for posted in flat.constraints:
            deadline.check()
            self._forbid(posted.constraint)
        allowed &= allowed.transpose(2, 3, 0, 1)
        each = np.arange(width)
        with_itself = allowed[each[:, None], each, each[:, None], each]  # two terms may share a variable
        self.root = self._words(with_itself & (each < np.pad(sizes, (0, width - len(sizes)))[:, None]))
        allowed[each, :, each, :] = np.eye(width, dtype=bool)
        self.vectors = self._words(allowed)

    def _words(self, bits: Any) -> Any:
        return np.packbits(bits, bitorder="little").view(f"u{self.width // 8}")

    def _table(self, node: Expression) -> Any:
        return tabulate(node, {x: self.domains[x] for x in self.flat.scopes[node]}, self.flat.bounds)

    def _forbid(self, constraint: Expression) -> None:
        scopes = self.flat.scopes
        if len(scopes[constraint]) == 2:
            (x, y), table = scopes[constraint], self._table(constraint)
            self._allowed[x.index, : table.shape[0], y.index, : table.shape[1]] &= table != 0
            return
        terms = [(scopes[term][0].index, self._table(term)) for term in constraint.operands]
        for (i, a), (j, b) in combinations(terms, 2):
            self.deadline.check()
            self._allowed[i, : len(a), j, : len(b)] &= a[:, None] != b


class PairsRun:
    """It has the methods of `Run` that need no objective."""

    def __init__(self, supports: SupportMasks, shown: Collection[Variable], smallest: bool, batch: int) -> None:
        self.supports, self.batch, self.size_weight, self.slices_done = (
            supports,
            batch,
            kernel.SIZE_WEIGHT * smallest,
            0,
        )
        self.values = list(supports.domains.values())
        self.ranks = np.full_like(supports.root, kernel.ASSIGNED)
        self.ranks[: len(self.values)] = [x.index + (0 if x in shown else kernel.HIDDEN) for x in supports.domains]

    def start(self, pins: Sequence[tuple[int, int]] = ()) -> Iterator[Any]:
        """After each slice, yield the number of solutions that it found; or with a batch, their values."""
        supports, deadline, count = self.supports, self.supports.deadline, len(self.values)
        levels = np.zeros((count + 1, 2, supports.width), dtype=supports.root.dtype)
        levels[0] = supports.root, self.ranks
        for x, value in pins:
            levels[0, 0, x] &= 1 << self.values[x].index(value) if value in self.values[x] else 0
        sizes = np.bitwise_count(levels[0, 0, :count]).astype(np.int64)
        first = np.argmin(self.ranks[:count] + self.size_weight * sizes)
        choices, counters = np.zeros((count + 1, 3), dtype=np.int64), np.array([0 if sizes.all() else -1, 0])
        choices[0] = 0, first, levels[0, 0, first]
        found = np.zeros((self.batch, count), dtype=np.int64)
        state = levels.ravel(), choices, np.zeros(count, dtype=np.int64), counters
        arguments = supports.vectors, (0,) * supports.width, self.size_weight, state, found, STEPS_PER_SLICE
        jit.load(kernel.advance, deadline, *arguments)
        deadline.stats.tally(nodes=1)
        self.slices_done = 0
        return self._slices(arguments, counters, found)

    def _slices(self, arguments: Sequence[Any], counters: Any, found: Any) -> Iterator[Any]:
        while counters[kernel.TOP] >= 0:
            self.supports.deadline.check()
            self.supports.deadline.stats.tally(nodes=kernel.advance(*arguments))
            self.slices_done += 1
            number = int(counters[kernel.FOUND])
            rows = [[values[place] for values, place in zip(self.values, row)] for row in found[:number].tolist()]
            yield rows if self.batch else number
