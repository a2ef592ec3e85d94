from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Constraint, Interval, labels_in, leaves, number_of, shown
from cp_queens.modelling.notation import call


class Table(Constraint):
    """The terms take the values of one of the rows. `~Table(...)` forbids the rows."""

    examples = (
        "Table([N, T], [(K, K), (K, K), (K, K), (K, K)])",
        "(~Table([N, N, T], [(K, K, K), (K, K, K)]))",
        "Table([N], [])",
    )

    def __init__(self, terms: Iterable[Any], rows: Iterable[Iterable[Any]]) -> None:
        super().__init__(given := leaves(terms, ordered=True))
        self._labels = [labels_in([term]) for term in given]
        if not is_container(rows):
            raise ModelError(f"the rows of a Table must be a list of lists, not {rows!r:.40}")
        self.rows = frozenset(map(self._row, items_of(rows, ordered=False)))

    def _row(self, values: Iterable[int]) -> tuple[int, ...]:
        if not is_container(values):
            raise ModelError(f"each row of a Table must be a list of values, such as [{values}]")
        row = tuple(items_of(values, ordered=True))
        if len(row) != len(self.operands):
            raise ModelError(f"the Table has {len(self.operands)} terms, but the row {row} has {len(row)}")
        return tuple(number_of(value, labels, "each value in a Table") for value, labels in zip(row, self._labels))

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values) in self.rows

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        possible = any(all(low <= value <= high for value, (low, high) in zip(row, spans)) for row in self.rows)
        return int(possible and all(low == high for low, high in spans)), int(possible)

    def constants(self) -> Sequence[object]:
        return [",".join(map(str, row)) + ";" for row in sorted(self.rows)]

    def __repr__(self) -> str:
        return call("Table", self.operands, [tuple(map(shown, row, self._labels)) for row in sorted(self.rows)])
