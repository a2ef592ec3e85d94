"""Reads the lists, arrays and generators that users pass, and refuses the containers that could be misread."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping
from types import GeneratorType
from typing import Any

import numpy as np

from cp_queens.modelling.errors import OperandError


def is_container(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def items_of(container: Any, *, ordered: bool) -> Iterable[Any]:
    """The items of one container. With `ordered`, the place of each item matters."""
    if isinstance(container, Mapping):
        raise OperandError("a dict has both keys and values: pass its .values() or its .keys()")
    if isinstance(container, GeneratorType) and container.gi_frame is None:
        raise OperandError("this generator was already used, so it is empty: make a list, with [ ] around it")
    if ordered and isinstance(container, set | frozenset):
        raise OperandError("a set has no order, and here the order matters: pass a list")
    if hasattr(container, "to_numpy") and getattr(container, "ndim", 2) != 1:
        raise OperandError("a data frame has both labels and cells: pass its .to_numpy()")
    return np.asarray(container) if isinstance(container, np.matrix) else container


def flatten(container: Iterable[Any], *, ordered: bool = False) -> Iterator[Any]:
    """The leaves of nested containers."""
    if isinstance(container, ItemsView):
        raise OperandError(".items() has both keys and values: pass .values() or .keys()")
    for item in items_of(container, ordered=ordered):
        if is_container(item):
            yield from flatten(item, ordered=ordered)
        else:
            yield item[()] if isinstance(item, np.ndarray) else item
