"""A member is one solver at work for the scheduler. Here are its interface, and the two kinds in the calling process.

The third kind, which has a process of its own, is in `worker_member.py`.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext
from time import perf_counter

from cp_queens.runtime.deadline import Attempt, Deadline
from cp_queens.runtime.progress import Incumbent, Progress, Proposal
from cp_queens.runtime.relay import POLL_SECONDS, Relay, unwind_users_code
from cp_queens.runtime.statistics import Statistics
from cp_queens.solvers.auto.question import Answer, Question
from cp_queens.solvers.auto.table import Row
from cp_queens.solvers.contract import Solver

TURN_SECONDS = 0.15
FIRST_ATTEMPT_SECONDS = 0.5
"""The first turn of a search that cannot pause. Each of its turns is three times as long as the one before."""


class Member(ABC):
    in_worker = False

    def __init__(self, row: Row, solver: Solver) -> None:
        self.row, self.solver, self.label = row, solver, solver.label
        self.progress = Progress()
        """The incumbent that the member has been told of, and the bound that it claims."""
        self.statistics = Statistics()
        self.seconds = 0.0
        """The time that it has used."""
        self.has_finished = False
        """Whether its search has ended by itself, so that no answer is better than all the known ones."""
        self.is_paused = False

        # The scheduler's notes
        self.has_left = False
        self.charge: float | None = None
        """Its time, divided by its share at each moment. It is None until the member has joined the stage."""
        self.charged_seconds = 0.0
        self.score: float = -math.inf
        """The score of its latest answer."""
        self.offer: Answer | None = None
        """Its latest solution, until the oracle has judged it."""
        self.passed_on: Proposal | None = None
        """The last of its proposals that the others have been told of."""
        self.bound: int | None = None
        """The highest bound that the scheduler has accepted from it."""

    @abstractmethod
    def answers(self, wait: float) -> Generator[Answer, None, None]:
        """Let it work for about `wait` seconds, and yield its new answers. Raises `GaveUp` or `LimitError` to leave."""

    @abstractmethod
    def close(self) -> None:
        """Stop the search for good."""

    @property
    @abstractmethod
    def is_turn_over(self) -> bool: ...

    def begin_turn(self) -> None:
        self.is_paused = False

    def pause(self) -> None:
        self.is_paused = True

    def tell(self, incumbent: Incumbent) -> None:
        self.progress.incumbent = incumbent

    def tell_bound(self, bound: int) -> None:
        self.progress.bound_of_all = bound

    def tell_proposal(self, proposal: Proposal) -> None:
        self.progress.shared_proposal = proposal


class DirectMember(Member):
    """A member that has no rival needs no thread. The scheduler calls its solver, which runs until it ends."""

    def __init__(
        self, row: Row, solver: Solver, question: Question, run: Deadline, limit: float, on_bound: Callable[[], None]
    ) -> None:
        super().__init__(row, solver)
        self._question, self._run, self._limit, self._on_bound = question, run, limit, on_bound

    def answers(self, wait: float) -> Generator[Answer, None, None]:
        deadline = _DirectDeadline(self._limit, self._run, self._on_bound)
        deadline.progress, deadline.stats = self.progress, self.statistics
        readers_time = deadline.paused if self._limit < math.inf else nullcontext
        try:
            with closing(self._question.answers(self.solver, deadline)) as answers:
                for answer in answers:
                    with readers_time():
                        yield answer
            self.has_finished = True
        except TimeoutError:
            self._run.check()
            if not deadline.expired:
                raise
            self.seconds = self._limit

    def close(self) -> None:
        """The search has ended with `answers`."""

    @property
    def is_turn_over(self) -> bool:
        return False


class _DirectDeadline(Attempt):
    """The scheduler has no control while a direct member runs, so this tells it of each new bound."""

    def __init__(self, seconds: float, run: Deadline, on_bound: Callable[[], None]) -> None:
        super().__init__(seconds, run)
        self.stopwatch, self._on_bound = run.stopwatch, on_bound
        self._reported: int | None = None

    def check(self) -> None:
        if self.progress.bound != self._reported:
            self._reported = self.progress.bound
            self._on_bound()
        super().check()


class ThreadMember(Member):
    """Its search runs only while the scheduler waits for its answers. At other times it waits in `deadline.check()`."""

    def __init__(self, row: Row, solver: Solver, question: Question, run: Deadline) -> None:
        super().__init__(row, solver)
        self._question, self._run = question, run
        self._search: _ThreadDeadline | None = None
        self._turn_ends = 0.0

    def answers(self, wait: float) -> Generator[Answer, None, None]:
        search = self._search or self._start()
        start, before = perf_counter(), search.stopwatch.reading()
        search.relay.wait(min(wait, POLL_SECONDS, self._turn_left or math.inf))
        after = search.stopwatch.reading()  # this stopwatch also runs between turns, so only the difference counts
        loading = after["loading"] - before["loading"]
        self._run.stopwatch.move("translation", after["translation"] - before["translation"])
        self._run.stopwatch.move("loading", loading)
        if not self._run.counts_loading:
            self._run.extend(loading)
        self.seconds += max(perf_counter() - start - loading, 0)
        yield from search.relay.results()
        self.has_finished = search.relay.finished

    def _start(self) -> "_ThreadDeadline":
        relay = Relay(optimising=self._question.task == "solve")
        search = self._search = _ThreadDeadline(relay, self._run)
        search.progress, search.stats = self.progress, self.statistics
        question, solver = self._question, self.solver

        def work() -> None:
            search.check()
            with closing(question.answers(solver, search)) as answers:
                for answer in answers:
                    relay.emit(answer)
                    search.check()

        relay.start(work, Deadline(), unwind_users_code)
        return search

    def close(self) -> None:
        if (search := self._search) is None:
            return
        self._search = None
        if search.stopwatch.phase == "loading":  # to wait for a library, or for Numba, would delay the answer
            search.relay.abandon()
        else:
            search.relay.close()

    @property
    def _turn_left(self) -> float:
        return max(self._turn_ends - self.seconds, 0)

    @property
    def is_turn_over(self) -> bool:
        return not self._turn_left

    def begin_turn(self) -> None:
        super().begin_turn()
        length = TURN_SECONDS if self.row.can_pause else FIRST_ATTEMPT_SECONDS + 2 * self.seconds
        self._turn_ends = self.seconds + length

    def pause(self) -> None:
        super().pause()
        # Every solver can pause while it translates.
        if not self.row.can_pause and self._search and self._search.stopwatch.phase != "translation":
            self.close()


class _ThreadDeadline(Deadline):
    """The scheduler watches the time limit, so the search only has to pause or end when it is told to."""

    def __init__(self, relay: Relay, run: Deadline) -> None:
        super().__init__()
        self.relay, self._run = relay, run

    def check(self) -> None:
        self.relay.check()

    @property
    def remaining(self) -> float:
        return self._run.remaining

    @property
    def is_limited(self) -> bool:
        return self._run.is_limited
