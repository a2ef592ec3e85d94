"""A search that runs only in its turns. Between them it waits inside `deadline.check()`, so it loses no work."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from time import perf_counter
from typing import Any

from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.relay import POLL_SECONDS, Closed
from cp_queens.solvers.running.stopwatch import Phase
from cp_queens.solvers.running.watchdog import raise_in

HANDOVER_SECONDS = 0.005
"""How long a search goes on after an answer, to collect more. A change of thread for each answer would be slow."""
CLOSING_SECONDS = 0.5


class Turns(Deadline):
    """The deadline of one such search, which has its own thread. That thread and the caller's never run together."""

    def __init__(self, search: Callable[[Deadline], Iterable[Any]], run: Deadline) -> None:
        super().__init__()
        self.finished = self.is_translating = False
        self._search, self._run = search, run
        self._answers: deque[Any] = deque()
        self._error: BaseException | None = None
        self._pause_at, self._closed, self._is_overdue = 0.0, False, False
        self._resume, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        self._thread = threading.Thread(target=self._work, name="cp-queens turns", daemon=True)

    # In the caller's thread

    def advance(self, seconds: float) -> float:
        """Let the search run until the time is up or it has answers. Returns the time that it took, without loading."""
        start, before = perf_counter(), self._spent()
        self._pause_at = start + seconds
        if self._thread.ident is None:
            self._thread.start()
        self._resume.release()
        while not self._paused.acquire(timeout=POLL_SECONDS):
            if self._run.expired:
                self._is_overdue = True
                break
        after = self._spent()  # the search's own stopwatch also runs between turns, so only the difference counts
        translation = after["translation"] - before["translation"]
        self._run.stopwatch.spent["translation"] += translation
        self._run.stopwatch.spent["search"] -= translation
        return perf_counter() - start - (after["loading"] - before["loading"])

    def answers(self) -> Iterator[Any]:
        """Yield what the search has found since it was last asked, and then raise what it raised."""
        while self._answers:
            yield self._answers.popleft()
        if self._is_overdue:
            raise TimeoutError("the time limit was reached")
        if self._error is not None:
            raise self._error

    def _spent(self) -> dict[Phase, float]:
        with self.stopwatch.timing("idle"):  # this brings the present phase up to date
            return dict(self.stopwatch.spent)

    def close(self) -> None:
        self._closed, self._pause_at = True, 0.0
        self._resume.release()
        if self._thread.is_alive():
            self._thread.join(CLOSING_SECONDS)
        if self._thread.is_alive():  # a user's code may never check the deadline
            raise_in(self._thread.ident or 0, Closed)
            self._thread.join(CLOSING_SECONDS)

    # In the search's thread

    def _work(self) -> None:
        try:
            self._resume.acquire()
            for answer in self._search(self):
                self._answers.append(answer)
                self._pause_at = min(self._pause_at, perf_counter() + HANDOVER_SECONDS)
                self.check()
            self.finished = True
        except BaseException as error:
            self._error = None if self._closed else error
        self._paused.release()

    def check(self) -> None:
        if perf_counter() >= self._pause_at:
            if not self._closed:
                self._paused.release()
                self._resume.acquire()
            if self._closed:
                raise Closed

    @property
    def remaining(self) -> float:
        return self._run.remaining

    @property
    def is_limited(self) -> bool:
        return self._run.is_limited

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        """Loading uses up neither the turn nor the run's limit."""
        start, was_translating = perf_counter(), self.is_translating
        self.is_translating |= phase == "translation"
        with self.stopwatch.timing(phase), self._run.timing(phase) if phase == "loading" else nullcontext():
            yield
        self.is_translating = was_translating
        if phase == "loading" and not self._closed:
            self._pause_at += perf_counter() - start
