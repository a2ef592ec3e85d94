"""A process that loads one solver's libraries once, then forks and supervises a fresh process for each run.

Forking takes milliseconds, where starting Python and importing OR-Tools takes a second. The worker is started
as a program of its own, and not by `multiprocessing`, so that it never imports the caller's main module.
"""

import gc
import os
import pickle
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.user_code import describe_error
from cp_queens.questions.bench.measure import Question, load_libraries, measure, warm_up
from cp_queens.questions.bench.records import Record
from cp_queens.questions.bench.supervisor import Supervisor
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.stopwatch import Phase

LOADING_SECONDS = 300.0


@dataclass(frozen=True)
class Job:
    model: bytes
    solver: bytes
    question: Question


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
    ours, theirs = Pipe()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:  # a killed run cannot tidy up
        if (pid := os.fork()) == 0:
            benchmark.close()
            ours.close()
            tempfile.tempdir = os.environ["TMPDIR"] = scratch
            _run(job, theirs)
        theirs.close()
        supervisor = Supervisor(pid, job.question)
        try:
            outcome = supervisor.watch(ours, benchmark)
        finally:
            supervisor.kill()
            ours.close()
    return supervisor.record(outcome)


def _run(job: Job, supervisor: Connection) -> NoReturn:
    """Send the seconds that are left whenever the clock starts, each improvement, and at last the outcome."""
    try:
        supervisor.send(_outcome(job, supervisor))
        supervisor.poll(None)  # while this process lives, the supervisor can find the programs that it started
    finally:
        os._exit(0)


def _outcome(job: Job, supervisor: Connection) -> Record:
    try:
        os.setpgid(0, 0)
        solver, model = pickle.loads(job.solver), pickle.loads(job.model)
        warm_up(model, solver, job.question)
        supervisor.send(job.question.time_limit)
        deadline = SupervisedDeadline(job.question.time_limit, supervisor)
        return measure(model, solver, job.question, deadline, supervisor.send)
    except BaseException as error:
        return {"status": "crashed", "error": describe_error(error)}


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
