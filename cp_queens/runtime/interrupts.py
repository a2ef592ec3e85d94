"""Makes sure that Ctrl-C is not lost, and does not arrive in the middle of a step that must finish."""

import _thread
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Unwinding(BaseException):
    """We raise this inside a thread to stop it. It is no `Exception`, so that a user's code does not catch it.

    If it lands in a finaliser it is lost, and is sent again. So it is never worth printing.
    """


@contextmanager
def ctrl_c_kept() -> Iterator[None]:
    """Within this block, Ctrl-C always ends as a `KeyboardInterrupt`.

    During garbage collection it is raised in a finaliser, where Python can only print it, so it is sent again.
    During the import of a native library it becomes the cause of another error.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = sys.unraisablehook

    def hook(unraisable: "sys.UnraisableHookArgs") -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            _thread.start_new_thread(_interrupt_soon, ())  # `threading` takes locks, which a finaliser must not
        elif not isinstance(unraisable.exc_value, Unwinding):
            previous(unraisable)

    sys.unraisablehook = hook
    try:
        yield
    except Exception as error:
        cause: BaseException | None = error
        while cause is not None and not isinstance(cause, KeyboardInterrupt):
            cause = cause.__cause__
        if cause is None:
            raise
        raise KeyboardInterrupt from None
    finally:
        sys.unraisablehook = previous


def _interrupt_soon() -> None:
    time.sleep(0.02)
    _thread.interrupt_main()


@contextmanager
def ctrl_c_deferred(however_often: bool = False) -> Iterator[None]:
    """Ctrl-C takes effect at the end of this block. A second Ctrl-C does not wait, unless `however_often`."""
    previous, pressed = signal.getsignal(signal.SIGINT), False
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def remember(number: int, frame: object) -> None:
        nonlocal pressed
        pressed = True
        if not however_often:
            signal.signal(signal.SIGINT, previous)

    signal.signal(signal.SIGINT, remember)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if pressed:
        previous(signal.SIGINT, None)
