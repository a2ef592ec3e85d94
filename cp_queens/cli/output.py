"""Exit codes, and output that several commands share."""

import json
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any, TypeVar

from cp_queens.modelling.errors import InputError
from cp_queens.questions.results import Interrupted

T = TypeVar("T")


class Exit(IntEnum):
    ANSWERED = 0
    WRONG = 1
    BAD_INPUT = 2
    CUT_SHORT = 3
    CRASHED = 4
    INTERRUPTED = 130


def print_json(document: Any) -> None:
    print(json.dumps(document, default=str))


def even_if_interrupted(call: Callable[[], T]) -> tuple[T, bool]:
    """The result, or what there was of it at Ctrl-C; and whether that came."""
    try:
        return call(), False
    except Interrupted as stop:
        return stop.result, True


def exit_code(complete: bool, interrupted: bool) -> Exit:
    return Exit.INTERRUPTED if interrupted else Exit.ANSWERED if complete else Exit.CUT_SHORT


def write_file(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
