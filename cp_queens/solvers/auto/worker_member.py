"""A member that has a process of its own, as the scheduler sees it. `worker.py` is what runs in that process."""

import math
import os
from collections.abc import Generator, Sequence
from contextlib import suppress
from time import monotonic, perf_counter

import psutil

from cp_queens.inputs.user_code import raised_by_constraint
from cp_queens.modelling.errors import ModelError
from cp_queens.runtime.memory import free_megabytes
from cp_queens.runtime.processes import tree
from cp_queens.runtime.processes.channel import Raised
from cp_queens.runtime.processes.programs import END, next_message
from cp_queens.runtime.processes.workers import Worker
from cp_queens.runtime.progress import Incumbent, Proposal
from cp_queens.solvers.auto import worker
from cp_queens.solvers.auto.members import Member
from cp_queens.solvers.auto.question import Answer
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.auto.table import Row
from cp_queens.solvers.auto.worker import Bound, Finished, Left, Proposing, Request, Stop
from cp_queens.solvers.contract import GaveUp, Solver

TURN_SECONDS = 0.1
READING_SECONDS = 0.01
"""The longest time for one member's messages, so that the messages of the others do not wait."""
GRACE_SECONDS = 2.0
"""A worker ends by itself this long after the time limit. An eager run waits so long for its workers to finish."""
MEMORY_MARGIN = 2.0
"""A new worker needs this many times the memory of the largest process so far, because all of them still grow."""

_spare: list[Worker] = []
"""The workers that eager runs have kept for the next question."""


class WorkerMember(Member):
    """A worker that must wait is paused by the system, and loses no work."""

    in_worker = True

    def __init__(self, row: Row, solver: Solver, situation: Situation, cores: int) -> None:
        """The worker may use so many `cores`. If it cannot start, that is a `ShortageError`."""
        super().__init__(row, solver)
        self.translation_seconds = 0.0
        self._is_eager, self._is_idle, self._turn_ends = situation.is_eager, False, 0.0
        self.worker = (_spare_worker() if self._is_eager else None) or Worker(f"{worker.__name__}:serve")
        self.processes = tree.family(self.worker.process.pid)
        """The worker, and the processes that it has started."""
        if not self._is_eager:
            self._confine(cores)
        deadline = situation.deadline
        ends_at = monotonic() + deadline.remaining + GRACE_SECONDS
        self.worker.send(Request(situation.packed, solver, deadline.progress.incumbent, ends_at))

    def _confine(self, cores: int) -> None:
        """A worker with threads could use more cores than it is given, where the system lets us stop that."""
        if hasattr(os, "sched_setaffinity") and len(allowed := sorted(os.sched_getaffinity(0))) > cores:
            first = os.getpid() % len(allowed)  # two runs at once seldom take the same cores
            with suppress(OSError):
                os.sched_setaffinity(self.worker.process.pid, (allowed[first:] + allowed[:first])[:cores])

    def answers(self, wait: float) -> Generator[Answer, None, None]:
        wait, end = min(wait, READING_SECONDS), perf_counter() + READING_SECONDS
        while not self.has_finished and perf_counter() < end and (received := next_message([self.worker], wait)):
            wait = 0
            match message := received[1]:
                case Answer():
                    yield message
                case Bound(cost):
                    self.progress.bound = cost
                case Proposing(proposal):
                    self.progress.proposal = proposal
                case Finished(statistics, translation_seconds):
                    self.statistics, self.translation_seconds = statistics, translation_seconds
                    self.has_finished = self._is_idle = True
                case Left(reason):
                    self._is_idle = True
                    raise GaveUp(reason)
                case Raised(error) if raised_by_constraint(error) or isinstance(error, ModelError):
                    raise error
                case Raised(error):
                    raise GaveUp(str(error))
                case _:
                    assert message is END
                    raise GaveUp("its process ended")

    def measure(self) -> None:
        if not self.is_paused:
            self.processes |= tree.descendants(self.worker.process.pid)
            self.seconds = tree.processor_seconds(self.processes)

    @property
    def is_turn_over(self) -> bool:
        return perf_counter() >= self._turn_ends

    def begin_turn(self) -> None:
        if self.is_paused:
            tree.resume(self.processes)
        super().begin_turn()
        self._turn_ends = math.inf if self._is_eager else perf_counter() + TURN_SECONDS

    def pause(self) -> None:
        # The keeper may have resumed it after Ctrl-Z. Windows has no Ctrl-Z, and would count each pause.
        if os.name == "posix" or not self.is_paused:
            tree.pause(self.processes)
        super().pause()

    def tell(self, incumbent: Incumbent) -> None:
        self.worker.send(incumbent)

    def tell_bound(self, bound: int) -> None:
        self.worker.send(Bound(bound))

    def tell_proposal(self, proposal: Proposal) -> None:
        self.worker.send(proposal)

    def close(self) -> None:
        if self._is_eager and self._is_idle:
            _spare.append(self.worker)
            return
        self.worker.close()
        tree.kill(self.processes)  # if the worker has died, these are no longer known as its own


def _spare_worker() -> Worker | None:
    with suppress(IndexError):  # there is none, or a run in another thread has taken it
        while not (spare := _spare.pop()).is_alive:
            spare.close()
        return spare
    return None


def let_finish(members: Sequence[WorkerMember]) -> None:
    """Wait a moment for the workers of an eager run. Those that finish can take the next question."""
    for member in members:
        if not member.solver.complete:  # it would search until it has used all its steps
            member.worker.send(Stop())
    end = perf_counter() + GRACE_SECONDS
    for member in members:
        with suppress(GaveUp):
            while not member.has_finished:
                list(member.answers(READING_SECONDS))
                if perf_counter() > end:
                    break


def has_memory_for_one_more(members: Sequence[WorkerMember]) -> bool:
    """Whether another worker fits beside these. The first always may start."""
    if not members:
        return True
    sizes = [tree.megabytes(member.processes) for member in members]
    largest = max(tree.megabytes([psutil.Process()]), *sizes)
    growth = sum(largest - size for size in sizes)
    return MEMORY_MARGIN * largest + growth < free_megabytes()
