"""One SAT engine for many questions. Each assumption becomes a literal, and the engine keeps what it has learnt."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import Relay
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.incremental import Incremental
from cp_queens.solvers.sat.cnf import FALSE
from cp_queens.solvers.sat.engine import SatEngine


class SatSession(Incremental):
    def __init__(self, solver: Any, model: Model, once: bool = False) -> None:
        """With `once`, the only question is for one solution of this model, or for the best."""
        super().__init__(solver, model)
        self._only_question = model if once else None
        self._cost: Expression | None = None
        self._engine: SatEngine | None = None
        self._waiting: list[Constraint] = []
        self._relay = Relay()

    def add(self, *constraints: Constraint) -> None:
        super().add(*constraints)
        self._waiting += constraints

    def solve(self, deadline: Deadline, assumptions: Sequence[Constraint] = (), budget: float = math.inf) -> Any:
        self.solver.load(deadline)
        relay = self._relay = Relay()
        # The engine is put back only if it is whole, so a question that is stopped half way costs a new translation.
        engine, waiting, self._engine, self._waiting = self._engine, self._waiting, None, []

        def work() -> None:
            ready = self._updated(engine, waiting, deadline) if engine else self._started(deadline)
            with deadline.timing("translation"):
                if self._cost is not None:
                    deadline.progress.raise_bound(ready.encoding.flat.least_value(self._cost))
                    self._cost = None
                literals = list(map(ready.encoding.assumed, assumptions))
                ready.add_new_clauses()
            cnf = ready.encoding.cnf
            deadline.stats.update(variables=cnf.variables, clauses=len(cnf.clauses))
            try:
                row = (None if engine else ready.follow(self.model.hint, literals)) or ready.solve(literals, budget)
                if row is None:
                    core = {FALSE} if FALSE in literals else set(ready.pysat.get_core() or ())
                    self.core = [place for place, literal in enumerate(literals) if literal in core]
            finally:
                ready.report(deadline)
                self._engine = ready
            relay.emit(row)

        (row,) = relay.run(work, deadline)
        return row

    def _started(self, deadline: Deadline) -> SatEngine:
        encoding = self.solver.encode(
            self._only_question or self.model, deadline, self._check, self._only_question is not None
        )
        engine: SatEngine = self.solver.start(encoding, self._check)
        return engine

    def _updated(self, engine: SatEngine, constraints: Sequence[Constraint], deadline: Deadline) -> SatEngine:
        with deadline.timing("translation"):
            for constraint in constraints:
                engine.encoding.require(constraint)
        return engine

    def _check(self) -> None:
        """The engine outlives each question, and each question has its own thread."""
        self._relay.check()

    def improve(
        self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()
    ) -> Iterator[ValueTuple]:
        self._cost = cost  # its implied bound is known once the model is translated
        return self.bisect(deadline, cost, assumptions)

    def close(self) -> None:
        if self._engine is not None:
            self._engine.close()
            self._engine = None
