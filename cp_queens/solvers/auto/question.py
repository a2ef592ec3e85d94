"""The question that all members work on, and the one form of their answers."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver, count_in_parts
from cp_queens.solvers.found import Found, as_solution

Task = Literal["solve", "sample", "list", "count", "session"]
"""To solve is to find one solution, or the best. A session is a series of questions about one model."""


class Answer(NamedTuple):
    score: int
    """Higher is better. It is the number of solutions so far in a list or a count, and otherwise minus the cost."""
    solution: Found = ()
    """An answer of a count has no solution."""


@dataclass(frozen=True)
class Question:
    task: Task
    model: Model
    names: Sequence[str] | None = None
    """For a list or a count: the declarations on which two solutions must differ."""
    seed: int = 0

    @property
    def needs_one_answer(self) -> bool:
        return self.task in ("solve", "sample") and self.model.objective is None

    def answers(self, solver: Solver, deadline: Deadline) -> Generator[Answer, None, None]:
        """Put the question to one solver. Its answers have rising scores."""
        model = self.model
        if self.task == "solve":
            yield from _solve(model, solver, deadline)
        elif self.task == "sample":
            if (found := solver.sample(model, self.seed, deadline)) is not None:
                yield Answer(0, found)
        elif self.task == "count":
            yield from map(Answer, accumulate(count_in_parts(solver, model, self.names, deadline)))
        else:
            assert self.names is not None
            for number, found in enumerate(solver.project(model, self.names, deadline), 1):
                yield Answer(number, found)


def _solve(model: Model, solver: Solver, deadline: Deadline) -> Generator[Answer, None, None]:
    """The solver starts from the incumbent, if there is one."""
    if incumbent := deadline.progress.incumbent:
        model = model.copy()
        model.hint = dict(zip(model.variables, incumbent.values))
    if (cost := model.cost) is None:
        if (found := solver.solve(model, deadline)) is not None:
            yield Answer(0, found)
        return
    for found in solver.improve(model, deadline):
        solution = as_solution(model, found)
        yield Answer(-solution[cost], solution.flat)
