"""The files that a study copies: those that it names, their own modules, and the files that they include."""

import os
import stat
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cp_queens.inputs.files import read_bytes
from cp_queens.inputs.home import place_in_copies
from cp_queens.inputs.writing import Access, parts_of
from cp_queens.modelling.errors import InputError

MAX_BYTES = 200_000_000
"""For each file."""


class Copy(NamedTuple):
    content: bytes
    access: Access


class Copies:
    """A file is read before the first run, so that an edit during a long benchmark does not reach the copy."""

    def __init__(self, output: Path) -> None:
        self._output, self._working_folder = output.resolve(), place_in_copies(Path.cwd())
        self._copies: dict[Path, Copy] = {}

    def add(self, named: Iterable[Path]) -> None:
        paths = {part for path in named if os.path.isfile(path) for part in (path, *parts_of(path))}
        # Code may reach a file through a link, or by its real path.
        for place in {Path(spell(path)) for path in paths for spell in (os.path.abspath, os.path.realpath)}:
            if (key := place_in_copies(place)) not in self._copies:
                try:
                    self._copies[key] = Copy(read_bytes(place, MAX_BYTES), self._access(place.resolve()))
                except InputError as error:
                    warnings.warn(f"the output folder gets no copy of a file that it needs: {error}", stacklevel=1)

    def _access(self, original: Path) -> Access:
        """Nobody can read the copy who cannot read the original, or cannot enter a folder on the way to it."""
        status = original.stat()
        mode = status.st_mode & 0o755 | stat.S_IRUSR | stat.S_IWUSR
        for folder in (each.stat() for each in original.parents if not self._output.is_relative_to(each)):
            if not folder.st_mode & stat.S_IXOTH:
                group_enters = folder.st_mode & stat.S_IXGRP and folder.st_gid == status.st_gid
                mode &= stat.S_IRWXU | (stat.S_IRWXG if group_enters else 0)
        return Access(mode, status.st_gid)

    def layout(self) -> tuple[str, dict[str, Copy]]:
        """The working folder and the copies, with paths from the nearest folder that holds them all.

        The paths have forward slashes, which every system reads.
        """
        top = os.path.commonpath([self._working_folder, *(path.parent for path in self._copies)])
        copies = {path.relative_to(top).as_posix(): copy for path, copy in self._copies.items()}
        return self._working_folder.relative_to(top).as_posix(), copies


def programs(options: Iterable[object]) -> list[Path]:
    """A solver's option may name a file by a relative path, as `dimacs:command=./kissat` does."""
    names = (word for option in options if isinstance(option, str) for word in (option, *option.split()))
    return [Path(name) for name in names if ("." in name or os.path.dirname(name)) and not os.path.isabs(name)]
