"""The general engine: it plans the search for a model, and turns what that finds back into values."""

import random
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from cp_queens.flat import FlatModel
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.linear import linear
from cp_queens.modelling.model import Model
from cp_queens.solvers.compiled import pairs
from cp_queens.solvers.compiled.engine.run import Phase, Plan, Run
from cp_queens.solvers.compiled.translation import Translation, is_native
from cp_queens.solvers.contract import Values
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.running.deadline import Deadline

BATCH = 256
TURNS = 3
"""How many slices the main search gets for each slice of the search with restarts."""


class Strategy(NamedTuple):
    """The solver's options, where "auto" leaves the choice to the model's phases."""

    order: str
    values: str
    restarts: bool
    pairs: bool
    seed: int | None = None


class General:
    """Solutions that differ only outside the `shown` variables are one. Raises `LimitError` if a model does not fit."""

    def __init__(self, model: Model, shown: Collection[Variable], strategy: Strategy, deadline: Deadline) -> None:
        self.model, self.shown, self.strategy, self.deadline = model, set(shown), strategy, deadline
        with deadline.timing("translation"):
            self.flat = FlatModel(model, is_native, deadline.check)
            self.has_pairs = strategy.pairs and self._plain_order() is not None and pairs.fits(self.flat)
            if not self.has_pairs:
                self.translation  # noqa: B018

    def _plain_order(self) -> str | None:
        """The order, if the search is one phase over all variables, in `pairs.ORDERS`, with rising values."""
        variables, order, values = self._phases()[0]
        order = order if self.strategy.order == "auto" else self.strategy.order
        values = values if self.strategy.values == "auto" else self.strategy.values
        is_whole = [x.index for x in variables] == list(range(len(self.flat.domains)))
        return order if is_whole and order in pairs.ORDERS and values in ("auto", "input") else None

    def _phases(self) -> list[tuple[Sequence[Variable], str, str]]:
        """`order=input` promises lexicographic order, so it leaves out the model's phases."""
        return [
            *(() if self.strategy.order == "input" else self.model.phases),
            (self.model.variables, "smallest", "auto"),
        ]

    @cached_property
    def translation(self) -> Translation:
        return Translation(self.flat, self.deadline)

    def counts(self, cubes: Sequence[Cube]) -> Iterator[int | None]:
        """Each cube's count in parts, and then None."""
        run = self._main_run(0)
        for cube in cubes:
            yield from run.start(cube.pins)
            yield None

    def solutions(self) -> Iterator[Values]:
        for rows in self._main_run(BATCH).start():
            yield from (row[: len(self.flat.domains)] for row in rows)

    def improving(self) -> Iterator[Values]:
        """Ever better solutions; or the first, if there is no objective."""
        best: list[int] = []
        for run, slices in self._turns():
            if best:
                run.beat(best)
            if (rows := next(slices, None)) is None and not run.pins:
                return
            if self.flat.cost is not None and not run.pins:
                bound, earlier = min([run.root_bound, *best[-1:]]), self.deadline.statistics.bound
                self.deadline.statistics.bound = bound if earlier is None else max(bound, earlier)
            for best in rows or ():
                yield best[: len(self.flat.domains)]
                if self.flat.cost is None:
                    return

    def _turns(self) -> Iterator[tuple[Any, Iterator[Any]]]:
        """Which search goes on next. The hint gets one slice. Any later search that ends has looked everywhere."""
        order, restarts = self.strategy.order, self.strategy.restarts
        main = self._restarting_run() if restarts and order == "dom_wdeg" else self._main_run(1)
        if self.model.hint:
            yield main, main.start([(x.index, value) for x, value in self.model.hint.items()])
        slices = main.start()
        while main.slices_done < TURNS or not (restarts and order == "auto"):
            yield main, slices
        rival = self._restarting_run()
        rival_slices = rival.start()
        while True:
            yield (rival, rival_slices) if rival.slices_done < main.slices_done // TURNS else (main, slices)

    def _main_run(self, batch: int) -> Any:
        order, seed = self.strategy.order, self.strategy.seed
        with self.deadline.timing("translation"):
            self.deadline.stats["pairs"] = self.has_pairs
            if self.has_pairs:
                return pairs.PairsRun(
                    self.flat, self.shown, self._plain_order() == "smallest", seed, batch, self.deadline
                )
            return self._run(self._phases(), order, False, batch)

    def _restarting_run(self) -> Run:
        with self.deadline.timing("translation"):
            phases = self.model.phases if self.strategy.order == "dom_wdeg" else ()
            return self._run([*phases, (self.model.variables, "dom_wdeg", "auto")], "dom_wdeg", True, 1)

    def _run(
        self, phases: Sequence[tuple[Sequence[Variable], str, str]], order: str, restarts: bool, batch: int
    ) -> Run:
        translation, seed = self.translation, self.strategy.seed
        forced = "random" if seed is not None else self.strategy.values
        weights = {} if self.flat.cost is None else linear(self.flat.cost).weights
        shown: list[Phase] = []
        hidden: list[Phase] = []
        for variables, own_order, own_values in phases:
            values = own_values if forced == "auto" else forced
            for tier, is_shown in (shown, True), (hidden, False):
                part = [x for x in variables if (x in self.shown) == is_shown]
                # Left to itself, the search tries the promising end of each domain first.
                ends = [
                    values if values != "auto" else "descending" if weights.get(x, 0) < 0 else "input" for x in part
                ]
                places = [translation.declared[x.index] for x in part]
                tier.append(Phase(places, own_order if order == "auto" else order, ends))
        return Run(
            translation.layout,
            translation.declared,
            translation.cost,
            Plan(shown, hidden, restarts, random.Random(seed).getrandbits(62)),
            batch,
        )
