"""The unit of work that a thread, a process or a cluster's worker runs."""

import pickle
import threading
import time
from collections.abc import Sequence
from queue import SimpleQueue
from typing import NamedTuple

import cp_queens.inputs.own_modules  # noqa: F401 (it lets a worker import the modules beside a model file)
from cp_queens.modelling.model import Model
from cp_queens.questions.count.counters import Countable
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.channel import Channel
from cp_queens.runtime.statistics import Statistics
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.cubes import Cube

TASK_SECONDS = 0.5
"""A task ends with the first cube that it finishes after this long, so that results are recorded often."""


class Outcome(NamedTuple):
    """What one task has counted."""

    counts: list[int]
    """The counts of the first cubes. The others are handed out again."""
    unfinished: int
    """What was found in the next cube before the time was up."""
    statistics: Statistics


def run(model: Model, counted: Countable, cubes: Sequence[Cube], deadline: Deadline) -> Outcome:
    counts, total, enough = [], 0, time.monotonic() + TASK_SECONDS
    try:
        with enforced(deadline):
            for part in counted.count_cubes(model, cubes, deadline):
                if part is not None:
                    total += part
                    continue
                counts.append(total)
                total = 0
                if time.monotonic() > enough + 10 * deadline.stopwatch.spent["translation"] / len(counts):
                    break
    except TimeoutError:
        if not deadline.expired:
            raise
    return Outcome(counts, total, deadline.stats)


def run_packed(job: bytes, cubes: bytes, seconds: float) -> bytes:
    """`run` in another process. Bytes go in and out, so whatever passes them on need not have this package."""
    model, counted = pickle.loads(job)
    return pickle.dumps(run(model, counted, pickle.loads(cubes), Deadline(seconds)))


def serve(channel: Channel, job: bytes) -> None:
    """In one of our workers: run each task that comes. The message None ends the present task and all later ones."""
    waiting, latest = SimpleQueue[tuple[Sequence[Cube], Deadline]](), Deadline()

    def listen() -> None:
        nonlocal latest
        for cubes, seconds in iter(channel.messages.__next__, None):
            # The limit is finite, because only then can a user's solver be stopped.
            waiting.put((cubes, latest := Deadline(min(seconds, 1e9))))
        latest.stop()

    threading.Thread(target=listen, daemon=True).start()
    model, counted = pickle.loads(job)
    while True:
        channel.send(run(model, counted, *waiting.get()))
