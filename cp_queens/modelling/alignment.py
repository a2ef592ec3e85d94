"""Puts operands that have labels into one order, so that NumPy's rules for positions match equal labels.

An operand with labels is an array with named axes, a pandas Series or data frame, or an xarray DataArray.
"""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cp_queens.modelling.axes import Axis, listed, place_text
from cp_queens.modelling.containers import is_container
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.series import has_own_labels, in_order_of, is_data_array, is_frame, is_series, table_name
from cp_queens.modelling.unknown import Unknown

Axes = tuple[Axis, ...]

BY_POSITION = "To match by position, write Array(x), which has no labels"


def named_axes(value: object) -> Axes:
    """The axes of an array of terms, if they have names."""
    return getattr(value, "named_axes", ()) if isinstance(value, Unknown) else ()


def broadcast(*operands: Any) -> tuple[list[Any], Axes]:
    """The operands without their labels, in the order of the axes that they have together; and these axes."""
    joint: dict[str, Axis] = {}
    for each in operands:
        for axis in named_axes(each):
            joint.setdefault(axis.name, axis)
    if not joint:
        return list(operands), ()
    for each in filter(is_data_array, operands):
        for name in map(str, each.dims):
            joint[name] = joint[name] if name in joint else Axis.of(name, each.get_index(name))
    axes = tuple(joint.values())
    return [arranged(each, axes) for each in operands], axes


def arranged(operand: Any, axes: Axes) -> Any:
    """The operand without its labels, in the order of these axes. Its length is 1 along each axis that it lacks."""
    if own := named_axes(operand):
        cells, owner = operand._with_axes(()), "the other array"
    elif is_series(operand) or is_frame(operand) or is_data_array(operand):
        owner = table_name(operand)
        cells, own = _table(operand, axes, owner)
    else:
        return operand
    return in_order(cells, own, axes, owner)


def in_order(cells: Any, own: Axes, axes: Axes, owner: str) -> Any:
    """The cells, which lie along their own axes, in the order of `axes`. `owner` says whose cells they are."""
    wanted, names = {axis.name: axis for axis in axes}, [axis.name for axis in own]
    if not wanted.keys() >= set(names):
        raise ModelError(
            f"an array with the axes {listed(names)} does not match one with the axes {listed(list(wanted))}. "
            f"To give an axis another name, write x.rename(old='new'). {BY_POSITION}"
        )
    for number, axis in enumerate(own):
        if not _goes_by_position(wanted[axis.name], axis, is_array=isinstance(cells, Unknown)):
            order = np.array(wanted[axis.name].order_in(axis, owner), dtype=int)
            cells = cells[(slice(None),) * number + (order,)]
    if names == list(wanted):
        return cells
    cells = cells.transpose([names.index(name) for name in wanted if name in names])
    return cells[tuple(slice(None) if name in names else None for name in wanted)]


def _goes_by_position(mine: Axis, theirs: Axis, is_array: bool) -> bool:
    """Places that the user picked by position stay matched by position, as in `x[1:] > x[:-1]`."""
    if mine.has_order_of(theirs):
        return True
    if not (is_array and (mine.cut_from or theirs.cut_from)):
        return False
    if not (mine.cut_from or mine).has_order_of(theirs.cut_from or theirs):
        raise ModelError(
            f"positions were used on the axis {mine.name!r}, but the two arrays do not have its labels in the same "
            f"order. Pick the places by their labels, with .sel. {BY_POSITION}"
        )
    if len(mine) != len(theirs):
        raise ModelError(f"the axis {mine.name!r} has {len(mine)} places on one side, and {len(theirs)} on the other")
    return True


def _table(table: Any, axes: Axes, owner: str) -> tuple[NDArray[Any], Axes]:
    """The cells of a table, and its axes. Each has the name of the one of `axes` that it stands for."""
    if is_data_array(table):
        cells, own = table.to_numpy(), [Axis(str(name), table.get_index(name).tolist()) for name in table.dims]
    elif is_series(table) and table.index.nlevels > 1 and not _has_tuples(table.index, axes):
        cells, own = _unstacked(table, owner)
    else:
        cells, own = table.to_numpy(), [Axis(_name_of(index), index.tolist()) for index in table.axes]
    if cells.dtype.kind not in "iub":
        import pandas  # the caller has imported it already

        for position in np.flatnonzero(pandas.isna(cells))[:1]:
            raise ModelError(f"{owner} has no value at [{place_text(own, position)}]")
    free = {axis.name: axis for axis in axes}
    by_name = [free.pop(axis.name, None) for axis in own]
    matches = [named or free.pop(_with_labels(axis, free.values(), owner).name) for axis, named in zip(own, by_name)]
    return cells, tuple(Axis(match.name, axis.labels) for axis, match in zip(own, matches))


