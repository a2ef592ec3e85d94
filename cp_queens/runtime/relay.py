"""Runs a search in its own thread, so that the caller's thread can react to time limits and Ctrl-C."""

import atexit
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from typing import Any

from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import Unwinding, ctrl_c_deferred, ctrl_c_kept
from cp_queens.runtime.shortage import start_thread
from cp_queens.runtime.watchdog import USERS_FUNCTIONS, enforced, is_inside, raise_in

BATCH = 64
POLL_SECONDS = 0.05


class Closed(Unwinding):
    """Unwinds a search whose results nobody is waiting for."""


def unwind(thread: threading.Thread) -> None:
    """Stops a search in Python code that may never call `check`, such as a user's."""
    raise_in(thread.ident or 0, Closed)


def unwind_users_code(thread: threading.Thread) -> None:
    """Stops a search only inside a user's constraint. Our own code may be busy stopping a native solver."""
    if is_inside(thread.ident or 0, USERS_FUNCTIONS):
        unwind(thread)


class Relay:
    """Passes results from a search in one thread to a reader in another. The search runs only while it is awaited.

    When `optimising`, each result is passed at once, because the reader notes the time of each improvement.
    """

    def __init__(self, optimising: bool = False) -> None:
        self.closed = self.finished = False
        self._batch = 1 if optimising else BATCH
        self._thread: threading.Thread | None = None
        self._items: deque[Any] = deque()
        self._outcome: list[BaseException | None] = []
        self._ready, self._awaited, self._room = threading.Event(), threading.Event(), threading.Event()

    # In the search's thread

    def emit(self, item: object) -> None:
        """Hand over a result. After a full batch, wait: the search gets no free time while it is read."""
        self._items.append(item)
        if len(self._items) >= self._batch:
            self._room.clear()
            self._ready.set()
            if not self.closed:
                self._room.wait()

    def check(self) -> None:
        """Pause while the reader does something else, such as giving another solver its turn."""
        if not (self._awaited.is_set() or self.closed):
            self._awaited.wait()
        if self.closed:
            raise Closed

    # In the reader's thread

    def start(
        self, search: Callable[[], object], deadline: Deadline, interrupt: Callable[[threading.Thread], object] | None
    ) -> None:
        """When the relay is closed, `interrupt` is called until the thread ends."""

        def work() -> None:
            try:
                with enforced(deadline):
                    search()
                self._outcome.append(None)
            except BaseException as error:
                self._outcome.append(error)
            self._ready.set()
            _open.discard(self)

        self._interrupt = interrupt
        with ctrl_c_deferred(however_often=True):  # a thread that is started but not yet noted could never be stopped
            self._thread = start_thread(work, "search")
            _open.add(self)

    def wait(self, seconds: float) -> None:
        """Let the search run for this long, or until it has a batch of results or has ended."""
        with ctrl_c_deferred(however_often=True):  # a second Ctrl-C would damage the lock of an event
            self._room.set()
            self._awaited.set()
            if self._ready.wait(seconds):
                self._ready.clear()
            self._awaited.clear()

    def results(self) -> Iterator[Any]:
        """Yield what the search has emitted since it was last asked, and then raise what it raised."""
        outcome = self._outcome.copy()
        while self._items:
            yield self._items.popleft()
        if outcome and outcome[0] is not None:
            raise outcome[0]
        self.finished = bool(outcome)

    def abandon(self) -> None:
        """The search ends at its next `check`. Nobody waits for that."""
        self.closed = True
        self._awaited.set()
        self._room.set()

    def close(self) -> None:
        self.abandon()
        if self._thread is None:
            return
        for attempt in range(12):  # a stop that is sent before the search has begun is lost
            if self._thread.is_alive() and not self._outcome:
                may_end_by_itself = attempt == 0 and self._interrupt in (unwind, unwind_users_code)
                if self._interrupt and not may_end_by_itself:
                    self._interrupt(self._thread)
                self._thread.join(POLL_SECONDS)
        if not self._thread.is_alive() or self._outcome:
            _open.discard(self)

    def run(
        self,
        search: Callable[[], object],
        deadline: Deadline,
        interrupt: Callable[[threading.Thread], object] | None = None,
    ) -> Generator[Any, None, None]:
        """Yield all that `search` emits."""
        try:
            self.start(search, deadline, interrupt)
            while not self.finished:
                deadline.check()
                self.wait(min(POLL_SECONDS, deadline.remaining))
                yield from self.results()
        finally:
            self.close()


_open: set[Relay] = set()


@atexit.register
def _close_all() -> None:
    """Native code that calls back into a dying interpreter aborts the process."""
    with suppress(KeyboardInterrupt), ctrl_c_kept():
        for relay in _open.copy():
            relay.close()
            relay._thread = None  # its generator closes it again, when this module may have been cleared
