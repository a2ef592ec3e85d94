"""An axis with a name, and with a label for each of its places."""

import datetime
import json
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.notation import shorten

MAX_NAMED = 5
"""A message names no more labels than this."""


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    labels: Sequence[Any]
    cut_from: "Axis | None" = None
    """The whole axis, if the user picked these places from it by their positions, as in `x[1:]`."""

    @staticmethod
    def of(name: object, given: Any) -> "Axis":
        """An axis from the user's name and labels."""
        if not isinstance(name, str) or not name:
            raise ModelError(f"the name of an axis must be a string, such as 'day', not {name!r:.40}")
        if not is_container(given):
            example = f"range({given})" if isinstance(given, int) else '["Ann", "Bob"]'
            raise ModelError(f"the axis {name!r} needs a list of labels, such as {example}, not {given!r:.40}")
        if isinstance(given, range):
            return Axis(name, given)
        items = items_of(given, ordered=True)
        axis = Axis(name, tuple(items.tolist() if hasattr(items, "tolist") else items))
        axis._require_distinct()
        return axis

    def _require_distinct(self) -> None:
        if set(map(type, self.labels)) in ({str}, {int}) and len(set(self.labels)) == len(self):
            return
        seen, texts = set[Hashable](), set[str]()
        for place, label in enumerate(self.labels):
            if not isinstance(label, Hashable) or is_empty(label):
                raise ModelError(f"{label!r:.40} cannot be a label, but the axis {self.name!r} has it at place {place}")
            if label in seen or label_text(label) in texts:
                raise ModelError(f"the axis {self.name!r} has the label {label!r:.60} twice")
            seen.add(label)
            texts.add(label_text(label))

    def __len__(self) -> int:
        return len(self.labels)

    def __bool__(self) -> bool:
        """An axis without places is still an axis."""
        return True

    @cached_property
    def positions(self) -> Mapping[Hashable, int]:
        return {label: position for position, label in enumerate(self.labels)}

    @cached_property
    def subscripts(self) -> Sequence[object]:
        """Each label as it stands in the name of a variable. Quotes keep the names of two variables apart."""
        if isinstance(self.labels, range):
            return self.labels
        texts = list(map(label_text, self.labels))
        if all(texts) and _is_plain("".join(texts)):
            return texts
        return [
            text if text and _is_plain(text) else json.dumps(text, ensure_ascii=not text.isprintable())
            for text in texts
        ]

    def position(self, label: object) -> int:
        if isinstance(label, Hashable) and label in self.positions:
            return self.positions[label]
        raise ModelError(f"the axis {self.name!r} has no label {label!r:.60}; its labels are {listed(self.labels)}")

    def has_order_of(self, other: "Axis") -> bool:
        """Whether both have the same labels in the same order."""
        mine, theirs = self.labels, other.labels
        return mine is theirs or bool(mine == theirs if type(mine) is type(theirs) else tuple(mine) == tuple(theirs))

    def has_labels_of(self, other: "Axis") -> bool:
        return len(self) == len(other) and (self.has_order_of(other) or self.positions.keys() == other.positions.keys())

    def taking(self, positions: Iterable[int]) -> "Axis":
        """Some of the places, which the user chose by their labels."""
        return Axis(self.name, tuple(self.labels[position] for position in positions))

    def cut(self, key: slice | Sequence[int]) -> "Axis":
        """Some of the places, which the user chose by their positions."""
        if isinstance(key, slice):
            return self if key == slice(None) else Axis(self.name, self.labels[key], self.cut_from or self)
        return Axis(self.name, self.taking(key).labels, self.cut_from or self)

    def order_in(self, other: "Axis", owner: str) -> list[int]:
        """For each of these labels, its position on the other axis. `owner` says what has that axis."""
        if self.has_order_of(other):
            return list(range(len(self)))
        missing = [label for label in self.labels if label not in other.positions]
        extra = [label for label in other.labels if label not in self.positions]
        faults = [f"it lacks {listed(missing)}"] if missing else []
        faults += [f"it has {listed(extra)}, which the axis does not have"] if extra else []
        if faults:
            raise ModelError(f"{owner} does not match the axis {self.name!r}: {'; and '.join(faults)}")
        if len(other.positions) < len(other):
            twice = next(label for place, label in enumerate(other.labels) if other.positions[label] != place)
            raise ModelError(f"{owner} has the label {twice!r:.60} twice")
        return [other.positions[label] for label in self.labels]

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Axis, (self.name, self.labels, self.cut_from)


def _is_plain(text: str) -> bool:
    return text.isprintable() and not re.search(r'[,"\[\]]', text)


def is_empty(value: object) -> bool:
    """Whether the value is what pandas has for an empty cell."""
    is_nan = isinstance(value, float | np.floating) and bool(np.isnan(value))
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def label_text(label: object) -> str:
    """A label as text. A date of pandas is a moment at midnight, and is written without its time."""
    if isinstance(label, datetime.datetime) and label.tzinfo is None and label.time() == datetime.time():
        return label.date().isoformat()
    return str(spelled(label))


def listed(labels: Sequence[object]) -> str:
    more = f" and {len(labels) - MAX_NAMED:,} more" if len(labels) > MAX_NAMED else ""
    return (", ".join(shorten(repr(label), 60) for label in labels[:MAX_NAMED]) or "none") + more


def numbered_axes(shape: Sequence[int]) -> tuple[Axis, ...]:
    """Axes for an array that has no named ones. The labels are the positions, and the names are those of xarray."""
    return tuple(Axis(f"dim_{number}", range(length)) for number, length in enumerate(shape))


def place_text(axes: Sequence[Axis], position: int) -> str:
    """The labels at a flat position, as in `Ann, 3, N`."""
    return ", ".join(subscripts_at(axes, position))


def subscripts_at(axes: Sequence[Axis], position: int) -> list[str]:
    texts = []
    for axis in reversed(axes):
        position, along = divmod(position, len(axis.labels))
        texts.append(str(axis.subscripts[along]))
    return texts[::-1]


def axis_number(axes: Sequence[Axis], name: object) -> int:
    """Which of the axes has this name."""
    names = [axis.name for axis in axes]
    if isinstance(name, str) and name in names:
        return names.index(name)
    if not axes:
        raise ModelError(
            f"this array has no named axes, so it has no axis {name!r:.40}. To name them, declare it with a dict as "
            'its shape, as in bool_vars("x", {"day": range(7)})'
        )
    raise ModelError(f"the array has no axis {name!r:.40}; its axes are {listed(names)}")
