"""Puts questions to the kernels, and runs each search in slices, so that time limits and Ctrl-C work."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from cp_queens.solvers.compiled.engine import atoms, branching, queue
from cp_queens.solvers.compiled.engine import search as plain
from cp_queens.solvers.compiled.engine.store import HUGE, MAX, MIN, SIDE
from cp_queens.solvers.compiled.strategy import Phase
from cp_queens.solvers.compiled.translation import Network
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.lcg import analysis, events, search
from cp_queens.solvers.lcg.layout import LearningLayout
from cp_queens.solvers.lcg.memory import Cells, Memory
from cp_queens.solvers.lcg.settings import Settings
from cp_queens.solvers.lcg.state import (
    ASSUMES_AT_ONCE,
    ASSUMPTION_COUNT,
    ASSUMPTIONS,
    BY_ACTIVITY,
    CONFLICT_LIMIT,
    EVENT_SIZE,
    EVENT_TOP,
    FLOOR,
    GOAL,
    LEARNED,
    LEVEL,
    MARKED,
    MAY_BRANCH,
    NEXT_ASSUMPTION,
    NEXT_WISH,
    STRIDE,
    WISH_COUNT,
    WISHES,
)

Row = list[int]
"""The values of the declared variables, and then the cost."""
Atoms = Sequence[int] | Cells

FIRST_STEPS, MAX_STEPS = 200_000, 4_000_000
"""Limits on the events that the search holds at one time, besides one for each side."""


class Engine(Memory):
    """It can take many questions, and the network may grow between them."""

    def __init__(self, network: Network, layout: LearningLayout, phases: Sequence[Phase], settings: Settings) -> None:
        super().__init__(network, layout, phases, settings)
        self.core: list[int] = []
        """After a search has ended: the places of assumptions that have no further solution together."""
        self._most_steps = FIRST_STEPS
        self.has_ended = False
        self.found = 0
        """The number of solutions in the last slice."""

    def begin_question(self) -> None:
        """Drop the limit on the cost, which was for the last question of a session."""
        self._catch_up()
        self.store[plain.CEILING], self.store[branching.IS_GUIDED] = HUGE, False

    def ask(self, goal: int, assumptions: Atoms = (), wishes: Atoms = ()) -> None:
        """Begin a new search. The assumptions are atoms that must be true. The wishes are decided first."""
        self._catch_up()
        self._call(events.backjump, 0)
        store = self.store
        self._attach(ASSUMPTIONS, np.array(assumptions, dtype=np.int64))
        self._attach(WISHES, np.array(wishes, dtype=np.int64))
        store[GOAL], store[ASSUMPTION_COUNT], store[WISH_COUNT] = goal, len(assumptions), len(wishes)
        store[FLOOR] = store[NEXT_ASSUMPTION] = store[NEXT_WISH] = store[STRIDE] = store[ASSUMES_AT_ONCE] = 0
        store[plain.COST], store[plain.ROOT_BOUND] = self.network.cost, store[self.network.cost + MIN]
        if self.settings.restarts:
            store[plain.RESTART_AT] = store[plain.DEAD_ENDS] + self.pace.shortest_run * store[plain.RUN_LENGTH]
        store[CONFLICT_LIMIT], self.arrays[MAY_BRANCH][store[self.network.cost + SIDE] >> 1] = HUGE, False
        self.has_ended, self.core = self.is_impossible, []

    def ask_for_better(self, assumptions: Atoms, wishes: Atoms = ()) -> None:
        """Begin a short search under very many assumptions. Its core may be larger than one from `ask`."""
        self.ask(search.BEST, assumptions, wishes)
        self.store[ASSUMES_AT_ONCE], self.store[BY_ACTIVITY] = True, self.settings.search != "model"

    def slices(self, conflicts: float = math.inf) -> Iterator[list[Row]]:
        """Search on, until the end or for so many conflicts. Then `has_ended` tells which."""
        self.store[CONFLICT_LIMIT] = min(self.conflicts + conflicts, HUGE)
        while not self.has_ended and self.conflicts < self.store[CONFLICT_LIMIT]:
            yield self.slice()

    def slice(self) -> list[Row]:
        """Search for a moment, and return the solutions of that moment. In a count, only `found` tells of them."""
        self.deadline.check()
        if self.has_ended:
            return []
        self._leave_endless_steps()
        self._make_room()
        store, conflicts, learned = self.store, self.conflicts, int(self.store[LEARNED])
        store[plain.FOUND] = store[plain.NODES] = store[queue.PROPAGATIONS] = store[plain.RESTARTS] = 0
        store[queue.WORK_LEFT] = self.pace.slice
        self.has_ended = self._call(search.advance) == search.ENDED
        self.work += self.pace.slice // 100 + self.pace.slice - int(store[queue.WORK_LEFT])
        self.deadline.stats.tally(
            nodes=int(store[plain.NODES]),
            conflicts=self.conflicts - conflicts,
            learned=int(store[LEARNED]) - learned,
            propagations=int(store[queue.PROPAGATIONS]),
            restarts=int(store[plain.RESTARTS]),
        )
        if self.has_ended and not store[LEVEL]:
            self.is_impossible = True
        elif self.has_ended and store[GOAL] != search.ALL:
            self._find_core()
        if self._checker is not None:
            self._checker.report(self.deadline)
        self.found, start, width = int(store[plain.FOUND]), store[plain.SOLUTIONS], len(self.network.declared) + 1
        rows: list[Row] = store[start : start + min(self.found, self._batch) * width].reshape(-1, width).tolist()
        return rows

    def _leave_endless_steps(self) -> None:
        """Constraints such as `x < y` and `y < x` move a bound by 1 at a time, and each step takes memory.

        After too many steps the search starts again, in the hope of other decisions. The next time it may take more.
        """
        store = self.store
        if store[EVENT_TOP] > EVENT_SIZE * (self._most_steps + len(self.layout.first_bounds)):
            if self._most_steps > MAX_STEPS:
                raise GaveUp(f"the bounds move in more than {MAX_STEPS:,} small steps")
            self._most_steps += self._most_steps // 16
            self._call(events.backjump, int(store[FLOOR]))
            if self.settings.restarts:
                store[plain.RESTART_AT] = 0

    def _find_core(self) -> None:
        size = self._call(analysis.find_core)
        self.core = sorted(set(self.arrays[MARKED][:size].tolist()) - {search.THE_CEILING})
        self.is_impossible = not size

    @property
    def conflicts(self) -> int:
        return int(self.store[plain.DEAD_ENDS])

    @property
    def root_bound(self) -> int:
        """No solution that is still to be found costs less."""
        return int(self.store[plain.ROOT_BOUND])

    def first_bound(self, x: int, sign: int) -> int:
        """The least value of `sign * x` that is known before any assumption."""
        self._catch_up()
        return int(self.arrays[atoms.FIRST_BOUNDS][self.layout.cells[x + SIDE] + (sign < 0)])

    def can_be_true(self, statements: Cells) -> NDArray[np.bool_]:
        """For each atom, whether it is not false before any assumption."""
        self._catch_up()
        return np.array(~atoms.is_false(self.arrays[atoms.FIRST_BOUNDS], statements))

    def limit_cost(self, most: int) -> None:
        least, _ = self.layout.bounds(self.network.cost)
        self.store[plain.CEILING] = max(min(self.store[plain.CEILING], most), least - 1)

    def fixing(self, values: Mapping[int, int]) -> list[int]:
        """The atoms that give these values to some declared variables, which are named by their places."""
        if not values:
            return []
        variables = np.array(self.network.declared, dtype=np.int64)[list(values)]
        cells = np.frombuffer(self.layout.cells, dtype=np.int64)
        wanted = np.array([*values.values()], dtype=object)  # a hint may hold any number
        numbers = wanted.clip(cells[variables + MIN] - 1, cells[variables + MAX] + 1).astype(np.int64)
        sides = cells[variables + SIDE]
        return np.stack([atoms.atom(sides, numbers), atoms.atom(sides + 1, -numbers)], axis=1).ravel().tolist()  # type: ignore[no-any-return]

    def lowest(self, places: Sequence[int]) -> Cells:
        """Wishes that give each of these declared variables the least value that it can still take."""
        variables = np.array(self.network.declared, dtype=np.int64)[list(places)]
        upper_sides = np.frombuffer(self.layout.cells, dtype=np.int64)[variables + SIDE] + 1
        return np.array(atoms.atom(upper_sides, search.AS_HIGH_AS_POSSIBLE))
