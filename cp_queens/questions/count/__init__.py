"""`count`."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from os import PathLike
from typing import Any

from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.questions.count.checkpoint import Checkpoint
from cp_queens.questions.count.cluster import Cluster, is_client
from cp_queens.questions.count.counters import Classes, Projections, fixed_points
from cp_queens.questions.count.fingerprint import fingerprint
from cp_queens.questions.count.pools import CubeWorkers, Processes, Threads, cores
from cp_queens.questions.count.tally import Progress, Tally
from cp_queens.questions.results import CountResult
from cp_queens.questions.session import Session, TimeLimit, projection, require_choice, require_model
from cp_queens.solvers.compiled import Compiled
from cp_queens.solvers.contract import Solver, parts
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.registry import as_solver
from cp_queens.solvers.running.deadline import Deadline, Trial

MAX_WORKERS = 1024
SOLO_SECONDS = 0.3
"""A count that one process finishes in this time is not worth starting others for."""


def count(
    model: Model,
    *,
    solver: Any = "auto",
    time_limit: TimeLimit = None,
    over: Iterable[str] | None = None,
    optimal: bool | None = None,
    unique: bool = False,
    workers: int = 1,
    checkpoint: str | PathLike[str] | None = None,
    executor: Any = None,
    progress: Progress | None = None,
) -> CountResult:
    """The number of solutions. A count that is cut short is a lower bound, and is marked incomplete.

    `unique` counts boards up to rotation and reflection. With `workers`, a `checkpoint` file, an `executor` (from
    `concurrent.futures`, or a Dask client) or a `progress(finished, total)` function, it is split into cubes.
    """
    require_choice(require_model(model), optimal)
    names = projection(model, over)
    if unique and (model.board is None or (names is not None and not model.board.names <= set(names))):
        raise ModelError("counting unique boards needs a model with a board, and `over` must keep its variables")
    if not 1 <= as_int(workers, "workers") <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor must be a concurrent.futures.Executor or a Dask client, not {executor!r:.60}")
    session = Session(as_solver(solver), time_limit)
    counter = Counter(session.solver, session.deadline, workers, checkpoint, executor, progress)
    with session.running():
        plain = session.satisfaction_model(model, optimal)
        with session.working(plain):
            counter.run(plain, names, unique)
    return session.deliver(CountResult(count=-(-counter.total // counter.divisor), **session.measured()))


@dataclass
class Counter:
    """At every moment, `total / divisor` is a lower bound on the answer."""

    solver: Solver
    deadline: Deadline
    workers: int
    checkpoint: str | PathLike[str] | None
    executor: Any
    progress: Progress | None
    total: int = 0
    divisor: int = 1

    def run(self, model: Model, names: Sequence[str] | None, unique: bool) -> None:
        if not self.solver.complete:
            raise LimitError("it is not a complete solver, so it cannot count")
        split = self.workers > 1 or any(each is not None for each in (self.checkpoint, self.executor, self.progress))
        if split or unique or names is not None:
            self.solver = self.solver.for_counting(model, names, self.deadline)
        burnside = fixed_points(model, self.deadline) if unique else None
        self.divisor = 8 if burnside else 1
        question = self.solver
        if unique and not burnside:
            question = Classes(self.solver, model)
        elif names is not None and not unique:
            question = Projections(self.solver, names)
        if split:
            self._count_in_cubes(model, question)
        else:
            self._count(model, question, self.deadline)
        stats = dict(self.deadline.stats)
        for weight, fixed in burnside or ():
            self._count(fixed, Compiled() if isinstance(self.solver, Compiled) else self.solver, self.deadline, weight)
        self.deadline.stats = stats

    def _count(self, model: Model, question: Solver, deadline: Deadline, weight: int = 1) -> None:
        for part in parts(question.count(model, deadline)):
            self.total += weight * int(part)

    def _count_in_cubes(self, model: Model, question: Solver) -> None:
        deadline = self.deadline
        in_processes = self.workers > 1 and self.executor is None and not question.releases_gil
        if in_processes and self.checkpoint is None and self._finishes_alone(model, question):
            return
        with ExitStack() as stack:
            file = None
            if self.checkpoint is not None:
                identity = fingerprint(model, question, deadline)
                file = Checkpoint(self.checkpoint, identity, lambda: question.cubes(model, deadline))
                stack.callback(file.close)
            tally = Tally(file.cubes if file else question.cubes(model, deadline), file, deadline)
            deadline.stats.update(cubes=len(tally.cubes), **({"resumed": len(tally.finished)} if file else {}))
            try:
                if not tally.is_done:
                    tally.run(self._pool(model, question, in_processes), self.progress)
            finally:
                self.total = tally.total if tally.is_done else max(self.total, tally.total)

    def _finishes_alone(self, model: Model, question: Solver) -> bool:
        clock = Trial(SOLO_SECONDS, self.deadline)
        try:
            self._count(model, question, clock)
            self.deadline.statistics.merge(clock.statistics)
            return True
        except TimeoutError:
            self.deadline.check()
            return False

    def _pool(self, model: Model, question: Solver, in_processes: bool) -> CubeWorkers:
        if is_client(self.executor):
            return Cluster(self.executor, model, question)
        if self.executor is not None:
            size = self.workers if self.workers > 1 else getattr(self.executor, "_max_workers", cores())
            return CubeWorkers(self.executor, size, model, question)
        if in_processes:
            return Processes(self.workers, model, question)
        if question.releases_gil and model.variables:  # an empty cube loads the kernel once, off the clock
            list(question.count_cubes(model, [Cube(((0, model.variables[0].domain[0] - 1),))], self.deadline))
        return Threads(self.workers, model, question)
