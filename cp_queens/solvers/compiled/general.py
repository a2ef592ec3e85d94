"""The general engine: it chooses the searches for a question, and gives them turns."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled import pairs
from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.natives import NATIVES
from cp_queens.solvers.compiled.run import KernelRun
from cp_queens.solvers.compiled.strategy import Strategy
from cp_queens.solvers.compiled.translation import Network
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.found import Values

BATCH = 256
TURNS = 3
"""How many slices the main search gets for each slice of its rival, the search with restarts."""


class General:
    """Solutions that differ only outside the `shown` variables are one. Raises `LimitError` if a model does not fit."""

    def __init__(
        self, model: Model, shown: Collection[Variable], strategy: Strategy, simplify: bool, deadline: Deadline
    ) -> None:
        self.model, self.shown, self.strategy, self.deadline = model, set(shown), strategy, deadline
        with deadline.timing("translation"):
            is_small = len(model.variables) <= pairs.MAX_SIZE and model.objective is None
            may_pair = is_small and strategy.pairs and strategy.plain_order(model) in pairs.ORDERS
            # Pairs tests all values in any case. So a model that fits as it was lowered gains nothing from simplifying.
            self.flat = FlatModel(model, NATIVES.takes, deadline.check, simplify=simplify and not may_pair)
            if simplify and may_pair and not pairs.fits(self.flat):
                self.flat = FlatModel(model, NATIVES.takes, deadline.check, simplify=True)
            self.has_pairs = may_pair and pairs.fits(self.flat)
            self.translation = None if self.has_pairs else Network(self.flat, Layout(deadline), NATIVES)
        deadline.stats["pairs"] = self.has_pairs

    def counts(self, cubes: Sequence[Cube]) -> Iterator[int | None]:
        """Counts the cubes in order. The numbers that it yields add up to one cube's count, and None ends a cube."""
        run = self._main_run(0)
        for cube in cubes:
            yield from run.start(cube.pins)
            yield None

    def solutions(self) -> Iterator[Values]:
        for rows in self._main_run(BATCH).start():
            yield from (row[: len(self.flat.domains)] for row in rows)

    def improving(self) -> Iterator[Values]:
        """Ever better solutions; or the first, if there is no objective. A row ends with the solution's cost."""
        main = self._main_run(1, restarts=self.strategy.restarts and self.strategy.order == "dom_wdeg")
        if best := self._follow_hint(main):
            yield best[: len(self.flat.domains)]
        for run, slices in self._turns(main):
            if (
                (shared := self.deadline.progress.incumbent)
                and self.flat.cost is not None
                and (not best or shared.cost < best[-1])
            ):
                best = [*shared.values, shared.cost]
            if best is not None:
                if self.flat.cost is None:
                    return
                run.beat(best)
            if (rows := next(slices, None)) is None:
                return
            if self.flat.cost is not None:
                self.deadline.progress.raise_bound(run.root_bound if best is None else min(run.root_bound, best[-1]))
            for best in rows:
                yield best[: len(self.flat.domains)]

    def _follow_hint(self, run: Any) -> list[int] | None:
        """A solution with the hinted values, if a short search finds one."""
        pins = [(x.index, value) for x, value in self.model.hint.items()]
        for rows in run.start(pins) if pins else ():
            if rows or run.slices_done >= TURNS:
                return rows[0] if rows else None
        return None

    def _turns(self, main: Any) -> Iterator[tuple[Any, Iterator[Any]]]:
        """Which search goes on next. The first that ends has looked everywhere."""
        slices, rival = main.start(), None
        while main.slices_done < TURNS:
            yield main, slices
        if self.strategy.restarts and self.strategy.order == "auto":
            with suppress(LimitError):  # pairs take numbers that are too large for the propagators
                rival = self._run(self.strategy._replace(order="dom_wdeg"), 1, restarts=True)
        rival_slices = rival.start() if rival else iter(())
        while True:
            yield (rival, rival_slices) if rival and rival.slices_done < main.slices_done // TURNS else (main, slices)

    def _main_run(self, batch: int, restarts: bool = False) -> KernelRun | pairs.PairsRun:
        if not self.has_pairs:
            return self._run(self.strategy, batch, restarts)
        with self.deadline.timing("translation"):
            supports = pairs.SupportMasks(self.flat, self.strategy.seed, self.deadline)
            return pairs.PairsRun(supports, self.shown, self.strategy.plain_order(self.model) == "smallest", batch)

    def _run(self, strategy: Strategy, batch: int, restarts: bool) -> KernelRun:
        with self.deadline.timing("translation"):
            translation = self.translation or Network(self.flat, Layout(self.deadline), NATIVES)
            return KernelRun(translation, strategy.phases(self.model, self.shown), batch, restarts, strategy.seed or 0)
