"""The values of variables, in the words of the board. A square always goes by its chess name."""

from collections.abc import Iterator, Sequence

from cp_queens.modelling.board import PIECE_NAMES
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Piece
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.teaching.trace.steps import MAX_LISTED, Value, series


class Marks:
    """A mark is a piece, or a gap: a square that is known to be empty. A gap has the kind 0."""

    def __init__(self, model: Model) -> None:
        self.board, self._finder = model.board, SquareFinder(model.board)
        self._variables = {x.name: x for x in model.variables} if model.board else {}

    def of(self, name: str, value: Value) -> Piece | None:
        """The mark that stands for this value of a variable, if there is one."""
        if (x := self._variables.get(name)) is None:
            return None
        number = x.labels.number(value) if x.labels else value
        assert isinstance(number, int)
        return self._finder.mark(x, number)

    def variable(self, name: str) -> str:
        """A variable that says what stands on one square goes by that square."""
        x = self._variables.get(name)
        marks = () if x is None or self.board.by_row else (self._finder.mark(x, value) for value in x.domain)
        return next((self.board.name(mark[0]) for mark in marks if mark), name)

    def value(self, name: str, value: Value) -> Value:
        """The square that a row's piece is on, or what stands on a square."""
        if (mark := self.of(name, value)) is None:
            return value
        return self.board.name(mark[0]) if self.board.by_row else f'"{self.noun(mark[1])}"'

    def noun(self, kind: int) -> str:
        if not kind:
            return "gap"
        glyph = self.board.glyphs.get(kind, "")
        noun = PIECE_NAMES.get(glyph, f"piece {glyph or kind}")
        two_colours = glyph in PIECE_NAMES and len(self.board.glyphs) > 1
        return f"{'white' if glyph in '♔♕♖♗♘♙' else 'black'} {noun}" if two_colours else noun

    def phrases(self, marks: Sequence[Piece], article: str = "the", most: int | None = MAX_LISTED) -> Iterator[str]:
        """One for each kind, such as `the queens on a4 and c3`."""
        for kind in dict.fromkeys(kind for _, kind in marks):
            squares = [self.board.name(square) for square, each in marks if each == kind]
            noun = self.noun(kind)
            if len(squares) > 1:
                noun = noun.replace("piece", "pieces") if noun.startswith("piece") else f"{noun}s"
            yield f"{article} {noun} on {series(squares, most)}"
