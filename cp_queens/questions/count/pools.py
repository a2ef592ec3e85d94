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
from cp_queens.questions.count.counters import Countable
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.interrupts import ctrl_c_blocked
from cp_queens.solvers.running.programs import stop_programs


def cores() -> int:
    """How many cores this process may use. A container's quota counts."""
    from loky import cpu_count

    return int(cpu_count())


class CubeWorkers:
    """Runs tasks on an executor. A task that has started on the caller's executor stops only at the time limit."""

    task: Callable[..., bytes] = staticmethod(tasks.run_packed)

    def __init__(self, executor: Executor, workers: int, model: Model, counted: Countable) -> None:
        import cloudpickle  # unlike pickle, it carries lambdas, and classes from a user's file

        self.executor, self.workers = executor, workers
        try:
            self._job = cloudpickle.dumps((model, counted))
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
        """End the workers that we started."""


class Threads(CubeWorkers):
    def __init__(self, workers: int, model: Model, counted: Countable) -> None:
        self.executor, self.workers, self._model, self._counted = ThreadPoolExecutor(workers), workers, model, counted
        self._deadlines: dict[Future[Any], Deadline] = {}

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Future[Any]:
        deadline = Deadline(min(seconds, 1e9))  # finite, because only then can a user's solver be stopped
        future = self.executor.submit(tasks.run, self._model, self._counted, cubes, deadline)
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

    def __init__(self, workers: int, model: Model, counted: Countable) -> None:
        from multiprocessing import resource_tracker

        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        if os.name == "posix":
            resource_tracker.ensure_running()  # starting it unblocks Ctrl-C, so that must not happen in `submit`
        self._stopped = get_context().Semaphore(0)
        executor = ProcessPoolExecutor(workers, initializer=_follow_parent, initargs=(self._stopped, os.getpid()))
        super().__init__(executor, workers, model, counted)

    def submit(self, cubes: Sequence[Cube], seconds: float) -> Future[Any]:
        with ctrl_c_blocked():  # workers start here, and inherit the block
            return super().submit(cubes, seconds)

    def stop(self) -> None:
        for _ in range(self.workers):
            self._stopped.release()

    def close(self) -> None:
        self.executor.shutdown(kill_workers=True)  # type: ignore[call-arg]


def _follow_parent(stopped: Any, parent: int) -> None:
    """In a worker: leave Ctrl-C to the parent, stop when it says so, and do not outlive it."""

    import psutil

    def watch() -> None:
        told = False
        # On Windows, the parent's number stays the same after it has died.
        while os.getppid() == parent and psutil.pid_exists(parent):
            told = told or stopped.acquire(False)
            for deadline in list(tasks.running) if told else ():
                deadline.stop()
            time.sleep(0.05)
        stop_programs(psutil.Process().children(recursive=True))
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
