"""What the constraints over rows share: the terms are kept as one list, and can be cut into rows again."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

import numpy as np

from cp_queens.modelling.alignment import aligned, require_one_order
from cp_queens.modelling.arrays import Array, Views
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Constraint, Expression, Terms, Variable, leaves
from cp_queens.modelling.notation import listing

T = TypeVar("T")


def read_rows(rows: Iterable[Terms], owner: str, for_one_list: str) -> list[list[Any]]:
    """Each row as a list. `for_one_list` names the constraint to use where the terms are not in rows."""
    given = list(items_of(rows, ordered=True)) if is_container(rows) else [rows]
    if not all(map(is_container, given)):
        raise ModelError(
            f"{owner} takes a list of rows, and each row is a list of terms; for one list, use {for_one_list}"
        )
    if given and all(type(row) is tuple for row in given):  # as `zip` gives them
        require_one_order(list(map(_as_line, zip(*given))))
    return [leaves(row, numbered=True) for row in aligned(*given)]


def _as_line(column: Sequence[object]) -> Array | None:
    """The column with its axis, if it has the variables along one whole named axis, in their order."""
    array = column[0].declaration if isinstance(column[0], Variable) else None
    if array is None or not array.axes:
        return None
    positions = [x.index - array.start for x in column if isinstance(x, Variable) and x.declaration is array]
    for axis, along in zip(array.axes, np.unravel_index(positions, array.shape)):
        if along.tolist() == list(range(len(axis))) and len(axis) == len(column):
            return Views(array, np.array(positions))._named((axis,))
    return None


class Rows(Constraint):
    """The terms are those of some rows, one row after the other."""

    def __init__(self, terms: Iterable[Expression], lengths: Iterable[int]) -> None:
        super().__init__(terms)
        self._ends = [0, *accumulate(lengths)]

    def rows(self, items: Sequence[T]) -> list[tuple[T, ...]]:
        """The rows of a sequence that has something for each term."""
        return [tuple(items[start:end]) for start, end in pairwise(self._ends)]

    def _rows_text(self) -> str:
        return listing(map(listing, self.rows(self.operands)))
