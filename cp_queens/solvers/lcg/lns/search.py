"""Chooses neighbourhoods, and lets the engine search each for a few conflicts.

Each kind of neighbourhood has its own size. It grows when the engine has searched all of a neighbourhood, and shrinks
when the conflicts are used up first. A kind that has found better solutions is chosen more often.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.progress import Incumbent, Proposal
from cp_queens.solvers.lcg.engine import Engine, Row
from cp_queens.solvers.lcg.lns.nodes import Nodes
from cp_queens.solvers.lcg.lns.parts import Kind, Parts
from cp_queens.solvers.lcg.lns.repair import repair
from cp_queens.solvers.lcg.lns.tasks import Tasks
from cp_queens.solvers.lcg.lns.variables import TrueBooleans, Variables, decision_variables
from cp_queens.solvers.lcg.search import ONE
from cp_queens.structure.routing import find_routing
from cp_queens.structure.schedule import Schedule

CONFLICTS = 100
"""For one neighbourhood. After each CONFLICTS neighbourhoods without a better solution, each gets so many more."""
GROWTH = 1.1
FIRST_SHARE, LEAST_SHARE, MOST_SHARE = 0.5, 0.04, 8.0
REPAIR_SHARE = 3.0
"""The length of a turn, beside one of branch and bound."""
WORK_PER_PART = 100
"""About what Python spends on each part, to make one neighbourhood."""


@dataclass
class Neighbourhood:
    """One kind, and what is known about it."""

    parts: Parts
    kind: Kind
    size: float
    success: float = 1.0
    """How often it has given a better solution lately."""


class NeighbourhoodSearch:
    def __init__(self, model: Model, engine: Engine, assumptions: Sequence[int]) -> None:
        self.model, self.engine, self.assumptions = model, engine, np.array(assumptions, dtype=np.int64)
        self.is_repairing = False
        self._share, self._repair_share, self._failures = FIRST_SHARE, REPAIR_SHARE, 0
        self._adopted: dict[Parts, Incumbent] = {}
        self._repaired: Proposal | None = None

    def turn(self, work: int, best: Callable[[], Incumbent | None]) -> Iterator[list[Row]]:
        """Search for a share of so much work. After each slice, yield its solutions, which the caller makes `best`."""
        engine = self.engine
        yield from self._repair(work, best)
        if best() is None or not self._neighbourhoods:
            return
        share, end = self._share, engine.work + self._share * work
        self._share = max(0.6 * share, LEAST_SHARE)
        while engine.work < end and not engine.is_impossible and (base := best()):
            neighbourhood = self._choose()
            yield from self._search(neighbourhood, base)
            has_improved = best() is not base
            neighbourhood.success += 0.1 * (has_improved - neighbourhood.success)
            self._failures = 0 if has_improved else self._failures + 1
            if has_improved:
                self._share = min(2 * share, MOST_SHARE)
                engine.deadline.stats.tally(better_in_neighbourhoods=1)

    def _repair(self, work: int, best: Callable[[], Incumbent | None]) -> Iterator[list[Row]]:
        """Each proposal gets one try, unless there is no solution yet. After a try that fails, the next is shorter."""
        proposal, before = self.engine.deadline.progress.shared_proposal, best()
        if proposal is None or (proposal is self._repaired and before is not None) or self._structure is None:
            return
        self._repaired, self.is_repairing = proposal, True
        self._adopted.pop(self._structure, None)
        values = [proposal.values.get(x.index, x.domain[0]) for x in self.model.variables]
        yield from repair(self._structure, values, self.assumptions, int(self._repair_share * work))
        self.is_repairing = False
        self._repair_share = max(self._repair_share / 2, LEAST_SHARE) if best() is before else REPAIR_SHARE

    def _choose(self) -> Neighbourhood:
        weights = np.array([each.success + 0.02 for each in self._neighbourhoods])
        return self._neighbourhoods[self._rng.choice(len(weights), p=weights / weights.sum())]

    def _search(self, neighbourhood: Neighbourhood, base: Incumbent) -> Iterator[list[Row]]:
        engine, parts = self.engine, neighbourhood.parts
        if self._adopted.get(parts) is not base:
            parts.adopt(base.values)
            self._adopted[parts] = base
            if parts.has_slack:
                engine.ask(ONE, self.assumptions, parts.wishes())
                for rows in engine.slices(1):
                    yield rows
                    if rows:
                        return
        is_free = np.zeros(parts.count, dtype=bool)
        is_free[neighbourhood.kind(parts.centre(), int(neighbourhood.size))] = True
        kept = parts.kept(is_free).atoms
        engine.ask_for_better(np.concatenate([self.assumptions, kept[engine.can_be_true(kept)]]))
        engine.work += WORK_PER_PART * parts.count
        engine.deadline.stats.tally(neighbourhoods=1)
        yield from engine.slices(CONFLICTS * (1 + self._failures // CONFLICTS))
        size = neighbourhood.size * GROWTH if engine.has_ended else neighbourhood.size / GROWTH
        neighbourhood.size = min(max(size, 2), parts.count)

    @cached_property
    def _rng(self) -> np.random.Generator:
        return np.random.default_rng(self.engine.settings.seed % 2**64)

    @cached_property
    def _structure(self) -> Parts | None:
        """The nodes of a routing problem, or the tasks of a schedule."""
        check = self.engine.deadline.check
        with suppress(LimitError):
            return Nodes(find_routing(self.model, check), self.engine, self._rng)
        with suppress(LimitError):
            return Tasks(Schedule(self.model, check), self.engine, self._rng)
        return None

    @cached_property
    def _neighbourhoods(self) -> list[Neighbourhood]:
        all_parts = [self._structure] if self._structure else []
        if not (self._structure and self._structure.is_whole):
            variables = decision_variables(self.model, self.engine)
            all_parts.append(Variables(self.model, variables, self.engine, self._rng))
            if 2 * sum(len(x.domain) == 2 for x in variables) > len(variables):
                all_parts.append(TrueBooleans(self.model, variables, self.engine, self._rng))
        return [
            Neighbourhood(parts, kind, max(parts.count / 10, 2))
            for parts in all_parts
            if parts.count > 1
            for kind in parts.kinds()
        ]
