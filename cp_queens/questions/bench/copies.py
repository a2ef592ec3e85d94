"""The user's files that a study needs: those that it names, and those that their code includes, imports or opens."""

import os
import site
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.files import read_bytes
from cp_queens.puzzles.gallery import GALLERY
from cp_queens.questions.bench.inputs import included_files

MAX_BYTES = 200_000_000
"""For each file."""

_opened: ContextVar[set[str] | None] = ContextVar("opened", default=None)


class Copies:
    """A file is read when the study first uses it, so that an edit during a long benchmark does not reach the copy."""

    def __init__(self, named: Sequence[Path], wanted: bool) -> None:
        self.working_folder, self._wanted = Path.cwd(), wanted
        self.contents: dict[Path, bytes] = {}
        self.programs: set[Path] = set()
        self._code_folders = {place.parent for path in named if path.suffix.lower() == ".py" for place in _places(path)}
        for path in named if wanted else ():
            self._add([path, *included_files(path)])
        # A module that is loaded already is not read again when a model imports it.
        self._add(path for path in own_modules(sys.modules).values() if wanted and _is_below(path, self._code_folders))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Copy what this block reads from the working folder, or from the folder of a Python file of the study."""
        if not self._wanted:
            yield
            return
        _listen()
        opened, loaded = set[str](), set(sys.modules)
        token = _opened.set(opened)
        try:
            yield
        finally:
            _opened.reset(token)
        homes = {self.working_folder, *self._code_folders}
        read = [path for name in opened if _is_below(path := self.working_folder / name, homes) and is_own(path)]
        self._add([*read, *own_modules(sys.modules.keys() - loaded).values()])

    def add_programs(self, options: Iterable[Any]) -> None:
        """A solver's option may name a file by a relative path, as `dimacs:command=./kissat` does."""
        names = (word for option in options if isinstance(option, str) for word in (option, *option.split()))
        self._add(Path(name) for name in names if self._wanted and not os.path.isabs(name))

    def _add(self, paths: Iterable[Path]) -> None:
        for place in {place for path in paths if os.path.isfile(path) for place in _places(path)}.difference(
            self.contents
        ):
            try:
                self.contents[place] = read_bytes(place, MAX_BYTES)
            except InputError as error:
                warnings.warn(f"the output folder gets no copy of a file that it needs: {error}", stacklevel=1)
            if os.access(place, os.X_OK):
                self.programs.add(place)


def own_modules(names: Iterable[str]) -> dict[ModuleType, Path]:
    """Those of these modules that are the user's, each with its file."""
    modules = (sys.modules.get(name) for name in list(names) if name not in ("__main__", "__mp_main__"))
    files = {module: vars(module).get("__file__") for module in modules if isinstance(module, ModuleType)}
    return {
        module: Path(file).absolute() for module, file in files.items() if isinstance(file, str) and is_own(Path(file))
    }


def is_own(path: Path) -> bool:
    """Whether a file is no part of Python, of an installed library or of this package."""
    return not str(path).startswith(_installed()) and "__pycache__" not in path.parts


@cache
def _installed() -> tuple[str, ...]:
    package, python = Path(__file__).parents[2], Path(os.__file__).parent
    return tuple(f"{folder}{os.sep}" for folder in (package, GALLERY, python, *site.getsitepackages(), site.USER_SITE))


def _is_below(path: Path, folders: Iterable[Path]) -> bool:
    """A hidden file does not count. It may hold a password, and the output folder is made to be shared."""
    inner = (path.relative_to(folder).parts for folder in folders if path.is_relative_to(folder))
    return any(all(part == ".." or not part.startswith(".") for part in parts) for parts in inner)


def _places(path: Path) -> set[Path]:
    """Code may reach a file through a link, or by its real path."""
    return {Path(os.path.abspath(path)), Path(os.path.realpath(path))}


@cache
def _listen() -> None:
    """Python cannot remove an audit hook, so there is one, which does nothing outside `watching`."""

    def hook(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            name, _, flags = details
            if isinstance(name, str | os.PathLike) and flags & os.O_ACCMODE == os.O_RDONLY:
                opened.add(os.fsdecode(name))

    sys.addaudithook(hook)
