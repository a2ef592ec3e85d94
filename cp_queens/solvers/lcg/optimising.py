"""Looks for the best solution. Three searches take turns in one engine, and share all that they learn.

- Branch and bound asks for a better solution than the last, until there is none.
- Large neighbourhood search changes a part of the best solution: see `lns/`.
- The search by cores comes from below: see `cores.py`.
"""

from collections.abc import Iterator, Sequence

from cp_queens.modelling.model import Model
from cp_queens.runtime.progress import Incumbent
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.improving import paced
from cp_queens.solvers.lcg.cores import CoreSearch
from cp_queens.solvers.lcg.engine import Engine, Row
from cp_queens.solvers.lcg.lns.search import NeighbourhoodSearch
from cp_queens.solvers.lcg.search import BEST

FIRST_TURN = 10
"""The slices of the first turn of branch and bound. Each turn is a little longer than the one before."""

Slices = Iterator[ValueTuple | None]
"""After each slice of search: a better solution, or None."""


class Optimiser:
    def __init__(self, model: Model, engine: Engine, assumptions: Sequence[int]) -> None:
        self.engine, self.assumptions, self.progress = engine, assumptions, engine.deadline.progress
        self.best: Incumbent | None = None
        self._neighbourhoods = NeighbourhoodSearch(model, engine, assumptions)

    def solutions(self, hint: Sequence[int]) -> Iterator[ValueTuple]:
        """Ever better solutions. The last is optimal, unless another solver has found one that is as good."""
        return paced(self._slices(hint))

    def _slices(self, hint: Sequence[int]) -> Slices:
        """It ends when no better solution is left."""
        engine, turn, cores = self.engine, FIRST_TURN * self.engine.pace.slice, None
        engine.ask(BEST, self.assumptions, hint)
        while True:
            yield from self._branch_and_bound(turn)
            if engine.has_ended:
                return
            work_before = engine.work
            if engine.settings.neighbourhoods:
                yield from self._in_neighbourhoods(turn)
            if engine.settings.cores and (cores := cores or CoreSearch(engine, self.assumptions)).is_of_use:
                share = cores.share(self.best.cost if self.best else None, self.progress.bound_of_all)
                for rows in cores.turn(int(turn * share)):
                    yield self._take(rows, cores.bound)
                    if self.best is not None and cores.bound >= self.best.cost:
                        return
                if cores.has_ended:
                    return
            if engine.work > work_before:
                engine.ask(BEST, self.assumptions)
            turn += turn // 8

    def _branch_and_bound(self, work: int) -> Slices:
        engine, end = self.engine, self.engine.work + work
        while engine.work < end and not engine.has_ended:
            if shared := self._better_shared():
                # The engine finds this solution again, so that its helpers too have values to go by.
                self.best = shared
                engine.ask(BEST, self.assumptions, engine.fixing(dict(enumerate(shared.values))))
                engine.limit_cost(shared.cost)
            yield self._take(engine.slice(), engine.root_bound)

    def _in_neighbourhoods(self, work: int) -> Slices:
        """A bound from here would hold only in one neighbourhood. The turn ends if another solver gets ahead."""
        for rows in self._neighbourhoods.turn(work, lambda: self.best):
            yield self._take(rows)
            if self._better_shared() and not self._neighbourhoods.is_repairing:
                return

    def _better_shared(self) -> Incumbent | None:
        shared = self.progress.incumbent
        return shared if shared is not None and (self.best is None or shared.cost < self.best.cost) else None

    def _take(self, rows: Sequence[Row], bound: int | None = None) -> ValueTuple | None:
        better = None
        for *values, cost in rows:
            if self.best is None or cost < self.best.cost:
                self.best = Incumbent(cost, better := tuple(values))
        if self.best is not None:
            self.engine.limit_cost(self.best.cost - 1)
        if bound is not None:
            self.progress.raise_bound(bound if self.best is None else min(bound, self.best.cost))
        return better
