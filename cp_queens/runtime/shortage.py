"""What happens when the system has no more processes, threads, files or memory to give."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context
from threading import Thread

from cp_queens.modelling.errors import LimitError


class ShortageError(LimitError):
    """The system refuses something that a solver needs. Another solver may need less."""


def start_thread(target: Callable[[], object], name: str) -> Thread:
    """The thread sees the caller's context, such as that of `decimal`. It does not keep the process alive."""
    thread = Thread(target=copy_context().run, args=[target], name=f"cp-queens {name}", daemon=True)
    try:
        thread.start()
    except RuntimeError:
        raise ShortageError("the system allows no more threads") from None
    return thread


@contextmanager
def shortages_named() -> Iterator[None]:
    """An error in this block becomes a `ShortageError` if the system is its cause.

    With too little memory, the import of a native library fails with any of these errors.
    """
    try:
        yield
    except (ImportError, MemoryError, OSError, SystemError) as error:
        if isinstance(error, TimeoutError) or isinstance(error.__cause__, KeyboardInterrupt):
            raise
        raise ShortageError(f"{type(error).__name__}: {error}") from error
