"""The user's files that a MiniZinc model includes."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from cp_queens.inputs.files import MAX_SOURCE_BYTES, read_text
from cp_queens.modelling.errors import InputError

COMMENT = r"%[^\r\n]*+|/\*(?>.*?\*/)"
INCLUDE = re.compile(rf'{COMMENT}|\binclude(?:\s|{COMMENT})*+"([^"\n]+)"|"(?:\\.|[^"\\\n])*+"', re.DOTALL)
"""The pattern also matches comments and strings, so that an `include` inside them is passed over."""


def included_files(model: Path) -> set[Path]:
    """The files that a model includes directly, or through other files. Only a .mzn file has any."""
    found, pending = set[Path](), [model] if model.suffix.lower() == ".mzn" else []
    while pending:
        path = pending.pop()
        try:
            names = filter(None, INCLUDE.findall(read_text(path, MAX_SOURCE_BYTES)))
        except InputError:  # the error shows when the model is loaded
            continue
        places = (Path(os.path.normpath(folder / name)) for name in names for folder in (path.parent, model.parent))
        pending += (new := {place for place in places if os.path.isfile(place)} - found)
        found |= new
    return found


def with_includes_moved(text: str, places: Mapping[Path, Path]) -> str:
    """The text, where a file that is included by its absolute path is taken from its new place."""

    def moved(found: re.Match[str]) -> str:
        place = places.get(Path(os.path.normpath(found[1]))) if found[1] else None
        return found[0] if place is None else found[0].replace(f'"{found[1]}"', f'"{place.as_posix()}"')

    return INCLUDE.sub(moved, text)
