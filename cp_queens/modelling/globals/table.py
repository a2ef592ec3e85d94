from collections.abc import Iterable, Sequence
from types import EllipsisType
from typing import cast

from cp_queens.modelling.alignment import named_axes
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import (
    AllOf,
    AnyOf,
    Constraint,
    Interval,
    Number,
    Terms,
    kind_of,
    labels_in,
    leaves,
    number_of,
    shown,
)
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.labels import Label
from cp_queens.modelling.notation import call
from cp_queens.modelling.series import is_frame, is_series, rows_in_order_of


class WildTable:
    """The kind of a table that has `...` in a row. No solver takes that as it is, so it is decomposed."""


class Table(Constraint):
    """The terms take the values of one of the rows, where `...` is any value. `~Table(...)` forbids the rows."""

    examples = (
        "Table([N, T], [(K, K), (K, K), (K, K), (K, K)])",
        "(~Table([N, N, T], [(K, K, K), (K, K, K)]))",
        "Table([N], [])",
        "Table([N, N, T], [(K, ..., K), (..., K, ...), (K, K, K)])",
    )

    def __init__(self, terms: Terms, rows: Iterable[Iterable[Number | Label | EllipsisType]]) -> None:
        if is_frame(rows) and (is_series(terms) or len(named_axes(terms)) == 1):
            labels = named_axes(terms)[0].labels if named_axes(terms) else list(terms.index)  # type: ignore[attr-defined]
            rows = rows_in_order_of(labels, rows)
            terms = list(terms)
        super().__init__(given := leaves(terms, numbered=True))
        self._labels = [labels_in([term]) for term in given]
        if not is_container(rows):
            raise ModelError(f"the rows of a Table must be a list of lists, not {rows!r:.40}")
        every = set(map(self._row, items_of(rows, ordered=False)))
        self.rows = cast("frozenset[tuple[int, ...]]", frozenset(row for row in every if ... not in row))
        self.patterns: list[tuple[int | EllipsisType, ...]] = sorted(every - self.rows, key=repr)
        """The rows that have `...` in them."""
        if self.patterns and kind_of(self) is Table:
            vars(self)["_kind"] = WildTable

    def _row(self, values: object) -> tuple[int | EllipsisType, ...]:
        if not is_container(values):
            raise ModelError(f"each row of a Table must be a list of values, such as [{values}]")
        row = tuple(items_of(values, numbered=True))
        if len(row) != len(self.operands):
            raise ModelError(f"the Table has {len(self.operands)} terms, but the row {row} has {len(row)}")
        return tuple(
            v if v is ... else number_of(v, labels, "each value in a Table") for v, labels in zip(row, self._labels)
        )

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values) in self.rows or any(
            all(v in (..., x) for v, x in zip(row, values)) for row in self.patterns
        )

    def decompose(self) -> Iterable[Constraint] | None:
        if not self.patterns:
            return None
        require_small(self, len(self.operands) * len(self.patterns))
        matches = (AllOf(term == v for term, v in zip(self.operands, row) if v is not ...) for row in self.patterns)
        return [AnyOf([Table(self.operands, self.rows), *matches])]

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        if self.patterns:
            return 0, 1
        possible = any(all(low <= value <= high for value, (low, high) in zip(row, spans)) for row in self.rows)
        return int(possible and all(low == high for low, high in spans)), int(possible)

    def constants(self) -> Sequence[object]:
        return [",".join(map(str, row)) + ";" for row in (*sorted(self.rows), *self.patterns)]

    def __repr__(self) -> str:
        rows = [*sorted(self.rows), *self.patterns]
        texts = [
            tuple(_Dots() if v is ... else shown(v, labels) for v, labels in zip(row, self._labels)) for row in rows
        ]
        return call("Table", self.operands, texts)


class _Dots:
    def __repr__(self) -> str:
        return "..."
