"""What a user's function does, as read from its compiled code. Its source may not exist."""

import dis
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from inspect import CO_GENERATOR
from types import CodeType
from typing import NamedTuple

_READS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST")
_WRITES = ("STORE_SUBSCR", "STORE_ATTR")
_CHANGING_METHODS = ("add", "append", "extend", "insert", "pop", "setdefault", "update")


class Usage(NamedTuple):
    globals: frozenset[str]
    attributes: frozenset[str]
    assigned: frozenset[str]
    """The outer names that it gives a new value."""
    changed: frozenset[str]
    """The names whose contents it changes, such as a cache, and the attributes that it sets."""
    assigns_globals: bool


@lru_cache(maxsize=1024)
def usage(code: CodeType) -> Usage:
    """The names that a function uses, with those of the functions and comprehensions inside it."""
    steps = [step for part in _parts(code, lambdas=True) for step in dis.get_instructions(part)]
    attributes = [step for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")]
    writes = [step for step in steps if step.opname in _WRITES]
    # In `cache[key] = value` and `calls.append(value)`, the write starts at the same place as the name.
    places = {_start(step) for step in [*writes, *(each for each in attributes if each.argval in _CHANGING_METHODS)]}
    changed = [step for step in steps if step.opname.startswith(_READS) and _start(step) in places]
    return Usage(
        frozenset(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")),
        frozenset(step.argval for step in attributes),
        frozenset(step.argval for step in steps if step.opname in ("STORE_GLOBAL", "STORE_DEREF"))
        - {*code.co_cellvars},
        frozenset(step.argval for step in [*writes, *changed]),
        any(step.opname == "STORE_GLOBAL" for step in steps),
    )


class Loop(NamedTuple):
    code: CodeType
    offsets: range
    assigned: frozenset[str]


@lru_cache(maxsize=1024)
def loops_around_functions(code: CodeType) -> dict[CodeType, list[Loop]]:
    """The `for` loops around each function that this code defines, except in generators, which can be paused."""
    loops = defaultdict(list)
    for part in _parts(code, lambdas=True):
        steps = [] if part.co_flags & CO_GENERATOR else list(dis.get_instructions(part))
        for offsets in (range(step.offset, step.argval) for step in steps if step.opname == "FOR_ITER"):
            body = [step for step in steps if step.offset in offsets]
            assigned = frozenset(step.argval for step in body if step.opname in ("STORE_NAME", "STORE_DEREF"))
            for function in (step.argval for step in body if isinstance(step.argval, CodeType)):
                loops[function].append(Loop(part, offsets, assigned))
    return dict(loops)


def is_users(namespace: dict[str, object]) -> bool:
    """Whether these are the globals of a user's code, and not of this package, NumPy or Python's own library."""
    package = str(namespace.get("__name__")).partition(".")[0]
    return package not in ("cp_queens", "numpy", "pandas") and package not in sys.stdlib_module_names


def _parts(code: CodeType, *, lambdas: bool) -> Iterator[CodeType]:
    """The code and its comprehensions. With `lambdas`, also the functions that it defines."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and (lambdas or inner.co_name.endswith(("comp>", "genexpr>"))):
            yield from _parts(inner, lambdas=lambdas)


def _start(step: dis.Instruction) -> tuple[int | None, int | None]:
    place = step.positions or dis.Positions()
    return place.lineno, place.col_offset
