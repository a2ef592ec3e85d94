"""Gives the kernels their arrays. It builds them from a layout, and makes them larger when they are full."""

import ctypes
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.compiled.engine import atoms, branching, queue, reasons
from cp_queens.solvers.compiled.engine import search as plain
from cp_queens.solvers.compiled.engine.layout import Kernel
from cp_queens.solvers.compiled.engine.store import GUIDE, HUGE, SCOPE, TRAIL_TOP
from cp_queens.solvers.compiled.propagators import count, equal, linear, precedence
from cp_queens.solvers.compiled.run import first_store
from cp_queens.solvers.compiled.strategy import Phase
from cp_queens.solvers.compiled.translation import Network
from cp_queens.solvers.lcg import activity, analysis, clauses, events, explanation, search
from cp_queens.solvers.lcg.checking import Checker
from cp_queens.solvers.lcg.layout import LearningLayout
from cp_queens.solvers.lcg.settings import BRISK, USUAL, Settings
from cp_queens.solvers.lcg.state import (
    ACTIVITIES,
    ANALYSE,
    ASSUMED,
    ATOMS,
    BACKJUMP,
    BEST_VALUES,
    BY_ACTIVITY,
    CEILING_IN_USE,
    CEILING_LEVEL,
    CHECKER,
    CLAUSE_LIMIT,
    CLAUSE_TOP,
    CLAUSES,
    EVENT_LIMIT,
    EVENT_SIZE,
    EVENT_TOP,
    EVENTS,
    EXPLAIN,
    FIRST_LIST,
    FIRST_TRAIL,
    FORGET,
    HEAP,
    HEAP_PLACES,
    HEAP_SIZE,
    IMPLY,
    LAST_LIST,
    LEARNED,
    LEARNED_LIMIT,
    LENGTH,
    LEVEL,
    LEVEL_SIZE,
    LEVELS,
    LIST_COUNT,
    LIST_SIZE,
    LISTS,
    MARKED,
    MAY_BRANCH,
    NAMED_VALUE,
    NEW_CLAUSE,
    NEXT_EVENT,
    OWNER,
    PHASES,
    PIVOTS,
    SCOPES,
    SEARCH,
    SIDE_SIZE,
    SIDES,
    VARIABLE_COUNT,
    VISIT_CLAUSES,
    WATCH_LIMIT,
    WATCH_TOP,
    WATCHES,
)

Cells = NDArray[np.int64]

MOST_LISTS, ALL_LISTS = 64, 2**19
"""The most watch lists of one side. A model with very many variables gets fewer, so that all have about ALL_LISTS."""
BATCHES = {"solve": 1, "session": 1, "list": 256, "count": 0}
"""How many solutions are handed over at most at once."""

KERNELS: dict[int, Kernel] = {
    IMPLY: events.imply,
    BACKJUMP: events.backjump,
    VISIT_CLAUSES: clauses.visit_clauses,
    EXPLAIN: explanation.ask_propagator,
    ANALYSE: analysis.analyse,
    FORGET: clauses.forget,
}


_SIGNATURES = [ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, *[ctypes.c_int64] * numbers) for numbers in range(3)]


def load_kernels(deadline: Deadline) -> None:
    """All that any search may need, so that none has to be compiled half way. Cores bring sums and counts."""
    kernels: list[Kernel] = [*KERNELS.values(), search.advance, clauses.load, analysis.find_core]
    kernels += [kernel for each in (linear, precedence, equal, count) for kernel in (each.propagate, each.refute)]
    for kernel in kernels:
        jit.address(kernel, deadline)


