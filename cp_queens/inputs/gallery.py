"""Models by name or by file."""

import ast
import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast, get_args

from cp_queens.inputs.data import FileData, as_type, is_dzn, is_json, read_data
from cp_queens.inputs.minizinc.dzn import Assigned
from cp_queens.inputs.minizinc.model_file import SUFFIXES, MiniZincFile
from cp_queens.inputs.opened_files import while_building
from cp_queens.inputs.own_modules import OwnModules
from cp_queens.inputs.queens import queens, require_size
from cp_queens.inputs.show import Show
from cp_queens.inputs.user_code import describe_error, file_guard, run_file
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the gallery inside the package; a checkout has it at the top level.
GALLERY = _PACKAGE / "gallery" if (_PACKAGE / "gallery").is_dir() else _PACKAGE.parent / "models"

DataFile = str | PathLike[str]
Data = Mapping[str, object] | None
"""What a data file holds; None without a file."""


def _gallery_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(GALLERY.glob("[!_]*.py"))}


def gallery() -> dict[str, str]:
    """Each gallery model's name, with the first line of its description."""
    about = {"queens": inspect.getdoc(queens)}
    for name, path in _gallery_files().items():
        about[name] = ast.get_docstring(ast.parse(path.read_text(encoding="utf-8")))
    return {name: (text or "").partition("\n")[0] for name, text in about.items()}


def _is_file(source: str | PathLike[str]) -> bool:
    return Path(source).suffix.lower() in (".py", *SUFFIXES)


def guarded(source: str | PathLike[str]) -> AbstractContextManager[object]:
    """The block in which a model is loaded or built. A command stops it at the time limit."""
    return file_guard.get()(source)


@dataclass(frozen=True)
class Definition:
    """What a gallery model or a model file defines."""

    source: str
    build: Callable[..., object]
    show: Callable[..., object] | None = None
    in_gallery: bool = False
    modules: OwnModules | None = None
    picture: Callable[..., object] | None = None
    read: Callable[..., object] | None = None

    @staticmethod
    def load(source: str | PathLike[str]) -> "Definition":
        if source == "queens":
            return Definition("queens", queens)
        path = Path(source)
        if path.suffix.lower() in SUFFIXES:
            return _MiniZincDefinition(str(source), MiniZincFile(str(source)))
        if not _is_file(source):
            if source not in (files := _gallery_files()):
                names = ", ".join(["queens", *files])
                raise InputError(f"unknown model {str(source)!r}; give a .py, .mzn or .fzn file, or one of {names}")
            path = files[str(source)]
        with guarded(source):
            module, own = run_file(path, is_users=path.resolve().parent != GALLERY.resolve())
        if not callable(build := getattr(module, "build", None)):
            raise ModelError(f"{path} must define a function `build(...) -> Model`")
        show, picture, read = (_hook(module, name) for name in ("show", "picture", "read"))
        return Definition(str(source), build, show, not _is_file(source), own, picture, read)

    def reads(self, source: DataFile) -> bool:
        """Whether a data file is one for the model's own `read`."""
        return self.read is not None and not is_json(source) and not (self.in_gallery and is_dzn(source))

    def data(self, source: DataFile) -> dict[str, object]:
        """The arguments that a data file holds."""
        if self.read is None or not self.reads(source):
            return read_data(source)
        data = self._run(partial(self.read, Path(source)))
        if not isinstance(data, Mapping) or not all(isinstance(key, str) for key in data):
            raise ModelError(f"{self.source}: read() must return a dict of build's arguments, not {data!r:.60}")
        return FileData(data, str(source))

    def _run(self, function: Callable[[], object]) -> object:
        """Call one of the file's functions."""
        with guarded(self.source), while_building(), self.modules.importable() if self.modules else nullcontext():
            try:
                return function()
            except (Exception, SystemExit) as error:
                if isinstance(error, InputError) and not _is_file(self.source):
                    raise
                raise ModelError(describe_error(error)) from error

    @property
    def _signature(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.build).parameters

    @property
    def keys(self) -> dict[str, inspect.Parameter]:
        """The parameters of `build` that have a name to give them by."""
        return {name: p for name, p in self._signature.items() if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}

    @property
    def takes_any_key(self) -> bool:
        return any(p.kind is p.VAR_KEYWORD for p in self._signature.values())

    @property
    def text_keys(self) -> set[str]:
        """The parameters that get typed text as it is, even if it looks like a number."""
        return {name for name, p in self.keys.items() if _declared(p) == "str"}

    def size_parameter(self, given: Mapping[str, object] = {}) -> inspect.Parameter | None:
        """The parameter that takes N: `n`; or else the first, if it may be a number and has no value in `given`."""
        first = next(iter(self._signature.values()), None)
        if first is None or first.kind in (first.KEYWORD_ONLY, first.VAR_KEYWORD):
            return self.keys.get("n")
        container = re.match(r"(str|list|tuple|dict|set|Sequence|Mapping)\b", _declared(first), re.IGNORECASE)
        return first if first.name in ("n", "N") or not (container or first.name in given) else None

    def size(self, n: int | None, given: Mapping[str, object]) -> int | None:
        """N as it was given, or as the key `n`, or as that key's default. None if the model has no N."""
        if n is not None:
            return require_size(n)
        if (parameter := self.size_parameter(given)) is None or parameter.name not in ("n", "N"):
            return None
        if parameter.name not in given and parameter.default is parameter.empty:
            raise InputError(f"{self.source} needs a size: give a size N, such as 8, or a file with --board")
        value = given.get(parameter.name, parameter.default)
        return None if value is None and parameter.name not in given else require_size(value)

    def bind(self, n: int | None, params: Mapping[str, object], data: Data = None) -> Callable[[], object]:
        """`build` with its arguments. N and `params` win over `data`."""
        given, keys = {**(data or {}), **params}, self.keys
        if written := next((value for value in given.values() if isinstance(value, Assigned)), None):
            raise InputError(f"{written.file} is data for a .mzn model; give {self.source} its data as JSON")
        size, n, first = self.size_parameter(given), self.size(n, given), list[object]()
        others = ", ".join(key for key in keys if key != "n") or "none"
        takes = f"besides n, its parameters are: {others}" if "n" in keys else f"its parameters are: {others}"
        if n is not None:
            if size is None:
                raise InputError(f"{self.source} has no size N, so leave out the {n}; {takes}")
            if params.get(size.name, n) != n:
                raise InputError(f"N is given twice: as {n}, and as {size.name}={params[size.name]!r:.40}")
            given.pop(size.name, None)
            first, given = ([], given | {size.name: n}) if size.kind is size.KEYWORD_ONLY else ([n], given)
        if unknown := [key for key in given if key not in keys and not self.takes_any_key]:
            raise InputError(f"{self.source} has no parameter {unknown[0]!r:.40}; {takes}")
        # The defaults of such a gallery model are one example. A file's problem must not borrow a part of it.
        example = self.in_gallery and size is None
        needed = [
            key
            for key, p in keys.items()
            if p.default is p.empty or (example and data is not None and p.default is not None)
        ]
        if missing := [key for key in needed if key not in given and not (first and size and key == size.name)]:
            how = "in --data or with --param"
            if size is not None and size.name == missing[0]:
                how = f"as N, {how}"
            raise InputError(f"{self.source} needs a value for {', '.join(map(repr, missing))} ({how}); {takes}")
        for key, value in given.items() if example else ():
            kind = keys[key].annotation
            given[key] = as_type(
                f"{self.source}: {key}", value, get_args(kind)[0] if keys[key].default is None else kind
            )
        return partial(self.build, *first, **given)

    def model(self, n: int | None, params: Mapping[str, object], data: Data = None) -> Model:
        with data.naming_errors(params) if self.in_gallery and isinstance(data, FileData) else nullcontext():
            model, source = self._run(self.bind(n, params, data)), self.source
        if not isinstance(model, Model):
            raise ModelError(f"{source}: build() must return a Model, but returned {model!r:.60}")
        if model.name in ("model", "queens"):
            model.name = Path(source).stem
        model.rule_count = len(model.constraints)
        hooks = {name: hook for name in ("show", "picture") if (hook := getattr(self, name))}
        if hooks:
            model = model.copy()  # the file may return the same model again
            vars(model).update(
                {name: Show(hook, source, tuple(model.declarations), name) for name, hook in hooks.items()}
            )
        return model


