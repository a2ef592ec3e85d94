"""Picks the solver that suits the model and the question."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.contract import GaveUp, Solver, parts
from cp_queens.solvers.cpsat import CpSat
from cp_queens.solvers.deadline import Deadline
from cp_queens.solvers.sat import Sat

Question = Literal["solve", "improve", "list", "count"]


def candidates(model: Model, question: Question, deadline: Deadline) -> Iterator[Solver]:
    if question == "list":
        yield Backtrack()
    yield from (CpSat(), Sat()) if question == "improve" else (Sat(), CpSat())
    yield Backtrack()


@dataclass(frozen=True)
class Auto(Solver):
    """Picks the solver that suits the model and the question."""

    name = "auto"

    def _first_to_answer(
        self, model: Model, question: Question, deadline: Deadline, ask: Callable[[Solver], Iterable[Any]]
    ) -> Iterator[Any]:
        """A solver refuses or gives up before it yields anything, so the next can take over."""
        refusals = {}
        for solver in candidates(model, question, deadline):
            try:
                solver.admit(model)
                deadline.picked = solver.label
                deadline.stats.clear()
                yield from ask(solver)
                return
            except (LimitError, GaveUp) as error:
                refusals[solver.name] = f"{solver.name}: {error}"
        raise LimitError(f"no solver can ({'; '.join(refusals.values())})")

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return self._first_to_answer(model, "list", deadline, lambda s: s.solutions(model, deadline))

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Any]:
        return self._first_to_answer(model, "list", deadline, lambda s: s.project(model, names, deadline))

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return self._first_to_answer(model, "count", deadline, lambda s: parts(s.count(model, deadline)))

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Any]:
        return self._first_to_answer(model, "improve", deadline, lambda s: s.improve(model, deadline))

    def solve(self, model: Model, deadline: Deadline) -> Any:
        return next(self._first_to_answer(model, "solve", deadline, lambda s: [s.solve(model, deadline)]))

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Any:
        return next(self._first_to_answer(model, "solve", deadline, lambda s: [s.sample(model, seed, deadline)]))
