"""Digests that change when a model or a user's code does, so that a resumed benchmark reuses no stale run.

The digest of a user's code is the digest of its pickle. Where the pickle only names a module, the digest
covers that module's file, and the user's files that it imports.
"""

import hashlib
import io
import pickle
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType

import cloudpickle

from cp_queens.inputs.imported_files import imported_files, is_library
from cp_queens.inputs.own_modules import PRIVATE_NAME, loads, plain_names
from cp_queens.modelling.arrays import Views
from cp_queens.modelling.expressions import Expression, Variable, extent
from cp_queens.modelling.globals.predicate import Predicate
from cp_queens.modelling.model import Model
from cp_queens.modelling.owners import is_users_function
from cp_queens.modelling.snapshot import Keeper, Reach
from cp_queens.modelling.variables import Declaration
from cp_queens.solvers.contract import Solver


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode(errors="backslashreplace")).hexdigest()[:16]


def model_fingerprint(model: Model) -> str:
    """The model's text, and the pickle of each node whose meaning the text does not show."""
    declared = [(each.name, each.shape, each.domain) for each in model.declarations.values()]
    details = [(each.domains, each.labels) for each in model.declarations.values() if each.domains or each.labels]
    roots = [*model.constraints, *([] if model.objective is None else [model.objective])]
    nodes, shortened = _numbered(roots), not all(extent(root).is_printable for root in roots)
    hidden = [
        (number, type(node), node.__getstate__(), *_what_it_reads(node))
        for node, number in nodes.items()
        if shortened or isinstance(node, Predicate) or not type(node).__module__.startswith("cp_queens.")
    ]
    code = [_code_digest(hidden, nodes)] if hidden else []
    return digest([*declared, *details, *model.constraints, model.objective, model.maximizing, *model.phases, *code])


def _what_it_reads(node: Expression) -> list[object]:
    """The methods of a user's constraint, with the values that they read now. A pickle would only name a module."""
    methods = (getattr(type(node), name, None) for name in ("holds", "decompose", "propagate"))
    return [Keeper(Reach(method)).kept(method) for method in methods if is_users_function(method)]


def solver_fingerprint(solver: Solver) -> str:
    parts = [getattr(solver, "solver", None), *solver.options, *solver.options.values()]
    return digest(
        repr(part) if isinstance(part, int | float | str | None) else _code_digest(part, {}) for part in parts
    )


def _numbered(roots: list[Expression]) -> dict[Expression, int]:
    numbers, pending = dict[Expression, int](), list(roots)
    while pending:
        if not isinstance(node := pending.pop(), Variable) and node not in numbers:
            numbers[node] = len(numbers)
            pending += () if isinstance(node.terms, Views) else node.operands  # a view holds only variables
    return numbers


def _code_digest(code: object, nodes: dict[Expression, int]) -> str:
    modules: set[str] = set()

    class StablePickler(cloudpickle.Pickler):  # type: ignore[misc]
        """A pickler that leaves out what differs from one process to the next. Nothing ever loads its pickles."""

        def persistent_id(self, thing: object) -> bytes | None:
            if isinstance(thing, str):  # the private names of a user's modules differ from one load to the next
                modules.update(private["load"] for private in PRIVATE_NAME.finditer(thing))
                return ascii(plain_names(thing)).encode()
            if isinstance(thing, set | frozenset):
                return f"set {sorted(_code_digest(member, nodes) for member in thing)}".encode()
            if isinstance(thing, Variable | Declaration):
                return f"variable {thing.name!a}".encode()
            if isinstance(thing, Expression) and thing in nodes:
                return f"node {nodes[thing]}".encode()
            modules.add(thing.__name__ if isinstance(thing, ModuleType) else str(getattr(thing, "__module__", "")))
            return None

        def reducer_override(self, thing: object) -> object:
            recipe = super().reducer_override(thing)
            if isinstance(thing, type) and recipe is not NotImplemented and len(recipe) > 2:
                return type, (thing.__name__, thing.__bases__), *recipe[2:]  # without the class's random id
            return (str, (type(thing).__name__,)) if recipe is NotImplemented and _has_no_pickle(thing) else recipe

    StablePickler(pickled := io.BytesIO()).dump(code)
    files = {file for name in modules for file in _files_behind(name)}
    return digest([hashlib.sha256(pickled.getvalue()).hexdigest(), *file_digests(files)])


def _has_no_pickle(thing: object) -> bool:
    """Such as a lock or an open file."""
    if isinstance(thing, type | FunctionType) or type(thing) in cloudpickle.Pickler.dispatch_table:
        return False
    try:
        thing.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
    except Exception:
        return True
    return False


def _files_behind(module: str) -> set[Path]:
    """The files that decide what the code of a module does."""
    top = module.partition(".")[0]
    if private := PRIVATE_NAME.match(module):
        return load.files() if (load := loads().get(private["load"])) else set()
    file = getattr(sys.modules.get(module), "__file__", None)
    # What the main script defines is in the pickle itself.
    if not file or top in ("__main__", "cp_queens", "cloudpickle", *sys.stdlib_module_names):
        return set()
    return {Path(file)} if is_library(top) else imported_files([Path(file)], [])


def file_digests(files: Iterable[Path]) -> list[str]:
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(files) if file.is_file()]
