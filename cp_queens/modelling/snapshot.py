"""Keeps the values that a user's function reads, as they are when its constraint is made.

Python looks a name up when the function runs. By then a loop has ended, and each function would read its last value.
So the function is made again, over copies. `Reach` first finds what it can read, and `Keeper` then makes the copies.
"""

import sys
from collections import ChainMap, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from functools import cached_property, partial
from itertools import repeat
from traceback import walk_stack
from types import BuiltinMethodType, CellType, FunctionType, MethodType, MethodWrapperType, SimpleNamespace
from typing import Any

from cp_queens.modelling.bytecode import loops_around_functions
from cp_queens.modelling.copies import is_data, is_same, shared_copy
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.owners import has_plain_attribute, is_owner, is_users_function
from cp_queens.modelling.usage import WHOLE, Path, default_values, outer_values, usage
from cp_queens.modelling.watch import Names, Watch, shared_watch

SCALARS = (int, float, str)


def snapshot(function: Callable[..., object]) -> Callable[..., object]:
    """The function, safe from later changes to what it reads. What it changes itself, such as a cache, stays shared."""
    if isinstance(type(function).__call__, FunctionType):
        function = function.__call__  # type: ignore[operator]
    keeper = Keeper(Reach(function))
    kept: Callable[..., object] = keeper.kept(function)
    if isinstance(kept, Snapshot):
        _require_loops_running(kept.function, kept.values.keys())
    return Watched(kept, keeper.watches) if keeper.watches else kept


class Reach:
    """All that a function can read: through its outer names, their attributes, and the functions that it calls."""

    def __init__(self, function: object) -> None:
        self.functions: list[FunctionType] = []
        self.attributes = defaultdict[int, set[str]](set)
        """For each owner, by its id, the attributes that are read."""
        self.owners: dict[int, object] = {}
        self.whole: dict[int, object] = {}
        """The objects that are used themselves, and not only for an attribute."""
        self._followed: set[tuple[int, Path]] = set()
        self._visit(function, WHOLE)

    def _visit(self, value: Any, paths: Iterable[Path]) -> None:
        if is_users_function(value):
            self._visit_function(value)
        elif isinstance(value, MethodType):
            self._visit_call(value.__func__, [value.__self__])
        elif type(value) is partial:
            self._visit_call(value.func, value.args)
            for each in value.keywords.values():
                self._visit(each, WHOLE)
        elif _is_method_of_data(value):
            self._visit(value.__self__, WHOLE)
        elif is_owner(value) and not is_data(value):
            for path in paths:
                self._follow(value, path)
        elif not isinstance(value, SCALARS):
            self.whole[id(value)] = value

    def _visit_function(self, function: FunctionType) -> None:
        if function not in self.functions:
            self.functions.append(function)
            used = usage(function.__code__)
            for name, value in (outer_values(function) | default_values(function)).items():
                needs_original = used.assigns_globals and name in used.globals
                self._visit(value, WHOLE if needs_original else used.paths.get(name, WHOLE))

    def _visit_call(self, function: object, arguments: Sequence[object]) -> None:
        """A function whose first arguments are known."""
        self._visit(function, WHOLE)
        for place, argument in enumerate(arguments):
            if is_users_function(function) and place < (code := function.__code__).co_argcount:
                self._visit(argument, usage(code).paths.get(code.co_varnames[place], ()))
            else:
                self._visit(argument, WHOLE)

    def _follow(self, owner: object, path: Path) -> None:
        if (id(owner), path) in self._followed:
            return
        self._followed.add((id(owner), path))
        self.owners[id(owner)] = owner
        if path and has_plain_attribute(owner, path[0]):
            self.attributes[id(owner)].add(path[0])
            self._visit(getattr(owner, path[0]), [path[1:]])
        else:
            self.whole[id(owner)] = owner