def axes_among(operand: Any, axes: Axes) -> Axes:
    """The axes of an operand that has labels, each under the name that it has among `axes`."""
    return named_axes(operand) or _table(operand, axes, table_name(operand))[1]


def _name_of(index: Any) -> str:
    return index.name if isinstance(index.name, str) else ""


def _has_tuples(index: Any, axes: Axes) -> bool:
    """Whether one axis has the tuples of a MultiIndex as its labels."""
    return any(each in axis.positions for each in index[:1] for axis in axes)


def _unstacked(series: Any, owner: str) -> tuple[NDArray[Any], list[Axis]]:
    """A Series with a MultiIndex, as an array with an axis for each level."""
    index = series.index
    for labels in index[index.duplicated()][:1].tolist():
        raise ModelError(f"{owner} has the labels {labels!r:.80} twice")
    levels = [index.get_level_values(level) for level in range(index.nlevels)]
    codes, distinct = zip(*(level.factorize(use_na_sentinel=False) for level in levels))
    own = [Axis(_name_of(level), labels.tolist()) for level, labels in zip(levels, distinct)]
    shape = tuple(map(len, own))
    positions = np.ravel_multi_index(codes, shape)
    if len(series) < math.prod(shape):
        lacking = np.setdiff1d(np.arange(len(series) + 1), positions)[0]
        raise ModelError(f"{owner} has no value at [{place_text(own, lacking)}]")
    return series.to_numpy()[np.argsort(positions)].reshape(shape), own


def _with_labels(index: Axis, axes: Iterable[Axis], owner: str) -> Axis:
    """The one axis that has the labels of an index. If none has, the nearest, so that the message can name a label."""
    candidates = list(axes)
    same = [axis.name for axis in candidates if axis.has_labels_of(index)]
    if len(same) > 1:
        raise ModelError(
            f"{owner} has the labels of more than one axis: {listed(same)}. To say which you mean, name its index, as "
            f"in table.rename_axis({same[0]!r})"
        )
    if not candidates:
        raise ModelError(f"{owner} has more axes than the array of terms")
    return max(candidates, key=lambda axis: (axis.name in same, len(axis.positions.keys() & index.positions.keys())))


def axis_of(series: Any, axes: Axes) -> tuple[int, list[Any]]:
    """The number of the one axis that a Series goes along, and its values in the order of that axis."""
    own = axes_among(series, axes)
    if len(own) != 1:
        raise ModelError(f"{table_name(series)} must go along one axis, but it goes along {len(own)}")
    number = [axis.name for axis in axes].index(own[0].name)
    values = series.to_numpy().tolist() if is_data_array(series) else series.tolist()
    return number, [values[position] for position in axes[number].order_in(own[0], table_name(series))]


def aligned(*lists: Any) -> list[Any]:
    """Lists whose items go together. Those with labels are put in the order of the first, and the others stay."""
    if axes := next(filter(None, map(named_axes, lists)), ()):
        return [_filled(each, axes) for each in lists]
    containers: list[Any] = [each for each in lists if is_container(each)]
    if not (all(map(is_series, containers)) and any(map(has_own_labels, containers))):
        return list(lists)
    labels = list(containers[0].index)
    return [in_order_of(labels, each) if is_series(each) else each for each in lists]


def _filled(operand: Any, axes: Axes) -> Any:
    """As `arranged`, but repeated along each axis that it lacks."""
    cells, shape = arranged(operand, axes), tuple(map(len, axes))
    return cells if cells is operand or cells.shape == shape else np.broadcast_to(np.asarray(cells), shape)


def require_one_order(arrays: Sequence[object]) -> None:
    """For arrays that are put side by side by position. Equal labels must then be in equal places."""
    first, *others = list(filter(None, map(named_axes, arrays))) or [()]
    for axes in others:
        names, other_names = [axis.name for axis in first], [axis.name for axis in axes]
        if names != other_names and set(names) == set(other_names):
            raise ModelError(f"the arrays have their axes in different orders; write x.transpose({listed(names)})")
        for mine, theirs in zip(first, axes):
            is_shared = mine.name == theirs.name and not mine.positions.keys().isdisjoint(theirs.labels)
            if is_shared and not _goes_by_position(mine, theirs, is_array=True):
                raise ModelError(
                    f"the arrays do not have the labels of the axis {mine.name!r} in one order. Write "
                    f"y.sel({mine.name}=x.coords[{mine.name!r}]). {BY_POSITION}"
                )
