"""`lessons`: the notebooks, copied out of the package."""

import os
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cp_queens.inputs.writing import write_file, writing
from cp_queens.modelling.errors import InputError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the lessons inside the package; a checkout has them at the top level.
NOTEBOOKS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


@dataclass(frozen=True)
class Copies:
    """The result of `lessons`."""

    copied: tuple[Path, ...]
    """The files that were written."""
    kept: tuple[Path, ...]
    """The files that were there already, and are left as they were."""


def notebooks() -> list[Path]:
    """The lessons, in the order of their numbers."""
    return sorted(NOTEBOOKS.glob("[0-9]*-*.ipynb"), key=lambda path: int(path.name.partition("-")[0]))


def lessons(folder: str | PathLike[str]) -> Copies:
    """Copy the lesson notebooks into a folder, with the files that mark their exercises. Nothing is overwritten."""
    copied, kept, target = list[Path](), list[Path](), Path(folder)
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file; give a folder for the lessons")
    with writing(target):
        (target / "checks").mkdir(parents=True, exist_ok=True)
    for source in [*notebooks(), NOTEBOOKS / "marking.py", *sorted(NOTEBOOKS.glob("checks/*.py"))]:
        if os.path.lexists(path := target / source.relative_to(NOTEBOOKS)):
            kept.append(path)
        else:
            write_file(path, source.read_bytes())
            copied.append(path)
    return Copies(tuple(copied), tuple(kept))
