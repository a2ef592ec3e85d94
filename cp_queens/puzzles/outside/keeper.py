"""Stops an outside program with every process that it started.

This file also runs as a process of its own, which cleans up if our process is killed. It reads the id of each program
that starts, and 0 when that program has ended. Its input ends when our process does.
"""

import os
import sys
from contextlib import suppress


def kill_tree(leader: int, is_running: bool) -> None:
    """`leader` started a session. MiniZinc puts its solver in another process group, so a group is not enough."""
    import psutil

    found, killed = set[int](), set[int]()
    if is_running:
        with suppress(psutil.Error):
            found = {leader, *(child.pid for child in psutil.Process(leader).children(recursive=True))}
    while found := (found | {pid for pid in psutil.pids() if _session_of(pid) == leader}) - killed:
        for pid in found:
            with suppress(psutil.Error):
                psutil.Process(pid).kill()
        killed |= found


def _session_of(pid: int) -> int | None:
    with suppress(OSError):
        return os.getsid(pid) if hasattr(os, "getsid") else None
    return None


def _keep(folder: str) -> None:
    running = 0
    for line in sys.stdin:
        running = int(line)
    import shutil
    import site

    site.main()  # this process starts without it, which is quicker
    if running:
        kill_tree(running, is_running=True)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _keep(sys.argv[1])
