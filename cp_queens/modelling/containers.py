"""Reads the lists, arrays and generators that users pass, and refuses the containers that could be misread."""

from collections.abc import Collection, ItemsView, Iterable, Iterator, Mapping
from types import GeneratorType
from typing import Any, TypeGuard

import numpy as np

from cp_queens.modelling.errors import OperandError
from cp_queens.modelling.series import is_frame, require_numbered


def is_container(value: object) -> TypeGuard[Iterable[Any]]:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


def items_of(container: Any, *, ordered: bool = False, numbered: bool = False) -> Iterable[Any]:
    """The items of one container.

    With `ordered`, their order matters. With `numbered`, each also goes with something else of the same position.
    """
    if isinstance(container, Mapping):
        raise OperandError("a dict has both keys and values: pass its .values() or its .keys()")
    if isinstance(container, GeneratorType) and container.gi_frame is None:
        raise OperandError("this generator was already used, so it is empty: make a list, with [ ] around it")
    if (ordered or numbered) and isinstance(container, set | frozenset):
        raise OperandError("a set has no order, and here the order matters: pass a list")
    if hasattr(container, "to_numpy") and getattr(container, "ndim", 2) != 1:
        raise OperandError("a data frame has both labels and cells: pass its .to_numpy()")
    if numbered:
        require_numbered(container)
    return np.asarray(container) if isinstance(container, np.matrix) else container


def flatten(container: object, *, ordered: bool = False, numbered: bool = False) -> Iterator[Any]:
    """The leaves of nested containers."""
    if isinstance(container, ItemsView):
        raise OperandError(".items() has both keys and values: pass .values() or .keys()")
    for item in items_of(container, ordered=ordered, numbered=numbered):
        if is_container(item):
            yield from flatten(item, ordered=ordered, numbered=numbered)
        else:
            yield item[()] if isinstance(item, np.ndarray) else item


def unpaired(container: Any, name: str) -> Any:
    """The container, unless it holds pairs, as `zip(a, b)` does. To join those into one list would be a guess."""
    if not is_container(container) or isinstance(container, Mapping | ItemsView):
        return container  # the caller refuses it, with a message of its own
    items = container if isinstance(container, Collection) else list(items_of(container))
    if is_frame(items) or _are_pairs(items):
        raise OperandError(
            f"{name} takes single terms, but got rows of them, such as the pairs of zip(a, b) or the rows of a data "
            "frame. For all the terms as one list, pass [*a, *b]. To say that no two pairs are equal, write "
            "AllDifferentRows(zip(a, b)). To take each pair as one value in another way, make one number of it: pass "
            "[k * p + q for p, q in zip(a, b)], where k is more than the largest q minus the smallest. To "
            f"look at each pair alone, write [{name}(pair) for pair in zip(a, b)]"
        )
    return items


def _are_pairs(items: Iterable[object]) -> bool:
    """Whether the items are tuples, all with the same length of 2 or more."""
    lengths = set()
    for item in items:
        if not isinstance(item, tuple):
            return False
        lengths.add(len(item))
    return len(lengths) == 1 and min(lengths) > 1
