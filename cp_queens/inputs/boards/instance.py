"""What a board file holds, and how it becomes a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from os import PathLike

from cp_queens.inputs.boards.symbols import ANY_PIECE, kind_of
from cp_queens.inputs.gallery import Definition
from cp_queens.modelling.board import Board
from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Position, Square

MAX_SIDE = 1_000_000
MAX_CLUES = 1_000_000


class BoardError(InputError):
    """A board file cannot be read. The message starts with the line, if there is one."""

    def __init__(self, cause: str, line: int = 0) -> None:
        super().__init__(f"line {line}: {cause}" if line else cause)


@displayed
@dataclass(frozen=True)
class Instance:
    """A board with n rows. Squares are (row, column), from 0 at the top left, in reading order."""

    n: int
    """The number of rows."""
    columns: int
    queens: tuple[Square, ...] = ()
    """The squares that must hold a queen."""
    blocked: frozenset[Square] = frozenset()
    """The squares that must stay empty."""
    diagonals: tuple[tuple[int, int], ...] = ()
    """Excluded diagonals: (k, 1) is row + column = k, and (k, 0) is row - column + n - 1 = k."""
    regions: tuple[tuple[str, ...], ...] | None = None
    symbols: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """How each of `queens` was written, which tells pieces apart on a board with several kinds."""
    line: int = field(default=0, compare=False, repr=False)

    def __post_init__(self) -> None:
        require_side(max(self.n, self.columns), self.line)

    def model(self, name: str | PathLike[str] | None = None, **params: object) -> Model:
        """A gallery model or a model file, with this board's clues added after its rules."""
        diagonals = self._first_diagonals(params.pop("diagonals", None)) if self.diagonals else ()
        if len(self.queens) + len(self.blocked) + len(diagonals) * self.n > MAX_CLUES:
            raise LimitError(f"the board has clues on more than the limit of {MAX_CLUES:,} squares")
        model = self._rules(name or ("regions" if self.regions else "queens"), params)
        board = self.fitting_board(model)
        for square, kind in zip(self.queens, self.kinds(board)):
            if kind is None or len(board.glyphs) == 1:
                model.add(board.at(*square))
            else:
                model.add(board.at(*square), board.cells[square] == kind, name=_piece_on(board, square, kind))
        model.add(~board.at(*square) for square in sorted(self.blocked))
        for diagonal in dict.fromkeys(diagonals):
            squares = self._squares_of(*diagonal)
            ends = "-".join(dict.fromkeys(board.name(square) for square in (squares[0], squares[-1])))
            model.add((~board.at(*square) for square in squares), name=f"the diagonal {ends} is excluded")
        return model

    def _rules(self, name: str | PathLike[str], params: Mapping[str, object]) -> Model:
        """The model in this board's shape, without its clues."""
        taken = (definition := Definition.load(name)).keys
        if self.regions and "regions" not in taken:
            raise ModelError(f"the board shows regions, which the model {str(name)!r} has not: add --model regions")
        if self.regions:
            params = {**params, "regions": self.regions}
        if self.columns != self.n and "columns" in taken:
            params = {"columns": self.columns, **params}
        return definition.model(self.n if definition.size_parameter(params) else None, params)

    def _first_diagonals(self, count: object) -> tuple[tuple[int, int], ...]:
        if count is None:
            return self.diagonals
        if isinstance(count, bool) or not isinstance(count, int) or not 0 <= count <= len(self.diagonals):
            raise InputError(f"diagonals must be from 0 to the file's {len(self.diagonals)}, not {count!r}")
        return self.diagonals[:count]

    def _squares_of(self, k: int, rising: int) -> list[Square]:
        squares = ((k - column if rising else k + column - self.n + 1, column) for column in range(self.n))
        return [(row, column) for row, column in squares if 0 <= row < self.n]

    def fitting_board(self, model: Model) -> Board:
        """The model's board, which must have this one's shape."""
        board: Board | None = model.board
        if board is None:
            raise ModelError(f"the model {model.name!r} has no board")
        if (board.rows, board.columns) != (self.n, self.columns):
            raise self._misshapen(
                "square" if self.n == board.rows == board.columns else f"{board.rows} by {board.columns}"
            )
        return board

    def require_square(self) -> None:
        if self.n != self.columns:
            raise self._misshapen("square")

    def _misshapen(self, expected: str) -> BoardError:
        shape = f"{self.n} row{'' if self.n == 1 else 's'} of {self.columns} squares"
        return BoardError(f"the board that starts here has {shape}, but it must be {expected}", self.line)

    def kinds(self, board: Board) -> list[int | None]:
        """The value of each piece on a model's board; None where the file does not say which it is."""
        symbols = self.symbols or [ANY_PIECE] * len(self.queens)
        try:
            meanings = {symbol: kind_of(symbol, board.glyphs) for symbol in dict.fromkeys(symbols)}
        except InputError as error:
            raise BoardError(f"on the board that starts here, {error}", self.line) from None
        return [meanings[symbol] for symbol in symbols]

    @property
    def position(self) -> Position:
        """The board as it is drawn, with every piece as a queen."""
        blocked = self.blocked.union(*(self._squares_of(*diagonal) for diagonal in self.diagonals))
        pieces = tuple((square, 1) for square in self.queens)
        return Position(self.n, self.columns, pieces, blocked, regions=self.regions)

    def rows(self) -> list[str]:
        """The board as a file holds it."""
        grid = [["."] * self.columns for _ in range(self.n)]
        for row, column in self.position.blocked:
            grid[row][column] = "#"
        for (row, column), symbol in zip(self.queens, self.symbols or "Q" * len(self.queens)):
            grid[row][column] = symbol
        return [" ".join(row) for row in self.regions or grid]

    def __str__(self) -> str:
        return "\n".join(self.rows())


def require_side(length: int, line: int) -> None:
    if length > MAX_SIDE:
        raise LimitError(f"line {line}: a side of {length:,} squares is past the limit of {MAX_SIDE:,}")


def _piece_on(board: Board, square: Square, kind: int) -> str:
    return f"{board.glyphs[kind]} on {board.name(square)}"
