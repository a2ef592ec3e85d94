"""A process that loads one solver's libraries once, then forks and supervises a fresh process for each run.

Forking takes milliseconds, where starting Python and importing OR-Tools takes a second. The worker is started
as a program of its own, and not by `multiprocessing`, so that it never imports the caller's main module.
"""

import gc
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from time import monotonic
from typing import Any, NoReturn

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.files import describe_error
from cp_queens.questions.bench.measure import Question, load_libraries, measure, warm_up
from cp_queens.questions.bench.records import Record
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.stopwatch import Phase

POLL_SECONDS = 0.02
GRACE_SECONDS = 1.0
"""A run may take this long past its time limit to stop by itself and report its counters."""
SETUP_SECONDS = 10.0
"""How much longer than the time limit it may take to unpack the model and warm up."""
LOADING_SECONDS = 300.0
MEGABYTE = 2**20


@dataclass(frozen=True)
class Job:
    model: bytes
    solver: bytes
    question: Question
    path: list[str]
    """The folders that hold the modules which the model and the solver refer to."""


def pack(thing: Any, name: str) -> bytes:
    import cloudpickle

    try:
        return cloudpickle.dumps(thing)  # type: ignore[no-any-return]
    except Exception as error:
        raise InputError(f"{name} cannot be sent to another process: {describe_error(error)}") from error


def serve(descriptor: int, solver: str, task: str) -> NoReturn:
    """Answer jobs until the benchmark closes the connection."""
    benchmark = Connection(descriptor)
    load_libraries(solver, task)
    gc.freeze()  # a collection in the child would otherwise copy every page of the libraries
    with suppress(EOFError, ConnectionError):
        while True:
            benchmark.send(_isolated(benchmark.recv(), benchmark))
    os._exit(0)  # the benchmark is waiting, and unloading the libraries is slow


def _isolated(job: Job, benchmark: Connection) -> Record:
    reader, writer = Pipe(duplex=False)
    if (pid := os.fork()) == 0:
        benchmark.close()
        _run(job, writer)
    writer.close()
    with suppress(OSError):
        os.setpgid(pid, pid)  # both sides do this, because either may get there first
    try:
        outcome = _supervise(pid, job.question, reader, benchmark)
    finally:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
        _, status, usage = os.wait4(pid, 0)
        reader.close()
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / MEGABYTE
    if peak > job.question.memory_limit_mb:
        outcome = {"status": "out of memory"}
    elif outcome is None:
        code = os.waitstatus_to_exitcode(status)
        how = f"exited with code {code}" if code >= 0 else f"was killed by signal {-code} ({signal.strsignal(-code)})"
        outcome = {"status": "crashed", "error": f"the process {how}"}
    return {**outcome, "peak_memory_mb": round(peak, 1)}


def _supervise(pid: int, question: Question, run: Connection, benchmark: Connection) -> Record | None:
    """The run's outcome, or None if it died. The limits are kept from outside, where no solver can block them."""
    import psutil

    process, end = psutil.Process(pid), monotonic() + question.time_limit + SETUP_SECONDS
    while True:
        ready = wait([run, benchmark], POLL_SECONDS)
        if benchmark in ready:
            raise EOFError
        if ready:
            try:
                message: Record | float = run.recv()
            except (EOFError, OSError):
                return None
            if isinstance(message, dict):
                return message
            end = monotonic() + message + GRACE_SECONDS
        elif monotonic() > end:
            return {"status": "timeout", "error": "it was killed, because it did not stop by itself"}
        with suppress(psutil.Error):
            if process.memory_info().rss > question.memory_limit_mb * MEGABYTE:
                return {"status": "out of memory"}


def _run(job: Job, supervisor: Connection) -> NoReturn:
    """Send the seconds that are left whenever the clock starts, and at last the outcome."""
    try:
        os.setpgid(0, 0)
        sys.path += job.path
        solver, model = pickle.loads(job.solver), pickle.loads(job.model)
        warm_up(solver, job.question)
        supervisor.send(job.question.time_limit)
        supervisor.send(measure(model, solver, job.question, SupervisedDeadline(job.question.time_limit, supervisor)))
    except BaseException as error:
        supervisor.send({"status": "crashed", "error": describe_error(error)})
    finally:
        os._exit(0)


class SupervisedDeadline(Deadline):
    """A model may need a kernel that no warm-up compiled. The supervisor must not count that time either."""

    def __init__(self, seconds: float, supervisor: Connection) -> None:
        super().__init__(seconds)
        self._supervisor = supervisor

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        if phase == "loading":
            self._supervisor.send(LOADING_SECONDS)
        try:
            with super().timing(phase):
                yield
        finally:
            if phase == "loading":
                self._supervisor.send(self.remaining)
