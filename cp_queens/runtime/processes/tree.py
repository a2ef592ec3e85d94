"""Finds, measures, pauses and stops a process with all the processes that it has started.

The keeper imports this file by itself, so it must import nothing from the package.
"""

import atexit
import os
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from psutil import Process

_owns_children = False


def unless_ended() -> AbstractContextManager[None]:
    """A process may end while we ask about it. On Windows, psutil may then pass the system's own error on."""
    import psutil

    return suppress(psutil.Error, OSError)


def descendants(pid: int) -> set["Process"]:
    import psutil

    with unless_ended():
        return set(psutil.Process(pid).children(recursive=True))
    return set()


def family(pid: int) -> set["Process"]:
    """The process and its descendants."""
    import psutil

    with unless_ended():
        return {psutil.Process(pid), *descendants(pid)}
    return set()


def is_stopped(pid: int) -> bool:
    import psutil

    with unless_ended():
        return bool(psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    return False


def megabytes(processes: Iterable["Process"]) -> float:
    """The memory that these processes use together."""
    total = 0
    for process in processes:
        with unless_ended():
            total += process.memory_info().rss
    return total / 2**20


def processor_seconds(processes: Iterable["Process"]) -> float:
    total = 0.0
    for process in processes:
        with unless_ended():
            total += sum(process.cpu_times()[:2])
    return total


def kill(processes: Iterable["Process"]) -> None:
    _apply("kill", processes)


def pause(processes: Iterable["Process"]) -> None:
    _apply("suspend", processes)


def resume(processes: Iterable["Process"]) -> None:
    _apply("resume", processes)


def _apply(method: str, processes: Iterable["Process"]) -> None:
    for process in processes:
        with unless_ended():
            getattr(process, method)()


def kill_tree(leader: int, is_running: bool) -> None:
    """Kill a process that started a session, and all in that session.

    MiniZinc puts its solver in another process group, so a group is not enough.
    """
    import psutil

    found, killed = {leader, *(each.pid for each in descendants(leader))} if is_running else set(), set[int]()
    while found := (found | {pid for pid in psutil.pids() if _session_of(pid) == leader}) - killed:
        for pid in found:
            with unless_ended():
                psutil.Process(pid).kill()
        killed |= found


def _session_of(pid: int) -> int | None:
    with suppress(OSError):
        return os.getsid(pid) if hasattr(os, "getsid") else None
    return None


def own_children() -> None:
    """Declare that every child process is ours, even one that a user's code starts, and stop them all at exit.

    Only a command may do this. The children of a program that imports this package may have other purposes.
    """
    global _owns_children
    _owns_children = True
    atexit.register(lambda: kill(owned_children()))


def owned_children() -> set["Process"]:
    return descendants(os.getpid()) if _owns_children else set()
