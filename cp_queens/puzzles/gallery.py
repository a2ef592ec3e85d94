"""Models by name or by file."""

import ast
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from typing import Any

from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.model import Model
from cp_queens.puzzles.files import describe_error, run_file
from cp_queens.puzzles.queens import queens, require_size

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the gallery inside the package; a checkout has it at the top level.
GALLERY = _PACKAGE / "gallery" if (_PACKAGE / "gallery").is_dir() else _PACKAGE.parent / "models"

file_guard: ContextVar[Callable[[Any], AbstractContextManager[Any]]] = ContextVar("file_guard", default=nullcontext)
"""Given a user's file, the block in which its code runs. A command applies its time limit through this."""


def gallery() -> dict[str, str]:
    """Each gallery model's name, with the first line of its description."""
    about = {"queens": inspect.getdoc(queens)}
    for path in sorted(GALLERY.glob("[!_]*.py")):
        about[path.stem] = ast.get_docstring(ast.parse(path.read_text(encoding="utf-8")))
    return {name: (text or "").partition("\n")[0] for name, text in about.items()}


def _is_file(source: str | PathLike[str]) -> bool:
    return Path(source).suffix.lower() == ".py"


def _guarded(source: str | PathLike[str]) -> AbstractContextManager[Any]:
    return file_guard.get()(source) if _is_file(source) else nullcontext()


def builder(source: str | PathLike[str]) -> Callable[..., Any]:
    """The `build` function of a gallery model, or of a file."""
    if source == "queens":
        return queens
    path = Path(source)
    if not _is_file(source):
        if source not in (names := gallery()):
            raise InputError(f"unknown model {str(source)!r}; give a .py file, or one of {', '.join(names)}")
        path = GALLERY / f"{source}.py"
    with _guarded(source):
        build = getattr(run_file(path), "build", None)
    if not callable(build):
        raise ModelError(f"{path} must define a function `build(n: int) -> Model`")
    return build  # type: ignore[no-any-return]


def size_parameter(build: Callable[..., Any]) -> inspect.Parameter | None:
    """The parameter that takes N: the first, unless it can only be given by name."""
    first = next(iter(inspect.signature(build).parameters.values()), None)
    return None if first is None or first.kind in (first.KEYWORD_ONLY, first.VAR_KEYWORD) else first


def parameters(build: Callable[..., Any]) -> list[inspect.Parameter]:
    """What a `build` function takes besides N."""
    return list(inspect.signature(build).parameters.values())[size_parameter(build) is not None :]


def load_model(source: str | PathLike[str], n: int | None = None, /, **params: Any) -> Model:
    """Build a gallery model, or the model in a file that defines `build(...)`."""
    build, size = builder(source), [] if n is None else [require_size(n)]
    try:
        inspect.signature(build).bind(*size, **params)
    except TypeError as error:
        known = ", ".join(parameter.name for parameter in parameters(build)) or "none"
        raise InputError(f"{source}: build() {error}; besides n, its parameters are: {known}") from None
    with _guarded(source):
        try:
            model = build(*size, **params)
        except (Exception, SystemExit) as error:
            if isinstance(error, InputError) and not _is_file(source):
                raise
            raise ModelError(describe_error(error)) from error
    if not isinstance(model, Model):
        raise ModelError(f"{source}: build() must return a Model, but returned {model!r:.60}")
    if model.name in ("model", "queens"):
        model.name = Path(source).stem
    model.rule_count = len(model.constraints)
    return model
