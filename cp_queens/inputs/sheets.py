"""Reads a table that a spreadsheet saved as text: a header that names the columns, and rows below it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.writing import guarded_cell

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE = 10
"""So many titles and empty rows can stand above the header."""
TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}

Row = tuple[int, Sequence[str]]
"""The number of a line, and its cells."""


@dataclass(frozen=True)
class Sheet:
    line: int
    header: Sequence[str]
    rows: Sequence[Row]
    """None is empty, and each has a cell for each column."""

    @staticmethod
    def of(line: int, header: Sequence[str], rows: Iterable[Row], known: Collection[str]) -> "Sheet":
        names = _spelled_as(header, known)
        for name in (name for name in names if name in known and names.count(name) > 1):
            raise BoardError(f"the header has the column {name!r:.40} twice", line)
        kept = []
        for number, cells in rows:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise BoardError(f"this row has {len(cells)} cells, but the header has {len(names)}", number)
            if any(cell.strip() for cell in cells):
                kept.append((number, [*cells[: len(names)], *[""] * (len(names) - len(cells))]))
        return Sheet(line, names, kept)


def read_sheet(text: str, known: Collection[str], is_header: Callable[[set[str]], bool]) -> Sheet | None:
    """The table, if one of its first rows is a header. `is_header` gets the names in `known` that a row has."""
    for separator in SEPARATORS:
        rows = _rows(text, separator)
        if header := _header(rows, lambda cells: is_header(set(_spelled_as(cells, known)).intersection(known))):
            return Sheet.of(*header, rows, known)
    return None


def _header(rows: Iterator[Row], is_header: Callable[[Sequence[str]], bool]) -> Row | None:
    """Read up to the header. Only a title, which has one cell, or a comment can stand above it."""
    with suppress(BoardError):
        for line, cells in islice(rows, MAX_ROWS_ABOVE + 1):
            if is_header(cells):
                return line, cells
            if sum(bool(cell.strip()) for cell in cells) > 1 and not cells[0].lstrip().startswith("#"):
                break
    return None


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise BoardError(f"this is not CSV: {error}", reader.line_num) from None


def _spelled_as(header: Sequence[str], known: Collection[str]) -> list[str]:
    """The names of the columns. One that differs from a known name only in capitals or spaces becomes that name."""
    folded = {name: guarded_cell(name).strip().casefold() for name in known}
    times = Counter(folded.values())
    by_folded = {key: name for name, key in folded.items() if times[key] == 1}
    return [cell if cell in known else by_folded.get(cell.strip().casefold(), cell.strip()) for cell in header]


def whole_number(cell: str) -> int | None:
    """The number in a cell such as 3, 3.0 or TRUE. None for anything else, and for 3.000, which can mean 3000."""
    text = cell.strip().replace("−", "-")
    if found := re.fullmatch(r"([-+]?[0-9]{1,40})(?:[.,]0{1,2})?", text):
        return int(found[1])
    return TRUTHS.get(text.casefold())
