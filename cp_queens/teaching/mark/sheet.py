"""The marks, and their CSV file."""

import os
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from itertools import count
from pathlib import Path

from cp_queens.inputs import writing
from cp_queens.modelling.errors import InputError
from cp_queens.runtime.interrupts import ctrl_c_deferred
from cp_queens.teaching.mark.judge import Verdict


@dataclass(frozen=True)
class Mark:
    """The verdict on one submission."""

    file: str
    """The submission's path within the folder."""
    verdict: Verdict
    """`"correct"`, `"under-constrained"`, `"over-constrained"`, `"both"`, `"error"` or `"timeout"`."""
    detail: str
    """The reason for the verdict, in words for the student."""


def as_csv(marks: Iterable[Mark]) -> str:
    return writing.csv_text([[field.name for field in fields(Mark)], *map(astuple, marks)])


def require_writable(path: Path, submissions: Path | None = None) -> None:
    """Of the files in the folder of submissions, only an earlier sheet of marks may be replaced."""
    if path.suffix.lower() == ".py":
        raise InputError(f"{path} is a Python file; write the marks to a file such as marks.csv")
    writing.require_writable(path)
    if submissions is not None and path.is_file() and not _is_sheet(path):
        files = (Path(place, name) for place, _, names in os.walk(submissions) for name in names)
        if any(os.path.isfile(file) and file.samefile(path) for file in files):
            raise InputError(f"cannot write {path}: it is one of the files in {submissions}; choose another name")


def _is_sheet(path: Path) -> bool:
    with writing.writing(path), path.open("rb") as file:
        return file.readline(100).strip() == as_csv([]).strip().encode()


def write_csv(path: Path, marks: Iterable[Mark]) -> None:
    writing.write_file(path, as_csv(marks))


def write_unfinished(path: Path, marks: Iterable[Mark]) -> Path:
    """A file that exists may hold more marks, so these go beside it. Returns the file that was written."""
    beside = (path.with_name(f"{path.stem}-unfinished-{number}{path.suffix}") for number in count(1))
    free = next(each for each in beside if not os.path.lexists(each)) if path.is_file() else path
    with ctrl_c_deferred():
        write_csv(free, marks)
    return free
