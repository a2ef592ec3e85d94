"""A count that is split into cubes, for workers, a checkpoint, an executor or a progress bar."""

import warnings
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.questions.count.checkpoint import Checkpoint
from cp_queens.questions.count.cluster import Cluster, is_client
from cp_queens.questions.count.counters import Countable
from cp_queens.questions.count.fingerprint import fingerprint
from cp_queens.questions.count.pools import CubeWorkers, Processes, Threads
from cp_queens.questions.count.tally import ProgressCallback, Tally
from cp_queens.questions.solve import MAX_WORKERS
from cp_queens.runtime.deadline import Attempt, Deadline
from cp_queens.runtime.processes.workers import cores
from cp_queens.solvers.contract import Solver, parts
from cp_queens.solvers.cubes import Cube

if TYPE_CHECKING:
    from distributed import Client

SOLO_SECONDS = 0.3
"""A count that one process finishes in this time is not worth starting others for."""


@dataclass
class SplitCount:
    """How the caller wants a count to be split, and its total so far."""

    solver: Solver
    """The solver that the caller asked for. It may hand the count to another."""
    workers: int | None
    """None stands for all cores. Finding their number takes a slow import, which a quick count does without."""
    checkpoint: str | PathLike[str] | None
    executor: "Executor | Client | None"
    progress: ProgressCallback | None
    total: int = 0
    """The count, or a lower bound on it if `run` was cut short."""

    def __post_init__(self) -> None:
        if self.workers is not None and not 1 <= as_int(self.workers, "workers") <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {self.workers}")
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError(
                f"executor must be a concurrent.futures.Executor or a Dask client, not {self.executor!r:.60}"
            )

    @property
    def is_needed(self) -> bool:
        return self.workers != 1 or any(each is not None for each in (self.checkpoint, self.executor, self.progress))

    @property
    def is_required(self) -> bool:
        """Whether even a quick count must be split: the caller has asked for a file, an executor or only progress."""
        wants_only_progress = self.progress is not None and self.workers == 1
        return self.checkpoint is not None or self.executor is not None or wants_only_progress

    def run(self, model: Model, counted: Countable, deadline: Deadline) -> None:
        needs_processes = self.executor is None and not counted.releases_gil
        if needs_processes and not self.is_required and self._finishes_alone(model, counted, deadline):
            return
        with ExitStack() as stack:
            file = None
            if self.checkpoint is not None:
                identity = fingerprint(model, counted, deadline)
                file = Checkpoint(self.checkpoint, identity, lambda: counted.cubes(model, deadline))
                stack.enter_context(closing(file))
            tally = Tally(file.cubes if file else counted.cubes(model, deadline), file, deadline)
            deadline.stats["cubes"] = len(tally.cubes)
            if file:
                deadline.stats["resumed"] = len(tally.finished)
            try:
                if not tally.is_done:
                    pool = self._start_workers(model, counted, tally.cubes[0], needs_processes, deadline)
                    tally.run(pool, self.progress)
            finally:
                self.total = tally.total if tally.is_done else max(self.total, tally.total)

    def _finishes_alone(self, model: Model, counted: Countable, deadline: Deadline) -> bool:
        trial = Attempt(SOLO_SECONDS, deadline)
        try:
            for part in parts(counted.count(model, trial)):
                self.total += int(part)
        except TimeoutError:
            deadline.check()
            return False
        deadline.stats.merge(trial.stats)
        return True

    def _start_workers(
        self, model: Model, counted: Countable, sample: Cube, needs_processes: bool, deadline: Deadline
    ) -> CubeWorkers:
        workers = self.workers or cores()
        if self.executor is not None or (needs_processes and workers > 1):
            if (pool := self._elsewhere(model, counted, workers, deadline)) is not None:
                return pool
            workers = workers if counted.releases_gil else 1
        if counted.releases_gil and model.variables:  # an empty cube loads the kernel once, outside the time limit
            empty = sample._replace(pins=(*sample.pins, (0, model.variables[0].domain[0] - 1)))
            list(counted.count_cubes(model, [empty], deadline))
        return Threads(workers, model, counted)

    def _elsewhere(self, model: Model, counted: Countable, workers: int, deadline: Deadline) -> CubeWorkers | None:
        """Workers outside this process, or None if the count must stay here."""
        if (job := self._packed(model, counted, deadline)) is None:
            deadline.stats["workers"] = "this process only, because the model has Python code that cannot be sent"
            if self.executor is not None and not isinstance(self.executor, ThreadPoolExecutor):
                warnings.warn(f"the count runs in {deadline.stats['workers']}", stacklevel=5)
            return None
        if self.executor is None:
            return pool if (pool := Processes(workers, job)).workers else None
        if is_client(self.executor):
            return Cluster(self.executor, job)
        size = self.workers if self.workers != 1 else getattr(self.executor, "_max_workers", None)
        return CubeWorkers(self.executor, size or cores(), job)

    def _packed(self, model: Model, counted: Countable, deadline: Deadline) -> bytes | None:
        """The job for another process, or None if the user's code in the model cannot be sent as tables."""
        from cp_queens.solvers.portable import portable, takes_tables

        with deadline.timing("translation"):
            job = portable((model, counted), model, deadline if takes_tables(self.solver) else None).data
        deadline.check()
        return job
