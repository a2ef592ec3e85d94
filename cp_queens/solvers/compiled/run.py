"""Sets up a search on a store, and runs it in slices, so that time limits and Ctrl-C work."""

import ctypes
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.solvers import jit
from cp_queens.solvers.compiled.engine import branching, queue, search
from cp_queens.solvers.compiled.engine.store import BASE, BITS, GUIDE, HUGE, IS_WIDE, MAX, MIN, TRAIL_TOP
from cp_queens.solvers.compiled.strategy import Phase
from cp_queens.solvers.compiled.translation import Network

WORK_PER_SLICE = 2_000_000
WORK_PER_RETURN = 20_000
"""About what it costs to hand a solution over to Python."""
SHORTEST_RUN = 30
"""The fewest dead ends between two restarts."""

_Kernel = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)  # a call through ctypes releases the GIL


class KernelRun:
    """A search that can be started many times. It hands over `batch` solutions at most at once; with 0, it counts."""

    def __init__(self, translation: Network, phases: Sequence[Phase], batch: int, restarts: bool, seed: int) -> None:
        layout, declared = translation.layout, translation.declared
        self.deadline, self.margin, self.width = layout.deadline, layout.trail_margin, len(declared) + 1
        self.declared, self.restarts, self.slices_done = declared, restarts, 0
        self.advance = _Kernel(jit.address(search.advance, self.deadline))
        self.store = self.root = first_store(translation, phases, batch, seed)
        self.root[search.RESTART_AT] = SHORTEST_RUN if restarts else HUGE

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
        """After each slice, yield the number of solutions that it found; or with a batch, their values and costs.

        A pin is the index of a declared variable, and its value.
        """
        self.store, self.slices_done = self.root, 0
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
        """Copy the store into one with more room for the trail."""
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
            store[queue.WORK_LEFT] -= WORK_PER_RETURN
            if store[queue.WORK_LEFT] <= 0:
                store[queue.WORK_LEFT], self.slices_done = WORK_PER_SLICE, self.slices_done + 1
            self.deadline.stats.tally(
                nodes=int(store[search.NODES]),
                propagations=int(store[queue.PROPAGATIONS]),
                restarts=int(store[search.RESTARTS]),
            )
            found = int(store[search.FOUND])
            yield store[start : start + found * self.width].reshape(found, self.width).tolist() if batch else found


def first_store(network: Network, phases: Sequence[Phase], batch: int, seed: int) -> NDArray[np.int64]:
    """The store before any search, up to its candidates."""
    layout, declared, cost = network.layout, network.declared, network.cost
    propagators = layout.finished()
    first = len(propagators) + len(declared)
    candidates: list[int] = []
    for indices, order, values, _ in phases:
        candidates += _candidates([declared[i] for i in indices], order, values, first + len(candidates))
    # The declared variables determine the others, but propagation alone need not fix them.
    others = sorted(set(layout.variables).difference(declared, [cost]))
    candidates += _candidates(others, "input", ["split"] * len(others), first + len(candidates))
    store = np.concatenate([propagators, np.array([*declared, *candidates], dtype=np.int64)])
    shown = sum(len(phase.indices) for phase in phases if phase.is_shown)
    header = {
        TRAIL_TOP: len(store) + batch * (len(declared) + 1),
        queue.WORK_LEFT: WORK_PER_SLICE,
        branching.FIRST_OPEN: first,
        branching.CANDIDATES_END: len(store),
        branching.RANDOM_STATE: random.Random(seed).getrandbits(62),
        search.DECLARED: len(propagators),
        search.DECLARED_COUNT: len(declared),
        search.HIDDEN: first + branching.CANDIDATE_SIZE * shown,
        search.SOLUTIONS: len(store),
        search.BATCH: batch,
        search.COST: cost,
        search.CEILING: HUGE,
        search.AIM: HUGE,
        search.ROOT_BOUND: store[cost + MIN],
        search.RUN_UNIT: SHORTEST_RUN,
        search.RUN_LENGTH: 1,
        search.RUN_ROUND: 1,
        search.RESTART_AT: HUGE,
    }
    store[list(header)] = list(header.values())
    return store


def _candidates(variables: Sequence[int], order: str, values: Sequence[str], start: int) -> list[int]:
    """The cells of one phase, which begin at `start`."""
    rule, end = branching.ORDERS.index(order), start + branching.CANDIDATE_SIZE * len(variables)
    return [cell for x, each in zip(variables, values) for cell in (x, rule, branching.VALUE_ORDERS.index(each), end)]
