"""A file that a user's code reads is an input too. Python's audit events say which files it opens."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from cp_queens.inputs.files import inputs
from cp_queens.modelling.libraries import library_folders

_building: list[None] = []
"""One item for each `while_building` block that is running."""


@cache
def note_opened_files() -> None:
    """From now on, add each file that a user's code reads to `inputs`. Python cannot remove the hook again."""
    sys.addaudithook(_note)


@contextmanager
def while_building() -> Iterator[None]:
    """In this block other threads count too, because the user's code may have started them."""
    _building.append(None)
    try:
        yield
    finally:
        _building.pop()


def _note(event: str, arguments: tuple[object, ...]) -> None:
    if event in ("open", "sqlite3.connect", "subprocess.Popen"):
        with suppress(FileNotFoundError, TypeError):  # the working folder is gone, or the name is a descriptor
            paths = [Path(os.fsdecode(name)).absolute() for name in _names_read(event, arguments)]
            paths = [path for path in paths if os.path.isfile(path) and not _is_library_code(str(path))]
            if paths and _is_users_call(sys._getframe().f_back):
                inputs.update(paths)


def _names_read(event: str, arguments: tuple[Any, ...]) -> Sequence[Any]:
    if event == "subprocess.Popen":  # another program may read each file that it is given
        if isinstance(command := arguments[1], str):  # on Windows it always is, with quotes around a name with spaces
            return [quoted or plain for quoted, plain in re.findall(r'"([^"]*)"|(\S+)', command)]
        return list(command)
    is_only_written = event == "open" and arguments[2] & os.O_WRONLY
    return () if is_only_written else arguments[:1]


def _is_library_code(path: str) -> bool:
    """An import opens hundreds of these."""
    return path.endswith((".py", ".pyc")) and path.startswith(library_folders())


def _is_users_call(frame: FrameType | None) -> bool:
    """What this package opens does not count, even where a user's code has asked for it, as with a checkpoint."""
    while frame and _package(frame) in sys.stdlib_module_names:
        frame = frame.f_back
    if frame and _package(frame) == "cp_queens":
        return False
    while frame and Path(frame.f_code.co_filename).absolute() not in inputs:
        frame = frame.f_back
    return frame is not None or bool(_building)


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
