"""Where tasks run: our threads, our processes, or an executor of the caller's."""

import os
import pickle
import signal
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.questions.count import tasks
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.running.deadline import Deadline


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class CubeWorkers:
    """An executor that is not ours. A task that has started there cannot be stopped, but heeds the time limit."""

    task: Callable[..., bytes] = staticmethod(tasks.run_packed)

    def __init__(self, executor: Executor, workers: int, model: Model, solver: Solver) -> None:
        import cloudpickle  # unlike pickle, it carries lambdas, and classes from a user's file

        self.executor, self.workers = executor, workers
        try:
            self._job = cloudpickle.dumps((model, solver))
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                f"the model or solver cannot be sent to another process ({error}); use one worker"
            ) from None

    def capacity(self) -> int:
        """How many tasks to keep in flight. Each worker has a second one waiting, so it never waits for us."""
        return 2 * self.workers

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Future[Any]:
        return self.executor.submit(self.task, self._job, pickle.dumps(cubes), seconds)

    def outcome(self, future: Future[Any]) -> tasks.Outcome:
        return pickle.loads(future.result())  # type: ignore[no-any-return]

    def stop(self) -> None:
        """Ask the running tasks to return what they have."""

    def close(self) -> None:
        """Give back what we started."""


class Threads(CubeWorkers):
    def __init__(self, workers: int, model: Model, solver: Solver) -> None:
        self.executor, self.workers, self._model, self._solver = ThreadPoolExecutor(workers), workers, model, solver
        self._deadlines: dict[Future[Any], Deadline] = {}

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Future[Any]:
        deadline = Deadline(min(seconds, 1e9))  # finite, so that a user's solver is watched and can be stopped
        future = self.executor.submit(tasks.run, self._model, self._solver, cubes, deadline)
        self._deadlines[future] = deadline
        return future

    def outcome(self, future: Future[Any]) -> tasks.Outcome:
        del self._deadlines[future]
        return future.result()  # type: ignore[no-any-return]

    def stop(self) -> None:
        for deadline in self._deadlines.values():
            deadline.stop()

    def close(self) -> None:
        self.stop()
        self.executor.shutdown(wait=False, cancel_futures=True)


class Processes(CubeWorkers):
    """Loky's processes, unlike the standard library's, need no `__main__` guard and can be killed."""

    def __init__(self, workers: int, model: Model, solver: Solver) -> None:
        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        self._stopped = get_context().Semaphore(0)
        executor = ProcessPoolExecutor(workers, initializer=_obey, initargs=(self._stopped, os.getpid()))
        super().__init__(executor, workers, model, solver)

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Future[Any]:
        if not hasattr(signal, "pthread_sigmask"):
            return super().submit(cubes, seconds)
        # Workers start here and inherit the mask, so a Ctrl-C while they start up prints no traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            return super().submit(cubes, seconds)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def stop(self) -> None:
        for _ in range(self.workers):
            self._stopped.release()

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)  # type: ignore[call-arg]


def _obey(stopped: Any, parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, stop when it says so, and do not outlive it."""

    def watch() -> None:
        told = False
        while os.getppid() == parent:
            told = told or stopped.acquire(False)
            for deadline in list(tasks.running) if told else ():
                deadline.stop()
            time.sleep(0.05)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
