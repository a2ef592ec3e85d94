"""Shares a number of cores and the memory among workers. A worker that must wait is paused, and loses no work."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from cp_queens.runtime.memory import free_megabytes
from cp_queens.runtime.processes import tree
from cp_queens.runtime.processes.workers import Worker

MEMORY_MARGIN = 2.0
"""A new worker needs this many times the memory of the largest process so far, because all of them still grow."""


class Share:
    """A worker, with the processes that it has started."""

    def __init__(self, worker: Worker, weight: float) -> None:
        self.worker, self.weight = worker, weight
        self.processes: set[Any] = tree.family(worker.process.pid)
        self.charge: float | None = None
        """Its processor time, divided by its weight at each moment."""
        self._seconds, self._is_paused = tree.processor_seconds(self.processes), False

    def measure(self) -> None:
        if not self._is_paused:
            self.processes |= tree.descendants(self.worker.process.pid)
            seconds = tree.processor_seconds(self.processes)
            self.charge = (self.charge or 0) + max(seconds - self._seconds, 0) / self.weight
            self._seconds = seconds

    def pause(self, is_paused: bool) -> None:
        if is_paused:
            # The keeper may have resumed it after Ctrl-Z. Windows has no Ctrl-Z, and would count each pause.
            if os.name == "posix" or not self._is_paused:
                tree.pause(self.processes)
        elif self._is_paused:
            tree.resume(self.processes)
        self._is_paused = is_paused

    def close(self) -> None:
        """If the worker has died, the processes that it started are no longer known as its own."""
        self.worker.close()
        tree.kill(self.processes)

    def confine(self, cores: int) -> None:
        """A worker with threads could use more cores than it is given, where the system lets us stop that."""
        if hasattr(os, "sched_setaffinity") and len(allowed := sorted(os.sched_getaffinity(0))) > cores:
            first = os.getpid() % len(allowed)  # two runs at once seldom take the same cores
            with suppress(OSError):
                os.sched_setaffinity(self.worker.process.pid, (2 * allowed)[first : first + cores])


def share_cores(shares: Sequence[Share], cores: int) -> None:
    """Those that have had the least time for their weight run, and the others pause. Call this often."""
    known = [each.charge for each in shares if each.charge is not None]
    for each in shares:
        if each.charge is None:  # one that comes late gets no time for the past
            each.charge = min(known, default=0.0)
            each.confine(cores)
        each.measure()
    for place, each in enumerate(sorted(shares, key=lambda each: each.charge or 0)):
        each.pause(place >= cores)


def has_memory_for(shares: Sequence[Share]) -> bool:
    """Whether one more worker fits beside these."""
    import psutil

    largest = max([tree.megabytes([psutil.Process()]), *(tree.megabytes(each.processes) for each in shares)])
    unused = sum(max(largest - tree.megabytes(each.processes), 0) for each in shares)
    return not shares or MEMORY_MARGIN * largest + unused < free_megabytes()
