"""Runs a search in its own thread, so that the caller's thread can react to time limits and Ctrl-C."""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Generator
from typing import Any

from cp_queens.solvers.running.deadline import Deadline
from cp_queens.solvers.running.watchdog import enforced

BATCH = 64
POLL_SECONDS = 0.05


class Closed(BaseException):
    """Unwinds a search whose results nobody is waiting for."""


class Relay:
    """Passes results from a search in one thread to a reader in another.

    When `optimising`, each result is passed at once, because the reader notes the time of each improvement.
    """

    def __init__(self, optimising: bool = False) -> None:
        self.closed = False
        self._batch = 1 if optimising else BATCH
        self._items: deque[Any] = deque()
        self._ready, self._resume = threading.Event(), threading.Semaphore(0)
        self._awaited = threading.Event()

    def emit(self, item: object) -> None:
        """Hand over a result. After a full batch, wait: the search gets no free time while it is read."""
        self._items.append(item)
        if len(self._items) >= self._batch and not self.closed:
            self._ready.set()
            self._resume.acquire()

    def check(self) -> None:
        """Pause while the reader does something else, such as giving another solver its turn."""
        if not (self._awaited.is_set() or self.closed):
            self._awaited.wait()
        if self.closed:
            raise Closed

    def run(
        self,
        search: Callable[[], object],
        deadline: Deadline,
        interrupt: Callable[[threading.Thread], object] = lambda thread: None,
    ) -> Generator[Any, None, None]:
        """Yield what `search` emits. When the reader stops, `interrupt` is called until the thread ends."""
        outcome: list[BaseException | None] = []

        def work() -> None:
            try:
                with enforced(deadline):
                    search()
                outcome.append(None)
            except BaseException as error:
                outcome.append(error)
            self._ready.set()

        def close() -> None:
            self.closed = True
            self._awaited.set()
            self._resume.release()
            for _ in range(12):  # a stop that is sent before the search has begun is lost
                if thread.is_alive() and not outcome:
                    interrupt(thread)
                    thread.join(POLL_SECONDS)

        thread = threading.Thread(target=work, name="cp-queens search", daemon=True)
        atexit.register(close)  # native code that calls back into a dying interpreter aborts the process
        try:
            thread.start()
            while True:
                self._awaited.set()
                waiting = self._ready.wait(min(POLL_SECONDS, deadline.remaining))
                self._awaited.clear()
                if waiting:
                    self._ready.clear()
                finished = bool(outcome)
                while self._items:
                    yield self._items.popleft()
                if finished:
                    break
                deadline.check()
                if waiting:
                    self._resume.release()
            if outcome[0] is not None:
                raise outcome[0]
        finally:
            close()
            if not thread.is_alive() or outcome:
                atexit.unregister(close)
