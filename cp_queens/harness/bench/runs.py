"""One run as a job in a process of its own, and the record of how that job ended."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from cp_queens.harness.bench.measure import Improvement, Question, load_libraries, measure, warm_up
from cp_queens.harness.bench.records import Record
from cp_queens.inputs.user_code import describe_error
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes import tree
from cp_queens.runtime.processes.channel import Channel
from cp_queens.runtime.processes.jobs import Allowance, Job, Outcome
from cp_queens.runtime.stopwatch import Phase
from cp_queens.solvers.contract import Solver

GRACE_SECONDS = 1.0
"""A run may take this long past its time limit to stop by itself and report its counters."""
SETUP_SECONDS = 10.0
"""How much longer than the time limit it may take to unpack the model and warm up."""
LOADING_SECONDS = 300.0
MAX_HISTORY = 1000


def job(model: bytes, solver: bytes, solver_name: str, question: Question, tabulating_seconds: float) -> Job:
    """Each solver has workers of its own, so that no run's memory includes another solver's libraries."""
    loader = f"{load_libraries.__module__}:load_libraries", solver_name, question.task
    call = pickle.dumps(partial(_run, model, solver, question, tabulating_seconds))
    return Job(loader, call, question.time_limit + SETUP_SECONDS, question.memory_limit_mb)


def _run(
    packed_model: bytes, packed_solver: bytes, question: Question, tabulating_seconds: float, channel: Channel
) -> Record:
    try:
        solver, model = pickle.loads(packed_solver), pickle.loads(packed_model)
        warm_up(model, solver, question)
        random.seed(0)
        np.random.seed(0)
        # The solver would have made the tables of a user's code itself, so their time is a part of its translation.
        deadline = WatchedDeadline(max(question.time_limit - tabulating_seconds, 0), channel)
        deadline.stopwatch.spent["translation"] += tabulating_seconds
        return measure(model, solver, question, deadline, channel.send)
    except BaseException as error:
        return {"status": "crashed", "error": describe_error(error)}


def run_in_this_process(model: Model, solver: Solver, question: Question) -> Record:
    """For a solver that calls a user's code. The run has no memory limit, and its memory includes the caller's."""
    import psutil

    improvements: list[Improvement] = []
    warm_up(model, solver, question)
    record = measure(model, solver, question, Deadline(question.time_limit), improvements.append)
    note, shortcuts = "ran in the calling process", record.get("shortcuts", "none")
    record["shortcuts"] = note if shortcuts == "none" else f"{shortcuts}, {note}"
    return _progress(improvements) | record | {"peak_memory_mb": round(tree.megabytes([psutil.Process()]), 1)}


class WatchedDeadline(Deadline):
    """A model may need a kernel that no warm-up compiled. The limit of the job must not count that time either."""

    def __init__(self, seconds: float, channel: Channel) -> None:
        channel.send(Allowance(seconds + GRACE_SECONDS))
        super().__init__(seconds)
        self._channel = channel

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        if phase == "loading":
            self._channel.send(Allowance(LOADING_SECONDS))
        try:
            with super().timing(phase):
                yield
        finally:
            if phase == "loading":
                self._channel.send(Allowance(self.remaining + GRACE_SECONDS))


def fields_of(outcome: Outcome) -> Record:
    """What the run said, with what was seen of it from outside."""
    failure = {
        "memory": {"status": "out of memory"},
        "time": {"status": "timeout", "error": "it was killed, because it did not stop by itself"},
        None: {"status": "crashed", "error": f"the process {outcome.ending}"},
    }[outcome.passed]
    return {
        **_progress(outcome.notes),
        **(outcome.result or failure),
        "peak_memory_mb": round(outcome.peak_megabytes, 1),
    }


def _progress(improvements: list[Improvement]) -> Record:
    """A long history is thinned evenly, and keeps its first and its last point."""
    if not improvements:
        return {}
    last, kept = len(improvements) - 1, min(len(improvements), MAX_HISTORY)
    points = [improvements[last * place // max(kept - 1, 1)] for place in range(kept)]
    history = [[round(point.seconds, 6), point.objective] for point in points]
    return {"best": points[-1].objective, "bound": points[-1].bound, "history": history}
