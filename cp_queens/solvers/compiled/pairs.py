"""Forward checking for a small model whose constraints are all between two variables.

It prunes less than the queue of propagators does, but a node costs only a few vector instructions.
"""

import random
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from cp_queens.flat import FlatModel
from cp_queens.flat.tabulate import tabulate
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.globals.all_different import is_all_different
from cp_queens.solvers.compiled import pairs_kernel as kernel
from cp_queens.solvers.running import jit
from cp_queens.solvers.running.deadline import Deadline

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


class PairsRun:
    """It has the methods of `engine.run.Run` that need no objective."""

    def __init__(
        self,
        flat: FlatModel,
        shown: Collection[Variable],
        smallest: bool,
        seed: int | None,
        batch: int,
        deadline: Deadline,
    ) -> None:
        self.deadline, self.batch, self.slices_done = deadline, batch, 0
        self.pins: Sequence[tuple[int, int]] = ()
        chance = random.Random(seed)
        domains = {
            x: values if seed is None else chance.sample(values, len(values)) for x, values in flat.domains.items()
        }
        self.values = [list(values) for values in domains.values()]
        self.width = 16 if max(len(domains), *map(len, self.values)) <= 16 else MAX_SIZE
        allowed = np.ones((self.width,) * 4, dtype=bool)
        self.root = np.zeros(self.width, dtype=f"u{self.width // 8}")
        self.root[: len(domains)] = [(1 << len(values)) - 1 for values in self.values]
        for _, _, constraint in flat.constraints:
            deadline.check()
            _forbid(allowed, constraint, flat, domains)
        allowed &= allowed.transpose(2, 3, 0, 1)
        each = np.arange(self.width)
        self.root &= np.packbits(allowed[each[:, None], each, each[:, None], each], 1, "little").view(self.root.dtype)[
            :, 0
        ]
        allowed[each, :, each, :] = np.eye(self.width, dtype=bool)
        self.supports = np.packbits(allowed, None, "little").view(self.root.dtype)
        self.ranks = np.full(self.width, kernel.ASSIGNED, dtype=self.root.dtype)
        self.ranks[: len(domains)] = [x.index + (0 if x in shown else kernel.HIDDEN) for x in domains]
        self.size_weight = kernel.SIZE_WEIGHT * smallest

    def start(self, pins: Sequence[tuple[int, int]] = ()) -> Iterator[Any]:
        """After each slice, yield the number of solutions that it found; or with a batch, their values."""
        count, self.pins = len(self.values), pins
        levels = np.zeros((count + 1, 2, self.width), dtype=self.root.dtype)
        levels[0] = self.root, self.ranks
        for x, value in pins:
            levels[0, 0, x] &= 1 << self.values[x].index(value) if value in self.values[x] else 0
        sizes = np.bitwise_count(levels[0, 0, :count]).astype(np.int64)
        first = np.argmin(self.ranks[:count] + self.size_weight * sizes)
        choices, counters = np.zeros((count + 1, 3), dtype=np.int64), np.array([0 if sizes.all() else -1, 0])
        choices[0] = 0, first, levels[0, 0, first]
        found = np.zeros((self.batch, count), dtype=np.int64)
        state = levels.ravel(), choices, np.zeros(count, dtype=np.int64), counters
        self.deadline.tally(nodes=1)
        arguments = self.supports, (0,) * self.width, self.size_weight, state, found, STEPS_PER_SLICE
        jit.load(kernel.advance, self.deadline, *arguments)
        while counters[kernel.TOP] >= 0:
            self.deadline.check()
            nodes = kernel.advance(*arguments)
            self.deadline.tally(nodes=nodes)
            self.slices_done += 1
            rows = found[: counters[kernel.FOUND]].tolist()
            yield (
                [[*map(list.__getitem__, self.values, row)] for row in rows]
                if self.batch
                else int(counters[kernel.FOUND])
            )


def _forbid(allowed: Any, constraint: Expression, flat: FlatModel, domains: dict[Variable, Sequence[int]]) -> None:
    """Clear `allowed[x, i, y, j]` where the constraint rules out the i-th value of x with the j-th value of y."""

    def table(node: Expression) -> Any:
        return tabulate(node, {x: domains[x] for x in flat.scopes[node]}, flat.bounds)

    if len(flat.scopes[constraint]) == 2:
        x, y = flat.scopes[constraint]
        allowed[x.index, : len(domains[x]), y.index, : len(domains[y])] &= table(constraint) != 0
        return
    terms = [(flat.scopes[term][0].index, table(term)) for term in constraint.operands]
    for place, (i, a) in enumerate(terms):
        for j, b in terms[:place]:
            allowed[i, : len(a), j, : len(b)] &= a[:, None] != b
