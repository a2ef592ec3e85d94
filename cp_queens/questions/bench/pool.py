"""The benchmark's side of its workers: starts them, hands out jobs, and ends them."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe, wait
from time import monotonic
from typing import TypeVar, cast

from cp_queens.questions.bench.records import Record
from cp_queens.questions.bench.worker import Job

T = TypeVar("T")

EXIT_SECONDS = 0.5
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS")


class Worker:
    def __init__(self, solver: str, task: str) -> None:
        self.solver, self.task = solver, task
        self.connection, theirs = Pipe()
        program = (
            f"import sys; sys.path[:] = {[str(folder) for folder in sys.path]!a}; "
            f"from cp_queens.questions.bench.worker import serve; serve({theirs.fileno()}, {solver!a}, {task!a})"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-u", "-c", program],
            env={**os.environ, **dict.fromkeys(THREADS, "1"), "PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            stdout=2,  # what a solver prints must not end up among the results
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # Ctrl-C goes to the benchmark alone, which then closes the connection
        )
        theirs.close()

    def end(self, seconds: float) -> None:
        """A worker kills its run when the connection closes. One that does not notice is loading, and has no run."""
        self.connection.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(max(seconds, 0))
        self.process.kill()
        self.process.wait()


class RunWorkers:
    """Each solver has workers of its own, so that no run's memory includes another solver's libraries."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._workers: list[Worker] = []

    def run(self, jobs: Iterable[tuple[T, str, Job]]) -> Iterator[tuple[T, Record]]:
        """Each job comes with a tag and its solver's name. Yield the tag and the outcome as each ends."""
        busy: dict[Connection, tuple[T, Worker]] = {}
        for tag, solver, job in jobs:
            fitting = (each for each in self._workers if (each.solver, each.task) == (solver, job.question.task))
            idle = (each for each in fitting if each.connection not in busy)
            if (worker := next(idle, None)) is None:
                self._workers.append(worker := Worker(solver, job.question.task))
            with suppress(ConnectionError):  # a dead worker is found out when its answer is read
                worker.connection.send(job)
            busy[worker.connection] = tag, worker
            if len(busy) == self.size:
                yield self._next(busy)
        while busy:
            yield self._next(busy)

    def _next(self, busy: dict[Connection, tuple[T, Worker]]) -> tuple[T, Record]:
        tag, worker = busy.pop(cast(Connection, wait(list(busy))[0]))
        try:
            return tag, worker.connection.recv()
        except (EOFError, ConnectionError):
            worker.end(EXIT_SECONDS)
            self._workers.remove(worker)
            return tag, {"status": "crashed", "error": f"its worker exited with code {worker.process.returncode}"}

    def close(self) -> None:
        for worker in self._workers:
            worker.connection.close()
        latest = monotonic() + EXIT_SECONDS
        for worker in self._workers:
            worker.end(latest - monotonic())
