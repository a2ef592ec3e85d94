"""Hands cubes out to a pool, and adds up what comes back. Each cube counts once, whoever counted it."""

import random
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, wait

from cp_queens.questions.count.checkpoint import Checkpoint
from cp_queens.questions.count.pools import CubeWorkers, Task
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_deferred
from cp_queens.solvers.cubes import Cube

MAX_CUBES_PER_TASK = 1024
GRACE_SECONDS = 0.3

ProgressCallback = Callable[[int, int], None]
"""A function that is told how many cubes are finished, and how many there are."""


class Tally:
    """The cubes of one count: which are waiting, running or finished, and what they add up to."""

    def __init__(self, cubes: Sequence[Cube], checkpoint: Checkpoint | None, deadline: Deadline) -> None:
        self.cubes, self.checkpoint, self.deadline = cubes, checkpoint, deadline
        self.finished: dict[int, int] = checkpoint.news() if checkpoint else {}
        self._unfinished: dict[int, int] = {}
        self._running: dict[Task, list[int]] = {}
        # In random order the time left can be estimated, and two processes that share a checkpoint
        # seldom count the same cube.
        self._waiting = deque(random.Random().sample(range(len(cubes)), len(cubes)))

    @property
    def total(self) -> int:
        """The count, or until all cubes are finished a lower bound on it."""
        return sum(self.cubes[i].weight * count for i, count in (self._unfinished | self.finished).items())

    @property
    def is_done(self) -> bool:
        return len(self.finished) == len(self.cubes)

    def run(self, pool: CubeWorkers, progress: ProgressCallback | None) -> None:
        try:
            while not self.is_done:
                self.deadline.check()
                with ctrl_c_deferred():  # a task that is started but not yet noted could never be stopped
                    self._hand_out(pool)
                if progress:
                    progress(len(self.finished), len(self.cubes))
                with ctrl_c_deferred():
                    self._collect(pool, 0.1, FIRST_COMPLETED)
        except (KeyboardInterrupt, TimeoutError):
            pool.stop()
            self._collect(pool, GRACE_SECONDS, "ALL_COMPLETED")
            raise
        finally:
            for future in self._running:
                future.cancel()
            pool.close()

    def _hand_out(self, pool: CubeWorkers) -> None:
        capacity = pool.capacity()
        while self._waiting and len(self._running) < capacity:
            # Tasks shrink toward the end, so that the workers finish together.
            size = min(max(len(self._waiting) // capacity, len(self.cubes) // (20 * capacity), 1), MAX_CUBES_PER_TASK)
            taken = [self._waiting.popleft() for _ in range(min(size, len(self._waiting)))]
            if batch := [i for i in taken if i not in self.finished]:
                self._running[pool.submit([self.cubes[i] for i in batch], self.deadline.remaining)] = batch

    def _collect(self, pool: CubeWorkers, seconds: float, until: str) -> None:
        if not self._running:
            time.sleep(seconds if until == FIRST_COMPLETED else 0)
        for future in wait(self._running, seconds, until).done:
            batch, outcome = self._running.pop(future), pool.outcome(future)
            self._record(dict(zip(batch, outcome.counts)))
            rest = batch[len(outcome.counts) :]
            self._unfinished.update(zip(rest, [outcome.unfinished]))
            self._waiting.extendleft(rest)
            self.deadline.stats.merge(outcome.statistics)

    def _record(self, counts: Mapping[int, int]) -> None:
        self.finished.update(counts)
        if self.checkpoint and counts:
            self.checkpoint.record(counts)
            self.finished.update(self.checkpoint.news())
