"""Stops a user's code that is past its time limit. Such code, an endless loop for instance, checks no deadline."""

import ctypes
import signal
import sys
import threading
import time
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import Unwinding
from cp_queens.runtime.shortage import ShortageError, start_thread

POLL_SECONDS = 0.25
USERS_FUNCTIONS = ("holds", "decompose", "propagate", "call_heuristic")
"""The functions that are, or that call, a user's code."""
WAKE_SIGNAL = getattr(signal, "SIGURG", None)
"""Ignored by default. Where it has a handler, it wakes a main thread that sleeps or waits."""


class Overdue(Unwinding):
    """Raised inside a user's code that is past its time limit."""


@dataclass(eq=False)
class _Block:
    """A `with enforced(...)` block that a thread is now in."""

    thread: int
    deadline: Deadline
    within: Collection[str] | None
    lock: threading.Lock = field(default_factory=threading.Lock)
    """Held while `Overdue` is sent, so that it cannot arrive after the block has ended."""


# One thread watches all blocks, because a stream of solutions enters a block for each solution.
_blocks: set[_Block] = set()
_watchdog: threading.Thread | None = None


def raise_in(thread: int, error: type[BaseException]) -> None:
    """Make another thread raise an error when it next runs Python code."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(error))


@contextmanager
def enforced(deadline: Deadline, within: Collection[str] | None = USERS_FUNCTIONS) -> Iterator[None]:
    """Raise `TimeoutError` if this block is still inside one of the named functions after the deadline.

    Other code is left alone, because it may be saving results or stopping workers. With None, any code is stopped.
    """
    global _watchdog
    if not deadline.is_limited:
        yield
        return
    block = _Block(threading.get_ident(), deadline, within)
    try:
        try:
            _blocks.add(block)
            if not (_watchdog and _watchdog.is_alive()):  # a forked process does not inherit threads
                with suppress(ShortageError):  # our own solvers still check the deadline
                    _watchdog = start_thread(_watch, "watchdog")
            yield
        finally:
            with block.lock:
                _blocks.discard(block)
    except Overdue:
        _blocks.discard(block)
        raise TimeoutError("the time limit was reached") from None


def _watch() -> None:
    global _watchdog
    while True:
        # A block gets one more period after its deadline, in which it usually stops by itself.
        late = [block for block in _blocks.copy() if block.deadline.expired]
        time.sleep(POLL_SECONDS)
        for block in late:
            with block.lock:
                if block in _blocks and (block.within is None or is_inside(block.thread, block.within)):
                    raise_in(block.thread, Overdue)
                    if WAKE_SIGNAL and block.thread == threading.main_thread().ident:
                        signal.pthread_kill(block.thread, WAKE_SIGNAL)
        if not _blocks:
            _watchdog = None
            if not _blocks:  # a block that began just now saw this thread alive, and started no other
                return
            _watchdog = threading.current_thread()


def is_inside(thread: int, functions: Collection[str]) -> bool:
    """Whether a thread is now inside a function that has one of these names."""
    top = sys._current_frames().get(thread)
    return top is not None and any(frame.f_code.co_name in functions for frame, _ in traceback.walk_stack(top))
