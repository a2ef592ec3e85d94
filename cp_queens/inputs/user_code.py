"""Running a user's Python file, and finding the line of an error in it."""

import re
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from os import PathLike
from pathlib import Path
from types import ModuleType

from cp_queens.inputs.files import MAX_SOURCE_BYTES, read_bytes
from cp_queens.inputs.opened_files import note_opened_files, while_building
from cp_queens.inputs.own_modules import OwnModules, plain_names
from cp_queens.modelling.errors import InputError, ModelError
from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.globals.predicate import raised_by_predicate

file_guard: ContextVar[Callable[[str | PathLike[str]], AbstractContextManager[object]]] = ContextVar(
    "file_guard", default=nullcontext
)
"""Given a model's file or name, the block in which its code runs. A command applies its time limit through this."""

_run_paths: set[str] = set()


def run_file(path: Path, *, is_users: bool = True) -> tuple[ModuleType, OwnModules]:
    """Run a Python file as a module. It may import the files beside it, which are its own modules.

    Errors and warnings show the lines of a user's file, and not those of a gallery model.
    """
    source, own = read_bytes(path, MAX_SOURCE_BYTES), OwnModules(path.resolve())
    module = ModuleType(own.name)
    module.__file__ = str(path)
    if is_users:
        _run_paths.add(str(path))
        note_opened_files()
    # Dataclasses look their module up while it runs. Afterwards it is taken out again, so that its
    # functions are pickled by value, and travel to workers that do not have the file.
    sys.modules[own.name] = module
    try:
        with own.importable(), while_building():
            exec(own.compiled(source, str(path)), vars(module))
    except SyntaxError as error:
        advice = "; save it as UTF-8" if re.search("null bytes|utf-8", error.msg, re.IGNORECASE) else ""
        place = f"{error.filename or path}, line {error.lineno or 1}"
        raise ModelError(f"{place}: SyntaxError: {error.msg}{advice}") from error
    except (Exception, SystemExit) as error:
        raise ModelError(describe_error(error)) from error
    finally:
        del sys.modules[own.name]
    return module, own


def user_line(error: BaseException) -> str | None:
    """The last line of a user's file that an error passed through."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in _run_paths]
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else None


def running_lines(filename: str, line: int) -> list[tuple[str, int | None]]:
    """The lines of users' files that are running now, outermost first; and then the given line, if it is of one."""
    places = [*((frame.filename, frame.lineno) for frame in traceback.extract_stack()), (filename, line)]
    return [place for place in places if place[0] in _run_paths]


def raised_by_constraint(error: BaseException) -> bool:
    """Whether an error came from a user's own `Constraint`, and so is no fault of the solver that called it."""
    frames = traceback.walk_tb(error.__traceback__)
    return raised_by_predicate(error) or any(
        frame.f_code.co_name in ("holds", "decompose", "propagate")
        and isinstance(frame.f_locals.get("self"), Constraint)
        for frame, _ in frames
    )


def describe_error(error: BaseException) -> str:
    """An error in one message, with the user's file and line if it came through one."""
    text = plain_names(str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}")
    notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
    return f"{place}: {text}{notes}" if (place := user_line(error)) else text + notes
