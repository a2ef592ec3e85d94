"""Opens a board file, and runs the steps that read it."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath

from cp_queens.inputs.boards.brackets import Record
from cp_queens.inputs.boards.instance import BoardError, Instance
from cp_queens.inputs.boards.lists import Listed, Reading, readings
from cp_queens.inputs.boards.notations import drafts, rows_of, without_titles
from cp_queens.inputs.boards.params import read_instance
from cp_queens.inputs.boards.regions import read_regions, require_only_puzzle, surely_regions
from cp_queens.inputs.boards.rows import is_lone
from cp_queens.inputs.boards.scan import Line, Part, normal, scan
from cp_queens.inputs.boards.sections import Section, sections
from cp_queens.inputs.files import decode, read_bytes
from cp_queens.inputs.queens import require_size
from cp_queens.modelling.errors import InputError, LimitError

MAX_BYTES = 50_000_000

Source = str | PathLike[str]
"""A path, `-` for standard input, or the text itself: several lines, or one list or FEN that names no file."""

_NO_SOLUTION = re.compile(
    r"""\b(?:no|0|zero)\ (?!more|other|further)(?:\w+\ )?solutions?\b | \b(?:unsat|unsatisfiable|infeasible)\b
      | \b(?:solutions?|total|count)\ ?[:=]\ *(?:0|none)\ *$ | \A\s*(?:0|none)\s*\Z
      | (?:^\ *|(?:solutions?|output)["\ :=]+)\[\s*\]""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_COLOURS = re.compile(rb"\x1b\[[0-9;]*m")  # with these codes of a terminal, text would look like a binary file
_INLINE = re.compile(r"[\[({].*[\])}]|(?:[a-z]?\d++[ ,]++)++[a-z]?\d+|[\dQq]++(?:/[\dQq]++){3,}", re.IGNORECASE)


def read_board(source: Source, *, n: int | None = None, base: int | None = None) -> Instance:
    """The one board in a file, in any notation. `n` and `base` settle what a list of squares may leave open."""
    return BoardFile.open(source).board(n, base)


@dataclass(frozen=True)
class BoardFile:
    name: str
    text: str

    @staticmethod
    def open(source: object) -> "BoardFile":
        if not isinstance(source, str | PathLike):
            raise InputError(f"expected the path or the text of a board file, not {source!r:.60}")
        data: str | bytes
        if isinstance(source, str) and ("\n" in source or (_INLINE.fullmatch(source) and not os.path.exists(source))):
            name, data = "the text", source
        elif source == "-":
            name, data = "standard input", sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            name, data = str(fspath(source)), read_bytes(source, MAX_BYTES)
        if len(data) > MAX_BYTES:
            raise LimitError(f"{name} is larger than the limit of {MAX_BYTES:,} bytes")
        text = data if isinstance(data, str) else decode(_COLOURS.sub(b"", data))
        if text is None or text.startswith("PK\x03\x04") or "\0" in text:
            raise InputError(f"{name} is not text; if it is a spreadsheet, save it as CSV")
        if text.lstrip().startswith(("<svg", "<?xml", "block-beta")):
            raise InputError(f"{name} is a picture, which cannot be read back; print the board in another format")
        return BoardFile(name, text)

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put the file's name before errors in its content."""
        try:
            yield
        except (BoardError, LimitError) as error:
            if (placed := str(error).startswith("line ")) or isinstance(error, BoardError):
                kind = LimitError if isinstance(error, LimitError) else InputError
                raise kind(f"{self.name}{',' if placed else ':'} {error}") from None
            raise

    @cached_property
    def parts(self) -> list[Part]:
        with self.naming_errors():
            return scan(self.text)

    def readings(
        self, n: int | None, base: int | None, columns: int | None = None, one_board: bool = False
    ) -> list[Reading]:
        """The most likely reading of all its boards, and then the other possible readings."""
        if base not in (None, 0, 1) or isinstance(base, bool | float):
            raise InputError(f"base must be 0 or 1, not {base!r:.40}")
        n = None if n is None else require_size(n)
        with self.naming_errors():
            found = readings(list(read_drafts(self.parts, n, one_board)), base, columns)
            for board in found[0].boards:
                if n not in (None, board.n):
                    raise BoardError(f"the board that starts here has size {board.n}, but N is {n}", board.line)
            return found

    def require_no_solution(self) -> None:
        """For a file without boards: refuse it, unless it is empty or says that there is no solution."""
        text = normal(self.text)
        if (first := re.search(r"\S.*", text)) and not _NO_SOLUTION.search(text):
            cause = f"{first[0]!r:.40} is no board, and no line says `no solution`; the file is not understood"
            raise BoardError(cause, text.count("\n", 0, first.start()) + 1)

    def puzzle(self, expected: bool = False) -> Instance | None:
        """The file's coloured-region puzzle. Unless one is expected, only what could be nothing else counts as one."""
        runs = [each.lines for each in sections(self.parts) if isinstance(each, Section)]
        lines = max(runs, key=_length)
        found = read_regions(lines) if expected else surely_regions(lines)
        if found and (count := sum(surely_regions(run) is not None for run in runs)) > 1:
            raise BoardError(f"it holds {count} puzzles, and one is needed")
        if found:
            require_only_puzzle(found, (line for run in runs for line in run))
        return found

    def board(self, n: int | None, base: int | None, regions: bool = False) -> Instance:
        """The file's only board. With `regions`, it must be a coloured-region puzzle."""
        with self.naming_errors():
            if puzzle := self.puzzle(regions):
                if n not in (None, puzzle.n):
                    raise BoardError(f"the puzzle has size {puzzle.n}, but N is {n}")
                return puzzle
            likeliest, *others = self.readings(n, base, one_board=True)
            if not (boards := likeliest.boards):
                raise BoardError(NO_BOARD)
            if len(boards) > 1:
                for board in boards:
                    board.require_square()
                starts = f"at lines {boards[0].line} and {boards[1].line}"
                raise BoardError(f"it holds {len(boards)} boards (the first two start {starts}), and one is needed")
            if others:
                raise BoardError(others[0].doubt)
            return boards[0]


NO_BOARD = "it holds no board; write one as rows such as `. Q . .`, or as a list such as `[1, 3, 0, 2]`"


def _length(lines: Sequence[Line]) -> int:
    return sum(bool(line.text.strip()) for line in lines)


def read_drafts(
    parts: Sequence[Part], n: int | None, one_board: bool = False, beside: bool = False
) -> Iterator[Instance | Listed]:
    """Every board in the parts. A list is not a board yet, because its size and base depend on the other lists."""
    found = list(sections(parts, n))
    rows = [rows_of(each) if isinstance(each, Section) else [] for each in found]
    # Beside real boards (the caller may know of some), a number or a word on its own is a title or a total.
    beside |= any(isinstance(each, Record) or (each.bracketed and mine) for each, mine in zip(found, rows))
    beside |= any(not is_lone(row) for mine in rows for row in mine)
    widths = {len(row.cells) for mine in rows for row in mine}
    for each, mine in zip(found, rows):
        if isinstance(each, Record):
            yield read_instance(each, n)
        elif mine and (each.bracketed or not beside or not all(map(is_lone, mine))):
            yield from drafts(mine, each.n, one_board)
        elif mine:
            without_titles(mine, [True] * len(mine), widths)
