"""Says in words why pieces on a board break a model. It evaluates the constraints, and runs no solver."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from cp_queens.modelling.arrays import Views
from cp_queens.modelling.board import Board, clue
from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Piece, Square

MAX_NAMED = 8
"""A broken constraint over more pieces than this does not list them."""

T = TypeVar("T")


class Fault(NamedTuple):
    text: str
    squares: tuple[Square, ...] = ()


def faults(model: Model, pieces: Sequence[Piece], whole: bool = True) -> Iterator[Fault]:
    """What these pieces are certain to break. With `whole`, the other squares are empty; without it, undecided."""
    board: Board = model.board
    squares = [square for square, _ in pieces]
    if board.by_row:
        yield from (_sharing(board, pair, "row") for pair in _pairs((square[0], square) for square in squares))
    if board.variable_indices is None:
        return
    placement = _Placement(board, board.variable_indices, pieces, whole)
    for number, constraint in enumerate(model.constraints):
        for culprits in placement.breaking(constraint):
            yield _fault(model, constraint, culprits, number < model.rule_count)
    if whole and board.fills_every_row:
        for row in sorted(set(range(board.rows)) - {row for row, _ in squares}):
            yield Fault(f"rank {board.rows - row} has no {board.piece}")


class _Placement:
    """Pieces on a board, with the variable that each belongs to."""

    def __init__(self, board: Board, indices: Sequence[int], pieces: Sequence[Piece], whole: bool) -> None:
        self.board, self.whole, self.values = board, whole, board.values(pieces, whole)
        self.occupied = dict(pieces)
        self.squares_of: dict[int, list[Square]] = defaultdict(list)
        for square in self.occupied:
            self.squares_of[indices[board.cell_of(square)]].append(square)

    def breaking(self, constraint: Constraint) -> Iterator[Sequence[Square]]:
        """Each group of pieces that breaks the constraint."""
        if found := clue(constraint):
            square, occupied = found
            if (square in self.occupied) != occupied and (self.whole or not occupied):
                yield [square]
        elif type(constraint) is AllDifferent:
            for pair in _pairs(self._term_values(constraint)):
                yield sorted({square for squares in pair for square in squares})
        elif self._decides(constraint) and not self._value(constraint):
            yield self._squares_in(constraint)

    def _term_values(self, constraint: AllDifferent) -> Iterator[tuple[object, Sequence[Square]]]:
        terms = constraint.terms
        if self.board.by_row and isinstance(terms, Views):  # each piece gives a value, even if it shares its row
            indices = (terms.positions + terms.declaration.start).tolist()
            for index, scale, offset in zip(indices, terms.scale.tolist(), terms.offset.tolist()):
                yield from ((scale * square[1] + offset, [square]) for square in self.squares_of.get(index, ()))
        else:
            yield from ((self._value(term), self._squares_in(term)) for term in terms if self._decides(term))

    def _decides(self, expression: Expression) -> bool:
        return all(x.index in self.values for x in expression.scope)

    def _value(self, expression: Expression) -> object:
        return expression.evaluate({x: self.values[x.index] for x in expression.scope})

    def _squares_in(self, expression: Expression) -> list[Square]:
        return sorted(square for x in expression.scope for square in self.squares_of.get(x.index, ()))


def _pairs(keyed: Iterable[tuple[object, T]]) -> Iterator[tuple[T, T]]:
    """Neighbours among the items that have the same key."""
    groups = defaultdict(list)
    for key, item in keyed:
        groups[key].append(item)
    for group in groups.values():
        yield from pairwise(group)


def _fault(model: Model, constraint: Constraint, squares: Sequence[Square], is_rule: bool) -> Fault:
    board, name = model.board, model.name_of(constraint)
    if found := clue(constraint):
        square = board.name(found[0])
        if found[1]:
            return Fault(f"{square} must hold a {board.piece}", (found[0],))
        text = f"{board.piece} on {square} stands on a blocked square"
        return Fault(f"{text} ({name})" if name else text, (found[0],))
    # A rule without a name is described by the line that the two pieces share.
    if is_rule and name is None and len(squares) == 2 and (line := _line_through(*squares)):
        return _sharing(board, squares, line)
    rule = model.describe(constraint) if name is None else f'"{name}"'
    if not 0 < len(squares) <= MAX_NAMED:
        return Fault(f"the board breaks {rule}")
    verb = "breaks" if len(squares) == 1 else "break"
    return Fault(f"{_naming(board, squares)} {verb} {rule}", tuple(squares))


def _line_through(a: Square, b: Square) -> str | None:
    down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
    return "row" if not down else "column" if not across else "diagonal" if down == across else None


def _sharing(board: Board, squares: Sequence[Square], line: str) -> Fault:
    return Fault(f"{_naming(board, squares)} share a {line}", tuple(squares))


def _naming(board: Board, squares: Iterable[Square]) -> str:
    """The pieces in the order of their chess names."""
    *others, last = (f"{board.piece} on {board.name(s)}" for s in sorted(squares, key=lambda s: (s[1], -s[0])))
    return f"{', '.join(others)} and {last}" if others else last