class Keeper:
    """Makes the copies. An owner that is used only for its attributes becomes a namespace with copies of them."""

    def __init__(self, reach: Reach) -> None:
        self._reach = reach
        usages = [usage(function.__code__) for function in reach.functions]
        self._assigned = {name for each in usages for name in each.assigned}
        self._written = {name for each in usages for name in each.written}
        self._made: dict[int, object] = {}
        replaced = self._assigned.union(*(each.stored for each in usages))
        self._whole = reach.whole | {
            key: reach.owners[key] for key, read in reach.attributes.items() if read & replaced
        }
        names = Names(frozenset(name for each in usages for name in each.attributes), frozenset(self._written))
        watches = [shared_watch(self._copy_of(value), names) for value in self._whole.values()]
        self._written.update(*(watch.names.written for watch in watches))
        self.watches = [watch for watch in watches if watch.readings]

    def kept(self, value: Any, name: str = "") -> Any:
        """What stands for a value, which the code reads under this name."""
        if is_data(value):
            return value if name in self._written else self._copy_of(value)
        if id(value) in self._made:
            return self._made[id(value)]
        if is_users_function(value):
            return self._function(value)
        if isinstance(value, MethodType) and is_users_function(value.__func__):
            return partial(self.kept(value.__func__), self.kept(value.__self__, name))
        if type(value) is partial:
            keywords = {key: self.kept(each, key) for key, each in value.keywords.items()}
            return partial(self.kept(value.func), *map(self.kept, value.args, _parameters(value.func)), **keywords)
        if _is_method_of_data(value) and value.__name__ in ("__contains__", "__getitem__", "get", "count", "index"):
            return getattr(self.kept(value.__self__), value.__name__)
        if id(value) in self._reach.attributes and id(value) not in self._whole:
            return self._namespace(value)
        return value

    def _copy_of(self, value: object) -> object:
        if is_data(value) and id(value) not in self._made:
            self._made[id(value)] = shared_copy(value)
        return self._made.get(id(value), value)

    def _function(self, function: FunctionType) -> "Snapshot":
        made = self._made[id(function)] = Snapshot(function)
        outer = outer_values(function)
        made.values = {name: self.kept(value, name) for name, value in outer.items() if name not in self._assigned}
        made.defaults = {name: self.kept(value, name) for name, value in default_values(function).items()}
        for name, value in vars(function).items():  # a function can have attributes, such as `rule.limit`
            if not name.startswith("_"):
                vars(made).setdefault(name, value if name in self._written else shared_copy(value))
        return made

    def _namespace(self, owner: object) -> SimpleNamespace:
        made = self._made[id(owner)] = SimpleNamespace()
        for name in sorted(self._reach.attributes[id(owner)]):
            setattr(made, name, self.kept(getattr(owner, name), name))
        return made


def _is_method_of_data(value: object) -> bool:
    """Such as `banned.__contains__`."""
    return isinstance(value, BuiltinMethodType | MethodWrapperType) and is_data(value.__self__)


def _parameters(function: object) -> Iterator[str]:
    """The names of the positional parameters, and then an empty name for each further argument."""
    if isinstance(function, FunctionType):
        yield from function.__code__.co_varnames[: function.__code__.co_argcount]
    yield from repeat("")


class Snapshot:
    """One function, with the values of its outer names and of its defaults."""

    def __init__(self, function: FunctionType) -> None:
        self.function = function
        self.values: dict[str, object] = {}
        self.defaults: dict[str, object] = {}

    def __call__(self, *arguments: object, **keywords: object) -> object:
        return self._rebuilt(*arguments, **keywords)

    @cached_property
    def _rebuilt(self) -> FunctionType:
        """The function's copy. It is made at the first call, to find names that are defined after the constraint."""
        function, values = self.function, self.values
        code, names, namespace = function.__code__, usage(function.__code__), function.__globals__
        if names.assigns_globals:  # so it needs the real ones
            for name in names.globals & values.keys():
                is_value = isinstance(values[name], SCALARS) or is_data(values[name])
                if is_value and not is_same(namespace.get(name), values[name]):
                    raise _changed(name)
        else:
            latest = ChainMap(values, namespace)
            namespace = {name: latest[name] for name in ("__name__", "__package__", *names.globals) if name in latest}
        cells = zip(code.co_freevars, function.__closure__ or ())
        closure = tuple(CellType(values[name]) if name in values else cell for name, cell in cells)
        keywords = function.__kwdefaults__ or {}
        positional = tuple(value for name, value in self.defaults.items() if name not in keywords)
        rebuilt = FunctionType(code, namespace, function.__name__, positional, closure)
        rebuilt.__kwdefaults__ = {name: self.defaults.get(name, value) for name, value in keywords.items()}
        return rebuilt

    def __getattr__(self, name: str) -> Any:
        """An attribute that the function got later."""
        if name.startswith("_") or name == "function":
            raise AttributeError(name)
        return getattr(self.function, name)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_rebuilt"}


class Watched:
    """A function that reads objects which were not copied. It is refused once one of them has changed."""

    def __init__(self, function: Callable[..., object], watches: Sequence[Watch]) -> None:
        self.function, self._watches = function, watches

    def __call__(self, *arguments: object) -> object:
        self._require_unchanged()
        return self.function(*arguments)

    def _require_unchanged(self) -> None:
        for watch in self._watches:
            if (name := watch.change()) is not None:
                raise _changed(name)

    def __reduce__(self) -> tuple[object, ...]:
        """A pickle has its own copy of each object, so it needs no watch."""
        self._require_unchanged()
        return partial, (self.function,)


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
