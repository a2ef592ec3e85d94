"""A file that a user's code reads is an input too. Python's audit events say which files it opens."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from cp_queens.inputs.files import inputs
from cp_queens.inputs.imported_files import library_folders

_watched: set[str] = set()
"""The paths of the users' Python files."""
_building: list[None] = []
"""One item for each `while_building` block that is running."""


def watch(path: str) -> None:
    """From now on, note the files that are read during any call of this file's code."""
    _listen()
    _watched.add(path)


@contextmanager
def while_building() -> Iterator[None]:
    """In this block other threads count too, because the user's code may have started them."""
    _building.append(None)
    try:
        yield
    finally:
        _building.pop()


@cache
def _listen() -> None:
    sys.addaudithook(_note)  # Python cannot remove a hook, so it is added once, and only for a user's file


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("open", "sqlite3.connect", "subprocess.Popen") and (_building or _is_users_call()):
        for name in _names_read(event, arguments):
            with suppress(OSError, TypeError, ValueError):  # a descriptor is no path
                path = os.path.abspath(os.fsdecode(name))
                if os.path.isfile(path) and not _is_library_code(path):
                    inputs.add(Path(path))


def _names_read(event: str, arguments: tuple[Any, ...]) -> Sequence[Any]:
    if event == "subprocess.Popen":  # another program may read each file that it is given
        command = arguments[1]
        return command.split() if isinstance(command, str) else command
    is_only_written = event == "open" and arguments[2] & os.O_WRONLY
    return () if is_only_written else arguments[:1]


def _is_library_code(path: str) -> bool:
    """An import opens hundreds of these."""
    return path.endswith((".py", ".pyc")) and path.startswith(tuple(library_folders()))


def _is_users_call() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_filename not in _watched:
        frame = frame.f_back
    return frame is not None
