"""The marks, and their CSV file."""

import csv
import io
import os
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from pathlib import Path

from cp_queens.modelling.errors import InputError
from cp_queens.questions.mark.judge import Verdict

# Where the list separator is a semicolon, a spreadsheet starts a new cell there, even inside quotes.
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")


@dataclass(frozen=True)
class Mark:
    file: str
    """The submission's path within the folder."""
    verdict: Verdict
    detail: str


def as_text(cell: str) -> str:
    """One line that a spreadsheet shows, and does not run as a formula."""
    return FORMULA.sub(r"\1'", "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cell))


def as_csv(marks: Iterable[Mark]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(field.name for field in fields(Mark))
    writer.writerows(map(as_text, astuple(mark)) for mark in marks)
    return text.getvalue()


def require_writable(path: Path) -> None:
    """A mistake in the path shows before the marking, and never costs a student's file."""
    if path.suffix.lower() == ".py":
        raise InputError(f"{path} is a Python file; write the marks to a file such as marks.csv")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")


def write_csv(path: Path, marks: Iterable[Mark]) -> None:
    try:
        path.write_text(as_csv(marks), encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
