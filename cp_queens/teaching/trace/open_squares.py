"""Which squares are still open during a search, and which pieces are certain."""

import math
from collections import ChainMap, Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from cp_queens.modelling.board import Board
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.squares import Piece, Square

MAX_COMBINATIONS = 1000
"""A cell of several variables counts as wholly open while they have more combinations of values than this."""

Remaining = Mapping[Variable, Collection[int]]


class SquareStates(NamedTuple):
    """The squares of some cells, those of them that can still hold a piece, and the pieces that are certain."""

    squares: frozenset[Square]
    open: frozenset[Square]
    certain: tuple[Piece, ...]

    @property
    def closed(self) -> frozenset[Square]:
        return self.squares - self.open


class SquareFinder:
    """Finds the open squares from the domains. A cell is one term of the board: a row or a square."""

    def __init__(self, board: Board | None) -> None:
        self.cells: list[Expression] = list(board.cells.flat) if board else []
        self.by_row, self.columns = (board.by_row, board.columns) if board else (False, 0)
        self._cells_of: dict[Variable, tuple[int, ...]] = defaultdict(tuple)
        for i, cell in enumerate(self.cells):
            for variable in cell.scope:
                self._cells_of[variable] += (i,)
        self._piece, self._squares = cache(self._find_piece), cache(self._find_squares)
        self._marks = cache(self._find_marks)

    def of(self, variable: Variable, domains: Remaining) -> SquareStates:
        """The states of the cells that depend on one variable."""
        return self._states(self._cells_of.get(variable, ()), domains)

    def supposing(self, variable: Variable, value: int, domains: Remaining) -> SquareStates:
        """The states of the squares, if the variable had this value."""
        others: Any = domains
        return self.of(variable, ChainMap({variable: {value}}, others))

    def whole(self, domains: Remaining) -> SquareStates:
        return self._states(tuple(range(len(self.cells))), domains)

    def mark(self, variable: Variable, value: int) -> Piece | None:
        """The piece that stands for this value and for no other, if there is one. Kind 0 is an empty square."""
        return self._marks(variable).get(value)

    def _find_marks(self, variable: Variable) -> dict[int, Piece]:
        cell = next((i for i in self._cells_of.get(variable, ()) if len(self.cells[i].scope) == 1), None)
        if cell is None:
            return {}
        gap = None if self.by_row else (divmod(cell, self.columns), 0)
        marks = {value: self._piece(cell, (value,)) or gap for value in variable.domain}
        uses = Counter(marks.values())
        return {value: mark for value, mark in marks.items() if mark and uses[mark] == 1}

    def _states(self, cells: tuple[int, ...], domains: Remaining) -> SquareStates:
        reachable, certain = set[Square](), []
        for i in cells:
            choices = [domains[variable] for variable in self.cells[i].scope]
            if len(choices) > 1 and math.prod(map(len, choices)) > MAX_COMBINATIONS:
                reachable |= self._squares((i,))
                continue
            outcomes = {self._piece(i, values) for values in product(*choices)}
            reachable.update(piece[0] for piece in outcomes if piece)
            if len(outcomes) == 1 and (only := outcomes.pop()):
                certain.append(only)
        return SquareStates(self._squares(cells), frozenset(reachable), tuple(certain))

    def _find_squares(self, cells: tuple[int, ...]) -> frozenset[Square]:
        if self.by_row:
            return frozenset(product(cells, range(self.columns)))
        return frozenset(divmod(i, self.columns) for i in cells)

    def _find_piece(self, i: int, values: tuple[int, ...]) -> Piece | None:
        value = self.cells[i].evaluate(dict(zip(self.cells[i].scope, values)))
        if self.by_row:
            return ((i, value), 1) if value is not None and 0 <= value < self.columns else None
        return (divmod(i, self.columns), value) if value else None