class Memory:
    """The state of a search over a network. If the network grows, the next build keeps what has been learned."""

    def __init__(self, network: Network, layout: LearningLayout, phases: Sequence[Phase], settings: Settings) -> None:
        self.network, self.layout, self.phases, self.settings = network, layout, phases, settings
        self._checker = Checker(settings.tally) if settings.check else None
        self.pace = BRISK if settings.check else USUAL
        self._batch = BATCHES[settings.use]
        self.store: Cells = np.empty(0, dtype=np.int64)
        self.arrays: dict[int, Cells] = {}
        """By the cell of the header that has the address."""
        self.is_impossible = False
        """Whether the constraints have no solution, even without assumptions."""
        self.work = 0
        """About how many steps all searches have taken. Turns go by this and not by the clock, so runs repeat."""
        self._built_for = (0, 0)

    @property
    def deadline(self) -> Deadline:
        return self.layout.deadline

    def _call(self, kernel: Kernel, *numbers: int) -> int:
        """A call through ctypes releases the GIL."""
        return int(_SIGNATURES[len(numbers)](jit.address(kernel, self.deadline))(self._address, *numbers))

    def _attach(self, cell: int, array: Cells) -> None:
        self.arrays[cell], self.store[cell] = array, array.ctypes.data

    def _catch_up(self) -> None:
        """Build the arrays, if the network has grown. What has been learned is kept."""
        layout = self.layout
        if (size := (len(layout.cells), len(layout.owners))) != self._built_for or layout.new_clauses:
            with self.deadline.timing("translation"):
                self._build()
            self._built_for, self.work = size, self.work + self.pace.slice * len(layout.cells) // 150_000

    def _build(self) -> None:
        layout, settings, old_store, old = self.layout, self.settings, self.store, self.arrays
        known = [self._what_is_known()] if old else []
        given = np.concatenate([*known, np.frombuffer(layout.new_clauses, dtype=np.int64)])
        del layout.new_clauses[:]
        self.store, self.arrays = first_store(self.network, self.phases, self._batch, settings.seed), {}
        header = {
            **{cell: jit.address(kernel, self.deadline) for cell, kernel in KERNELS.items()},
            branching.HALVE_FROM: self.pace.halve_from,
            plain.RUN_UNIT: self.pace.shortest_run,
            SEARCH: search.SEARCHES.index(settings.search),
            BY_ACTIVITY: settings.search == "activity",
            CEILING_LEVEL: ASSUMED if settings.use == "session" else 0,
            CEILING_IN_USE: HUGE,
            EVENT_TOP: EVENT_SIZE,
            NEXT_EVENT: EVENT_SIZE,
            CLAUSE_TOP: 1,
            LEARNED_LIMIT: self.pace.learned_cells,
            VARIABLE_COUNT: len(layout.owners),
        }
        self.store[list(header)] = list(header.values())
        self._build_sides()
        self._build_activities(old)
        for cell in _LASTING if old else ():
            self.store[cell] = old_store[cell]
        if old:
            guides = np.add(self.network.declared, GUIDE, dtype=np.int64)
            self.store[guides] = old_store[guides]
        for cell in EVENTS, LEVELS, MARKED, CLAUSES, WATCHES:
            self._attach(cell, np.zeros(EVENT_SIZE, dtype=np.int64))
        self.arrays[LEVELS][FIRST_TRAIL] = self.store[TRAIL_TOP]
        self._make_room(len(given))
        if self._checker is not None:
            self.store[CHECKER] = self._checker.address_for(self)
        self.is_impossible |= not self._call(clauses.load, given.ctypes.data, len(given))

    def _what_is_known(self) -> Cells:
        """The clauses, and a clause of one atom for each bound that holds for good."""
        self._call(events.backjump, 0)
        bounds = self.arrays[atoms.BOUNDS]
        sides = np.flatnonzero(bounds > np.frombuffer(self.layout.first_bounds, dtype=np.int64)[: len(bounds)])
        facts = np.zeros((len(sides), ATOMS + 1), dtype=np.int64)
        facts[:, LENGTH], facts[:, ATOMS] = 1, atoms.atom(sides, bounds[sides])
        return np.concatenate([facts.ravel(), self.arrays[CLAUSES][1 : self.store[CLAUSE_TOP]]])

    def _build_sides(self) -> None:
        layout, bounds = self.layout, np.array(self.layout.first_bounds, dtype=np.int64)
        self._attach(atoms.BOUNDS, bounds)
        self._attach(atoms.FIRST_BOUNDS, bounds.copy())
        self._attach(atoms.VALUE_ATOMS, np.array(layout.value_atoms, dtype=np.int64))
        steps = np.repeat(-bounds[1::2] - bounds[::2], 2).clip(1)
        most_lists = min(max(ALL_LISTS // (1 + int((steps > 1).sum())), 1), MOST_LISTS)
        sides = np.zeros((len(bounds), SIDE_SIZE), dtype=np.int64)
        sides[:, OWNER], sides[:, NAMED_VALUE] = np.repeat(layout.owners, 2), np.repeat(layout.named_values, 2)
        lists = steps.clip(max=most_lists)
        sides[:, LAST_LIST], self.store[LIST_COUNT] = LIST_SIZE * (lists.cumsum() - 1), lists.sum()
        sides[:, FIRST_LIST] = sides[:, LAST_LIST] - LIST_SIZE * (lists - 1)
        self._attach(SIDES, sides)
        self._attach(LISTS, np.zeros(LIST_SIZE * lists.sum(), dtype=np.int64))
        self.store[reasons.REASON_ROOM] = room = 2 * len(bounds) + len(layout.value_atoms) + 1000
        self._attach(reasons.REASONS, np.empty(room + 1, dtype=np.int64))
        self._attach(NEW_CLAUSE, np.empty(len(bounds), dtype=np.int64))
        self._attach(SCOPES, scopes := layout.scopes())
        propagators, starts = np.unique(scopes[:-1] >> 32, return_index=True)
        self.store[propagators + SCOPE] = starts

    def _build_activities(self, old: dict[int, Cells]) -> None:
        """The variables of an earlier build keep their numbers, and so their activities."""
        variables, lowest = len(self.layout.owners), self.arrays[atoms.BOUNDS][::2]
        for cell in ACTIVITIES, HEAP, HEAP_PLACES, PIVOTS:
            self._attach(cell, np.zeros(variables + 1, dtype=np.int64))
        self.arrays[ACTIVITIES].view(np.float64)[activity.INCREMENT] = 1.0
        for cell in PHASES, BEST_VALUES:
            self._attach(cell, lowest.copy())
        for cell in (ACTIVITIES, HEAP, HEAP_PLACES, PIVOTS, PHASES, BEST_VALUES) if old else ():
            self.arrays[cell][: len(old[cell])] = old[cell]
        may_branch = np.ones(variables, dtype=np.int64)
        if self.settings.use in ("list", "count"):  # in a list or a count, the hidden variables must be decided last
            shown = [self.network.declared[i] for phase in self.phases if phase.is_shown for i in phase.indices]
            may_branch[:] = np.isin(self.layout.owners, shown)
        self._attach(MAY_BRANCH, may_branch)

    def _make_room(self, new_cells: int = 0) -> None:
        """A kernel pauses when an array is used up to its limit. Past the limit, there is room to finish one step.

        The system gives memory only to the part of an array that is written to.
        """
        store, layout = self.store, self.layout
        sides = len(layout.first_bounds)
        if store[CLAUSE_TOP] + new_cells >= store[CLAUSE_LIMIT]:
            store[CLAUSE_LIMIT] = (store[CLAUSE_TOP] + new_cells) * 3 // 2 + 2000
            self._enlarge(CLAUSES, store[CLAUSE_TOP], store[CLAUSE_LIMIT] + ATOMS + sides)
            store[EVENT_LIMIT] = store[WATCH_LIMIT] = 0
        most_clauses = store[CLAUSE_LIMIT] // (ATOMS + 2) + 1
        if store[WATCH_TOP] >= store[WATCH_LIMIT]:
            store[WATCH_LIMIT] = 2 * store[WATCH_TOP] + 2000
            self._enlarge(WATCHES, store[WATCH_TOP], store[WATCH_LIMIT] + 24 * most_clauses)
        if store[EVENT_TOP] >= store[EVENT_LIMIT]:
            store[EVENT_LIMIT] = 2 * store[EVENT_TOP] + EVENT_SIZE * sides
            most = store[EVENT_LIMIT] // EVENT_SIZE + 2 * sides + most_clauses + 4 * layout.largest_propagator + 100
            self._enlarge(EVENTS, store[EVENT_TOP], EVENT_SIZE * most)
            self._enlarge(LEVELS, LEVEL_SIZE * (store[LEVEL] + 1), LEVEL_SIZE * most)
            self._enlarge(MARKED, 0, most)
        if store[TRAIL_TOP] >= store[queue.TRAIL_LIMIT]:
            store[queue.TRAIL_LIMIT] = 2 * store[TRAIL_TOP]
            self.store = _enlarged(store, store[TRAIL_TOP], store[queue.TRAIL_LIMIT] + layout.trail_margin)
            self._address = self.store.ctypes.data

    def _enlarge(self, cell: int, used: int, size: int) -> None:
        self._attach(cell, _enlarged(self.arrays[cell], used, size))


_LASTING = (
    *(plain.CEILING, plain.DEAD_ENDS, plain.RUN_LENGTH, plain.RUN_ROUND, branching.IS_GUIDED, branching.RANDOM_STATE),
    *(LEARNED, LEARNED_LIMIT, HEAP_SIZE, BY_ACTIVITY),
)
"""The cells of the header that a new build keeps."""


def _enlarged(array: Cells, used: int, size: int) -> Cells:
    larger, kept = np.empty(size, dtype=np.int64), array[:used]
    larger[: len(kept)] = kept
    return larger
