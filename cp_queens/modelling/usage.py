"""Which names and attributes a user's function reads and changes, as its compiled code shows."""

import dis
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from types import CodeType, FunctionType
from typing import NamedTuple

from cp_queens.modelling.bytecode import parts

Path = tuple[str, ...]
"""The attributes that follow a name. `rules.night.limit` has the path ("night", "limit")."""
WHOLE: frozenset[Path] = frozenset([()])
"""The paths of an object that is used itself, as in `check(rules)` or `v in rules`."""

_GLOBAL_READS = ("LOAD_GLOBAL", "LOAD_NAME")
_ATTRIBUTE_READS = ("LOAD_ATTR", "LOAD_METHOD")
_CHANGING_METHODS = (
    *("add", "append", "appendleft", "clear", "discard", "extend", "insert", "pop", "popitem", "popleft", "remove"),
    *("setdefault", "update"),
)


class Usage(NamedTuple):
    globals: frozenset[str]
    paths: Mapping[str, frozenset[Path]]
    """For each name that it reads, local or not, the paths that follow the name."""
    attributes: frozenset[str]
    """The attributes that the code may read, of any object. A string counts, because `getattr` takes one."""
    assigned: frozenset[str]
    """The outer names that it gives a new value."""
    stored: frozenset[str]
    """The attributes that the code gives a new value."""
    changed: frozenset[str]
    """The names and attributes whose contents it changes, such as a cache."""
    assigns_globals: bool

    @property
    def written(self) -> frozenset[str]:
        return self.assigned | self.stored | self.changed


@lru_cache(maxsize=1024)
def usage(code: CodeType) -> Usage:
    """The names that a function uses, with those of the functions and comprehensions inside it."""
    steps = [step for part in parts(code) for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]

    def names(*operations: str) -> frozenset[str]:
        return frozenset(step.argval for step in steps if step.opname in operations)

    paths = _paths(steps)
    if "__class__" in code.co_freevars and code.co_argcount:  # `super()` takes `self` without naming it
        paths[code.co_varnames[0]].add(())
    strings = {each for part in parts(code) for each in part.co_consts if isinstance(each, str)}
    return Usage(
        globals=names(*_GLOBAL_READS),
        paths={name: frozenset(each) for name, each in paths.items()},
        attributes=names(*_ATTRIBUTE_READS) | strings,
        assigned=names("STORE_GLOBAL", "STORE_DEREF") - {*code.co_cellvars},
        stored=names("STORE_ATTR"),
        changed=_changed(steps),
        assigns_globals=bool(names("STORE_GLOBAL")),
    )


def outer_values(function: FunctionType) -> dict[str, object]:
    """The globals that a function reads, and the variables of the functions around it, as they are now."""
    code, namespace = function.__code__, function.__globals__
    values = {name: namespace[name] for name in sorted(usage(code).globals) if name in namespace}
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):
        with suppress(ValueError):  # it has no value yet
            values[name] = cell.cell_contents
    return values


def default_values(function: FunctionType) -> dict[str, object]:
    """The defaults of a function's parameters, by name. The keyword-only ones come last."""
    code, defaults = function.__code__, function.__defaults__ or ()
    positional = dict(zip(code.co_varnames[code.co_argcount - len(defaults) :], defaults))
    return positional | (function.__kwdefaults__ or {})


def _names_read(step: dis.Instruction) -> Sequence[str]:
    """Since Python 3.13, one instruction can read two names."""
    if step.opname in _GLOBAL_READS or "LOAD_FAST" in step.opname or step.opname.endswith("DEREF"):
        return step.argval if isinstance(step.argval, tuple) else [step.argval]
    return []


def _paths(steps: Sequence[dis.Instruction]) -> defaultdict[str, set[Path]]:
    paths = defaultdict[str, set[Path]](set)
    for place, step in enumerate(steps):
        if names := _names_read(step):
            following = (steps[later] for later in range(place + 1, len(steps)))
            attributes = takewhile(lambda later: later.opname in _ATTRIBUTE_READS, following)
            paths[names[-1]].add(tuple(each.argval for each in attributes))
            for name in names[:-1]:
                paths[name].add(())
    return paths


def _changed(steps: Sequence[dis.Instruction]) -> frozenset[str]:
    """In `self.cache[key] = value` and `calls.append(value)`, the write starts at the same place as the name."""
    written = {
        _start(step)
        for step in steps
        if step.opname in ("STORE_SUBSCR", "DELETE_SUBSCR", "STORE_ATTR")
        or (step.opname in _ATTRIBUTE_READS and step.argval in _CHANGING_METHODS)
    }
    there = [step for step in steps if _start(step) in written]
    attributes = [step.argval for step in there if step.opname in _ATTRIBUTE_READS]
    return frozenset([*attributes, *(name for step in there for name in _names_read(step))])


def _start(step: dis.Instruction) -> tuple[int | None, int | None]:
    place = step.positions or dis.Positions()
    return place.lineno, place.col_offset
