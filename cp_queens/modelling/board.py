"""How to see a solution as a board. No solver reads this."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cp_queens.modelling.arrays import Array, Views, compact
from cp_queens.modelling.containers import items_of
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import (
    Assignment,
    Comparison,
    Constant,
    Constraint,
    Expression,
    Not,
    Sum,
    Terms,
    as_int,
)
from cp_queens.modelling.squares import QUEEN, Piece, Position, Square, parse_square, square_name

PIECE_NAMES = dict(zip("♚♛♜♝♞♟♔♕♖♗♘♙", ["king", "queen", "rook", "bishop", "knight", "pawn"] * 2))


class Occupied(Comparison):
    """The comparison that says a square holds a piece. It remembers the square, for reports."""

    square: Square


@displayed
@dataclass(frozen=True, eq=False)
class Board:
    """Make one with `Board.of_columns` or `Board.of_squares`."""

    rows: int
    """The number of rows."""
    columns: int
    """The number of columns."""
    cells: Array
    """One term for each row (its column), or a grid with one for each square (its piece)."""
    glyphs: Mapping[int, str] = field(default_factory=QUEEN.copy)
    regions: tuple[tuple[str, ...], ...] | None = None

    @staticmethod
    def of_columns(
        q: Terms, *, columns: int | None = None, regions: Iterable[Iterable[object]] | None = None
    ) -> "Board":
        """`q[row]` is the column of that row's queen, from 0. A value off the board leaves the row empty."""
        cells = compact(q)
        if not len(cells):
            raise ModelError("a board needs at least one row")
        names = None if regions is None else _region_names(regions)
        width = _width(cells) if columns is None else as_int(columns, "columns")
        return Board(len(cells), width, cells, regions=names)

    @staticmethod
    def of_squares(grid: Terms, glyphs: Mapping[int, str] | Sequence[str] = QUEEN) -> "Board":
        """`grid[row, column]` is 0 on an empty square. `glyphs` draws the values 1, 2, and so on."""
        cells = grid if isinstance(grid, Array) else Array(grid)
        if len(cells.shape) != 2 or 0 in cells.shape:
            raise ModelError(f"Board.of_squares needs rows and columns, not the shape {cells.shape}")
        by_value = dict(glyphs) if isinstance(glyphs, Mapping) else dict(enumerate(items_of(glyphs, numbered=True), 1))
        return Board(cells.shape[0], cells.shape[1], cells, by_value)

    @property
    def by_row(self) -> bool:
        """Whether the board has a term for each row, not for each square."""
        return len(self.cells.shape) == 1

    @property
    def piece(self) -> str:
        """What to call the pieces in a sentence."""
        names = {PIECE_NAMES.get(glyph, "piece") for value, glyph in self.glyphs.items() if value}
        return names.pop() if len(names) == 1 else "piece"

    @cached_property
    def names(self) -> frozenset[str]:
        """The names of the declarations that the board shows."""
        if isinstance(self.cells, Views):
            return frozenset([self.cells.declaration.name])
        return frozenset(x.declaration.name for cell in self.cells.flat for x in cell.scope)

    def name(self, square: Square) -> str:
        """The chess name of a square, such as `b4`."""
        return square_name(square, self.rows)

    def at(self, row: int | str, column: int | None = None) -> Constraint:
        """The constraint that a square is occupied: `at("b4")`, or `at(row, column)` from 0."""
        if isinstance(row, str) and column is None:
            square, asked = parse_square(row, self.rows), row
        else:
            square = as_int(row, "a row"), as_int(column, "a column")
            asked = str(square)
        if not (0 <= square[0] < self.rows and 0 <= square[1] < self.columns):
            last = self.name((0, self.columns - 1))
            raise ModelError(f"{asked} is off the board, which runs from a1 to {last}")
        if self.by_row:
            occupied = Occupied(self.cells[square[0]], "==", Constant(square[1]))
        else:
            occupied = Occupied(self.cells[square], "!=", Constant(0))
        occupied.square = square
        return occupied

    def position(self, assignment: Assignment) -> Position:
        """The pieces that an assignment puts on the board."""
        values = enumerate(self.cells.flat_values(assignment))
        if self.by_row:
            pieces = [((row, c), 1) for row, c in values if c is not None and 0 <= c < self.columns]
        else:
            pieces = [(divmod(cell, self.columns), kind) for cell, kind in values if kind]
        return Position(self.rows, self.columns, tuple(pieces), glyphs=self.glyphs, regions=self.regions)

    @cached_property
    def variable_indices(self) -> list[int] | None:
        """The index of each cell's variable. None unless every cell is a different variable, with no arithmetic."""
        cells = self.cells
        if not isinstance(cells, Views) or (cells.scale != 1).any() or cells.offset.any():
            return None
        indices: list[int] = (cells.positions.ravel() + cells.declaration.start).tolist()
        return indices if len(set(indices)) == len(indices) else None

    @property
    def fills_every_row(self) -> bool:
        """Whether the cells are variables that can only put each row's piece on the board, and never off it."""
        if not (self.by_row and self.variable_indices and isinstance(self.cells, Views)):
            return False
        return self.cells.declaration.domain[0] >= 0 and self.cells.declaration.domain[-1] < self.columns

    def is_one_to_one(self, variable_count: int) -> bool:
        """Whether the cells are all the model's variables, in order, and each assignment has its own position."""
        return self.variable_indices == list(range(variable_count)) and (self.fills_every_row or not self.by_row)

    def cell_of(self, square: Square) -> int:
        """The place, in `cells.flat`, of the term that decides a square."""
        return square[0] if self.by_row else square[0] * self.columns + square[1]

    def values(self, pieces: Sequence[Piece], whole: bool = True) -> dict[int, int]:
        """The reverse of `position`: the values that pieces give to the variables, by variable index.

        With `whole`, the other squares are empty. Without it, they are undecided.
        A board of columns gets no value from a row that has no piece, or several.
        """
        if (indices := self.variable_indices) is None:
            return {}
        if self.by_row:
            in_row = Counter(row for (row, _), _ in pieces)
            return {indices[row]: column for (row, column), _ in pieces if in_row[row] == 1}
        placed = {indices[self.cell_of(square)]: kind for square, kind in pieces}
        return dict.fromkeys(indices, 0) | placed if whole else placed

    def all_values(self, position: Position, variable_count: int) -> list[int] | None:
        """The values of all the model's variables, in order. None if the position leaves one undecided."""
        values = self.values(position.pieces)
        return [values[index] for index in range(variable_count)] if len(values) == variable_count else None

    def showing(self, position: Position) -> list[Constraint]:
        """Constraints that hold exactly when the board shows this position."""
        if not self.by_row:
            kinds = dict(position.pieces)
            return [cell == kinds.get(divmod(i, self.columns), 0) for i, cell in enumerate(self.cells.flat)]
        empty = [self.cells[row] for row in set(range(self.rows)) - {row for row, _ in position.squares}]
        return [
            *(self.at(*square) if kind == 1 else Sum([kind]) == 1 for square, kind in position.pieces),
            *(~((cell >= 0) & (cell < self.columns)) for cell in empty),
        ]


def clue(constraint: Expression) -> tuple[Square, bool] | None:
    """For `board.at(...)` or its negation: the square, and whether it must be occupied."""
    if isinstance(constraint, Occupied):
        return constraint.square, True
    if isinstance(constraint, Not) and isinstance(constraint.operands[0], Occupied):
        return constraint.operands[0].square, False
    return None


def _region_names(regions: Iterable[Iterable[object]]) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(map(str, items_of(row, numbered=True))) for row in items_of(regions, numbered=True))


def _width(cells: Array) -> int:
    """One more than the largest value that a cell can take."""
    if isinstance(cells, Views):
        domain = cells.declaration.domain
        return 1 + max(int((cells.scale * end + cells.offset).max()) for end in (domain[0], domain[-1]))
    if any(len(cell.scope) > 1 for cell in cells):
        raise ModelError("cannot tell how wide this board is: pass columns=... to Board.of_columns")
    values = [cell.evaluate({x: v}) for cell in cells for x in cell.scope for v in x.domain]
    values += [cell.evaluate({}) for cell in cells if not cell.scope]
    return 1 + max((value for value in values if value is not None), default=0)
