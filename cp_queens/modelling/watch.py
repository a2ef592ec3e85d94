"""Notices a change in the objects that a user's code reads.

A copy of an object would be another object, which is not in the user's dicts and sets. So an object that a function
uses whole is not copied. Its attributes are compared with their first values instead.
"""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from inspect import getattr_static
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import NamedTuple

import numpy as np

from cp_queens.modelling.copies import MAX_SHARED, copied, is_data, is_same, shared_copy
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Expression
from cp_queens.modelling.owners import is_own_module, is_owner, is_users_function
from cp_queens.modelling.usage import default_values, outer_values, usage

OPERATORS = ("__call__", "__contains__", "__getitem__", "__getattr__", "__iter__", "__len__", "__bool__", "__int__")
"""The methods that code can call without naming them."""

_questions = 0
_latest: dict[tuple[int, "Names"], "Watch"] = {}


def look_again() -> None:
    """A new question begins. The user's program has run since the last one, so each watch compares again."""
    global _questions
    _questions += 1


class Names(NamedTuple):
    """What a user's code does with names and attributes."""

    read: frozenset[str]
    written: frozenset[str]
    """The attributes that the code writes. Each is no data, but a cache or a counter, so they may change."""


class Reading(NamedTuple):
    name: str
    now: Callable[[], object]
    first: object


def shared_watch(root: object, names: Names) -> "Watch":
    """Many constraints that read the same objects get one watch."""
    watch = _latest.get((id(root), names))
    if watch is None or watch.compare() is not None:
        if len(_latest) >= MAX_SHARED:
            _latest.clear()
        watch = _latest[id(root), names] = Watch(root, names)
    watch.compared_in = None
    return watch


class Watch:
    """The attributes that code can reach from one object, and the outer names of the methods that it can call."""

    def __init__(self, root: object, names: Names) -> None:
        self.compared_in: int | None = None
        """The number of the last question in which nothing had changed."""
        self._written, self._read = set(names.written), {*names.read, *OPERATORS}
        self._seen: dict[int, object] = {}
        self._owners: list[object] = []
        self._readings: list[Reading] = []
        self._pending = [root]
        self._find_readings()
        self.names = Names(frozenset(self._read), frozenset(self._written))
        """With those of the methods that were found."""
        self.readings = [each for each in self._readings if each.name not in self._written]

    def change(self) -> str | None:
        """The name of something that has changed. Comparing takes time, so it is done once for each question."""
        if self.compared_in != _questions:
            if (name := self.compare()) is not None:
                return name
            self.compared_in = _questions
        return None

    def compare(self) -> str | None:
        for name, read, first in self.readings:
            if not is_same(now := read(), first) and not self._may_be_cache(now, first):
                return name
        return None

    def _may_be_cache(self, now: object, first: object) -> bool:
        """Code that fills some container may fill this dict, under another name."""
        if not (self._written and isinstance(now, dict) and isinstance(first, dict)):
            return False
        return all(key in now and is_same(now[key], item) for key, item in first.items())

    def _find_readings(self) -> None:
        """A method that is found reads more attributes, so each owner is asked again until nothing is new."""
        asked: dict[int, set[str]] = {}
        while self._pending:
            while self._pending:
                if id(value := self._pending.pop()) not in self._seen:
                    self._seen[id(value)] = value
                    self._pending += self._inside(value)
            for owner in self._owners:
                done = asked.setdefault(id(owner), set())
                for name in self._read - done:
                    self._watch_attribute(owner, name)
                done |= self._read

    def _inside(self, value: object) -> Iterable[object]:
        """The objects that code reaches through this one, apart from its attributes."""
        if is_users_function(value) and is_own_module(str(value.__globals__.get("__name__"))):
            used = usage(value.__code__)
            self._read |= used.attributes
            self._written |= used.written
            for name in outer_values(value):
                self._watch(name, partial(_value_of, outer_values, value, name))
            for name in default_values(value):
                self._watch(name, partial(_value_of, default_values, value, name))
            self._owners.append(value)
        elif is_owner(value):
            self._owners.append(value)
            if not isinstance(value, ModuleType):
                self._pending += value.__bases__ if isinstance(value, type) else [type(value)]
        return _held_by(value)

    def _watch_attribute(self, owner: object, name: str) -> None:
        stored = getattr(owner, "__dict__", {})
        if name in stored:
            self._watch(name, partial(stored.get, name))
        elif isinstance(getattr_static(type(owner), name, None), MemberDescriptorType) and hasattr(owner, name):
            self._watch(name, partial(getattr, owner, name, None))
        elif is_data(default := getattr_static(owner, name, None)) or isinstance(default, int | float | str):
            self._watch(name, partial(getattr, owner, name, None))  # the instance may get a value of its own

    def _watch(self, name: str, read: Callable[[], object]) -> None:
        self._readings.append(Reading(name, read, copied(value := read())))
        self._pending.append(value)


def _value_of(values: Callable[[FunctionType], dict[str, object]], function: FunctionType, name: str) -> object:
    return values(function).get(name)


def _held_by(value: object) -> Iterable[object]:
    """The items of a container, or the function and the arguments that a wrapper calls."""
    match value:
        case dict():
            items = [*value, *value.values()]
        case list() | tuple() | set() | frozenset() | deque():
            items = list(value)
        case np.ndarray() if value.dtype == object:
            items = list(value.flat)
        case MethodType():
            items = [value.__func__, value.__self__]
        case partial():
            items = [value.func, value.args, value.keywords]
        case property():
            items = [value.fget]
        case cached_property():
            items = [value.func]
        case _:  # such as a function under `staticmethod` or `functools.cache`
            items = [value.__wrapped__] if getattr_static(value, "__wrapped__", None) else []  # type: ignore[attr-defined]
    return [item for item in items if not isinstance(item, int | float | str)]


METHODS = Names(read=frozenset(["holds", "decompose", "propagate"]), written=frozenset())


def settled(node: Expression) -> list[Watch]:
    """Give the node copies of the containers that it reads. Returns watches on all else that its methods read."""
    watches = [shared_watch(type(node), METHODS)]
    names, attributes = watches[0].names, vars(node)
    for name in (attributes.keys() & names.read) - names.written - {"terms", "operands", "scope"}:
        if not isinstance(attributes[name], int | float | str | Expression):
            attributes[name] = shared_copy(attributes[name])
            watches.append(shared_watch(attributes[name], names))
    return [watch for watch in watches if watch.readings]


def require_unchanged(watch: Watch, kind: type) -> None:
    if (name := watch.change()) is not None:
        raise ModelError(
            f"{kind.__name__} reads {name}, which has changed since the constraint was added. Give the constraint "
            "the value as an argument, or build the model again"
        )
