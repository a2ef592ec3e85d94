"""Copies of a user's data, so that a later change to the data does not change a constraint."""

import copy
from contextlib import suppress
from typing import Any

import numpy as np

MAX_SHARED = 32
_latest: dict[int, tuple[Any, Any]] = {}
"""Recent data by its id, each with its copy."""


def copied(data: Any, levels: int = 6) -> Any:
    """Nested lists, dicts, sets and arrays in new containers. The other objects in them stay the same objects."""
    if levels and type(data) in (list, tuple):
        return type(data)(copied(item, levels - 1) for item in data)
    if levels and isinstance(data, dict):
        twin = copy.copy(data)
        for key, item in data.items():
            twin[key] = copied(item, levels - 1)
        return twin
    return data.copy() if isinstance(data, set | np.ndarray) else data


def shared_copy(data: Any) -> Any:
    """The same, except that many constraints that read one table get one copy of it."""
    if not isinstance(data, list | tuple | dict | set | np.ndarray):
        return data
    latest = _latest.get(id(data))
    if latest is None or not _is_same(*latest):
        if len(_latest) >= MAX_SHARED:
            _latest.clear()
        latest = _latest[id(data)] = data, copied(data)
    return latest[1]


def _is_same(data: Any, earlier: Any) -> bool:
    with suppress(TypeError, ValueError, RecursionError):  # the items cannot be compared
        return bool(np.array_equal(data, earlier) if isinstance(data, np.ndarray) else data == earlier)
    return False
