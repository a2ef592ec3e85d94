"""Declarations: the named variables and arrays of a model."""

import copy
import math
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.modelling.expressions import BoolVariable, Scope, Variable, as_int, mark_labelled
from cp_queens.modelling.labels import Labels

MAX_DOMAIN_SIZE = 2**62


@dataclass(frozen=True, eq=False)
class Declaration:
    """One variable (shape `()`) or one array. Its variables are made only when they are asked for."""

    name: str
    shape: tuple[int, ...]
    domain: Sequence[int]
    """The values of each variable; or with `domains`, a range that holds them all."""
    start: int
    """The index of its first variable in the model."""
    boolean: bool = False
    domains: Sequence[Sequence[int]] | None = None
    """One for each variable, where they differ."""
    labels: Labels | None = None
    _made: dict[int, Variable] = field(default_factory=dict, repr=False)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def value_count(self) -> int:
        return self.size * len(self.domain) if self.domains is None else sum(map(len, self.domains))

    @cached_property
    def labelled(self) -> list[Variable]:
        """The variables as users get them, if they have labels."""
        assert self.labels is not None
        marked = [copy.copy(self.variable(position)) for position in range(self.size)]
        for position, variable in enumerate(marked):
            mark_labelled(variable, self.labels, self.variable(position))
        return marked

    def variable(self, position: int) -> Variable:
        """The variable at a flat position. It is the same object every time."""
        if position not in self._made:
            subscripts: list[str] = []
            rest = position
            for length in reversed(self.shape):
                rest, subscript = divmod(rest, length)
                subscripts.insert(0, str(subscript))
            name = f"{self.name}[{', '.join(subscripts)}]" if self.shape else self.name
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
    def __getitem__(self, index: Any) -> Any:
        return self._made()[index]

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._made())

    def __contains__(self, variable: object) -> bool:
        return variable in self._made()

    def index(self, variable: object, *bounds: Any) -> int:
        return self._made().index(variable, *bounds)

    def __repr__(self) -> str:
        return repr(self._made())


def as_domains(given: Any, shape: tuple[int, ...], name: str) -> list[Sequence[int]]:
    """One domain for a whole array; or, from nested lists of its shape, one for each variable."""
    if isinstance(given, range) or not is_container(given):
        return [as_domain(given, name)]
    items = given if isinstance(given, Collection) else list(given)
    if not (shape and any(map(is_container, items_of(items, ordered=False)))):
        return [as_domain(items, name)]
    level = [items]
    for length in shape:
        rows = [list(items_of(row, ordered=True)) if is_container(row) else [] for row in level]
        if any(len(row) != length for row in rows):
            raise ModelError(f"{name!r} needs one domain, or nested lists of domains in its shape {shape}")
        level = [item for row in rows for item in row]
    return [as_domain(each, name) for each in level]


def as_domain(values: Iterable[int], name: str) -> Sequence[int]:
    """The distinct values in rising order: a range where they have no holes."""
    domain: Sequence[int]
    if isinstance(values, range):
        domain = values if values.step > 0 else values[::-1]
    elif is_container(values):
        domain = tuple(sorted({as_int(value, f"each value of {name!r}") for value in items_of(values, ordered=False)}))
        if isinstance(values, tuple) and len(values) == 2 and values[1] - values[0] > 1:
            low, high = domain
            warnings.warn(
                f"{name!r} takes only the two values {low} and {high}. For all values from {low} to {high}, write "
                f"range({low}, {high + 1}); for only these two, write [{low}, {high}]",
                stacklevel=5,
            )
    else:
        raise ModelError(f"the domain of {name!r} must be a range or a collection of ints, not {values!r}")
    if not domain:
        raise ModelError(f"the domain of {name!r} is empty")
    if domain[MAX_DOMAIN_SIZE:]:
        raise LimitError(f"the domain of {name!r} has more than 2**62 values")
    return range(domain[0], domain[-1] + 1) if domain[-1] - domain[0] + 1 == len(domain) else domain
