"""`sample`: solutions that are drawn uniformly at random."""

import random
from collections.abc import Iterator, Sequence
from contextlib import closing

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.over import Over, projection
from cp_queens.questions.session import Session, TimeLimit, require_choice, require_model
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp, SolutionSet
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.registry import SolverChoice, as_solver

MAX_VALUES = 20_000_000
"""The most values in all the samples, and in a list of all solutions to draw from."""
CHECKED = 1000
"""The oracle judges this many different samples. It takes far longer than to draw them."""


def sample(
    model: Model,
    k: int = 1,
    *,
    seed: int | None = None,
    solver: SolverChoice = "auto",
    time_limit: TimeLimit = None,
    over: Over = None,
    optimal: bool | None = None,
) -> list[Solution]:
    """`k` solutions. Each is drawn independently, with the same chance for every solution, so they can repeat.

    The list is empty if there is no solution. If neither a diagram nor a list of all solutions fits in the time and the
    memory, this raises `TimeoutError` or `LimitError`.
    """
    require_choice(require_model(model), optimal)
    if as_int(k, "the number of samples") < 0:
        raise InputError(f"the number of samples must be 0 or more, not {k}")
    if k > (most := _most_solutions(model)):
        raise LimitError(f"{k:,} samples of this model are more than the limit of {most:,}")
    chance = random.Random(None if seed is None else as_int(seed, "the seed"))
    session, (model, names) = Session(as_solver(solver), time_limit), projection(model, over)
    if not session.solver.complete:
        raise LimitError(f"{session.solver.name} is not a complete solver, so it cannot draw uniformly; try auto")
    try:
        with enforced(session.deadline):
            plain = session.satisfaction_model(model, optimal)
            drawn = [plain.solution(row) for row in _draw(session, plain, names, k, chance)]
            for solution in list(dict.fromkeys(drawn))[:CHECKED]:
                session.deadline.check()
                session.checked(plain, solution)
    except GaveUp as reason:
        raise TimeoutError(str(reason)) from None
    return drawn if names is None else [solution.project(names) for solution in drawn]


def _draw(
    session: Session, model: Model, names: Sequence[str] | None, k: int, chance: random.Random
) -> list[ValueTuple]:
    with session.working(model):
        if (diagram := session.solver.diagram(model, names, session.deadline)) is not None:
            return list(_from_diagram(diagram, k, chance))
    rows, most = list[ValueTuple](), _most_solutions(model)
    with closing(session.found(model, names)) as solutions:
        for solution in solutions:
            rows.append(solution.flat)
            if len(rows) > most:
                raise LimitError(f"the model has no diagram that fits, and more than {most:,} solutions to list")
    rows.sort(key=lambda row: row if names is None else model.solution(row).project(names).flat)  # so a seed repeats
    return [chance.choice(rows) for _ in range(k if rows else 0)]


def _from_diagram(diagram: SolutionSet, k: int, chance: random.Random) -> Iterator[ValueTuple]:
    for first in range(0, k if diagram.count else 0, diagram.batch):
        yield from diagram.solutions([chance.randrange(diagram.count) for _ in range(min(diagram.batch, k - first))])


def _most_solutions(model: Model) -> int:
    return MAX_VALUES // max(len(model.variables), 10)
