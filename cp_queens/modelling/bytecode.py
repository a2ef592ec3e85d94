"""What a user's function does, as read from its compiled code. Its source may not exist."""

import dis
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from inspect import CO_GENERATOR
from types import CodeType
from typing import NamedTuple


class Loop(NamedTuple):
    code: CodeType
    offsets: range
    assigned: frozenset[str]


@lru_cache(maxsize=1024)
def loops_around_functions(code: CodeType) -> dict[CodeType, list[Loop]]:
    """The `for` loops around each function that this code defines, except in generators, which can be paused."""
    loops = defaultdict(list)
    for part in parts(code):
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


def parts(code: CodeType) -> Iterator[CodeType]:
    """The code, and the comprehensions and functions that it defines."""
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from parts(inner)
