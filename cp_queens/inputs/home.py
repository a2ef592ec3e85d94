"""An output folder is made to be shared, so it does not show the user's home folder, whose path holds their name."""

import os
import re
from functools import cache
from pathlib import Path

HOME_IN_COPIES = "home-folder"


def split_at_home(text: str) -> list[str]:
    """The parts of the text before, between and after the paths of the home folder."""
    return _pattern(home()).split(text)


def place_in_copies(path: Path) -> Path:
    """The same absolute path, with another name for the home folder.

    A drive of Windows becomes a folder, `/C` or `/server/share`, so that any two paths have a folder in common.
    """
    for folder in map(Path, _spellings(home())):
        if path.is_relative_to(folder):
            path = folder.with_name(HOME_IN_COPIES) / path.relative_to(folder)
            break
    return Path(os.sep, *re.findall(r"[^\\:?]+", path.drive), *path.parts[1:])


def home() -> str:
    return os.path.expanduser("~")


def _spellings(folder: str) -> list[str]:
    return [each for each in (folder, os.path.realpath(folder)) if os.path.isabs(folder) and Path(each).name]


@cache
def _pattern(folder: str) -> re.Pattern[str]:
    paths = "|".join(map(re.escape, _spellings(folder))) or "(?!)"
    if os.name == "nt":  # it ignores case and takes either slash, and the text of an error doubles each backslash
        paths = "(?i:" + paths.replace(re.escape("\\"), r"(?:/|\\{1,2})") + ")"
    return re.compile(rf"(?<!\w)(?:{paths})(?![\w.-])")
