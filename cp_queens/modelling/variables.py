"""Declarations: the named variables and arrays of a model."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import overload

import numpy as np

from cp_queens.modelling.axes import Axis, numbered_axes, place_text
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import LimitError, ModelError, OperandError
from cp_queens.modelling.expressions import (
    BoolVariable,
    LabelledVariable,
    Number,
    Scope,
    Variable,
    as_int,
    mark_labelled,
)
from cp_queens.modelling.labels import Label, Labels
from cp_queens.modelling.notation import shorten

MAX_DOMAIN_SIZE = 2**62

Domains = Iterable["Number | Domains"]
"""One domain for a whole array, or nested lists with a domain for each variable."""


class Values(tuple[int, ...]):
    """A domain with holes. It is never taken for a pair of bounds, so it can be the domain of another variable."""


@dataclass(frozen=True, eq=False)
class Declaration:
    """One variable (shape `()`) or one array. Its variables are made only when they are asked for."""

    name: str
    shape: tuple[int, ...]
    domain: Sequence[int]
    """The values of each variable; or with `domains`, a range that holds them all."""
    start: int
    """The index of the declaration's first variable in the model."""
    boolean: bool = False
    domains: Sequence[Sequence[int]] | None = None
    """A domain for each variable, where they differ."""
    labels: Labels | None = None
    axes: tuple[Axis, ...] = ()
    """Empty unless the axes have names."""
    _made: dict[int, Variable] = field(default_factory=dict, repr=False)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def value_count(self) -> int:
        return self.size * len(self.domain) if self.domains is None else sum(map(len, self.domains))

    @cached_property
    def all_axes(self) -> tuple[Axis, ...]:
        """The named axes; or else axes whose labels are the positions."""
        return self.axes or numbered_axes(self.shape)

    @cached_property
    def sorted_positions(self) -> list[int]:
        """The flat positions, in an order that depends only on the names and labels of the axes."""
        orders = [np.argsort(list(map(str, axis.subscripts))) for axis in self.axes]
        by_name = sorted(range(len(self.axes)), key=lambda number: self.axes[number].name)
        positions: list[int] = (
            np.arange(self.size).reshape(self.shape)[np.ix_(*orders)].transpose(by_name).ravel().tolist()
        )
        return positions

    def position_of(self, x: Variable) -> int:
        """The flat position that has the labels of `x`, which is a variable of another model."""
        theirs = x.declaration.axes
        at = np.unravel_index(x.index - x.declaration.start, x.declaration.shape)
        labels = {axis.name: axis.labels[along] for axis, along in zip(theirs, at)}
        if labels.keys() != {axis.name for axis in self.axes}:
            raise ModelError(f"{x} belongs to another model, where {self.name!r} has other axes")
        return int(np.ravel_multi_index([axis.position(labels[axis.name]) for axis in self.axes], self.shape))

    @cached_property
    def labelled(self) -> list[LabelledVariable[Label]]:
        """The variables as users get them, if they have labels."""
        assert self.labels is not None
        marked: list[LabelledVariable[Label]] = []
        for number in map(self.variable, range(self.size)):
            marked.append(LabelledVariable(number.name, number.domain, number.index, self))
            mark_labelled(marked[-1], self.labels, number)
        return marked

    def variable(self, position: int) -> Variable:
        """The variable at a flat position. It is the same object every time."""
        if position not in self._made:
            name = f"{self.name}[{place_text(self.all_axes, position)}]" if self.shape else self.name
            kind = BoolVariable if self.boolean else Variable
            domain = self.domain if self.domains is None else self.domains[position]
            self._made.setdefault(position, kind(name, domain, self.start + position, self))
        return self._made[position]


class Variables(Sequence[Variable]):
    """The variables of some declarations, in order. Taking its length makes none of them."""

    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self._declarations = tuple(declarations)
        self._all: Scope | None = None

    def _made(self) -> Scope:
        if self._all is None:
            self._all = Scope(d.variable(position) for d in self._declarations for position in range(d.size))
        return self._all

    def __len__(self) -> int:
        return sum(declaration.size for declaration in self._declarations)

    @overload
    def __getitem__(self, index: int) -> Variable: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Variable]: ...
    def __getitem__(self, index: int | slice) -> Variable | Sequence[Variable]:
        return self._made()[index]

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._made())

    def __contains__(self, variable: object) -> bool:
        return variable in self._made()

    def index(self, variable: object, *bounds: int) -> int:
        return self._made().index(variable, *bounds)

    def __repr__(self) -> str:
        return repr(self._made())


def as_shape(shape: object, name: str) -> tuple[int, ...]:
    """The length along each axis. A collection of indices, such as `range(5)`, is refused."""
    given = shape if is_container(shape) else (shape,)
    if not isinstance(given, tuple | list) or not all(isinstance(n, Integral) for n in given) or _counts_up(given):
        raise OperandError(
            f"the shape of {name!r} must be a whole number or a tuple of them, not {shorten(repr(shape), 60)}. "
            'For one variable for each item, write len(items), or name the axis: {"item": items}'
        )
    lengths = tuple(map(int, given))
    if min(lengths, default=0) < 0:
        raise ModelError(f"the shape of {name!r} cannot be negative: {shape}")
    return lengths


def _counts_up(numbers: Sequence[int]) -> bool:
    """Whether the numbers are 0, 1, 2, ..., or a list of 1, 2, 3, ..."""
    first = 1 if isinstance(numbers, list) and 0 not in numbers else 0
    return len(numbers) > 2 and list(numbers) == list(range(first, first + len(numbers)))


def as_domains(given: object, shape: tuple[int, ...], name: str) -> list[Sequence[int]]:
    """One domain for a whole array; or, from nested lists of its shape, one for each variable."""
    if isinstance(given, range) or not is_container(given):
        return [as_domain(given, name)]
    items = given if isinstance(given, Collection) else list(given)
    if not (shape and any(map(is_container, items_of(items, ordered=False)))):
        return [as_domain(items, name)]
    level = [items]
    for length in shape:
        rows = [list(items_of(row, numbered=True)) if is_container(row) else [] for row in level]
        if any(len(row) != length for row in rows):
            raise ModelError(f"{name!r} needs one domain, or nested lists of domains in its shape {shape}")
        level = [item for row in rows for item in row]
    return [as_domain(each, name) for each in level]


def as_domain(values: object, name: str) -> Sequence[int]:
    """The distinct values in rising order: a range where they have no holes."""
    domain: Sequence[int]
    if isinstance(values, range):
        domain = values if values.step > 0 else values[::-1]
    elif is_container(values):
        domain = Values(sorted({as_int(value, f"each value of {name!r}") for value in items_of(values, ordered=False)}))
        if type(values) is tuple and len(values) == 2 and domain[-1] - domain[0] > 1:
            low, high = domain
            raise ModelError(
                f"the domain of {name!r} is a pair, which can mean two things. For all values from {low} to {high}, "
                f"write range({low}, {high + 1}); for only these two, write [{low}, {high}]"
            )
    else:
        raise ModelError(f"the domain of {name!r} must be a range or a collection of ints, not {values!r}")
    if not domain:
        raise ModelError(f"the domain of {name!r} is empty")
    if domain[MAX_DOMAIN_SIZE:]:
        raise LimitError(f"the domain of {name!r} has more than 2**62 values")
    return range(domain[0], domain[-1] + 1) if domain[-1] - domain[0] + 1 == len(domain) else domain
