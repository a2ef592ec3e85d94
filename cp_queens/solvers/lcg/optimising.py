"""Looks for the best solution. Two searches take turns in one engine, and share all that they learn.

- Branch and bound asks for a better solution than the last, until there is none.
- The search by cores comes from below: see `cores.py`.
"""

from collections.abc import Iterator, Sequence
from time import perf_counter

from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.lcg.cores import CoreSearch
from cp_queens.solvers.lcg.engine import Engine, Row
from cp_queens.solvers.lcg.search import BEST

FIRST_TURN = 10
"""The slices of the first turn of branch and bound. Each turn is a little longer than the one before."""
READERS_SHARE = 0.2
"""Of a quick run of solutions, the caller gets only so many that to check them takes this part of the time."""


class Optimiser:
    def __init__(self, engine: Engine, assumptions: Sequence[int]) -> None:
        self.engine, self.assumptions, self.progress = engine, assumptions, engine.deadline.progress
        self.best_cost: int | None = None
        self._unseen: Row | None = None
        """The best solution, until it is handed over."""

    def solutions(self, hint: Sequence[int]) -> Iterator[ValueTuple]:
        """Ever better solutions. The last is optimal, unless another solver has found one that is as good."""
        due = 0.0
        try:
            for _ in self._slices(hint):
                if self._unseen is not None and (start := perf_counter()) >= due:
                    yield from self._hand_over()
                    due = start + (perf_counter() - start) / READERS_SHARE
        except (TimeoutError, KeyboardInterrupt, GaveUp):
            yield from self._hand_over()
            raise
        yield from self._hand_over()

    def _hand_over(self) -> Iterator[ValueTuple]:
        if (row := self._unseen) is not None:
            self._unseen = None
            yield tuple(row[:-1])

    def _slices(self, hint: Sequence[int]) -> Iterator[None]:
        """It ends when no better solution is left."""
        engine, turn, cores = self.engine, FIRST_TURN * self.engine.pace.slice, None
        engine.ask(BEST, self.assumptions, hint)
        while True:
            yield from self._branch_and_bound(turn)
            if engine.has_ended:
                return
            if engine.settings.cores and (cores := cores or CoreSearch(engine, self.assumptions)).is_of_use:
                for rows in cores.turn(int(turn * cores.share(self.best_cost, self.progress.bound_of_all))):
                    self._take(rows, cores.bound)
                    yield
                    if self.best_cost is not None and cores.bound >= self.best_cost:
                        return
                if cores.has_ended:
                    return
                engine.ask(BEST, self.assumptions)
            turn += turn // 8

    def _branch_and_bound(self, work: int) -> Iterator[None]:
        engine, end = self.engine, self.engine.work + work
        while engine.work < end and not engine.has_ended:
            shared = self.progress.incumbent
            if shared is not None and (self.best_cost is None or shared.cost < self.best_cost):
                # The engine finds this solution again, so that its helpers too have values to go by.
                self.best_cost, self._unseen = shared.cost, None
                engine.ask(BEST, self.assumptions, engine.fixing(dict(enumerate(shared.values))))
                engine.limit_cost(shared.cost)
            self._take(engine.slice(), engine.root_bound)
            yield

    def _take(self, rows: Sequence[Row], bound: int) -> None:
        for row in rows:
            if self.best_cost is None or row[-1] < self.best_cost:
                self.best_cost, self._unseen = row[-1], row
        if self.best_cost is not None:
            self.engine.limit_cost(self.best_cost - 1)
        self.progress.raise_bound(bound if self.best_cost is None else min(bound, self.best_cost))
