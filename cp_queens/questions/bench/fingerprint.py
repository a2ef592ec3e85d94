"""Digests that change when a model or a user's code does, so that a resumed benchmark reuses no stale run."""

import hashlib
import inspect
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType
from typing import Any

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.model import Model
from cp_queens.solvers.contract import Solver

_PLAIN = (bool, int, float, str, bytes, range, type(None))


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:16]


def model_fingerprint(model: Model) -> str:
    declared = [(each.name, each.shape, each.domain) for each in model.declarations.values()]
    own_code = _code_in(list(_users_nodes(model)), {}, None)
    return digest([*declared, *model.constraints, model.objective, model.maximizing, *own_code])


def solver_fingerprint(solver: Solver) -> str:
    return digest(_code_in([getattr(solver, "solver", None), dict(solver.options)], {}, None))


def _users_nodes(model: Model) -> Iterator[Any]:
    """The functions of predicates, and the classes of constraints, whose meaning their text does not show."""
    pending: list[Expression] = list(model.constraints)
    seen = set(pending)
    while pending:
        node = pending.pop()
        yield getattr(node, "function", type(node))
        if isinstance(node.terms, tuple | list):  # a view of an array holds only variables
            fresh = [term for term in node.operands if not isinstance(term, Variable) and term not in seen]
            seen.update(fresh)
            pending += fresh


def _code_in(thing: Any, seen: dict[int, Any], module: str | None) -> Iterator[object]:
    """The bytecode and plain data that a thing is made of. Once in a user's module, this does not leave it."""
    if isinstance(thing, _PLAIN):
        yield repr(thing)
    elif isinstance(thing, set | frozenset):
        yield sorted(repr(each) for each in thing if isinstance(each, (*_PLAIN, tuple)))
    elif isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_names, *_code_in(thing.co_consts, seen, module))
    elif id(thing) not in seen:
        seen[id(thing)] = thing  # kept alive, so that its id is not used again
        home = getattr(thing, "__module__", None)
        if isinstance(thing, list | tuple | dict):
            parts, home = [*thing, *thing.values()] if isinstance(thing, dict) else thing, module
        elif str(home).startswith("cp_queens.") or module not in (None, home):
            parts = []
        else:
            parts = _parts(thing)
        for part in parts:
            yield from _code_in(part, seen, home)


def _parts(thing: Any) -> list[Any]:
    if isinstance(thing, FunctionType):
        used = [thing.__globals__.get(name) for name in _names(thing.__code__)]
        return [thing.__code__, thing.__defaults__, *used, *inspect.getclosurevars(thing).nonlocals.values()]
    members = [value for name, value in getattr(thing, "__dict__", {}).items() if callable(value) or "__" not in name]
    wrapped = [getattr(thing, name, None) for name in ("__func__", "func", "args", "keywords")]  # methods, partials
    return [*members, *(thing.__bases__ if isinstance(thing, type) else [type(thing), *wrapped])]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)
