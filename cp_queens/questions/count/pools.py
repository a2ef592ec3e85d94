"""Where tasks run: our threads, our processes, or an executor of the caller's."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from cp_queens.modelling.model import Model
from cp_queens.questions.count import tasks
from cp_queens.questions.count.counters import Countable
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.programs import close_all
from cp_queens.runtime.processes.workers import Worker, WorkerEnded, start_workers
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.found import SolverError

Task = Future[Any]
"""A task that has been handed out. Only the pool that runs it knows the form of its result."""


class CubeWorkers:
    """Runs tasks on an executor. A task that has started on the caller's executor stops only at the time limit."""

    task: Callable[..., bytes | str | None] = staticmethod(tasks.run_packed)

    def __init__(self, executor: Executor, workers: int, job: bytes) -> None:
        """`job` is the pickle of the model and of what is counted."""
        self.executor, self.workers, self._job = executor, workers, job

    def capacity(self) -> int:
        """How many tasks to keep in flight. Each worker has a second one waiting, so it never waits for us."""
        return 2 * self.workers

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Task:
        return self.executor.submit(self.task, self._job, pickle.dumps(cubes), seconds)

    def outcome(self, future: Task) -> tasks.Outcome:
        return pickle.loads(future.result())  # type: ignore[no-any-return]

    def stop(self) -> None:
        """Ask the running tasks to return what they have."""

    def close(self) -> None:
        """End the workers that we started."""


class Threads(CubeWorkers):
    """Runs tasks in our own threads, which share the model."""

    def __init__(self, workers: int, model: Model, counted: Countable) -> None:
        self.executor, self.workers, self._model, self._counted = ThreadPoolExecutor(workers), workers, model, counted
        self._deadlines: dict[Task, Deadline] = {}

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Task:
        deadline = Deadline(min(seconds, 1e9))  # finite, because only then can a user's solver be stopped
        future = self.executor.submit(tasks.run, self._model, self._counted, cubes, deadline)
        self._deadlines[future] = deadline
        return future

    def outcome(self, future: Task) -> tasks.Outcome:
        del self._deadlines[future]
        return future.result()  # type: ignore[no-any-return]

    def stop(self) -> None:
        for deadline in self._deadlines.values():
            deadline.stop()

    def close(self) -> None:
        self.stop()
        self.executor.shutdown(wait=False, cancel_futures=True)


class Processes(CubeWorkers):
    """Each of our threads hands its tasks to a worker process. The system may allow fewer workers, or none."""

    def __init__(self, workers: int, job: bytes) -> None:
        self._all = start_workers(workers, lambda: Worker(f"{tasks.__name__}:serve", job))
        super().__init__(ThreadPoolExecutor(workers), len(self._all), job)
        self._idle, self._deadline = SimpleQueue[Worker](), Deadline()
        for worker in self._all:
            self._idle.put(worker)

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Task:
        return self.executor.submit(self._ask, cubes, seconds)

    def _ask(self, cubes: Sequence[Cube], seconds: float) -> object:
        worker = self._idle.get()
        try:
            worker.send((cubes, seconds))
            return worker.receive(self._deadline.check)
        except WorkerEnded as ending:
            raise SolverError(f"a worker {ending}") from None
        finally:
            self._idle.put(worker)

    def outcome(self, future: Task) -> tasks.Outcome:
        return future.result()  # type: ignore[no-any-return]

    def stop(self) -> None:
        for worker in self._all:
            worker.send(None)

    def close(self) -> None:
        self._deadline.stop()
        self.executor.shutdown(wait=False, cancel_futures=True)
        close_all(self._all)
