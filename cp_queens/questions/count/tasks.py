"""The unit of work that a thread, a process or a cluster's worker runs."""

import math
import pickle
import time
from collections.abc import Sequence
from typing import NamedTuple

import cp_queens.puzzles.own_modules  # noqa: F401 (it lets a worker import the modules beside a model file)
from cp_queens.modelling.model import Model
from cp_queens.questions.count.counters import Countable
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.statistics import Statistics
from cp_queens.solvers.running.watchdog import enforced

TASK_SECONDS = 0.5
"""A task ends with the first cube that it finishes after this long, so that results are recorded often."""

running: set[Deadline] = set()
"""The tasks that this process runs for another."""


class Outcome(NamedTuple):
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
    return Outcome(counts, total, deadline.statistics)


def run_packed(job: bytes, cubes: bytes, seconds: float) -> bytes:
    """The same in another process. Bytes go in and out, so whatever passes them on need not have this package."""
    deadline = Deadline(None if seconds == math.inf else seconds)
    running.add(deadline)
    try:
        model, counted = pickle.loads(job)
        return pickle.dumps(run(model, counted, pickle.loads(cubes), deadline))
    finally:
        running.discard(deadline)
