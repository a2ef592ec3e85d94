"""The models, data and boards that a user names. A folder or a pattern stands for the files in it."""

import glob
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any, TypeGuard

from cp_queens.harness.bench.journal import RESULTS
from cp_queens.inputs.boards.instance import Instance
from cp_queens.inputs.boards.reader import BoardFile
from cp_queens.inputs.data import read_data
from cp_queens.inputs.files import MAX_SOURCE_BYTES, read_text
from cp_queens.inputs.gallery import Definition, gallery
from cp_queens.inputs.minizinc.includes import included_files
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.model import Model

MAX_FILES = 100_000
DATA_SUFFIXES = {".py": (".json",), ".mzn": (".dzn", ".json"), ".fzn": ()}
"""Each kind of model file, with the kinds of data file that it takes."""


@dataclass(frozen=True, eq=False)
class Input:
    name: str
    """What the records call it."""
    source: Any
    """A `Path` if the input is a file that can be read again, and otherwise the thing itself."""
    data: Sequence["Input"] = ()
    """The data files that lie beside a model."""


Source = str | PathLike[str] | Input
"""A file, a folder or a pattern; or what a stored study made of one."""
ModelSource = Source | Model | Callable[..., Model]
DataSource = Source | Mapping[str, object]
BoardSource = Source | Instance | BoardFile


def find_models(given: Iterable[ModelSource], with_data: bool) -> Iterator[Input]:
    for each in given:
        if isinstance(each, Input):
            yield each
        elif callable(each):
            yield Input(getattr(each, "__name__", "model").strip("<>"), each)
        elif not isinstance(each, str | PathLike):
            raise InputError(f"a model here is a name, a file or a function of n, such as queens, not {each!r:.60}")
        elif each in gallery() or (files := _expanded(each)) is None:
            yield Input(Path(each).stem, Path(each) if _suffix(each) in DATA_SUFFIXES else each)
        elif models := _models_among(files):
            yield from (Input(path.stem, path, _data_beside(path) if with_data else ()) for path in models)
        else:
            raise InputError(f"{each} holds no model: no .mzn or .fzn file, and no .py file that defines `build`")


def find_data(given: Iterable[DataSource], models: Sequence[Input] = ()) -> Iterator[Input]:
    for place, each in enumerate(given, 1):
        if isinstance(each, Input):
            yield each
        elif (files := _expanded(each)) is None:
            name = f"data {place}" if isinstance(each, Mapping) else str(each)
            yield Input(name, Path(each) if _is_file(each) else read_data(each))
        elif found := _data_among(files, models):
            yield from (Input(path.as_posix(), path) for path in found)
        else:
            raise InputError(f"{each} holds no .json or .dzn file, and no file that the model reads")


def find_boards(given: Iterable[BoardSource]) -> Iterator[Input]:
    for place, each in enumerate(given, 1):
        if isinstance(each, Input):
            yield each
        elif hasattr(each, "model"):
            yield Input(f"board {place}", each)
        elif (files := _expanded(each)) is None:
            name = f"board {place}" if "\n" in str(each) else str(each)
            yield Input(name, Path(each) if _is_file(each) and each != "-" else BoardFile.open(each))
        else:
            yield from (
                Input(path.as_posix(), path)
                for path in (
                    _boards_among(files) if isinstance(each, str | PathLike) and os.path.isdir(each) else files
                )
            )


