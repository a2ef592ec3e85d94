"""A model in the engine, and the questions that can be put to it. Each question keeps what the others have learned."""

import math
from collections.abc import Collection, Iterator, Sequence

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.expressions import Constraint, Expression, Variable
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.solvers.bisection import OutOfBudget
from cp_queens.solvers.compiled.strategy import Strategy
from cp_queens.solvers.compiled.translation import Network
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.lcg.engine import Engine
from cp_queens.solvers.lcg.layout import LearningLayout
from cp_queens.solvers.lcg.memory import load_kernels
from cp_queens.solvers.lcg.natives import NATIVES
from cp_queens.solvers.lcg.optimising import Optimiser
from cp_queens.solvers.lcg.search import ALL, ONE
from cp_queens.solvers.lcg.settings import Settings


class Learner:
    """Solutions that differ only outside the `shown` variables are one. Raises `LimitError` if a model does not fit."""

    def __init__(self, model: Model, shown: Collection[Variable], settings: Settings, deadline: Deadline) -> None:
        self.model = model
        self._atoms: dict[Constraint, int] = {}
        load_kernels(deadline)
        with deadline.timing("translation"), no_collections():
            self.layout = layout = LearningLayout(deadline, settings.check)
            once = settings.use == "solve"
            flat = FlatModel(
                model, NATIVES.takes, lambda: layout.deadline.check(), simplify=settings.simplify, once=once
            )
            self.network = Network(flat, layout, NATIVES)
            phases = Strategy("auto", "auto", False, False, settings.sample_seed).phases(model, set(shown))
            self.engine = Engine(self.network, layout, phases, settings)

    def add(self, constraints: Sequence[Constraint]) -> None:
        for constraint in constraints:
            self.network.add(self.network.flat.later_parts(constraint))

    def aim(self, cost: Expression) -> None:
        self.network.flat.aim(cost)
        self.network.aim()

    def atom_for(self, constraint: Constraint) -> int:
        if constraint not in self._atoms:
            self._atoms[constraint] = self.layout.atom_for(self.network.literal(constraint))
        return self._atoms[constraint]

    def one(self, assumptions: Sequence[int] = (), conflicts: float = math.inf) -> ValueTuple | None:
        """Raises `OutOfBudget` after so many conflicts."""
        self.engine.ask(ONE, assumptions, self._hint())
        for rows in self.engine.slices(conflicts):
            if rows:
                return tuple(rows[0][:-1])
        if not self.engine.has_ended:
            raise OutOfBudget
        return None

    def improving(self, assumptions: Sequence[int] = ()) -> Iterator[ValueTuple]:
        return Optimiser(self.model, self.engine, assumptions).solutions(self._hint())

    def solutions(self) -> Iterator[ValueTuple]:
        self.engine.ask(ALL)
        for rows in self.engine.slices():
            yield from (tuple(row[:-1]) for row in rows)

    def counts(self, pins: Sequence[tuple[int, int]] = ()) -> Iterator[int]:
        """The number of solutions, in parts. A pin is the index of a declared variable, and its value."""
        self.engine.ask(ALL, self.engine.fixing(dict(pins)))
        for _ in self.engine.slices():
            yield self.engine.found

    def _hint(self) -> Sequence[int]:
        return self.engine.fixing({x.index: value for x, value in self.model.hint.items()})
