"""Keeps the values that a user's function reads, as they are when its constraint is made.

Python looks a name up when the function runs. By then a loop has ended, and each function would read its last value.
"""

import sys
from collections import ChainMap
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cached_property, partial
from traceback import walk_stack
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any

from cp_queens.modelling.bytecode import is_users, loops_around_functions, usage
from cp_queens.modelling.copies import shared_copy
from cp_queens.modelling.errors import ModelError

Taken = dict[FunctionType, "Snapshot"]
SCALARS = (int, float, str)


def snapshot(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, safe from later changes to what it reads. What it changes itself, such as a cache, stays shared."""
    taken: Taken = {}
    is_object = isinstance(type(function).__call__, FunctionType)
    kept: Callable[..., Any] = _kept(function.__call__ if is_object else function, taken)  # type: ignore[operator]
    if isinstance(kept, Snapshot):
        _require_loops_running(kept.function, kept.values.keys())
    usages = [usage(each.__code__) for each in taken]
    assigned = {name for names in usages for name in names.assigned}
    changed = {name for names in usages for name in names.changed}
    for each in taken.values():
        each.values = {name: value for name, value in each.values.items() if name not in assigned}
        each.attributes = [(owner, name, value) for owner, name, value in each.attributes if name not in changed]
        for values in (each.values, each.defaults):
            values.update({name: shared_copy(values[name]) for name in values.keys() - changed})
    return kept


class Snapshot:
    """One function, with the values of its outer names and of its defaults."""

    def __init__(self, function: FunctionType, taken: Taken, owner: object = None) -> None:
        self.function, taken[function] = function, self
        code, names = function.__code__, usage(function.__code__)
        outer = {name: function.__globals__[name] for name in sorted(names.globals) if name in function.__globals__}
        for name, cell in zip(code.co_freevars, function.__closure__ or ()):
            with suppress(ValueError):  # it has no value yet
                outer[name] = cell.cell_contents
        self.values = {name: _kept(value, taken) for name, value in outer.items() if not isinstance(value, ModuleType)}
        defaults = function.__defaults__ or ()
        self.defaults = dict(zip(code.co_varnames[code.co_argcount - len(defaults) :], defaults))
        # A copy of an object would be another object, so its attributes are checked at each call instead.
        self.attributes = [
            (each, name, value)
            for each in (owner, *self.values.values())
            for name in sorted(names.attributes)
            if isinstance(value := getattr(each, "__dict__", {}).get(name), SCALARS)
        ]

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        for owner, name, value in self.attributes:
            if (now := getattr(owner, name)) is not value and now != value:
                raise _changed(f".{name}")
        return self._rebuilt(*arguments, **keywords)

    @cached_property
    def _rebuilt(self) -> FunctionType:
        """It is made at the first call, so that it finds the names that are defined after the constraint."""
        function, values = self.function, self.values
        code, names, namespace = function.__code__, usage(function.__code__), function.__globals__
        if names.assigns_globals:  # so it needs the real ones
            for name in names.globals & values.keys():
                if isinstance(values[name], SCALARS) and values[name] != namespace.get(name):
                    raise _changed(name)
        else:
            latest = ChainMap(values, namespace)
            namespace = {name: latest[name] for name in ("__name__", "__package__", *names.globals) if name in latest}
        cells = zip(code.co_freevars, function.__closure__ or ())
        closure = tuple(CellType(values[name]) if name in values else cell for name, cell in cells)
        rebuilt = FunctionType(code, namespace, function.__name__, tuple(self.defaults.values()), closure)
        rebuilt.__kwdefaults__ = function.__kwdefaults__
        return rebuilt

    def __getattr__(self, name: str) -> Any:
        """A user's function can have attributes of its own."""
        if name.startswith("_") or name == "function":
            raise AttributeError(name)
        return getattr(self.function, name)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_rebuilt"}


def _kept(value: Any, taken: Taken) -> Any:
    """A snapshot of a user's function. Any other value stays as it is."""
    if isinstance(value, FunctionType) and is_users(value.__globals__):
        return taken.get(value) or Snapshot(value, taken)
    if isinstance(value, MethodType) and isinstance(method := value.__func__, FunctionType):
        is_new = is_users(method.__globals__) and method not in taken
        return partial(Snapshot(method, taken, value.__self__), value.__self__) if is_new else value
    return partial(_kept(value.func, taken), *value.args, **value.keywords) if type(value) is partial else value


def _require_loops_running(function: FunctionType, names: Set[str]) -> None:
    """Refuse a function that reads a variable of the loop that made it, if that loop has ended. Its value is lost."""
    if not names:
        return
    frames = [frame for frame, _ in walk_stack(sys._getframe()) if frame.f_globals is function.__globals__]
    maker = function.__globals__.get(function.__qualname__.partition(".")[0])
    codes = [frame.f_code for frame in frames] + ([maker.__code__] if isinstance(maker, FunctionType) else [])
    for loop in (loop for code in codes for loop in loops_around_functions(code).get(function.__code__, ())):
        is_running = any(frame.f_code == loop.code and frame.f_lasti in loop.offsets for frame in frames)
        if not is_running and (lost := loop.assigned & names):
            raise _changed(min(lost))


def _changed(name: str) -> ModelError:
    return ModelError(
        f"the function of a Predicate reads {name}, which changes after the function is made. "
        "Give the function the value itself, as in lambda v, k=k: v != k"
    )
