"""Copies of a user's data, so that a later change to the data does not change a constraint."""

import copy
from collections import UserDict, UserList, deque
from contextlib import suppress
from typing import Any

import numpy as np

MAX_SHARED = 32
_latest: dict[int, tuple[object, object]] = {}
"""Recent data by its id, each with its copy."""


def is_data(value: object) -> bool:
    """Whether the value is a container that `copied` knows."""
    kinds = (list, tuple, dict, set, deque, bytearray, UserDict, UserList, np.ndarray)
    return isinstance(value, kinds) or _is_pandas(value)


def _is_pandas(value: object) -> bool:
    return type(value).__module__.startswith("pandas") and hasattr(value, "equals")


def copied(data: Any, levels: int = 6) -> Any:
    """Nested lists, dicts, sets, arrays and frames in new containers. Other objects in them stay the same objects."""
    if type(data) in (int, str) or not (levels and is_data(data)):
        return data
    if type(data) in (list, tuple):
        return type(data)([copied(item, levels - 1) for item in data])
    if isinstance(data, tuple):  # a named tuple
        return data._make(copied(item, levels - 1) for item in data) if hasattr(data, "_make") else data
    twin = copy.copy(data)
    if isinstance(data, dict):
        for key, item in data.items():
            twin[key] = copied(item, levels - 1)
    return data.copy() if _is_pandas(data) else twin


def shared_copy(data: object) -> Any:
    """A copy as from `copied`, except that many constraints that read one table get one copy of it."""
    if not is_data(data):
        return data
    latest = _latest.get(id(data))
    if latest is None or not is_same(*latest):
        if len(_latest) >= MAX_SHARED:
            _latest.clear()
        latest = _latest[id(data)] = data, copied(data)
    return latest[1]


def is_same(data: Any, earlier: Any) -> bool:
    """Whether data is as it was when `copied` made the earlier copy."""
    if data is earlier:
        return True
    if type(data) is not type(earlier):
        return False
    if isinstance(data, np.ndarray) and data.dtype != object:
        return bool(data.shape == earlier.shape and data.tobytes() == earlier.tobytes())
    if _is_pandas(data):
        return bool(data.equals(earlier))
    with suppress(TypeError, ValueError, RecursionError):  # it holds arrays or terms, whose `==` gives no bool
        return bool(data == earlier)
    if isinstance(data, dict):
        return data.keys() == earlier.keys() and all(is_same(item, earlier[key]) for key, item in data.items())
    is_sequence = isinstance(data, list | tuple | deque | np.ndarray)
    return is_sequence and len(data) == len(earlier) and all(map(is_same, data, earlier))
