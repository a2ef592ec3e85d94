"""What the constraints over rows share: the terms are kept as one list, and can be cut into rows again."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, TypeVar

from cp_queens.modelling.alignment import aligned
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Constraint, Expression, Terms, leaves
from cp_queens.modelling.notation import listing

T = TypeVar("T")


def read_rows(rows: Iterable[Terms], owner: str, for_one_list: str) -> list[list[Any]]:
    """Each row as a list. `for_one_list` names the constraint to use where the terms are not in rows."""
    given = list(items_of(rows, ordered=True)) if is_container(rows) else [rows]
    if not all(map(is_container, given)):
        raise ModelError(
            f"{owner} takes a list of rows, and each row is a list of terms; for one list, use {for_one_list}"
        )
    return [leaves(row, numbered=True) for row in aligned(*given)]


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
