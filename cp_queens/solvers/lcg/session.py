"""One engine for many questions. Each assumption becomes an atom, and the learned clauses stay."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.incremental import Answering, Incremental
from cp_queens.solvers.lcg.settings import TooWideError

if TYPE_CHECKING:
    from cp_queens.solvers.lcg.learner import Learner


class LcgSession(Incremental):
    def __init__(self, solver: Answering, model: Model) -> None:
        super().__init__(solver, model)
        self._learner: Learner | None = None
        self._waiting: list[Constraint] = []
        self._cost: Expression | None = None

    def add(self, *constraints: Constraint) -> None:
        super().add(*constraints)
        self._waiting += constraints

    def solve(
        self, deadline: Deadline, assumptions: Sequence[Constraint] = (), budget: float = math.inf
    ) -> ValueTuple | None:
        if (ready := self._prepared(deadline, assumptions, None)) is None:
            return super().solve(deadline, assumptions, budget)
        learner, atoms = ready
        with self._dropped_if_interrupted():
            row = learner.one(atoms, budget)
        self.core = learner.engine.core
        return row

    def improve(
        self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()
    ) -> Iterator[ValueTuple]:
        if (ready := self._prepared(deadline, assumptions, cost)) is None:
            yield from super().improve(deadline, cost, assumptions)
            return
        learner, atoms = ready
        with self._dropped_if_interrupted():
            yield from learner.improving(atoms)
        self.core = learner.engine.core

    @contextmanager
    def _dropped_if_interrupted(self) -> Iterator[None]:
        """Ctrl-C can come while the arrays of the engine are being replaced."""
        try:
            yield
        except (KeyboardInterrupt, MemoryError):
            self._learner = None
            raise

    def _prepared(
        self, deadline: Deadline, assumptions: Sequence[Constraint], cost: Expression | None
    ) -> "tuple[Learner, list[int]] | None":
        """The engine, and the atoms of the assumptions; or None if the numbers are too large for learning."""
        # The learner is put back only if it is whole, so a translation that is stopped half way is made again.
        learner, waiting, self._learner, self._waiting = self._learner, self._waiting, None, []
        if learner is None:
            learner, waiting, self._cost = self.solver.learner(self.model, "session", deadline), [], None
        if learner is None:
            return None
        from cp_queens.solvers import jit

        learner.layout.deadline = deadline
        try:
            with deadline.timing("translation"), jit.compiling(self.solver.may_compile):
                learner.add(waiting)
                atoms = [learner.atom_for(each) for each in assumptions]
                if cost is not None and cost is not self._cost:
                    learner.aim(cost)
                    self._cost = cost
        except TooWideError:
            if not self.solver.may_compile:
                raise
            return None
        learner.engine.begin_question()
        self._learner = learner
        return learner, atoms

    def close(self) -> None:
        self._learner = None
