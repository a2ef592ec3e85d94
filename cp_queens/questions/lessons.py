"""`lessons`: the notebooks, copied out of the package."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from cp_queens.modelling.errors import InputError

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the lessons inside the package; a checkout has them at the top level.
NOTEBOOKS = _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


@dataclass(frozen=True)
class Copies:
    copied: tuple[Path, ...]
    kept: tuple[Path, ...]
    """The files that were there already, and are left as they were."""


def lessons(folder: str | PathLike[str]) -> Copies:
    """Copy the lesson notebooks into a folder, with the file that marks their exercises. Nothing is overwritten."""
    copied, kept, target = list[Path](), list[Path](), Path(folder)
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file; give a folder for the lessons")
    try:
        target.mkdir(parents=True, exist_ok=True)
        for source in [*sorted(NOTEBOOKS.glob("*.ipynb")), NOTEBOOKS / "marking.py"]:
            path = target / source.name
            (copied if _create(path, source.read_bytes()) else kept).append(path)
    except OSError as error:
        raise InputError(f"cannot write {error.filename or target}: {error.strerror}") from None
    return Copies(tuple(copied), tuple(kept))


def _create(path: Path, content: bytes) -> bool:
    """False if the name is taken."""
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    except OSError as error:
        if error.filename is None:  # it was opened, and the next call would keep the half that is written
            path.unlink()
        raise
    return True
