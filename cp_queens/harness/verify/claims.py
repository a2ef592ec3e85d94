"""The ways in which `verify` calls `solve`, and all that a solver claims in such a call."""

import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from cp_queens.harness.verify.cases import Case
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.solve import solve
from cp_queens.questions.stopping import objective_bound
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver

GAPS = (0, 0, 0.1, 0.5)

Row = tuple[int, ...]
"""A solution, as one value for each variable."""


class Claims(NamedTuple):
    question: str
    """How a message about this call begins. It is empty for a plain call."""
    solution: Row | None
    is_complete: bool
    """Whether the solution is said to be the best, or else that there is none."""
    bounds: list[Objective]
    """Each bound that was reported, on the way or at the end."""
    seconds: float


def solves(solver: Solver, case: Case, model: Model, every_question: bool, limit: float | None) -> Iterator[Claims]:
    """The first call is the main one. A gap or a short time limit may stop the last call early."""
    chance = random.Random(case.number)
    hint = _random_hint(case, chance)
    if not every_question:
        yield _claims(solver, model, limit, **chance.choice([{}, {"hint": hint}]))
        return
    yield (plain := _claims(solver, model, limit))
    yield _claims(solver, model, limit, hint=hint)
    if model.objective is not None and chance.random() < 0.5:
        yield _claims(solver, model, limit, gap=chance.choice(GAPS))
    elif model.objective is not None or chance.random() < 0.1:
        short = plain.seconds * chance.random()
        yield _claims(solver, model, short)._replace(question=f"with time_limit={short:.2g}, ")


def _random_hint(case: Case, chance: random.Random) -> dict[str, object]:
    """The planted solution, which is seldom the best; or random values for some variables, which may be no solution."""
    if case.planted and chance.random() < 0.5:
        return {name: case.planted[name] for name in case.domains}
    # Each variable has its own random numbers, so its hint stays the same when shrinking drops another variable.
    own = {name: random.Random(f"{case.number} {name}") for name in case.domains}
    return {name: each.choice(case.domains[name] or (0, 1)) for name, each in own.items() if each.random() < 0.7}


def _claims(solver: Solver, model: Model, time_limit: float | None, **options: Any) -> Claims:
    deadline = _BoundRecorder(model, time_limit)
    result = solve(model, solver=solver, time_limit=deadline, on_solution=deadline.note_solution, **options)
    deadline.note_bound()
    bounds = [bound for bound in dict.fromkeys([*deadline.bounds, result.bound]) if bound is not None]
    question = "".join(f"with {name}={value}, " for name, value in options.items())
    solution = None if result.solution is None else result.solution.flat
    return Claims(question, solution, result.complete, bounds, result.seconds)


class _BoundRecorder(Deadline):
    """A run can end at any check of its deadline. So this notes the bound that a user would get at each check."""

    def __init__(self, model: Model, seconds: float | None) -> None:
        super().__init__(seconds)
        self.bounds: list[Objective | None] = []
        self._model = model
        self._best: Objective | None = None
        self._noted: object = None

    def check(self) -> None:
        self.note_bound()
        super().check()

    def note_solution(self, solution: Solution) -> None:
        self._best = self._model.objective_in(solution)
        self.note_bound()

    def note_bound(self) -> None:
        if (now := (self.progress.bound, self.progress.settled, self._best)) != self._noted:
            self._noted = now
            self.bounds.append(objective_bound(self._model, self, self._best))
