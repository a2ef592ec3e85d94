"""Refuses the plain False that Python gives for `x in {1, 2}`.

A set or a dict finds its members by their hash, and never compares `x` with a number. A term cannot refuse to be
hashed, because solvers and users keep variables in dicts. So the check is made when a plain bool reaches a constraint.
"""

import sys
from collections.abc import Iterator
from itertools import chain
from types import CodeType, FrameType, FunctionType, ModuleType

from cp_queens.modelling.bytecode import is_users, line_that_keeps_in, usage
from cp_queens.modelling.errors import OperandError

_accepted: list[CodeType] = []
"""The code that passed the latest bool. It often passes many."""


def require_not_from_in(value: bool) -> None:
    """Refuse a plain bool if the user's code that passes it could have got it from `in`."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_globals.get("__name__", "").startswith(("cp_queens.modelling.", "functools")):
        frame = frame.f_back
    file = frame.f_globals if frame and is_users(frame.f_globals) else None
    frames = []
    while frame and frame.f_globals is file:
        frames.append(frame)
        frame = frame.f_back
    codes = [each.f_code for each in frames]
    if codes == _accepted:
        return
    for code in chain.from_iterable(map(_called_from, frames)):
        if line := line_that_keeps_in(code):
            raise OperandError(
                f"a constraint got a plain {value}, and line {line} uses `in`, which cannot test a variable. For "
                "x in {1, 2}, write x.isin({1, 2}). If that line tests no variable, write np.bool_(...) around the "
                f"plain {value}"
            )
    _accepted[:] = codes


def _called_from(frame: FrameType) -> Iterator[CodeType]:
    """The code that is running, and the user's functions and methods that it names."""
    yield frame.f_code
    names = usage(frame.f_code)
    named = [frame.f_globals.get(name) for name in names.globals]
    if frame.f_locals is not frame.f_globals:
        named += frame.f_locals.values()
    owners = [each if isinstance(each, ModuleType | type) else type(each) for each in named]
    named += [vars(owner)[name] for owner in set(owners) for name in vars(owner).keys() & names.attributes]
    yield from (each.__code__ for each in named if isinstance(each, FunctionType) and is_users(each.__globals__))
