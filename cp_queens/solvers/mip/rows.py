"""Columns and rows. A constraint that holds only sometimes gets the smallest big M that the bounds allow."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_queens.flat.outline import Piece
from cp_queens.modelling.errors import LimitError
from cp_queens.solvers.driver.linear import Linear, how_many
from cp_queens.solvers.driver.translation import Translation
from cp_queens.solvers.driver.writer import Side

MAX_NUMBER = 1_000_000
"""The engines take a value within 1e-7 of a whole number as whole. Times this coefficient, the error is 0.1."""


class Row(NamedTuple):
    weights: dict[int, int]
    low: Side
    high: Side


class Rows(Translation[Row]):
    unit = "row"

    def least_size(self, piece: Piece) -> int:
        """A gate has rows of 2, 2 and 3 columns. A comparison has its two variables and its literal."""
        return 7 * piece.gates + 3 * piece.comparisons

    def boolean(self, name: str | None = None) -> int:
        return self.atom(name or self.helper_name())

    def integer(self, name: str, low: int, high: int) -> Linear:
        require_safe("a bound of a variable", [low, high])
        return Linear({self.atom(name, (low, high)): 1})

    def choice(self, name: str, values: Sequence[int]) -> list[int]:
        atoms = self.exclusive_atoms(f"{name}.is.{value}".replace("-", "m") for value in values)
        self.write(Row(dict.fromkeys(atoms, 1), 1, 1), len(atoms))
        return atoms

    def write_linear(self, weights: dict[int, int], low: Side, high: Side, when: Sequence[int]) -> None:
        if not when:
            return self._write_row(Linear(weights), low, high)
        number, excuses = Linear(weights), how_many(-literal for literal in when)
        least, most = self.span(number)
        if low is not None:
            self._write_row(number + excuses * (low - least), low, None)
        if high is not None:
            self._write_row(number - excuses * (most - high), None, high)

    def write_clause(self, literals: Sequence[int]) -> None:
        if literals and max(literals) < 0:
            self._write_row(how_many(-literal for literal in literals), None, len(literals) - 1)
        else:
            self._write_row(how_many(literals), 1, None)

    def _write_row(self, number: Linear, low: Side, high: Side) -> None:
        row = row_of(number, low, high)
        require_safe("a coefficient or a big M", list(row.weights.values()))
        require_safe("a right-hand side", [row.low or 0, row.high or 0])
        self.write(row, len(row.weights))

    def define_any(self, literals: Sequence[int]) -> int:
        flag = self.boolean()
        self.clause([-flag, *literals])
        for literal in literals:
            self.clause([flag, -literal])
        return flag

    def any_case(self, literals: list[int]) -> int:
        if len(literals) < 2:
            return self.any_of(literals)
        flag = self.boolean()
        self.equate(how_many([flag]), how_many(literals))
        return flag

    def exclude(self, literal: int, others: list[int]) -> None:
        self.at_most_one([literal, *others])


def row_of(number: Linear, low: Side, high: Side) -> Row:
    return Row(number.weights, *(None if side is None else side - number.constant for side in (low, high)))


def require_safe(what: str, numbers: Sequence[int], limit: int = MAX_NUMBER) -> None:
    if (largest := max(map(abs, numbers), default=0)) > limit:
        size = f"{largest:,}" if largest < 10**30 else "more than 10**30"
        raise LimitError(f"{what} would be {size}, and floating point is safe only up to the limit of {limit:,}")
