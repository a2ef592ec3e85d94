"""Removes the temporary folder of a submission, whatever the submission has made there."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def remove(top: Path) -> None:
    """`shutil.rmtree` fails on folders that are very deep, or that lack permissions. This moves each one to the top."""
    with suppress(OSError):
        while entries := list(top.iterdir()):
            for entry in entries:
                if _is_folder(entry):
                    _empty(entry, top)
                    entry.rmdir()
                else:
                    entry.unlink()
        top.rmdir()


def _empty(folder: Path, top: Path) -> None:
    folder.chmod(stat.S_IRWXU)
    for entry in list(folder.iterdir()):
        if _is_folder(entry):
            entry.chmod(stat.S_IRWXU)
        entry.rename(top / os.urandom(8).hex())


def _is_folder(path: Path) -> bool:
    """A link to a folder is not one."""
    return path.is_dir() and path.resolve() == path.parent.resolve() / path.name