@dataclass(frozen=True)
class _MiniZincDefinition(Definition):
    """The keys are the parameters that the file leaves without a value. One named `n` or `N` takes N."""

    build: MiniZincFile

    @property
    def _signature(self) -> Mapping[str, inspect.Parameter]:
        with guarded(self.source):
            return self.build.parameters

    def size_parameter(self, given: Mapping[str, object] = {}) -> inspect.Parameter | None:
        return next((p for name, p in self.keys.items() if name in ("n", "N") and p.annotation is int), None)

    def size(self, n: int | None, given: Mapping[str, object]) -> int | None:
        if n is not None:
            return require_size(n)
        value = given.get(parameter.name) if (parameter := self.size_parameter()) else None
        return value if type(value) is int and value > 0 else None

    def bind(self, n: int | None, params: Mapping[str, object], data: Data = None) -> Callable[[], object]:
        if n is not None:
            if (size := self.size_parameter()) is None:
                raise InputError(f"{self.source} has no parameter n, so leave out the {n}")
            if params.get(size.name, n) != n:
                raise InputError(f"N is given twice: as {n}, and as {size.name}={params[size.name]!r:.40}")
            params = {**params, size.name: require_size(n)}
        return partial(self.build, params, data or {})

    def model(self, n: int | None, params: Mapping[str, object], data: Data = None) -> Model:
        build = self.bind(n, params, data)
        with guarded(self.source):
            return cast(Model, build())


def _hook(module: object, name: str) -> Callable[..., object] | None:
    """The file's function of that name, if it takes one argument. A file may have another use for the name."""
    try:
        function: Callable[..., object] = getattr(module, name)
        inspect.signature(function).bind(None)
    except (AttributeError, TypeError, ValueError):
        return None
    return function


def _declared(parameter: inspect.Parameter) -> str:
    """The name of a parameter's type, from its annotation or else its default. `X | None` counts as `X`."""
    kind = type(parameter.default) if parameter.annotation is parameter.empty else parameter.annotation
    text = kind if isinstance(kind, str) else inspect.formatannotation(kind)
    return re.sub(r"\w+\.|None \| | \| None|^Optional\[(.*)\]$", r"\1", text)


def load_model(source: str | PathLike[str], n: int | None = None, /, **params: Any) -> Model:
    """Build a gallery model, the model in a Python file that defines `build(...)`, or a .mzn or .fzn file.

    `data` names a file with more arguments, unless `build` has its own parameter of that name.
    """
    definition, path = Definition.load(source), params.get("data")
    own = "data" in definition.keys or (definition.takes_any_key and not str(path).lower().endswith(".json"))
    own = own and not (isinstance(definition, _MiniZincDefinition) and isinstance(path, str | PathLike))
    path = None if own else params.pop("data", None)
    return definition.model(n, params, None if path is None else definition.data(path))


def load_data(model: str | PathLike[str], source: Any) -> Data:
    """The arguments that a data file holds for a model. The model's file is run only if its `read` may be needed."""
    if source is None:
        return None
    return read_data(source) if is_json(source) else Definition.load(model).data(source)
