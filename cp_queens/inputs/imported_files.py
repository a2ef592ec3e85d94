"""Which of the user's own files some Python files import. The files are read, and not run."""

import ast
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from cp_queens.modelling.libraries import library_folders


def is_library(name: str) -> bool:
    """Whether a top-level module belongs to Python, to an installed library or to this package."""
    if name in ("cp_queens", "__main__") or name in sys.stdlib_module_names:
        return True
    spec = PathFinder.find_spec(name, [folder for folder in library_folders() if folder in sys.path])
    return spec is not None and spec.origin is not None


def imported_files(files: Iterable[Path], folders: Sequence[str]) -> set[Path]:
    """These files, and all that they import, directly or not, from these folders or from `sys.path`."""
    roots = [Path(folder).resolve() for folder in (*folders, *sys.path)]
    found, pending = set[Path](), list(files)
    while pending:
        if (file := pending.pop()) in found:
            continue
        found.add(file)
        for level, names in _imports(file):
            if level or not is_library(names[0]):
                candidates = (_files_along(root, names) for root in (file.parents[level - 1 : level] or roots))
                pending += next(filter(None, candidates), [])
    return found


def _imports(file: Path) -> Iterator[tuple[int, list[str]]]:
    """For each import, its number of leading dots and the parts of its name."""
    try:
        tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError):  # the error shows when the file runs, if it ever does
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = node.module.split(".") if node.module else []
            yield from ((node.level, [*package, alias.name]) for alias in node.names)


def _files_along(root: Path, names: Sequence[str]) -> list[Path]:
    """`import a.b` runs the file of `a`, and then the file of `b`."""
    places = [root.joinpath(*names[:length]) for length in range(1, len(names) + 1)]
    return [file for place in places for file in (place / "__init__.py", place.with_suffix(".py")) if file.is_file()]
