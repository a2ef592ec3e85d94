"""Squares, their chess names, and positions of pieces."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import ModelError

Square = tuple[int, int]
"""(row, column), counted from 0 at the top left."""

Piece = tuple[Square, int]
"""An occupied square, and the kind of piece on it (1 for a queen)."""

QUEEN = {1: "♛"}


def file_name(column: int) -> str:
    """a, b, ..., z, aa, ab, ..."""
    rest, letter = divmod(column, 26)
    return (file_name(rest - 1) if rest else "") + chr(ord("a") + letter)


def square_name(square: Square, rows: int) -> str:
    return f"{file_name(square[1])}{rows - square[0]}"


def parse_square(name: str, rows: int) -> Square:
    """The square with a chess name, on a board with that many rows. It may lie off the board."""
    if not (match := re.fullmatch(r"([a-z]{1,6})([0-9]{1,9})", name.strip().lower())):
        raise ModelError(f"{name!r:.40} is not a square: write a file and a rank, such as b4")
    column = 0
    for letter in match[1]:
        column = column * 26 + ord(letter) - ord("a") + 1
    return rows - int(match[2]), column - 1


def symmetries(rows: int, columns: int) -> list[Callable[[int, int], Square]]:
    """The rotations and reflections that map a board onto itself, the identity first."""
    bottom, right = rows - 1, columns - 1
    flips: list[Callable[[int, int], Square]] = [
        lambda r, c: (r, c),
        lambda r, c: (r, right - c),
        lambda r, c: (bottom - r, c),
        lambda r, c: (bottom - r, right - c),
    ]
    turns: list[Callable[[int, int], Square]] = [
        lambda r, c: (c, r),
        lambda r, c: (right - c, bottom - r),
        lambda r, c: (c, bottom - r),
        lambda r, c: (right - c, r),
    ]
    return flips + turns if rows == columns else flips


@displayed
@dataclass(frozen=True)
class Position:
    """Pieces on a board. Two positions are equal when they have the same size and the same pieces."""

    rows: int
    """The number of rows."""
    columns: int
    """The number of columns."""
    pieces: tuple[Piece, ...] = ()
    """In reading order."""
    blocked: frozenset[Square] = field(default=frozenset(), compare=False)
    glyphs: Mapping[int, str] = field(default_factory=QUEEN.copy, compare=False, repr=False)
    regions: tuple[tuple[str, ...], ...] | None = field(default=None, compare=False, repr=False)
    """The name of each square's region, where the puzzle has regions."""

    @property
    def squares(self) -> list[Square]:
        """The occupied squares, in reading order."""
        return [square for square, _ in self.pieces]

    def name(self, square: Square) -> str:
        """The chess name of a square, such as `b4`."""
        return square_name(square, self.rows)

    def images(self) -> list["Position"]:
        """The pieces under each rotation and reflection of the board."""
        return [
            replace(self, pieces=tuple(sorted((move(*square), kind) for square, kind in self.pieces)))
            for move in symmetries(self.rows, self.columns)
        ]
