"""The one loop that runs the members: it gives out time, takes their answers and bounds, and decides what is proved."""

import math
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple, cast

from cp_queens.inputs.user_code import raised_by_constraint
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.oracle import fault
from cp_queens.runtime.interrupts import ctrl_c_deferred
from cp_queens.runtime.progress import Incumbent, best_bound
from cp_queens.runtime.shortage import ShortageError, shortages_named
from cp_queens.solvers.auto.members import DirectMember, Member, ThreadMember
from cp_queens.solvers.auto.question import Answer, Question
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.auto.table import LAST_RESORT, Row, Stage
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.cubes import ValueTuple

if TYPE_CHECKING:
    from cp_queens.solvers.auto.worker_member import WorkerMember

CHECKING_SHARE = 0.05
"""Of a quick run of better solutions, the oracle judges only so many that it takes about this part of the time."""
STALL_SECONDS = 2.0
"""After this long without a better solution, it is time to prove the best one."""
PROGRESS_FACTOR = 1.5
"""A member gets this many times its share if it has found the best solution, and again if it has the best bound."""
NEAR_BEST = 0.03
"""A member is behind if its best solution is worse than the best of all by more than this part."""
PAYBACK = 5
"""A worker starts only if the time that is left is this many times what it needs to translate. It shares the cores."""
PLENTY = 200
"""When a member has counted or listed this many solutions, its speed is known."""
SLOWER_SHARE = 0.03
"""From then on, a member that finds solutions more slowly gets only this share."""
CHOOSING_SECONDS = 5.0
"""The longest time to choose the solver of a count that is split."""


class Candidate(NamedTuple):
    """A solver of the present stage that has not started yet."""

    row: Row
    solver: Solver


class Failure(NamedTuple):
    """Why a solver has left, or could not start."""

    label: str
    in_worker: bool
    error: Exception


