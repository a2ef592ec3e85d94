"""Several solvers work on one question at the same time, each in its own process, and share their best solution."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic, perf_counter
from typing import Any

from cp_queens.inputs.user_code import raised_by_constraint
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_deferred
from cp_queens.runtime.processes.channel import Raised
from cp_queens.runtime.processes.programs import END, Inbox, next_message
from cp_queens.runtime.processes.sharing import Share, has_memory_for, share_cores
from cp_queens.runtime.processes.workers import Worker
from cp_queens.runtime.progress import Incumbent, best_bound
from cp_queens.runtime.shortage import ShortageError
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.auto import member
from cp_queens.solvers.auto.member import Bound, Finished, Left, Question, Stop
from cp_queens.solvers.auto.members import Role

TICK_SECONDS = 0.1
CHECKING_SHARE = 0.05
"""Of a quick run of better solutions, the oracle judges only so many that it takes about this part of the time."""
STALL_SECONDS = 2.0
"""After this long without a better solution, it is time to prove the best one."""
GRACE_SECONDS = 2.0
"""A member ends by itself this long after the time limit. An eager portfolio waits so long for members to finish."""
PROGRESS_FACTOR = 1.5
"""A member gets this many times its share if it has found the best solution, and again if it has the best bound."""

_spare: list[Worker] = []
"""The workers that eager portfolios have kept."""


@dataclass(eq=False)
class Member:
    role: Role
    share: Share | None = None
    """Its process, while it has one."""
    has_left: bool = False
    offer: Incumbent | None = None
    """Its latest solution, until the oracle has judged it."""
    cost: float = math.inf
    bound: int | None = None
    finished: Finished | None = None

    @property
    def label(self) -> str:
        return self.role.solver.label


class Portfolio:
    """With `eager`, all members start at once and may finish, and their processes are kept for the next question."""

    def __init__(
        self, model: Model, packed: bytes, roles: Sequence[Role], cores: int, deadline: Deadline, eager: bool
    ) -> None:
        self.model, self.packed, self.cores, self.deadline, self.eager = model, packed, cores, deadline, eager
        self.members = [Member(role) for role in roles]
        self.is_proved = False
        self._inbox, self._start = Inbox(), perf_counter()
        self._earlier_bound = deadline.progress.bound
        self._finder: Member | None = None
        self._improved_at = self._next_check = self._start
        self._lost: dict[str, str] = {}

    def improvements(self) -> Iterator[Sequence[int]]:
        """Ever better solutions, which the oracle has accepted. It ends when one is proved best, or all have left."""
        try:
            while not self.is_proved and self._schedule():
                self.deadline.check()
                self._read_messages(min(TICK_SECONDS, self.deadline.remaining))
                yield from self._judged()
        except (TimeoutError, KeyboardInterrupt):
            yield from self._judged(at_once=True)
            raise
        finally:
            self._close()

    @property
    def _running(self) -> dict[Any, Member]:
        return {each.share.worker: each for each in self.members if each.share}

    # Who runs

    def _schedule(self) -> bool:
        """Returns whether any member is left."""
        for each in self.members:
            if not (each.share or each.has_left) and self._is_due(each):
                self._join(each)
        running = self._running.values()
        bounding = [each for each in running if each.bound is not None]
        leader = max(bounding, key=lambda each: each.bound or 0, default=None)
        for each in running:
            assert each.share is not None
            each.share.weight = self._weight(each, has_best_bound=each is leader)
        if not self.eager:
            share_cores([each.share for each in running if each.share], self.cores)
        return bool(running)

    def _join(self, joiner: Member) -> None:
        """A member that cannot start is left out."""
        ends_at = monotonic() + self.deadline.remaining + GRACE_SECONDS
        try:
            with ctrl_c_deferred(however_often=True):  # a worker that is started but not yet noted would stay behind
                worker = self._spare_worker() or Worker(f"{member.__name__}:serve", inbox=self._inbox)
                joiner.share = Share(worker, joiner.role.share)
        except ShortageError as error:
            self._leave(joiner, str(error))
            self._report()
        else:
            worker.send(Question(self.packed, joiner.role.solver, self.deadline.progress.incumbent, ends_at))

    def _spare_worker(self) -> Worker | None:
        with suppress(IndexError):  # there is none, or a portfolio in another thread has taken it
            while self.eager:
                (worker := _spare.pop()).inbox = self._inbox
                if worker.is_alive:
                    return worker
                worker.close()
        return None

    def _weight(self, each: Member, has_best_bound: bool) -> float:
        weight = each.role.share
        is_stalled = self.deadline.progress.incumbent is not None and perf_counter() > self._improved_at + STALL_SECONDS
        if is_stalled and not each.role.is_trusted:  # what is missing now is a proof, which this member cannot give
            return weight / PROGRESS_FACTOR**2
        if each is self._finder:
            weight *= PROGRESS_FACTOR
        if has_best_bound:
            weight *= PROGRESS_FACTOR
        return weight

    def _is_due(self, candidate: Member) -> bool:
        if self.eager:
            return True
        running, now, best = self._running, perf_counter(), self.deadline.progress.incumbent
        if candidate.role.takes_over:
            is_searching = any(
                not each.role.is_trusted and each.role.solver.name == "cpsat" for each in running.values()
            )
            has_rival = any(each.label == "cpsat" and best and each.cost <= best.cost for each in running.values())
            is_due = (
                best is not None and not has_rival and (not is_searching or now > self._improved_at + STALL_SECONDS)
            )
        else:
            is_due = now >= self._start + candidate.role.joins_after or len(running) < self.cores
        return is_due and has_memory_for([each.share for each in running.values() if each.share])

    def _leave(self, leaver: Member, reason: str | None = None, is_idle: bool = False) -> None:
        if leaver.share is not None and self.eager and is_idle:
            _spare.append(leaver.share.worker)
        elif leaver.share is not None:
            leaver.share.close()
        leaver.share, leaver.has_left = None, True
        self._lost |= {leaver.label: reason} if reason else {}

    def _close(self) -> None:
        may_finish = self.eager and (self.is_proved or self.deadline.expired)
        patience = perf_counter() + GRACE_SECONDS
        try:
            for worker, each in self._running.items():
                if may_finish and not each.role.solver.complete:  # it would search until it has used all its steps
                    worker.send(Stop())
            while may_finish and self._running and perf_counter() < patience:
                self._read_messages(TICK_SECONDS)
        finally:
            with ctrl_c_deferred(however_often=True):
                for each in self.members:
                    self._leave(each)

    # What they say

    def _read_messages(self, seconds: float) -> None:
        """For so long, or until a member has something that may end the run."""
        end = perf_counter() + seconds
        while (running := self._running) and (received := next_message(list(running), max(end - perf_counter(), 0))):
            sender, message = running[received[0]], received[1]
            match message:
                case Incumbent():
                    sender.offer = message
                case Bound(cost):
                    sender.bound = best_bound(sender.bound, cost) if sender.role.is_trusted else None
                case Finished():
                    sender.finished = message
                    return self._leave(sender, is_idle=True)
                case Left(reason):
                    return self._leave(sender, reason, is_idle=True)
                case Raised(error) if raised_by_constraint(error) or isinstance(error, ModelError):
                    raise error
                case _:
                    return self._leave(sender, "its process ended" if message is END else str(message.error))
            if perf_counter() > end:
                return

    def _judged(self, at_once: bool = False) -> Iterator[Sequence[int]]:
        """A member that gives a wrong solution leaves, and nothing that it has claimed counts."""
        start, best = perf_counter(), self.deadline.progress.incumbent
        offers = sorted((each for each in self.members if each.offer), key=lambda each: each.offer or ())
        if not (at_once or start >= self._next_check or any(each.has_left for each in offers)):
            return
        for sender in offers:
            assert sender.offer is not None
            offer, sender.offer = sender.offer, None
            sender.cost = offer.cost
            if best is None or offer.cost < best.cost:
                if reason := self._fault(offer):
                    sender.finished, sender.bound, sender.cost = None, None, math.inf
                    self._leave(sender, f"its solution {reason}")
                    continue
                best, self._finder, self._improved_at = offer, sender, perf_counter()
                self._next_check = start + (self._improved_at - start) / CHECKING_SHARE
                self.deadline.progress.incumbent = best
                for worker in self._running:
                    worker.send(best)
        self._report()
        if best is not None and self._improved_at > start:
            yield best.values

    def _fault(self, offer: Incumbent) -> str | None:
        if len(offer.values) != len(self.model.variables):
            return "has the wrong number of values"
        solution, cost = self.model.solution(offer.values), self.model.cost
        return fault(self.model, solution) or (
            "has another cost" if cost is not None and solution[cost] != offer.cost else None
        )

    def _report(self) -> None:
        best, trusted = self.deadline.progress.incumbent, [each for each in self.members if each.role.is_trusted]
        provers = (
            each for each in trusted if each.finished or (best and each.bound is not None and each.bound >= best.cost)
        )
        prover = next(provers, None)
        self.is_proved = prover is not None or (best is not None and self.model.objective is None)
        shown, progress = prover or self._finder, self.deadline.progress
        statistics = shown.finished.statistics if shown and shown.finished else Statistics()
        statistics.solver = shown.label if shown else self.deadline.stats.solver
        if self._lost:
            statistics["left"] = self._lost
        self.deadline.stats = statistics
        if self._finder:
            progress.found_by = self._finder.label
        progress.bound = best_bound(self._earlier_bound, *(each.bound for each in trusted))
        progress.checked = best.values if best else None
        if self.is_proved and shown and shown.finished:
            self.deadline.stopwatch.move("translation", shown.finished.translation_seconds)
