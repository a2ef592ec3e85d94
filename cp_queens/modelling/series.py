"""A pandas Series has a label for each item. Its items are matched by those labels, or it is refused.

The labels of a list or an array are 0, 1, 2, ... A Series with just these labels, in this order, is like a list.
"""

import sys
from collections.abc import Hashable, Sequence
from typing import Any

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.notation import shorten


def is_series(value: object) -> bool:
    return isinstance(value, _class_of("pandas", "Series"))


def is_frame(value: object) -> bool:
    return isinstance(value, _class_of("pandas", "DataFrame"))


def is_data_array(value: object) -> bool:
    return isinstance(value, _class_of("xarray", "DataArray"))


def _class_of(library: str, name: str) -> Any:
    """If nobody has imported the library, no value is of its classes."""
    return getattr(sys.modules.get(library), name, ())


def has_own_labels(value: Any) -> bool:
    """Whether the value is a Series whose labels are not 0, 1, 2, ..."""
    return is_series(value) and list(value.index) != list(range(len(value)))


def require_numbered(value: Any) -> None:
    """Refuse a Series whose items would be matched by their positions, and not by their labels."""
    if has_own_labels(value):
        raise ModelError(
            f"{_described(value)}, but here its items would be matched with the positions 0, 1, 2, ... Write "
            "series.loc[labels].to_numpy(), with the labels in the order that you mean; or series.to_numpy(), if its "
            "order is right already"
        )


def by_label(table: Any) -> dict[Any, Any]:
    """The item for each label of a Series, or the row for each label of a data frame."""
    if table.index.has_duplicates:
        repeated = table.index[table.index.duplicated()].tolist()[0]
        raise ModelError(f"{_described(table)}, and cannot be matched by them, because {repeated!r:.60} is there twice")
    return dict(table.astype(object).iterrows() if is_frame(table) else table.items())


def in_order_of(labels: Sequence[Hashable], series: Any) -> list[Any]:
    """The item for each of the labels. The Series must have these labels, and no others."""
    if list(series.index) == list(labels):
        return list(series)
    items = by_label(series)
    if len(items) != len(labels) or items.keys() != set(labels):
        raise ModelError(f"{_described(series)}, which do not match the labels {_listed(labels)}")
    return [items[label] for label in labels]


def rows_in_order_of(labels: Sequence[Hashable], frame: Any) -> list[list[Any]]:
    """The rows of a data frame, with its columns in the order of the labels."""
    return [in_order_of(labels, row) for _, row in frame.astype(object).iterrows()]


def table_name(table: Any) -> str:
    """How a message names a Series, a data frame or a DataArray."""
    if is_frame(table):
        return "a data frame"
    kind = type(table).__name__
    return f"a {kind}" if table.name is None else f"the {kind} {table.name!r:.40}"


def _described(table: Any) -> str:
    return f"{table_name(table)} has the labels {_listed(table.index)}"


def _listed(labels: Sequence[Hashable]) -> str:
    return shorten(", ".join(map(repr, list(labels[:30]))), 60)
