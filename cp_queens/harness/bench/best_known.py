"""The best known objective of each data file, which the user gives with `--best`."""

import math
import os
from collections.abc import Mapping
from numbers import Integral
from os import PathLike
from pathlib import PurePosixPath

from cp_queens.inputs.data import read_data
from cp_queens.modelling.errors import InputError

BestKnown = Mapping[str, float]
BestSource = str | PathLike[str] | Mapping[str, float | None]
"""A JSON file or a dict. None stands for a value that is not known."""


def read_best_known(source: object) -> dict[str, float]:
    if not isinstance(source, str | PathLike | Mapping):
        raise InputError(
            f'best must be the path of a JSON file, or a dict such as {{"ta21": 1644}}, not {source!r:.40}'
        )
    place = "best" if isinstance(source, Mapping) else os.fspath(source)
    return {
        _with_slashes(name).as_posix(): _number(value, f"{place}: the best known value of {name}")
        for name, value in read_data(source).items()
        if value is not None
    }


def _number(value: object, subject: str) -> float:
    """A whole number becomes an int, so that it is printed as objectives are."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() else float(value)
    raise InputError(f"{subject} must be a number, not {value!r:.40}")


def best_known_of(data: str | None, known: BestKnown) -> float | None:
    """The value under the file's name. A key may also have folders, to tell two files of one name apart."""
    parts = _with_slashes(data).parts if data else ()
    endings = (PurePosixPath(*parts[start:]).as_posix() for start in range(len(parts)))
    return next((known[ending] for ending in endings if ending in known), None)


def _with_slashes(path: object) -> PurePosixPath:
    return PurePosixPath(str(path).replace("\\", "/"))
