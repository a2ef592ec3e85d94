"""What an array can do with the names and labels of its axes. The words are those of xarray."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from numbers import Integral
from operator import itemgetter
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.alignment import Axes, axis_of, named_axes
from cp_queens.modelling.axes import Axis, axis_number, label_text
from cp_queens.modelling.containers import is_container
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AllOf, AnyOf, Elementwise, Expression, Sum, labels_in
from cp_queens.modelling.functions import Max, Min
from cp_queens.modelling.series import is_data_array, is_series

Dims = int | str | Sequence[int | str]
"""One axis or several, each by its name or its number."""

WHOLE = slice(None)


class NamedAxes(Elementwise):
    """The part of `Array` that knows of labels. `Array` gives it the methods that work by position."""

    named_axes: Axes = ()
    """Empty unless the axes have names."""
    shape: tuple[int, ...]

    def _by_position(self, key: Any) -> Any:
        raise NotImplementedError

    def _rearrange(self, how: Callable[[NDArray[Any]], Any]) -> Any:
        raise NotImplementedError

    def _stacked(self, parts: Sequence[object], axis: Axis) -> Any:
        """An array of these terms or arrays, along a new first axis."""
        raise NotImplementedError

    def _with_axes(self, axes: Axes) -> Self:
        """The same elements under other names and labels, or under none."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), named_axes=axes)
        return twin

    @property
    def dims(self) -> tuple[str, ...]:
        """The names of the axes. It is empty if they have none."""
        return tuple(axis.name for axis in self.named_axes)

    @property
    def coords(self) -> dict[str, list[Any]]:
        """The labels of each named axis."""
        if sys._getframe(1).f_globals.get("__name__", "").startswith("xarray."):  # it has already dropped our labels
            raise ModelError("a DataArray must stand on the right of an array of terms, as in x * costs")
        return {axis.name: list(axis.labels) for axis in self.named_axes}

    def rename(self, names: Mapping[str, str] | None = None, /, **new_names: str) -> Self:
        """The same array with other names for some axes, as in `x.rename(city="other city")`."""
        axes = list(self.named_axes)
        for old, new in {**(names or {}), **new_names}.items():
            axis = self.named_axes[number := axis_number(self.named_axes, old)]
            axes[number] = Axis(Axis.of(new, ()).name, axis.labels, axis.cut_from)
        return self._with_axes(distinct(axes))

    def sel(self, labels: Mapping[str, object] | None = None, /, **by_axis: object) -> Any:
        """Pick by labels, as in `works.sel(nurse="Ann", day=[5, 6])`. One label takes its axis away.

        An axis can also get a slice of labels with both ends in it, a boolean Series, or a labelled variable.
        """
        wanted = by_axis if labels is None else {**labels, **by_axis}
        if (part := self._at_labels(wanted)) is not None:
            return part
        array, keys = self, list[object]([WHOLE] * len(self.shape))
        for name, each in wanted.items():
            number = axis_number(self.named_axes, name)
            if isinstance(found := _positions(self.named_axes[number], each), list):
                array = array._taking(number, found)
            else:
                keys[number] = found
        return array._with_labels_kept(tuple(keys))

    def _at_labels(self, wanted: Mapping[str, Any]) -> Any:
        """What `sel` gives if each axis gets one string or int, or else None. Loops do this often, so it is quick."""
        keys, left = list[int | slice](), list[Axis]()
        for axis in self.named_axes:
            if axis.name not in wanted:
                keys.append(WHOLE)
                left.append(axis)
            elif type(label := wanted[axis.name]) in (str, int) and label in axis.positions:
                keys.append(axis.positions[label])
        if len(keys) < len(self.shape) or len(keys) - len(left) < len(wanted):
            return None
        part = self._rearrange(itemgetter(tuple(keys)))
        if left:
            part.named_axes = tuple(left)
        return part

    def isel(self, positions: Mapping[str, object] | None = None, /, **by_axis: object) -> Any:
        """Pick by positions along named axes, as in `works.isel(day=slice(1, None))`."""
        array: Any = self
        for name, key in {**(positions or {}), **by_axis}.items():
            array = array._with_labels_kept((WHOLE,) * axis_number(named_axes(array), name) + (key,))
        return array

    def groupby(self, groups: Any) -> GroupBy:
        """Split one axis into groups. `groups` is a Series that gives each label of the axis its group."""
        if not self.named_axes or not (is_series(groups) or is_data_array(groups)):
            raise ModelError(
                "groupby needs an array with named axes, and a pandas Series from the labels of one axis to their "
                'groups, such as pd.Series({"Maths": "Ann", "Art": "Bob"}, name="teacher")'
            )
        number, keys = axis_of(groups, self.named_axes)
        members: dict[Hashable, list[int]] = {}
        for position, key in enumerate(keys):
            members.setdefault(key, []).append(position)
        labels = sorted(members, key=label_text)  # so that the order of the rows of a table plays no part
        with suppress(TypeError):
            labels = sorted(labels)  # type: ignore[type-var]
        axis = Axis.of("group" if groups.name is None else str(groups.name), labels)
        return GroupBy(self, number, axis, [members[label] for label in labels])

    def _taking(self, number: int, positions: list[int]) -> Self:
        """Some places of one axis, which were chosen by their labels."""
        taken: Self = self._by_position((WHOLE,) * number + (np.array(positions, dtype=int),))
        axes = self.named_axes
        taken.named_axes = (*axes[:number], axes[number].taking(positions), *axes[number + 1 :])
        return taken

    def _numbers(self, dims: Dims) -> list[int]:
        """The number of each of these axes."""
        given = dims if isinstance(dims, list | tuple) else [dims]
        return [each if isinstance(each, int | np.integer) else axis_number(self.named_axes, each) for each in given]  # type: ignore[misc]

    def _with_labels_kept(self, keys: tuple[Any, ...]) -> Any:
        """`self[keys]`, with the names and labels of the axes that are left."""
        if len(keys) == len(self.shape) and all(type(key) is int for key in keys):
            return self._by_position(keys)
        if (each_axis := _one_for_each_axis(keys, len(self.shape))) is None:
            return self._by_position(keys)
        array = self
        for number, (axis, key) in enumerate(zip(self.named_axes, each_axis)):
            if isinstance(key, str):
                raise ModelError(f"[ ] takes positions. To pick by a label, write .sel({axis.name}={key!r:.40})")
            if isinstance(key, Expression) and (labels := labels_in([key])):
                array = array._taking(number, Axis(str(key), labels).order_in(axis, f"the axis {axis.name!r}"))
            elif is_series(key) and key.dtype == bool:
                array, each_axis[number] = array._taking(number, _masked(axis, key)), WHOLE
        picked = array._by_position(tuple(each_axis) if array is not self else keys)
        if isinstance(picked, NamedAxes) and not picked.named_axes:
            picked.named_axes = _axes_left(array.named_axes, each_axis)
        return picked


