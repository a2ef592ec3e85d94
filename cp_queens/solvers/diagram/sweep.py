"""The pass from the first layer to the last.

Each state has a weight: the number of partial assignments that lead to it. Here are x + y + z == 2 on booleans:

    after x      sum 0: 1     sum 1: 1
    after y                   sum 1: 2     sum 2: 1        two assignments have merged, and sum 0 is a dead end
    after z                                done:  3
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.diagram.automata import DEAD
from cp_queens.solvers.diagram.kernels import EMPTY, MOVE_SIZE, Places, Step, enter, expand
from cp_queens.solvers.diagram.plan import Plan
from cp_queens.solvers.diagram.rules import Cells
from cp_queens.solvers.limits import LayerLimitError

Weights = NDArray[Any]
"""Words while the numbers fit in them, and then Python's integers. An estimate has floating point numbers."""

SLICE = 200_000
"""So many arcs are handled between two looks at the clock."""
MANY_VALUES, MAX_ARCS = 1000, 20_000_000
"""Each state tries each value. With very many values, that is slow long before the memory is full."""
MAX_WORD = 2**62
STAY = Step(np.zeros(2, dtype=np.int64), np.zeros((0, MOVE_SIZE), dtype=np.int64), np.zeros(0, dtype=np.int64))
"""A step with one value that changes nothing. It merges equal states."""


class Memory:
    """Keeps the arrays of all the sweeps of one question within a limit."""

    def __init__(self, megabytes: int) -> None:
        self.megabytes, self.kept = megabytes, 0
        """The bytes of the arcs that stay until the end."""

    def require(self, needed: int) -> None:
        if self.kept + needed > self.megabytes * 2**20:
            raise LayerLimitError(f"its layers need more than the limit of {self.megabytes:,} MB")


class Sweep:
    def __init__(self, plan: Plan, memory: Memory, deadline: Deadline) -> None:
        self.plan, self.memory, self.deadline = plan, memory, deadline
        self.placed = 0
        """How many variables have their layers."""
        self.states: Cells = np.zeros((1, 1), dtype=np.int64)
        self.weights: Weights = np.ones(1, dtype=np.int64)
        self.size = self.width = 1
        """The states of all layers so far, and of the widest."""

    @property
    def has_ended(self) -> bool:
        return self.placed == len(self.plan.order) or not len(self.states)

    @property
    def weight_bytes(self) -> int:
        """About what one weight of the next layer takes."""
        if self.weights.dtype == object:
            return 56 + int(self.weights[: SLICE // 10].max(initial=0)).bit_length() // 7
        return 56 if self.weights.dtype == np.int64 and self.weights.sum(dtype=float) >= MAX_WORD >> 10 else 8

    def advance(self) -> Places:
        """Go on to the next layer. Returns the arcs: for each old state and each value, a new state or DEAD."""
        step, words = self.plan.step(self.placed)
        if words > self.states.shape[1]:
            self.memory.require(8 * len(self.states) * (words + self.states.shape[1] + 1))
            self.states = np.pad(self.states, [(0, 0), (0, words - self.states.shape[1])])
        arcs = self.take(step)
        self.placed += 1
        self.size, self.width = self.size + len(self.states), max(self.width, len(self.states))
        return arcs

    def take(self, step: Step) -> Places:
        values, words = len(step.first) - 1, self.states.shape[1]
        if values > MANY_VALUES and len(self.states) * values > MAX_ARCS:
            raise LayerLimitError(f"a term with {values:,} values needs more than the limit of {MAX_ARCS:,} arcs")
        weight_bytes = self.weight_bytes
        fixed = len(self.states) * (8 * words + 4 * values + weight_bytes)
        self.memory.require(fixed)
        arcs, found, slots, size = np.empty((len(self.states), values), dtype=np.int32), self.states[:0], None, 0
        for rows in slices(arcs, self.deadline):
            if size + arcs[rows].size >= len(found):
                room = max(size + arcs[rows].size + 1, size * 3 // 2, len(self.states) * 5 // 4)
                slots, count = None, 1 << (room * 3 // 2).bit_length()
                self.memory.require(fixed + 8 * words * (room + size) + 4 * count + weight_bytes * room)
                found, slots = self._grown(found[:size], room, count)
            size = expand(step, self.states[rows], arcs[rows], found, slots, size)
        self.states, slots = found[:size], None
        self.weights = pushed(self.weights, arcs, size, self.deadline)
        return arcs

    def _grown(self, found: Cells, room: int, slot_count: int) -> tuple[Cells, Places]:
        larger, slots = np.empty((room, found.shape[1]), dtype=np.int64), np.full(slot_count, EMPTY, dtype=np.int32)
        larger[: len(found)] = found
        for first in range(0, len(found), SLICE):
            self.deadline.check()
            enter(larger, first, min(first + SLICE, len(found)), slots)
        return larger, slots


def load_kernels(deadline: Deadline) -> None:
    states, places = np.zeros((1, 1), dtype=np.int64), np.zeros((1, 1), dtype=np.int32)
    jit.load(expand, deadline, STAY, states, places, states, places[0], 0)
    jit.load(enter, deadline, states, 0, 0, places[0])


def slices(table: NDArray[Any], deadline: Deadline) -> Iterator[slice]:
    """The rows of a table, a few at a time."""
    count = max(SLICE // table.shape[1], 1)
    for first in range(0, len(table), count):
        deadline.check()
        yield slice(first, first + count)


def pushed(weights: Weights, arcs: Places, size: int, deadline: Deadline) -> Weights:
    """The weights of the next layer."""
    if weights.dtype == np.int64 and weights.sum(dtype=float) * arcs.shape[1] >= MAX_WORD:
        weights = weights.astype(object)
    following = np.zeros(size, dtype=weights.dtype)
    for rows in slices(arcs, deadline):
        children = arcs[rows].ravel()
        alive = np.flatnonzero(children != DEAD)
        np.add.at(following, children[alive], weights[rows][alive // arcs.shape[1]])
    return following
