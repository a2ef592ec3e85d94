"""The keeper is a small process that acts for our process when that cannot act itself.

If our process is killed, the keeper kills the program and removes its folder. While our process is stopped, as after
Ctrl-Z, the keeper pauses the program. It reads the id of each program that starts, and 0 when that program has ended.
It writes one byte for each pause.

This file runs as a script, without the package and at first without any library, so that it starts quickly.
"""

import os
import select
import sys
from contextlib import suppress
from functools import cache
from types import ModuleType

POLL_SECONDS = 0.25


def keep(folder: str, parent: int) -> None:
    program, paused, starter = 0, list[object](), os.getppid()
    with open(0, "rb", buffering=0) as ids:
        while True:
            # Windows cannot wait for a pipe with a time limit, and has no Ctrl-Z.
            if sys.platform == "win32" or select.select([ids], [], [], POLL_SECONDS)[0]:
                if not (line := ids.readline()):
                    break
                program = int(line)
            elif os.getppid() != starter:  # a fork of our process may hold the pipe open
                break
            elif program and _tree().is_stopped(parent):
                paused = paused or _pause(program)
            elif paused:
                _tree().resume(paused)
                paused = []
    if program:
        _tree().kill_tree(program, is_running=True)
    import shutil

    shutil.rmtree(folder, ignore_errors=True)


def _pause(program: int) -> list[object]:
    """Returns the processes to resume. A process that our process has paused itself is not one of them."""
    tree = _tree()
    if running := [each for each in tree.family(program) if not tree.is_stopped(each.pid)]:
        with suppress(OSError):
            os.write(1, b".")
        tree.pause(running)
    return running


@cache
def _tree() -> ModuleType:
    """The module `tree`. It needs psutil, so it is loaded only when the keeper has to act."""
    import site

    site.main()
    sys.path.append(os.path.dirname(__file__))
    return __import__("tree")


if __name__ == "__main__":
    keep(sys.argv[1], int(sys.argv[2]))
