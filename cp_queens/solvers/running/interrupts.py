"""Keeps Ctrl-C from getting lost.

A signal that arrives during garbage collection is raised in the first finaliser to run, where Python can only print
it and carry on. With large libraries loaded, a collection is long enough for that to happen.
"""

import _thread
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def ctrl_c_kept() -> Iterator[None]:
    """Within this block, a Ctrl-C that a finaliser swallows is sent again."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous = sys.unraisablehook

    def hook(unraisable: Any) -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            _thread.start_new_thread(_interrupt_soon, ())  # `threading` takes locks, which a finaliser must not
        else:
            previous(unraisable)

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = previous


def _interrupt_soon() -> None:
    time.sleep(0.02)
    _thread.interrupt_main()
