"""Sets up a search on a store, and runs it in slices, so that time limits and Ctrl-C work."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from cp_queens.solvers.compiled.engine import branching, queue, search
from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.store import BASE, BITS, GUIDE, HUGE, IS_WIDE, MAX, MIN, TRAIL_TOP
from cp_queens.solvers.running import jit

WORK_PER_SLICE = 2_000_000
FIRST_RUN = 30
"""The dead ends before the first restart."""

_Kernel = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # a call through ctypes releases the GIL


class Phase(NamedTuple):
    variables: Sequence[int]
    order: str
    values: Sequence[str]
    """For each variable, the order of its values."""


class Plan(NamedTuple):
    shown: Sequence[Phase]
    hidden: Sequence[Phase]
    """Solutions that differ only in these phases are one."""
    restarts: bool = False
    seed: int = 0


class Run:
    """A search that can be started many times. It hands over `batch` solutions at most at once; with 0, it counts."""

    def __init__(self, layout: Layout, declared: Sequence[int], cost: int, plan: Plan, batch: int) -> None:
        self.deadline, self.margin, self.width = layout.deadline, layout.trail_margin, len(declared) + 1
        self.advance = _Kernel(jit.address(search.advance, self.deadline))
        propagators = layout.finished()
        first = len(propagators) + len(declared)
        shown = _candidates(plan.shown, first)
        # The declared variables determine the others, but propagation alone need not fix them.
        others = sorted(set(layout.variables).difference(declared, [cost]))
        hidden = [*plan.hidden, Phase(others, "input", ["split"] * len(others))]
        candidates = shown + _candidates(hidden, first + len(shown))
        self.root = np.concatenate([propagators, np.array([*declared, *candidates], dtype=np.int64)])
        header = {
            search.DECLARED: len(propagators),
            search.DECLARED_COUNT: len(declared),
            branching.FIRST_OPEN: first,
            search.HIDDEN: first + len(shown),
            branching.CANDIDATES_END: len(self.root),
            search.SOLUTIONS: len(self.root),
            search.BATCH: batch,
            TRAIL_TOP: len(self.root) + batch * self.width,
            queue.WORK_LEFT: WORK_PER_SLICE,
            search.COST: cost,
            search.CEILING: HUGE,
            search.ROOT_BOUND: self.root[cost + MIN],
            search.RUN_LENGTH: FIRST_RUN,
            search.RESTART_AT: FIRST_RUN if plan.restarts else HUGE,
            branching.RANDOM_STATE: plan.seed,
        }
        self.root[list(header)] = list(header.values())
        self.store, self.declared, self.restarts = self.root, declared, plan.restarts
        self.pins: Sequence[tuple[int, int]] = ()
        self.slices_done = 0

    @property
    def root_bound(self) -> int:
        """No solution that is still to be found costs less."""
        return int(self.store[search.ROOT_BOUND])

    def beat(self, solution: Sequence[int]) -> None:
        """Look only for solutions that cost less than this one. With restarts, look near it first."""
        if self.store[search.CEILING] >= solution[-1]:
            self.store[search.CEILING] = solution[-1] - 1
            if self.restarts:
                self.store[np.add(self.declared, GUIDE)], self.store[branching.IS_GUIDED] = solution[:-1], True

    def start(self, pins: Sequence[tuple[int, int]] = ()) -> Iterator[Any]:
        """After each slice, yield the number of solutions that it found; or with a batch, their values and costs."""
        self.store, self.pins = self.root, pins
        self._grow()
        return self._slices() if all(self._pin(self.declared[index], value) for index, value in pins) else iter(())

    def _pin(self, x: int, value: int) -> bool:
        """Every propagator is still queued, so none has to be woken."""
        low, high, base, is_wide = self.store[[x + MIN, x + MAX, x + BASE, x + IS_WIDE]].tolist()
        word, bit = divmod(value - base, 64)
        if not (low <= value <= high and (is_wide or int(self.store[x + BITS + word]) >> bit & 1)):
            return False
        self.store[x + MIN] = self.store[x + MAX] = value
        return True

    def _grow(self) -> None:
        used = min(int(self.store[TRAIL_TOP]), len(self.store))
        limit = 2 * int(self.store[TRAIL_TOP])
        larger = np.empty(limit + self.margin, dtype=np.int64)
        larger[:used] = self.store[:used]
        larger[queue.TRAIL_LIMIT] = limit
        self.store, self._address = larger, larger.ctypes.data

    def _slices(self) -> Iterator[Any]:
        start, batch, goes_on = int(self.store[search.SOLUTIONS]), self.store[search.BATCH], True
        while goes_on:
            self.deadline.check()
            if self.store[TRAIL_TOP] >= self.store[queue.TRAIL_LIMIT]:
                self._grow()
            store = self.store
            store[search.FOUND] = store[search.NODES] = store[queue.PROPAGATIONS] = store[search.RESTARTS] = 0
            goes_on = self.advance(self._address)
            if store[queue.WORK_LEFT] <= 0:
                store[queue.WORK_LEFT], self.slices_done = WORK_PER_SLICE, self.slices_done + 1
            self.deadline.tally(
                nodes=int(store[search.NODES]),
                propagations=int(store[queue.PROPAGATIONS]),
                restarts=int(store[search.RESTARTS]),
            )
            found = int(store[search.FOUND])
            yield store[start : start + found * self.width].reshape(found, self.width).tolist() if batch else found


def _candidates(phases: Sequence[Phase], start: int) -> list[int]:
    cells: list[int] = []
    for variables, order, values in phases:
        rule, end = branching.ORDERS.index(order), start + len(cells) + branching.CANDIDATE_SIZE * len(variables)
        for x, value_order in zip(variables, values):
            cells += x, rule, branching.VALUE_ORDERS.index(value_order), end
    return cells
