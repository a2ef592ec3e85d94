"""A value for every declared variable."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from numbers import Integral
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.axes import Axis, label_text
from cp_queens.modelling.display import displayed
from cp_queens.modelling.expressions import (
    Elementwise,
    Expression,
    LabelledVariable,
    Term,
    Terms,
    Variable,
    as_number,
    labels_in,
)
from cp_queens.modelling.frames import table_of
from cp_queens.modelling.functions import Element
from cp_queens.modelling.goals import Penalty
from cp_queens.modelling.labels import Label, Labels, spelled
from cp_queens.modelling.notation import shorten
from cp_queens.modelling.variables import Declaration

Name = TypeVar("Name", bound=Label)


@displayed
class Solution(Mapping[Any, Any]):
    """Maps each declared name to an int, or to a (nested) tuple of ints. Hashable, and compared by value.

    A labelled variable has its label. A variable, an expression, or a list or array of them works as a key too.
    """

    __slots__ = ("_parts", "board", "declarations", "model", "show")

    def __init__(self, declarations: Mapping[str, Declaration], values: Sequence[int], board: Any = None):
        self.declarations = declarations
        self._parts: dict[str, tuple[int, ...]] = {}
        self.board = board
        self.show: Callable[[Solution], str | None] | None = None
        """From the model file, if it defines `show`."""
        self.model: Any = None
        """The model, whose constraints give the solution a picture. A pickle leaves it out."""
        start = 0
        for name, declaration in declarations.items():
            self._parts[name] = tuple(values[start : (start := start + declaration.size)])

    def part(self, name: str) -> tuple[int, ...]:
        """The values of one declaration, flat."""
        return self._parts[name]

    @property
    def flat(self) -> tuple[int, ...]:
        """All values, in the order of `model.variables`."""
        return tuple(chain.from_iterable(self._parts.values()))

    def array(self, terms: str | Terms) -> NDArray[Any]:
        """The values of an array of terms, or of the declaration with this name, as a NumPy array of the same shape."""
        shape = self.declarations[terms].shape if isinstance(terms, str) else getattr(terms, "shape", None)
        values = np.array(self[terms])
        return values if values.size or shape is None else np.zeros(shape, dtype=int)

    def frame(self, *arrays: str | Terms, **named: Terms) -> Any:
        """The values as a pandas data frame, with a column for each axis, and then one for each array.

        The arrays must have the same axes. Without any, these are all the arrays of the model. A keyword names the
        column of an array that is no variable, as in `solution.frame(hours=works.sum("day"))`.
        """
        import pandas  # it is slow to import

        header, rows = table_of(self, self.declarations, arrays, named)
        return pandas.DataFrame(rows, columns=header)

    def is_of_other(self, declaration: Declaration) -> bool:
        """Whether an array with named axes was declared in another model. Its labels may be in another order there."""
        own = self.declarations[declaration.name]
        return own is not declaration and bool(own.axes and declaration.axes)

    def _by_labels(self, x: Variable) -> int:
        own = self.declarations[x.declaration.name]
        value = self._parts[own.name][own.position_of(x)]
        return x.labels.number(spelled(own.labels[value])) if x.labels and own.labels else value

    def __getstate__(self) -> tuple[None, dict[str, object]]:
        return None, {name: None if name == "model" else getattr(self, name) for name in Solution.__slots__}

    def project(self, names: Iterable[str]) -> "Solution":
        """This solution with only the named declarations."""
        kept = {name: self.declarations[name] for name in names}
        board = self.board if self.board and self.board.names <= kept.keys() else None
        projected = Solution(kept, [value for name in kept for value in self._parts[name]], board)
        projected.show, projected.model = self.show, self.model
        return projected

    def without_hidden(self) -> "Solution":
        """This solution with only the declarations that its model does not hide."""
        hidden = self.model.hidden if self.model is not None else ()
        return self.project(name for name in self if name not in hidden) if hidden else self

    def as_json(self) -> dict[str, Any]:
        """The values by name. A member of an `Enum` is its name, and a named axis is a dict by label."""
        return {
            name: _by_label(spelled(self[name]) if each.labels else self[name], each.axes)
            for name, each in ((name, self.declarations[name]) for name in self)
        }

    def spelled_parts(self) -> dict[str, tuple[int | str, ...]]:
        """The flat values by name, with labels as text. Two models may have the same labels in different orders."""
        parts: dict[str, tuple[int | str, ...]] = {}
        for name, values in self._parts.items():
            declaration = self.declarations[name]
            if declaration.axes:
                values = tuple(values[position] for position in declaration.sorted_positions)
            parts[name] = spelled(_labelled(values, declaration.labels)) if declaration.labels else values
        return parts

    @overload
    def __getitem__(self, key: LabelledVariable[Name]) -> Name: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: str | Element) -> Any:
        """The type depends on the declaration of that name, or on whether the items of the `Element` have labels."""

    @overload
    def __getitem__(self, key: Expression | None) -> int:
        """None is no key. It is listed so that `solution[model.objective]` passes a type checker."""

    @overload
    def __getitem__(self, key: Iterable[LabelledVariable[Name]]) -> tuple[Name, ...]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: Iterable[Element]) -> tuple[Any, ...]: ...
    @overload
    def __getitem__(self, key: Iterable[Term]) -> tuple[int, ...]: ...
    @overload
    def __getitem__(self, key: Iterable[Iterable[LabelledVariable[Name]]]) -> tuple[tuple[Name, ...], ...]: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, key: Iterable[Iterable[Term]]) -> tuple[tuple[int, ...], ...]: ...
    @overload
    def __getitem__(self, key: Terms) -> tuple[Any, ...]: ...
    def __getitem__(self, key: object) -> Any:
        if isinstance(key, str):
            declaration, values = self.declarations[key], self._parts[key]
            shown = values if declaration.labels is None else _labelled(values, declaration.labels)
            return nest(shown, declaration.shape) if declaration.shape else shown[0]
        if isinstance(key, Variable) and not key._labelled:
            if key.declaration.axes and self.is_of_other(key.declaration):
                return self._by_labels(key)
            return self._parts[key.declaration.name][key.index - key.declaration.start]
        if isinstance(key, Penalty) and self.model is not None:
            return sum(self.model.broken_by(self).values())
        if isinstance(key, Expression):
            value, labels = as_number(key).evaluate(self), labels_in([key])
            return value if value is None or labels is None else labels[value]
        if isinstance(key, Elementwise):
            return key.values_in(self)  # type: ignore[attr-defined]
        if isinstance(key, list | tuple | np.ndarray):
            return tuple(item if isinstance(item, Integral) else self[item] for item in key)
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)

    def __eq__(self, other: object) -> bool:
        return self.spelled_parts() == other.spelled_parts() if isinstance(other, Solution) else super().__eq__(other)

    def __hash__(self) -> int:
        return hash(frozenset(self.spelled_parts().items()))

    def __repr__(self) -> str:
        return f"Solution({', '.join(f'{name}={shorten(str(value), 400)}' for name, value in self.as_json().items())})"


def _by_label(values: Any, axes: Sequence[Axis]) -> Any:
    if not axes:
        return values
    return {label_text(label): _by_label(value, axes[1:]) for label, value in zip(axes[0].labels, values)}


def _labelled(values: Sequence[int], labels: Labels) -> tuple[Label | int, ...]:
    """A faulty solver may give a number that has no label. Its answer must still print."""
    return tuple(labels[value] if 0 <= value < len(labels) else value for value in values)


def nest(values: Sequence[object], shape: tuple[int, ...]) -> tuple[Any, ...]:
    """Flat values as nested tuples of the given shape."""
    if len(shape) == 1:
        return tuple(values)
    step = len(values) // max(shape[0], 1)
    return tuple(nest(values[i * step : (i + 1) * step], shape[1:]) for i in range(shape[0]))