def distinct(axes: Sequence[Axis]) -> Axes:
    names = [axis.name for axis in axes]
    for name in (name for name in names if names.count(name) > 1):
        raise ModelError(f"an array cannot have two axes with the name {name!r}; give one another name, with rename")
    return tuple(axes)


def _positions(axis: Axis, wanted: Any) -> int | Expression | list[int]:
    """Where the labels are that `sel` is asked for."""
    if isinstance(wanted, Expression):
        if labels_in([wanted]) is None:
            raise ModelError(f"sel takes labels, and {wanted!s:.40} has none. For a position, write .isel")
        return wanted
    if isinstance(wanted, slice):
        first = 0 if wanted.start is None else axis.position(wanted.start)
        last = len(axis) - 1 if wanted.stop is None else axis.position(wanted.stop)
        if wanted.step is not None and wanted.step < 1:
            raise ModelError("the step of a slice of labels must be 1 or more")
        return list(range(first, last + 1, wanted.step or 1))
    if not is_container(wanted) or (isinstance(wanted, tuple) and any(type(each) is tuple for each in axis.labels[:1])):
        return axis.position(wanted)
    if is_series(wanted) and wanted.dtype.kind == "b":  # type: ignore[attr-defined]
        return _masked(axis, wanted)
    if isinstance(wanted, set | frozenset):
        return sorted(map(axis.position, wanted))
    items = list(wanted)
    if items and all(isinstance(item, bool | np.bool_) for item in items) and type(axis.labels[0]) is not bool:
        if len(items) != len(axis):
            raise ModelError(f"the axis {axis.name!r} has {len(axis)} labels, but the mask has {len(items)} values")
        return [position for position, is_wanted in enumerate(items) if is_wanted]
    return [axis.position(label) for label in Axis.of(axis.name, wanted if hasattr(wanted, "tolist") else items).labels]


