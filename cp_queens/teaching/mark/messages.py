"""All that a submission's process may tell the judge. These are plain data, and the judge checks each type."""

from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

from cp_queens.modelling.phases import Order, ValueOrder

T = TypeVar("T")

MAX_TEXT = 2000
VARIABLE, OWN_CODE, OWN_PROPAGATOR = "variable", "own code", "own propagator"
"""The kinds of node that have no form in `forms.py`."""


class Span(Struct):
    start: int
    stop: int
    step: int


Values = Span | list[int]


class Node(Struct, array_like=True):
    """The nodes of a model are numbered from 0, in the order in which they are sent."""

    kind: str
    terms: list[int]
    data: Any
    labels: list[str | list[str] | None] | None
    """For printing: the labels that the terms share, or those of each term."""


class Declared(Struct):
    name: str
    shape: tuple[int, ...]
    domains: list[Values]
    """One domain for all the variables, or one for each."""
    is_boolean: bool
    labels: list[str] | None
    axes: dict[str, list[str]]
    """The labels of each named axis, as text."""


class Drawn(Struct):
    """A board."""

    shape: tuple[int, ...]
    cells: list[int]
    columns: int


class Built(Struct):
    """A model."""

    declarations: list[Declared]
    nodes: list[Node]
    constraints: list[tuple[int, str | None]]
    """Each constraint with its name."""
    goals: list[tuple[int, bool]]
    """Each objective, and whether it is maximised."""
    phases: list[tuple[list[int], Order, ValueOrder]]
    board: Drawn | None
    glyphs: dict[int, str]


class Decomposed(Struct):
    nodes: list[Node]
    root: int


class Failed(Struct):
    message: str
    kind: Literal["error", "limit"]


class Reply(Struct, Generic[T]):
    answer: T | None = None
    failure: Failed | None = None


def as_values(values: Sequence[int]) -> Values:
    return Span(values.start, values.stop, values.step) if isinstance(values, range) else list(values)


def from_values(values: Values) -> range | list[int]:
    return range(values.start, values.stop, values.step) if isinstance(values, Span) else values
