"""`count`."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from os import PathLike
from typing import TYPE_CHECKING

from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.questions.count.counters import Classes, Countable, Projections, fixed_points
from cp_queens.questions.count.splitting import SplitCount
from cp_queens.questions.count.tally import ProgressCallback
from cp_queens.questions.over import Over, projection
from cp_queens.questions.results import CountResult
from cp_queens.questions.session import Session, TimeLimit, require_choice, require_model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.compiled.solver import Compiled
from cp_queens.solvers.contract import Solver, parts
from cp_queens.solvers.registry import SolverChoice, as_solver

if TYPE_CHECKING:
    from distributed import Client


def count(
    model: Model,
    *,
    solver: SolverChoice = "auto",
    time_limit: TimeLimit = None,
    over: Over = None,
    optimal: bool | None = None,
    unique: bool = False,
    workers: int | None = 1,
    checkpoint: str | PathLike[str] | None = None,
    executor: "Executor | Client | None" = None,
    progress: ProgressCallback | None = None,
) -> CountResult:
    """The number of solutions. A count that is cut short is a lower bound, and is marked incomplete.

    `unique` counts boards up to rotation and reflection. With `workers`, a `checkpoint` file, an `executor` (from
    `concurrent.futures`, or a Dask client) or a `progress(finished, total)` function, it is split into cubes.
    `workers=None` takes all cores.
    """
    require_choice(require_model(model), optimal)
    model, names = projection(model, over)
    if unique and (model.board is None or (names is not None and not model.board.names <= set(names))):
        raise ModelError("counting unique boards needs a model with a board, and `over` must keep its variables")
    session = Session(as_solver(solver), time_limit)
    solver, deadline = session.solver, session.deadline
    split = SplitCount(solver, workers, checkpoint, executor, progress)
    total, symmetries = 0, 1  # at every moment, (split.total + total) / symmetries is a lower bound on the answer
    with session.running():
        model = session.satisfaction_model(model, optimal)
        with session.working(model):
            if not solver.complete:
                raise LimitError("it is not a complete solver, so it cannot count")
            if split.is_needed or unique or names is not None:
                solver = solver.for_counting(model, names, deadline)
            counted: Countable = solver
            if burnside := fixed_points(model, deadline) if unique else None:
                symmetries = 8
            elif unique:
                counted = Classes(solver, model)
            elif names is not None:
                counted = Projections(solver, names)
            counts_the_same = not unique or (burnside is not None and names is None)
            if deadline.progress.count is not None and counts_the_same and not split.is_required:
                total = deadline.progress.count
            elif split.is_needed:
                split.run(model, counted, deadline)
            else:
                for part in parts(counted.count(model, deadline)):
                    total += int(part)
            if burnside:
                for part in _weighted_counts(burnside, solver, deadline):
                    total += part
    rounded_up = (split.total + total + symmetries - 1) // symmetries
    return session.deliver(CountResult(count=rounded_up, **session.measured()))


def _weighted_counts(models: Sequence[tuple[int, Model]], solver: Solver, deadline: Deadline) -> Iterator[int]:
    """The counts of the small models of Burnside's lemma, in parts. They stay out of the run's statistics."""
    statistics, deadline.stats = deadline.stats, Statistics()
    try:
        for weight, model in models:
            try:
                yield from (weight * int(part) for part in parts(solver.count(model, deadline)))
            except LimitError:  # they have tables, which the engines shift and halves refuse before they count
                yield from (weight * part for part in Compiled().count(model, deadline))
    finally:
        deadline.stats = statistics
