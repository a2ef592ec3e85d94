"""The modules that a user's file imports from its own folder. Two files never share them.

Python keeps one module for each name, but two models may each have a `rules.py`. So such a module gets a private name,
`cp_queens_file_<load>_<folder>.rules`, and the plain name `rules` stands for it only while its file runs. The private
name spells the folder in hexadecimal, so a worker process can import the module when a pickle names it.
"""

import ast
import os
import re
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from cp_queens.inputs.files import MAX_SOURCE_BYTES, read_bytes
from cp_queens.inputs.imported_files import imported_files, is_library

PRIVATE_NAME = re.compile(r"(?P<load>cp_queens_file_[0-9a-f]+)(?:_(?P<folder>[0-9a-f]+)\.?)?")

_lock = threading.RLock()
"""All threads share `sys.modules` and `sys.path`, so one thread at a time may change them."""
_running: list["OwnModules"] = []
_loads: dict[str, "OwnModules"] = {}


class OwnModules:
    """The modules of one load of one file."""

    def __init__(self, path: Path, name: str | None = None) -> None:
        self.path, self.name = path, name or f"cp_queens_file_{os.urandom(6).hex()}"
        self.folders = [str(path.parent)]
        """The folders that the file has added to `sys.path`, and then its own."""
        self.loaded: set[Path] = set()
        self._path_before = sys.path
        _loads[self.name] = self

    @contextmanager
    def importable(self) -> Iterator[None]:
        """In this block the plain names mean this file's modules. Changes to `sys.path` end with the block."""
        with _lock:
            if self in _running[-1:]:
                yield
                return
            self._path_before = before = sys.path.copy()
            tops = {name.partition(".")[0] for name in sys.modules.copy()} - sys.stdlib_module_names
            hidden = _take_out({name for name in tops if _is_alias(name) or self.private_name(name)})
            _running.append(self)
            try:
                yield
            finally:
                _running.pop()
                _take_out({name for name in sys.modules.copy() if _is_alias(name)})
                sys.modules.update(hidden)
                self.folders, sys.path[:] = self._searched(), before

    def _searched(self) -> list[str]:
        added = [os.path.realpath(folder) for folder in sys.path if folder not in self._path_before]
        return list(dict.fromkeys([*added, *self.folders]))

    def private_name(self, name: str) -> str | None:
        """None for a library, and for a module that the calling program has itself imported from the same file."""
        top = name.partition(".")[0]
        for folder in self._searched():
            if (spec := _find(top, folder)) is not None:
                theirs = None if _is_alias(top) else getattr(sys.modules.get(top), "__file__", None)
                if is_library(top) or (theirs and os.path.realpath(theirs) == os.path.realpath(spec.origin or folder)):
                    return None
                return f"{self.name}_{os.fsencode(folder).hex()}.{name}"
        return None

    def compiled(self, source: bytes, filename: str) -> CodeType:
        """A function may run after the block has ended, so its imports are compiled with the private names."""
        tree = ast.parse(source, filename)
        for node in ast.walk(tree):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                _PrivateImports(self).visit(node)
        return compile(ast.fix_missing_locations(tree), filename, "exec", dont_inherit=True)

    def files(self) -> set[Path]:
        """The files of the modules that are loaded, and of those that a function may import later."""
        return imported_files([self.path, *self.loaded], self.folders) - {self.path}


def module_files(path: Path) -> set[Path]:
    """The files of the user's own modules that a Python file imports, directly or through other modules."""
    path = path.resolve()
    latest = next((load for load in reversed(loads().values()) if load.path == path), None)
    return (latest or OwnModules(path)).files()


def loads() -> dict[str, OwnModules]:
    """Each load of a file in this process, by name, with the latest last."""
    return _loads.copy()


def plain_names(text: str) -> str:
    """The text with each module named as the user named it."""
    return PRIVATE_NAME.sub(lambda private: "" if private["folder"] else "a user's file", text)


def _is_alias(name: str) -> bool:
    """Whether a plain name stands for a module that has a private name."""
    module = sys.modules.get(name)
    is_private = type(module) is ModuleType and PRIVATE_NAME.match(module.__name__) is not None
    return is_private and not PRIVATE_NAME.match(name)


def _take_out(packages: set[str]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in sys.modules.copy() if name.partition(".")[0] in packages}


def _find(name: str, folder: str) -> ModuleSpec | None:
    return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (_Source, [".py"])).find_spec(name)


class _PrivateImports(ast.NodeTransformer):
    def __init__(self, modules: OwnModules) -> None:
        self._private = modules.private_name

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if node.module and not node.level:
            node.module = self._private(node.module) or node.module
        return node

    def visit_Import(self, node: ast.Import) -> list[ast.stmt]:
        imports = []
        for alias in node.names:
            if (private := self._private(alias.name)) is None:
                imports.append(alias)
                continue
            top = alias.name.partition(".")[0]
            imports.append(ast.alias(private, alias.asname or top))
            if alias.asname is None:  # `import a.b` loads `a.b`, and gives the name to `a`
                imports.append(ast.alias(private.removesuffix(alias.name) + top, top))
        return [ast.copy_location(ast.Import(imports), node)]


class _Source(SourceFileLoader):
    """Runs a module from its text. Python's cache of compiled files misses an edit within the same second."""

    def exec_module(self, module: ModuleType) -> None:
        private, path = PRIVATE_NAME.match(self.name), Path(self.path)
        assert private is not None
        folder = Path(os.fsdecode(bytes.fromhex(private["folder"])))
        modules = _loads.get(private["load"]) or OwnModules(folder / path.name, private["load"])  # new in a worker
        modules.loaded.add(path)
        with modules.importable():
            exec(modules.compiled(read_bytes(path, MAX_SOURCE_BYTES), self.path), vars(module))


class _Alias:
    """Gives a private module its plain name too."""

    def __init__(self, private: str) -> None:
        self._private = private

    def create_module(self, spec: ModuleSpec) -> None:
        import_module(self._private)  # before the plain name exists, because two modules may import each other

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = sys.modules[self._private]


class _Finder:
    """Python asks this first about each module that it has not loaded."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if (private := PRIVATE_NAME.match(name)) and private["folder"]:
            if path is not None:
                return next(filter(None, (_find(name, folder) for folder in path)), None)
            package, folder = ModuleSpec(name, None, is_package=True), os.fsdecode(bytes.fromhex(private["folder"]))
            # A cluster's worker may not have that folder. There the modules are installed like any others.
            package.submodule_search_locations = [folder] if os.path.isdir(folder) else sys.path
            return package
        if _running and _lock.acquire(blocking=False):  # another thread's imports are not the file's
            try:
                if _running and (found := _running[-1].private_name(name)):
                    return ModuleSpec(name, _Alias(found))  # type: ignore[arg-type]
            finally:
                _lock.release()
        return None


sys.meta_path.insert(0, _Finder())
