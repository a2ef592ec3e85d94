"""Refuses the plain False that Python gives for `x in {1, 2}`.

A set or a dict finds its members by their hash, and never compares `x` with a number. A term cannot refuse to be
hashed, because solvers and users keep variables in dicts. So the check is made when a plain bool reaches a constraint:
it is refused if the user's code keeps the result of an `in` whose operands may hold a term.
"""

import gc
import sys
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sized
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from cp_queens.modelling.bytecode import is_users
from cp_queens.modelling.errors import OperandError
from cp_queens.modelling.origins import Reading, origins
from cp_queens.modelling.series import is_frame, is_series
from cp_queens.modelling.unknown import Unknown
from cp_queens.modelling.usage import default_values, outer_values, usage

PLAIN = (int, float, str, bytes, range, np.generic, type(None))

_without_terms: dict[tuple[int, bool], tuple[Sized, int]] = {}
"""The latest large containers that held no term, with their lengths. A loop often asks about one for each item."""
_accepted: list[CodeType] = []
"""The latest code that passed a bool and keeps the result of no `in`. It often passes many."""


class Routine(NamedTuple):
    """Code that is running, or a function that such code names."""

    code: CodeType
    values: Mapping[str, object]
    offset: int | None
    """Where the code is now, if it is running."""
    name: str = ""
    """What other code calls it, if it is not running. The name of a method begins with a dot."""


def require_not_from_in(value: bool) -> None:
    """Refuse a plain bool if the user's code that passes it could have got it from an `in` that tests a term."""
    frames = _users_frames()
    if (codes := [frame.f_code for frame in frames]) == _accepted:
        return
    routines = _routines(frames)
    tests = [(routine, test) for routine in routines for test in origins(routine.code).memberships]
    _accepted[:] = [] if tests else codes
    for routine, (step, container, operands) in tests:
        if step.code is not routine.code and step.code in codes:
            continue  # a comprehension that is running is a routine of its own, whose values are known
        if _may_read_a_term(routine, operands, routines) or _may_read_a_term(routine, container, routines, keys=True):
            raise OperandError(
                f"a constraint got a plain {value}, and line {step.span.start[0]} uses `in`, which cannot test a "
                "variable. For x in {1, 2}, write x.isin({1, 2}). If that line tests no variable, write np.bool_(...) "
                f"around the plain {value}"
            )


def _users_frames() -> list[FrameType]:
    """The running code of the user's file that has called the language, from the innermost."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").startswith(("cp_queens.modelling.", "functools")):
        frame = frame.f_back
    file = frame.f_globals if frame and is_users(frame.f_globals) else None
    frames = []
    while frame and file is not None:
        if frame.f_globals is file:
            frames.append(frame)
        frame = frame.f_back
    return frames


def _routines(frames: list[FrameType]) -> list[Routine]:
    """The code that is running, and the user's functions and methods that it names, directly or not."""
    routines = [Routine(each.f_code, ChainMap(each.f_locals, each.f_globals), each.f_lasti) for each in frames]
    seen = set[tuple[str, FunctionType]]()
    for routine in routines:
        for name, function in _named_functions(routine):
            if (name, function) not in seen and all(function.__code__ is not each.f_code for each in frames):
                seen.add((name, function))
                values = outer_values(function) | default_values(function)
                routines.append(Routine(function.__code__, values, None, name))
    return routines


def _named_functions(routine: Routine) -> Iterator[tuple[str, FunctionType]]:
    code, used = routine.code, usage(routine.code)
    names = (*used.globals, *code.co_varnames, *code.co_cellvars, *code.co_freevars)
    named = [(name, routine.values.get(name)) for name in names]
    owners = {each if isinstance(each, ModuleType | type) else type(each) for _, each in named}
    named += [(f".{name}", vars(owner).get(name)) for owner in owners for name in used.attributes]
    return ((name, each) for name, each in named if isinstance(each, FunctionType) and is_users(each.__globals__))


def _may_read_a_term(
    routine: Routine,
    reading: Reading,
    others: list[Routine],
    *,
    keys: bool = False,
    inner: frozenset[str] = frozenset(),
) -> bool:
    """With `keys`, the values of a dict do not count. `inner` are the attributes that a called function reads."""
    source = origins(routine.code)
    if not source.may_have_run(reading.offset, routine.offset):
        return False
    names = source.traced(reading, routine.offset)
    attributes = inner | {name for name in names if name.startswith(".")}
    keys = keys and names == reading.names
    if _holds_a_term([routine.values.get(name) for name in names], attributes, keys):
        return True
    parameters = _parameters(routine.code)
    if routine.offset is not None or names.isdisjoint(parameters):
        return False
    callers = [each for each in others if each is not routine]
    return any(
        call is None or _may_read_a_term(caller, call, callers, keys=keys, inner=attributes)
        for caller in callers
        for call in origins(caller.code).calls(routine.name, parameters[0] in names)
    )


def _parameters(code: CodeType) -> tuple[str, ...]:
    starred = (code.co_flags & (CO_VARARGS | CO_VARKEYWORDS)).bit_count()  # *arguments and **keywords
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + starred]


def _holds_a_term(values: list[object], attributes: frozenset[str], keys: bool) -> bool:
    """Whether a term, or a model, is among the values or inside one of them."""
    seen, pending = dict[int, object](), values
    while pending:
        value = pending.pop()
        if isinstance(value, PLAIN) or id(value) in seen or _is_known_to_hold_none(value, keys):
            continue
        is_model = hasattr(type(value), "int_var")  # Model imports this module
        if isinstance(value, Unknown) or (is_model and not keys):  # "x" in model looks for a name
            return True
        seen[id(value)] = value
        pending += () if is_model else _parts(value, attributes, keys)
    if len(_without_terms) > 20:
        _without_terms.clear()
    large = (
        each for each in seen.values() if isinstance(each, list | tuple | set | frozenset | dict) and len(each) > 50
    )
    _without_terms.update(((id(each), keys), (each, len(each))) for each in large)
    return False


def _is_known_to_hold_none(value: Any, keys: bool) -> bool:
    known = _without_terms.get((id(value), keys))
    return known is not None and known[1] == len(value)


def _parts(value: Any, attributes: frozenset[str], keys: bool) -> Iterable[object]:
    """The objects that code can get out of a value, if it reads only these attributes."""
    if isinstance(value, Mapping):
        return value if keys else [*value, *value.values()]
    if is_series(value) or is_frame(value):
        columns = [value[name[1:]] for name in attributes if is_frame(value) and name[1:] in value]
        return columns or [value.to_numpy()]
    if isinstance(value, np.ndarray):
        return value.flat if value.dtype == object else ()
    if isinstance(value, FunctionType):
        return (outer_values(value) | default_values(value)).values() if is_users(value.__globals__) else ()
    own = getattr(value, "__dict__", {})
    named = [own[name[1:]] for name in attributes if name[1:] in own]
    has_methods = any(hasattr(type(value), name[1:]) for name in attributes)
    if isinstance(value, ModuleType | type) or (named and not has_methods):
        return named
    return gc.get_referents(value)
