"""The two questions that marking puts to a solver."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.solve import solutions, solve
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.auto.solver import Auto
from cp_queens.solvers.registry import SolverChoice, one_thread


@dataclass(frozen=True)
class Asker:
    """`auto` takes over a model that `solver` refuses. Both methods raise `TimeoutError` at the deadline."""

    solver: SolverChoice
    deadline: Deadline = field(default_factory=Deadline)

    def listed(self, model: Model, names: Sequence[str], limit: int | None = None) -> list[Solution]:
        """The solutions that differ on the named variables."""

        def ask(solver: SolverChoice) -> list[Solution]:
            return list(solutions(model, solver=solver, over=names, limit=limit, time_limit=self._seconds))

        try:
            return ask(self.solver)
        except LimitError:
            return ask(Auto().plain())

    def one(self, model: Model) -> Solution | None:
        """A solution, the best if there is an objective; or None if there is none."""
        try:
            result = solve(model, solver=one_thread(self.solver), time_limit=self._seconds)
        except LimitError:
            result = solve(model, solver=Auto().plain(), time_limit=self._seconds)
        if not result.complete:
            raise TimeoutError("the time limit was reached")
        return result.solution

    @property
    def _seconds(self) -> float | None:
        return self.deadline.remaining if self.deadline.is_limited else None
