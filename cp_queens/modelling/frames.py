"""The values of arrays as one table, with a column for each axis and then a column for each array."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from cp_queens.modelling.alignment import Axes, in_order, named_axes
from cp_queens.modelling.axes import Axis, listed, numbered_axes
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Terms, Variable, leaves
from cp_queens.modelling.variables import Declaration


def table_of(
    solution: Mapping[Any, Any],
    declarations: Mapping[str, Declaration],
    arrays: Sequence[str | Terms] = (),
    named: Mapping[str, Terms] = {},
) -> tuple[list[str], list[tuple[Any, ...]]]:
    """The header and the rows. Each of `named` is one more array, with the name of its column."""
    given = arrays if arrays or named else tabled_names(declarations)
    names, every = [*map(_column_name, given), *named], [*given, *named.values()]
    for name in (each for each in every if isinstance(each, str) and each not in declarations):
        raise ModelError(f"the solution has no variable {name!r:.40}; it has {listed(list(declarations))}")
    values = [np.array(solution[each], dtype=object) for each in every]
    own_axes = [
        declarations[each].all_axes if isinstance(each, str) else named_axes(each) or numbered_axes(cells.shape)
        for each, cells in zip(every, values)
    ]
    axes = shared_axes(dict(zip(names, own_axes)))
    if len(set(header := [*(axis.name for axis in axes), *names])) < len(header):
        raise ModelError(f"two columns have one name: {listed(header)}. Give an array another, as in frame(total=x)")
    columns = [
        in_order(cells.reshape(tuple(map(len, own))), own, axes, f"the array {name!r}").flat
        for name, cells, own in zip(names, values, own_axes)
    ]
    places = product(*(axis.labels for axis in axes))
    return header, [(*labels, *cells) for labels, *cells in zip(places, *columns)]


def tabled_names(declarations: Mapping[str, Declaration]) -> list[str]:
    """The declarations that a table has by default: the arrays, or else the single variables."""
    return [name for name, each in declarations.items() if each.shape] or list(declarations)


def shared_axes(arrays: Mapping[str, Axes]) -> Axes:
    """The axes of the first array. One table holds the arrays only if all have the same axes."""
    first, axes = next(iter(arrays.items()), ("", ()))
    for name, own in arrays.items():
        if {axis.name: len(axis) for axis in own} != {axis.name: len(axis) for axis in axes}:
            raise ModelError(
                f"one table cannot hold both {first!r} and {name!r}, because their axes differ: {_sizes(axes)}, and "
                f"{_sizes(own)}. Choose the arrays, as in frame({first!r}) or --over {first}"
            )
    return axes


def _sizes(axes: Sequence[Axis]) -> str:
    return f"({', '.join(f'{axis.name}: {len(axis)}' for axis in axes)})"


def _column_name(array: str | Terms) -> str:
    """The name of the variables, if the array has nothing but variables of one declaration."""
    if isinstance(array, str):
        return array
    names = {x.declaration.name if isinstance(x, Variable) else "value" for x in leaves([array])}
    return names.pop() if len(names) == 1 else "value"