def _masked(axis: Axis, mask: Any) -> list[int]:
    return [position for position, is_wanted in enumerate(axis_of(mask, (axis,))[1]) if is_wanted]


def _one_for_each_axis(keys: tuple[Any, ...], count: int) -> list[Any] | None:
    """The keys, with a slice for each axis that they leave out. None if they add an axis, or join several."""
    if any(key is None or (isinstance(key, np.ndarray) and key.ndim > 1) for key in keys):
        return None
    dots = next((place for place, key in enumerate(keys) if key is ...), len(keys))
    before, after = keys[:dots], keys[dots + 1 :]
    return [*before, *[WHOLE] * (count - len(before) - len(after)), *after]


def _axes_left(axes: Axes, keys: Sequence[Any]) -> Axes:
    """The axes of `array[keys]`. There are none if NumPy joins axes or moves them, as it does for several lists."""
    picks = [place for place, key in enumerate(keys) if not isinstance(key, slice)]
    lists = [place for place in picks if not isinstance(keys[place], Integral | Expression)]
    if not lists:
        return tuple(axis.cut(key) for axis, key in zip(axes, keys) if isinstance(key, slice))
    if len(lists) > 1 or picks[-1] - picks[0] >= len(picks) or isinstance(keys[lists[0]], NamedAxes):
        return ()
    key: NDArray[Any] = np.asarray(keys[lists[0]])
    if key.ndim != 1 or key.dtype.kind not in "iub":
        return ()
    positions = np.arange(len(axes[lists[0]]))[key].tolist()
    if len(set(positions)) < len(positions):
        return ()
    cuts = [positions if place in lists else each for place, each in enumerate(keys)]
    return tuple(axis.cut(cut) for axis, cut in zip(axes, cuts) if isinstance(cut, slice | list))


def _total(function: Callable[[Any], Expression]) -> Callable[..., Any]:
    def method(self: GroupBy, dim: Dims | None = None) -> Any:
        return self.reduce(function, dim)

    method.__doc__ = f"`{function.__name__}` of the terms of each group."
    return method


class GroupBy:
    """The groups of an array, from `groupby`. A loop over it gives each group's label and its part of the array."""

    def __init__(self, array: NamedAxes, number: int, axis: Axis, members: Sequence[list[int]]) -> None:
        self._array, self._number, self._axis, self._members = array, number, axis, members

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._axis.labels, (self._array._taking(self._number, each) for each in self._members))

    def __len__(self) -> int:
        return len(self._axis)

    def map(self, function: Callable[[Any], object]) -> Any:
        """An array of what the function makes of each group. Its first axis has the labels of the groups."""
        return self._array._stacked([function(part) for _, part in self], self._axis)

    def reduce(self, function: Callable[[Any], Expression], dim: Dims | None = None) -> Any:
        """Apply a function, such as `AllDifferent`, along the grouped axis. The groups take the place of that axis.

        `dim` can name more axes to go along.
        """
        grouped = self._array.dims[self._number]
        along = sorted({self._number, *self._array._numbers([] if dim is None else dim)})
        totals = self.map(lambda part: part.reduce(function, along))
        kept = [name for number, name in enumerate(self._array.dims) if name == grouped or number not in along]
        return totals.transpose([self._axis.name if name == grouped else name for name in kept])

    sum = _total(Sum)
    min = _total(Min)
    max = _total(Max)
    any = _total(AnyOf)
    all = _total(AllOf)
