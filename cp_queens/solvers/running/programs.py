"""Stops the programs that a user's solver or model has started."""

import atexit
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

_owned = False


def own_programs() -> None:
    """Declare that every child process is ours, and stop them all at exit.

    Only a command may do this. The children of a program that imports this package may have other purposes.
    """
    global _owned
    _owned = True
    atexit.register(lambda: stop_programs(running_programs()))


def running_programs() -> set[Any]:
    if not _owned:
        return set()
    import psutil

    return set(psutil.Process().children(recursive=True))


def stop_programs(programs: Iterable[Any]) -> None:
    for program in programs:
        import psutil

        with suppress(psutil.Error):
            program.kill()