def _expanded(given: object) -> list[Path] | None:
    """The files in a folder, or those that match a pattern. None if it is neither."""
    if not isinstance(given, str | PathLike) or _is_file(given):
        return None
    if os.path.isdir(text := os.fspath(given)):
        matches = [text]
    elif "\n" in text or not re.search(r"[*?\[]", text):
        return None
    elif not (matches := glob.glob(os.path.expanduser(text), recursive=True)):
        if text.startswith(tuple("[({")):  # a board, written as a list
            return None
        raise InputError(f"no file matches {text}")
    files = list(islice((file for match in matches for file in _files_in(Path(match))), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise LimitError(f"{text} holds more than the limit of {MAX_FILES:,} files")
    if not files:
        raise InputError(f"{text} holds no file")
    return sorted(set(files), key=_natural_order)


def _files_in(top: Path) -> Iterator[Path]:
    """Without hidden files, and without what a benchmark has written into a folder below."""
    if not top.is_dir():
        yield top
    for folder, inner, names in os.walk(top, onerror=_refuse_folder) if top.is_dir() else ():
        visible = [name for name in inner if not name.startswith((".", "__pycache__"))]
        inner[:] = [name for name in visible if not os.path.exists(Path(folder, name, RESULTS))]
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"cannot read {error.filename}: {error.strerror}")


def _natural_order(path: Path) -> list[int | str]:
    """So that 9.dzn comes before 10.dzn."""
    return [int(part) if place % 2 else part for place, part in enumerate(re.split("([0-9]+)", str(path)))]


def _models_among(files: list[Path]) -> list[Path]:
    """A file that a model includes or imports is not a model itself."""
    included = {part for path in files for part in included_files(path)}
    candidates = [path for path in files if _suffix(path) in DATA_SUFFIXES and path not in included]
    others = [path for path in candidates if _suffix(path) == ".py" and not _names_build(path)]
    _warn_left_out(others, "Python files that define no `build`")
    return [path for path in candidates if path not in others]


def _names_build(path: Path) -> bool:
    return bool(re.search(r"^(def build\b|build\s*[:=]|from .* import .*\bbuild\b)", _text(path), re.MULTILINE))


def _data_beside(model: Path) -> list[Input]:
    """The data files in the model's folder, and in the folders below it that have no model of their own."""
    files = sorted(_files_in(model.parent), key=_natural_order)
    taken = {path.parent for path in files if _suffix(path) in DATA_SUFFIXES} - {model.parent}
    mine = (path for path in files if _suffix(path) in DATA_SUFFIXES[_suffix(model)] and taken.isdisjoint(path.parents))
    return [Input(path.as_posix(), path) for path in mine]


def _data_among(files: list[Path], models: Sequence[Input]) -> list[Path]:
    usual = [path for path in files if _suffix(path) in DATA_SUFFIXES[".mzn"]]
    if not (others := [path for path in files if _suffix(path) not in (*DATA_SUFFIXES, *DATA_SUFFIXES[".mzn"])]):
        return usual
    readers = [each for each in map(definition_of, models) if each.read]
    own = _alike(others, lambda path: any(can_read(each, path) for each in readers), "files that no model reads")
    # With nothing else to take, reading the first file says what is wrong with it.
    return sorted(usual + own, key=_natural_order) or (others if readers else [])


def definition_of(model: Input) -> Definition:
    return Definition(model.name, model.source) if callable(model.source) else Definition.load(model.source)


def can_read(definition: Definition, source: Path) -> bool:
    try:
        return definition.reads(source) and definition.data(source) is not None
    except InputError:
        return False


def _boards_among(files: list[Path]) -> list[Path]:
    return _alike(files, _is_board, "files that hold no board") or files  # reading the first says what is wrong


def _alike(files: list[Path], is_wanted: Callable[[Path], bool], others: str) -> list[Path]:
    """A folder may also hold notes or answers. A file with the same ending as a wanted one must be such a file."""
    endings = set[str]()
    for path in files:
        if _suffix(path) not in endings and is_wanted(path):
            endings.add(_suffix(path))
    _warn_left_out([path for path in files if endings and _suffix(path) not in endings], others)
    return [path for path in files if _suffix(path) in endings]


def _is_board(path: Path) -> bool:
    try:
        file = BoardFile.open(path)
        return bool(file.puzzle() or file.readings(None, None, one_board=True)[0].boards)
    except InputError:
        return False


def _warn_left_out(files: Sequence[Path], kind: str) -> None:
    if files:
        names = ", ".join(path.as_posix() for path in files[:10])
        if len(files) > 10:
            names += f" and {len(files) - 10} more"
        warnings.warn(f"{kind} are left out: {names}", stacklevel=1)


def _text(path: Path) -> str:
    return read_text(path, MAX_SOURCE_BYTES)


def _suffix(path: str | PathLike[str]) -> str:
    return Path(path).suffix.lower()


def _is_file(given: object) -> TypeGuard[str | PathLike[str]]:
    return isinstance(given, str | PathLike) and os.path.isfile(given)