class Scheduler:
    def __init__(self, question: Question, situation: Situation, stages: Sequence[Stage]) -> None:
        self.question, self.situation, self.deadline = question, situation, situation.deadline
        self.best: Answer | None = None
        self.is_over = False
        """Whether the question is answered."""
        self._stages = stages
        self._members: list[Member] = []
        """All that have started, in any stage."""
        self._failures: list[Failure] = []
        self._finder: Member | None = None
        """The member that gave the best answer."""
        self._prover: Member | None = None
        self._improved_at = self._next_check = perf_counter()

        self._stage, self._stage_began, self._limit = Stage([]), 0.0, math.inf
        self._candidates: list[Candidate] = []
        self._running: list[Member] = []
        """The members of the present stage that have not left, in the order of their rows."""
        self._must_share_anew = True

        progress = self.deadline.progress  # what it holds is about another question
        progress.incumbent = progress.bound = progress.checked = progress.count = progress.shared_proposal = None

    def answers(self) -> Generator[Answer, None, None]:
        """Each answer that scores more than all before it. The stream ends when the question is answered."""
        try:
            for _ in self._each_stage():
                while self._stage_goes_on():
                    yield from self._step()
                if self.is_over:
                    return
            raise self._refusal()
        except (TimeoutError, KeyboardInterrupt):
            yield from self._judge_offers(at_once=True)
            raise
        finally:
            self._close()

    def fastest_solver(self) -> Solver:
        """The best solver to count with. The members count only until that is known, or until one has finished."""
        try:
            for _ in self._each_stage():
                if self._limit == math.inf and len(self._running) + len(self._candidates) == 1:
                    return (self._running or self._candidates)[0].solver
                while self._stage_goes_on():
                    deque(self._step(), maxlen=0)
                    if chosen := self._prover or self._fastest():
                        return chosen.solver
                    if self._limit == math.inf and sum(each.seconds for each in self._running) > CHOOSING_SECONDS:
                        return max(self._running, key=lambda each: max(each.score, 0)).solver
            raise self._refusal()
        finally:
            self._close()

    def _step(self) -> Iterator[Answer]:
        """Let the members work for a moment, and yield the best answers of that moment."""
        # A member in this process works only while we wait for it, unless it runs on by itself.
        here = [each for each in self._running if not each.in_worker and (each.row.runs_on or not each.is_paused)]
        for place, member in enumerate([*here, *self._workers]):
            self.deadline.check()
            yield from self._listen(member, self.deadline.remaining if place == 0 else 0)
        yield from self._judge_offers()
        self._report()

    # Who runs

    def _each_stage(self) -> Iterator[Stage]:
        """Begin each stage that suits the situation, after the one before it has ended."""
        for stage in self._stages:
            if self._begin(stage):
                yield stage
                if self._limit < math.inf and not stage.keeps_work(self.situation):
                    for member in self._running:
                        self._remove(member)
        if any(isinstance(each.error, ShortageError) for each in self._failures) and self._begin(LAST_RESORT):
            yield LAST_RESORT

    def _begin(self, stage: Stage) -> bool:
        """Find the members of a stage. Returns whether it has any."""
        self._stage, self._running, self._candidates, self._must_share_anew = stage, [], [], True
        with self._may_fail("auto"):  # to look at the model may need a library
            if not stage.when(self.situation):
                return False
            self._limit = math.inf if stage.seconds is None else stage.seconds(self.situation)
            for row in stage.rows:
                if row.when(self.situation):
                    self._enter(row, row.make_solver(self.situation))
            self._stage_began = perf_counter()
            return bool(self._running or self._candidates)
        return False

    def _enter(self, row: Row, solver: Solver) -> None:
        """A search that an earlier stage has kept goes on. A solver that has failed in the same place stays out."""
        label, in_worker = solver.label, self._stage.in_workers
        if kept := next((each for each in self._members if each.label == label and not each.has_left), None):
            kept.row, kept.charge = row, None
            self._running.append(kept)
        elif not any((each.label, each.in_worker) == (label, in_worker) for each in self._failures):
            with self._may_fail(label):
                solver.admit(self.question.model)
                self._candidates.append(Candidate(row, solver))

    def _stage_goes_on(self) -> bool:
        """Start the candidates that are due, and give out the next turns. Returns whether there is work to do."""
        if self.is_over:
            return False
        if self._must_share_anew or any(each.is_turn_over and not each.is_paused for each in self._running):
            self._start_candidates()
            self._share_time()
        if self._stage.in_workers:
            return bool(self._workers)
        return any(each.seconds < self._limit or self._is_fast(each) for each in self._running)

    def _start_candidates(self) -> None:
        is_alone = len(self._running) + len(self._candidates) == 1 and not self._stage.keeps_work(self.situation)
        for candidate in self._candidates.copy():
            with self._may_fail(candidate.solver.label):
                if not self._is_due(candidate):
                    continue
                with ctrl_c_deferred(however_often=True):  # a worker that is started but not noted would stay behind
                    member = self._new_member(candidate, is_alone)
                    self._members.append(member)
                    self._running.append(member)
                if proposal := self.deadline.progress.shared_proposal:
                    member.tell_proposal(proposal)
            self._candidates.remove(candidate)
        self._running.sort(key=lambda each: self._stage.rows.index(each.row))

    def _new_member(self, candidate: Candidate, is_alone: bool) -> Member:
        row, solver = candidate
        if self._stage.in_workers:
            from cp_queens.solvers.auto.worker_member import WorkerMember

            return WorkerMember(row, solver, self.situation, self._cores_for_workers)
        question = replace(self.question, model=self.situation.model_for_members)
        member: Member
        if is_alone:
            member = DirectMember(row, solver, question, self.deadline, self._limit, self._take_bounds)
        else:
            member = ThreadMember(row, solver, question, self.deadline)
        member.progress.incumbent = self.deadline.progress.incumbent
        return member

    def _is_due(self, candidate: Candidate) -> bool:
        if not self._stage.in_workers or self.situation.is_eager:
            return True
        from cp_queens.solvers.auto.worker_member import has_memory_for_one_more

        if PAYBACK * candidate.row.translation_seconds(self.situation) > self.deadline.remaining:
            return False
        if candidate.row.takes_over_from is not None:
            is_due = self._may_take_over(candidate)
        else:
            has_waited = perf_counter() >= self._stage_began + candidate.row.joins_after
            is_due = has_waited or len(self._running) < self.situation.cores
        return is_due and has_memory_for_one_more(self._workers)

    def _may_take_over(self, candidate: Candidate) -> bool:
        """Whether there is a best solution that the candidate's rival lacks, and that will not be beaten soon."""
        if self.best is None:
            return False
        rivals = [each for each in self._running if each.label == candidate.row.takes_over_from]
        if any(rival.score >= self.best.score for rival in rivals):
            return False
        twins = [each for each in self._running if each.solver.name == candidate.solver.name]
        return self._is_stalled or all(map(_is_trusted, twins))  # an untrusted twin is better at finding

    @property
    def _workers(self) -> list["WorkerMember"]:
        return [cast("WorkerMember", each) for each in self._running if each.in_worker]

    def _remove(self, member: Member) -> None:
        if not member.has_left:
            with ctrl_c_deferred(however_often=True):
                member.has_left = self._must_share_anew = True
                self._running = [each for each in self._running if each is not member]
                member.close()

    def _close(self) -> None:
        try:
            self._report()
            if self.situation.is_eager and self._workers and (self.is_over or self.deadline.expired):
                from cp_queens.solvers.auto.worker_member import let_finish

                let_finish(self._workers)
        finally:
            with ctrl_c_deferred(however_often=True):
                for member in sorted(self._members, key=lambda each: not each.in_worker):  # a thread is slower to stop
                    self._remove(member)

    # How much time each gets

    def _share_time(self) -> None:
        """The members that have had the least time for their shares run, and the others pause."""
        self._must_share_anew = False
        for worker in self._workers:
            worker.measure()
        least = min((each.charge for each in self._running if each.charge is not None), default=0.0)
        for member in self._running:
            if member.charge is None:  # a member that comes late gets no time for the past
                member.charge = least
            else:
                member.charge += max(member.seconds - member.charged_seconds, 0) / self._share_of(member)
            member.charged_seconds = member.seconds

        ranked = sorted(self._running, key=lambda each: each.charge or 0)
        if not self._stage.in_workers:
            cores = 1
        elif self.situation.is_eager:
            cores = len(ranked)
        else:
            cores = self.situation.cores
            if self.situation.workers:  # see `_cores_for_workers`
                ranked.sort(key=lambda each: not _runs_on(each))
        for member in ranked[cores:]:
            member.pause()
        for member in ranked[:cores]:
            member.begin_turn()

    @property
    def _cores_for_workers(self) -> int:
        """A search that runs on in this process cannot pause beside workers.

        If the caller has limited the cores, that search takes one of them. Otherwise the workers may use all the cores
        while it is ahead of its share, and the system divides the time.
        """
        kept = sum(map(_runs_on, self._running))
        return self.situation.cores - kept if self.situation.workers else self.situation.cores

    def _share_of(self, member: Member) -> float:
        share = member.row.share
        if self.question.task != "solve":
            return share if self._fastest() in (None, member) else SLOWER_SHARE
        if member.row.share_if_behind is not None and self._is_behind(member):
            share = member.row.share_if_behind
        if self._is_stalled and not _is_trusted(member):  # what is missing now is a proof, which it cannot give
            return share / PROGRESS_FACTOR**2
        bounding = [each for each in self._running if each.bound is not None]
        if member is self._finder:
            share *= PROGRESS_FACTOR
        if member is max(bounding, key=lambda each: each.bound or 0, default=None):
            share *= PROGRESS_FACTOR
        return share

    def _is_behind(self, member: Member) -> bool:
        if member.progress.proposal is not None:
            return True
        best = self.best
        return best is not None and -math.inf < member.score < best.score - abs(best.score) // round(1 / NEAR_BEST)

    @property
    def _is_stalled(self) -> bool:
        return self.best is not None and perf_counter() > self._improved_at + STALL_SECONDS

    def _is_fast(self, member: Member) -> bool:
        return member.score >= PLENTY and member.score >= self._stage.fast_rate * member.seconds

    def _fastest(self) -> Member | None:
        """The member that counts or lists most quickly, once that is known."""
        if self._limit < math.inf:  # in a short try, the other members have had no turn yet
            return next(filter(self._is_fast, self._running), None)
        if not all(each.seconds for each in self._running):
            return None
        known = [each for each in self._running if each.score >= PLENTY]
        return max(known, key=lambda each: each.score / each.seconds, default=None)

    # What they find, and what that proves

    def _listen(self, member: Member, wait: float) -> Iterator[Answer]:
        """A solution from a worker is an offer, which the oracle judges later. Any other answer is passed on at once.

        The caller checks the solutions that are found in this process, as it does for any solver.
        """
        with self._may_fail(member.label, member), closing(member.answers(wait)) as answers:
            for answer in answers:
                member.score = answer.score
                if member.in_worker:
                    member.offer = answer
                elif self.best is None or answer.score > self.best.score:
                    self._accept(member, answer)
                    yield answer
        self._pass_on_proposal(member)
        if member.has_finished:
            self._remove(member)

    def _pass_on_proposal(self, sender: Member) -> None:
        if (proposal := sender.progress.proposal) is not None and proposal is not sender.passed_on:
            self.deadline.progress.shared_proposal = sender.passed_on = proposal
            for member in self._running:
                member.tell_proposal(proposal)

    def _judge_offers(self, at_once: bool = False) -> Iterator[Answer]:
        """Accept the best offer that is right. A member with a wrong one leaves, and none of its claims counts."""
        start, before = perf_counter(), self.best
        offers = [(each.offer, each) for each in self._members if each.offer is not None]
        if not (at_once or start >= self._next_check or any(sender.has_left for _, sender in offers)):
            return
        for offer, sender in sorted(offers, key=lambda pair: -pair[0].score):
            sender.offer = None
            if self.best is not None and offer.score <= self.best.score:
                continue
            if reason := self._fault(offer):
                sender.has_finished, sender.bound, sender.progress.bound = False, None, None
                self._failures.append(Failure(sender.label, True, GaveUp(f"its solution {reason}")))
                self._remove(sender)
            else:
                self.deadline.progress.checked = cast(ValueTuple, offer.solution)
                self._next_check = start + (perf_counter() - start) / CHECKING_SHARE
                self._accept(sender, offer)
        if self.best is not None and self.best is not before:
            self._report()
            yield self.best

    def _fault(self, offer: Answer) -> str | None:
        model, values = self.question.model, cast(ValueTuple, offer.solution)
        if len(values) != len(model.variables):
            return "has the wrong number of values"
        solution = model.solution(values)
        if reason := fault(model, solution):
            return reason
        return "has another cost" if model.cost is not None and solution[model.cost] != -offer.score else None

    def _accept(self, finder: Member, answer: Answer) -> None:
        is_new_finder = finder is not self._finder
        self.best, self._finder = answer, finder
        if self.question.task == "solve" and not self.question.needs_one_answer:
            self._improved_at = perf_counter()
            incumbent = self.deadline.progress.incumbent = Incumbent(-answer.score, cast(ValueTuple, answer.solution))
            for member in self._members:
                if not member.has_left:
                    member.tell(incumbent)
            self._take_bounds()
        if is_new_finder:
            self._show(finder)

    def _take_bounds(self) -> None:
        """The bound of the run is the highest that a trusted member has claimed."""
        for member in filter(_is_trusted, self._members):
            member.bound = best_bound(member.bound, member.progress.bound)
        bound = best_bound(*(each.bound for each in self._members))
        if bound is not None and bound != self.deadline.progress.bound:
            for member in self._running:
                member.tell_bound(bound)
        self.deadline.progress.bound = bound

    def _has_proved(self, member: Member) -> bool:
        """Whether the member has shown that no answer is better than the best one."""
        if not _is_trusted(member) or member.offer is not None:
            return False
        incumbent = self.deadline.progress.incumbent
        meets_bound = incumbent is not None and member.bound is not None and member.bound >= incumbent.cost
        return member.has_finished or meets_bound

    def _report(self) -> None:
        """Decide whether the question is answered, and tell the run what is known."""
        self._take_bounds()
        if self._prover is None:
            provers = [each for each in self._members if self._has_proved(each)]
            self._prover = max(provers, key=lambda each: (each.has_finished, each is self._finder), default=None)
            if self._prover is not None and self._prover.in_worker:
                stopwatch, seconds = self.deadline.stopwatch, cast("WorkerMember", self._prover).translation_seconds
                stopwatch.move("translation", min(seconds, stopwatch.reading()["search"]))
        self.is_over = self._prover is not None or (self.best is not None and self.question.needs_one_answer)
        here = [each for each in self._members if not each.in_worker]
        if shown := self._prover or self._finder or (here[-1] if here else None):
            self._show(shown)

    def _show(self, member: Member) -> None:
        """The run gets this member's label and statistics."""
        statistics = self.deadline.stats = member.statistics
        statistics.solver = member.label
        if self._finder is not None:
            self.deadline.progress.found_by = self._finder.label
        lost = [each for each in self._failures if each.in_worker or isinstance(each.error, ShortageError)]
        if lost:
            statistics["left"] = {each.label: str(each.error) for each in lost}

    # Failures

    @contextmanager
    def _may_fail(self, label: str, member: Member | None = None) -> Iterator[None]:
        """A solver that refuses the model, gives up or cannot get what it needs from the system is left out."""
        try:
            with shortages_named():
                yield
        except (LimitError, GaveUp) as error:
            if isinstance(error, ShortageError) and error.__cause__ and raised_by_constraint(error.__cause__):
                raise error.__cause__ from None
            error.__cause__ = error.__context__ = error.__traceback__ = None  # the frames hold a translation
            self._failures.append(Failure(label, self._stage.in_workers if member is None else member.in_worker, error))
            if member is not None:
                self._remove(member)

    def _refusal(self) -> Exception:
        """The error for a question that every solver has left."""
        errors = {each.label.partition(":")[0]: each.error for each in self._failures if not each.in_worker}
        reasons = "; ".join(f"{name}: {error}" for name, error in errors.items())
        if any(isinstance(error, GaveUp) for error in errors.values()):
            return GaveUp(reasons)
        return LimitError(f"the solvers refuse it ({reasons})")


def _runs_on(member: Member) -> bool:
    return member.row.runs_on and not member.in_worker


def _is_trusted(member: Member) -> bool:
    return member.row.is_trusted and member.solver.complete
