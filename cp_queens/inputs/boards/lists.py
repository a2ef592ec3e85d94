"""Boards given as lists: permutations, pairs and chess squares. These may leave the base or the size open."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from cp_queens.inputs.boards.instance import BoardError, Instance, require_side
from cp_queens.modelling.squares import parse_square


@dataclass(frozen=True)
class Listed:
    line: int
    notation: Literal["permutation", "pairs", "squares"]
    cells: list[str]
    """A column for each row, the numbers of the pairs one after another, or the squares' names."""
    n: int | None

    @cached_property
    def numbers(self) -> list[int]:
        """For squares, the rank and the file of each, from 1."""
        if self.notation != "squares":
            return [int(cell or -1) for cell in self.cells]
        squares = (parse_square(name, 0) for name in self.cells)
        return [number for row, column in squares for number in (-row, column + 1)]

    @property
    def count(self) -> int:
        return len(self.cells) // (2 if self.notation == "pairs" else 1)

    def base(self, columns: int | None) -> int | None:
        """What the first row and column are called, if these numbers show it."""
        if 0 in self.numbers:
            return 0
        if self.notation == "permutation":
            return 1 if (columns or self.count) in self.numbers else None
        rows = self.n or self.count
        return 1 if max(self.numbers[::2]) == rows or max(self.numbers[1::2]) == (columns or rows) else None

    def extent(self, base: int) -> int:
        """The smallest board that holds it."""
        return max(self.numbers, default=0) + (0 if self.notation == "squares" else 1 - base)

    def size(self, base: int, largest: int) -> int:
        if self.notation == "permutation":
            return self.count
        return self.n or (self.count if 0 < self.count == self.extent(base) else largest)

    def instance(self, base: int, n: int, columns: int) -> Instance:
        require_side(n, self.line)
        numbers, cells = self.numbers, self.cells
        written: Iterable[object]
        if self.notation == "permutation":  # -1 leaves a row empty
            written = [column for column in numbers if column >= 0]
            squares = [(row, column - base) for row, column in enumerate(numbers) if column >= 0]
        elif self.notation == "pairs":
            written = zip(numbers[::2], numbers[1::2])
            squares = [(row - base, column - base) for row, column in zip(numbers[::2], numbers[1::2])]
        else:
            written, squares = cells, [(n - rank, file - 1) for rank, file in zip(numbers[::2], numbers[1::2])]
        for item, (row, column) in zip(written, squares):
            if not (0 <= row < n and 0 <= column < columns):
                counted = "" if self.notation == "squares" else f", counting from {base}"
                raise BoardError(f"{item} is off a board of size {n}{counted}", self.line)
        return Instance(n, columns, tuple(sorted(set(squares))), line=self.line)


@dataclass(frozen=True)
class Reading:
    boards: list[Instance]
    doubt: str = ""
    """For every reading but the first: what is open, and how to settle it."""


def readings(drafts: Sequence[Instance | Listed], base: int | None, columns: int | None) -> list[Reading]:
    """The most likely reading of a file, and then the other possible ones. Without `columns`, boards are square."""
    lists = [draft for draft in drafts if isinstance(draft, Listed)]
    numbered = [each for each in lists if each.notation != "squares" and each.cells]
    votes = Counter(shown for each in numbered if (shown := each.base(columns)) is not None)
    open_base = base is None and numbered and not votes
    if base is None:
        base = max(votes, key=lambda b: (votes[b], -b)) if votes else int(any(x.notation == "pairs" for x in numbered))

    def largest(base: int) -> int:
        return max([1, *(each.extent(base) for each in lists if each.notation != "permutation")])

    def read(base: int, largest: int) -> list[Instance]:
        boards = [
            d.instance(base, n := d.size(base, largest), columns or n) if isinstance(d, Listed) else d for d in drafts
        ]
        # A list with its own grid below it is one board.
        drawn = [isinstance(a, Listed) and isinstance(b, Instance) for a, b in pairwise([*drafts, None])]
        return [board for i, board in enumerate(boards) if not (drawn[i] and board == boards[i + 1])]

    found = [Reading(read(base, extent := largest(base)))]
    if unsized := [x for x in lists if x.notation != "permutation" and not x.n and x.count < x.size(base, extent)]:
        doubt = "the squares fit boards of several sizes: give N, or put a line such as `n = 8` first"
        found.append(Reading(read(base, extent + 1), f"line {unsized[0].line}: {doubt}"))
    if open_base:
        doubt = "the numbers may count from 0 or from 1: say which with --param base=0 or --param base=1"
        found.append(Reading(read(1 - base, largest(1 - base)), f"line {numbered[0].line}: {doubt}"))
    return found
