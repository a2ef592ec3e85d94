"""Exit codes, and output that several commands share."""

import errno
import io
import json
import os
import sys
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

from cp_queens.modelling.errors import InputError
from cp_queens.views import terminal

T = TypeVar("T")


class Exit(IntEnum):
    ANSWERED = 0
    WRONG = 1
    BAD_INPUT = 2
    CUT_SHORT = 3
    CRASHED = 4
    INTERRUPTED = 130


class OutputStream(io.TextIOWrapper):
    """A copy of a standard stream. If its reader leaves, as `| head` does, the rest of the text is dropped.

    The command then still ends with its own exit code. Results that go nowhere for any other reason are an error.
    """

    def __init__(self, original: Any, description: str) -> None:
        self.description, self.reader_left = description, False
        self._loses_results = original is None and description == "standard output"
        file = open(os.devnull if original is None else os.dup(original.fileno()), "wb")  # noqa: SIM115
        by_line = original is not None and (original.line_buffering or original.write_through)
        # Windows gives a redirected stream an old code page, which lacks most characters.
        encoding = "utf-8" if sys.platform == "win32" else original and original.encoding
        super().__init__(file, encoding, "backslashreplace", line_buffering=by_line)

    def write(self, text: str) -> int:
        if text and self._loses_results:
            raise InputError(f"cannot write to {self.description}: it is closed")
        try:
            super().write(text)
        except OSError as error:
            self._give_up(error)
        return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())
        self.reader_left = error.errno in (errno.EPIPE, errno.EINVAL)  # Windows reports a closed pipe as EINVAL
        if not self.reader_left:
            raise InputError(f"cannot write to {self.description}: {error.strerror}") from None


def reader_left() -> bool:
    """Whether nobody reads the results any more."""
    return getattr(terminal.results(), "reader_left", False)


def print_json(document: object) -> None:
    terminal.write(json.dumps(document, default=str))


def even_if_interrupted(call: Callable[[], T]) -> tuple[T, bool]:
    """The result, or what there was of it at Ctrl-C; and whether that came."""
    from cp_queens.questions.results import Interrupted  # it needs NumPy, and the main help does not

    try:
        return call(), False
    except Interrupted as stop:
        return stop.result, True


def exit_code(complete: bool, interrupted: bool) -> Exit:
    return Exit.INTERRUPTED if interrupted else Exit.ANSWERED if complete else Exit.CUT_SHORT


def is_standard_output(path: Path | None) -> bool:
    """In a command, these paths lead to standard error, so the command must print the text itself."""
    return path is not None and os.path.abspath(path) in ("/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def require_output(path: Path | None) -> None:
    from cp_queens.inputs.writing import require_writable  # the main help does not need it

    if path is not None and sys.__stderr__ is None and os.path.abspath(path) in ("/dev/stderr", "/dev/fd/2"):
        raise InputError("cannot write to standard error: it is closed")
    if path is not None and not is_standard_output(path):
        require_writable(path)


def write_output(path: Path | None, text: str) -> None:
    """Without a path, the text is printed."""
    from cp_queens.inputs.writing import write_file

    if path is None or is_standard_output(path):
        terminal.write(text, end="")
    else:
        write_file(path, text)
