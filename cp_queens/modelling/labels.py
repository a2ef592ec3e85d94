"""Labels: names for the values 0, 1, 2, ... of a variable."""

from collections import Counter
from collections.abc import Iterable
from enum import Enum
from typing import overload

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.notation import shorten

Label = str | Enum


class Labels(tuple[Label, ...]):
    """Strings, or the members of an `Enum`. In text, a member goes by its name."""

    @classmethod
    def of(cls, given: Iterable[Label], name: str) -> "Labels":
        labels = cls(items_of(given, ordered=True) if is_container(given) else ())
        if not labels or not all(isinstance(label, Label) for label in labels):
            raise ModelError(f"the labels of {name!r} must be a list of strings, or an Enum, not {given!r:.60}")
        repeated, times = Counter(map(spelled, labels)).most_common(1)[0]
        if times > 1:
            raise ModelError(f"the labels of {name!r} must all differ, but {repeated!r:.60} is there twice")
        return labels

    def number(self, label: object) -> int:
        """The value that solvers use for a label."""
        for number, each in enumerate(self):
            if each is label or (isinstance(label, str) and not isinstance(label, Enum) and spelled(each) == label):
                return number
        for number, each in enumerate(self):
            if isinstance(label, str) and each == label:  # a member of a StrEnum equals its value
                return number
        raise ModelError(f"{label!r:.40} is not one of the labels {self}")

    def __str__(self) -> str:
        return shorten(", ".join(map(spelled, self)))


@overload
def spelled(value: Label) -> str: ...
@overload
def spelled(value: int) -> int: ...
@overload
def spelled(value: tuple[Label, ...]) -> tuple[str, ...]: ...
@overload
def spelled(value: tuple[Label | int, ...]) -> tuple[str | int, ...]: ...
@overload
def spelled(value: object) -> object: ...
def spelled(value: object) -> object:
    """A value, or nested tuples of values, as text and JSON show it."""
    if isinstance(value, tuple):
        return tuple(map(spelled, value))
    return value.name if isinstance(value, Enum) else value
