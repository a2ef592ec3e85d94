"""Why pieces on a board break a model, in words. It uses the constraints' plain meaning, and no solver."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from cp_queens.modelling.arrays import Views
from cp_queens.modelling.board import Board, clue
from cp_queens.modelling.constraints import AllDifferent
from cp_queens.modelling.expressions import Constraint, Expression, Variable
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Square

MAX_NAMED = 8
"""A broken constraint over more pieces than this does not list them."""

Pieces = Sequence[tuple[Square, int]]
T = TypeVar("T")


class Fault(NamedTuple):
    text: str
    squares: tuple[Square, ...] = ()


def plain_cells(board: Board) -> Views | None:
    """The board's cells, if each is just a variable, so that a position can be read back as values."""
    cells = board.cells
    if not isinstance(cells, Views) or (cells.scale != 1).any() or cells.offset.any():
        return None
    return cells if len(set(cells.positions.ravel().tolist())) == cells.positions.size else None


def faults(model: Model, pieces: Pieces, whole: bool = True) -> Iterator[Fault]:
    """What is surely broken by these pieces. With `whole`, every other square is empty; without, it is open."""
    board: Board = model.board
    squares = [square for square, _ in pieces]
    if board.by_row:
        yield from (_sharing(board, pair, "row") for pair in _pairs((square[0], square) for square in squares))
    if (cells := plain_cells(board)) is None:
        return
    places = cells.positions.tolist()
    place = {square: places[square[0]] if board.by_row else places[square[0]][square[1]] for square in squares}
    shown = _Shown(board, cells, pieces, place, whole)
    for number, constraint in enumerate(model.constraints):
        for culprits in shown.breaking(constraint):
            yield _fault(model, constraint, culprits, number < model.rule_count)
    if whole and board.by_row and all(0 <= value < board.columns for value in cells.declaration.domain):
        for row in sorted(set(range(board.rows)) - {row for row, _ in squares}):
            yield Fault(f"rank {board.rows - row} has no {board.piece}")


class _Shown(Mapping[Variable, int]):
    """The values that the pieces give to the board's variables. A row with two pieces, or none, gives none."""

    def __init__(self, board: Board, cells: Views, pieces: Pieces, place: Mapping[Square, int], whole: bool) -> None:
        self.board, self.declaration, self.place, self.whole = board, cells.declaration, place, whole
        self.standing: dict[int, list[Square]] = defaultdict(list)
        for square in place:
            self.standing[place[square]].append(square)
        self.known = dict.fromkeys(cells.positions.ravel().tolist(), 0) if whole and not board.by_row else {}
        for square, kind in pieces:
            if len(self.standing[place[square]]) == 1:
                self.known[place[square]] = square[1] if board.by_row else kind

    def __getitem__(self, variable: Variable) -> int:
        return self.known[variable.index - self.declaration.start]

    def __iter__(self) -> Iterator[Variable]:
        return map(self.declaration.variable, self.known)

    def __len__(self) -> int:
        return len(self.known)

    def breaking(self, constraint: Constraint) -> Iterator[Sequence[Square]]:
        """Each group of pieces that breaks the constraint."""
        if found := clue(constraint):
            square, occupied = found
            if (square in self.place) != occupied and (self.whole or not occupied):
                yield [square]
        elif type(constraint) is AllDifferent:
            for pair in _pairs(self._term_values(constraint)):
                yield sorted({square for squares in pair for square in squares})
        elif self._decides(constraint) and not constraint.evaluate(self):
            yield self._under(constraint)

    def _term_values(self, constraint: AllDifferent) -> Iterator[tuple[object, Sequence[Square]]]:
        terms = constraint.terms
        if self.board.by_row and isinstance(terms, Views) and terms.declaration is self.declaration:
            for place, scale, offset in zip(terms.positions.tolist(), terms.scale.tolist(), terms.offset.tolist()):
                yield from ((scale * square[1] + offset, [square]) for square in self.standing.get(place, ()))
        else:
            yield from ((term.evaluate(self), self._under(term)) for term in terms if self._decides(term))

    def _decides(self, expression: Expression) -> bool:
        return all(x in self for x in expression.scope)

    def _under(self, expression: Expression) -> list[Square]:
        return sorted(s for x in expression.scope for s in self.standing.get(x.index - self.declaration.start, ()))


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
        return Fault(f"{board.piece} on {square} stands on a blocked square" + f" ({name})" * bool(name), (found[0],))
    # A rule's own name says why; a rule without one is put in words by where the two pieces stand.
    if is_rule and name is None and len(squares) == 2 and (line := _line_through(*squares)):
        return _sharing(board, squares, line)
    rule = model.describe(constraint) if name is None else f'"{name}"'
    if not 0 < len(squares) <= MAX_NAMED:
        return Fault(f"the board breaks {rule}")
    return Fault(f"{_naming(board, squares)} break{'s' * (len(squares) == 1)} {rule}", tuple(squares))


def _line_through(a: Square, b: Square) -> str | None:
    down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
    return "row" if not down else "column" if not across else "diagonal" if down == across else None


def _sharing(board: Board, squares: Sequence[Square], line: str) -> Fault:
    return Fault(f"{_naming(board, squares)} share a {line}", tuple(squares))


def _naming(board: Board, squares: Iterable[Square]) -> str:
    """The pieces in the order of their chess names."""
    *others, last = (f"{board.piece} on {board.name(s)}" for s in sorted(squares, key=lambda s: (s[1], -s[0])))
    return f"{', '.join(others)} and {last}" if others else last
