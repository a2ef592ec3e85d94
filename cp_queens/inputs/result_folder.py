"""A folder of results. It lists a checksum of each file that we wrote, and no other file is replaced or deleted."""

import hashlib
import os
import shutil
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cp_queens.inputs.stored import Document
from cp_queens.inputs.writing import Access, as_bytes, replace_files, require_no_input, require_writable, writing
from cp_queens.modelling.errors import InputError

CHECKSUMS = "cp-queens-checksums.json"


@dataclass
class Checksums:
    sha256: dict[str, list[str]]
    from_earlier_release: list[str]


DOCUMENT = Document("cp-queens checksums", 1, Checksums)


class ResultFolder:
    """`earlier_files` names the files that an earlier release wrote into a folder, which then has no checksums.

    Nothing shows whether the user has edited those, so each is kept in a folder `replaced-1` when it is replaced.
    """

    def __init__(self, path: Path, earlier_files: Callable[[Path], Iterable[str]]) -> None:
        self.path = path
        self._checksums: dict[str, list[str]]
        if os.path.lexists(path / CHECKSUMS):
            stored = DOCUMENT.read(path / CHECKSUMS)
            self._checksums, self._earlier = stored.sha256, set(stored.from_earlier_release)
        else:
            self._earlier = {name for name in earlier_files(path) if os.path.isfile(path / name)}
            self._checksums = {name: self._present(name) for name in self._earlier}

    def require_room(self, names: Collection[str]) -> None:
        """Refuse unless each of these names is free, or holds a file exactly as we wrote it. This changes nothing."""
        require_no_input(self.path / name for name in names)
        for name in names:
            if not os.path.lexists(path := self.path / name):
                continue
            if not set(self._present(name)).intersection(self._checksums.get(name, ())):
                cause = "has changed since cp-queens wrote it" if name in self._checksums else "is not from cp-queens"
                raise InputError(f"{path} {cause}, and would be lost; move it away, or choose another folder")
        nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if os.path.lexists(folder))
        if not os.path.isdir(nearest):
            raise InputError(f"cannot write to the folder {self.path}: {nearest} is not a folder")
        require_writable(nearest / CHECKSUMS)

    def write(self, files: Mapping[str, str | bytes | None], access: Mapping[str, Access] = {}) -> None:
        """Replace these files together. One whose content is None is deleted."""
        self.require_room(files)
        contents = {name: as_bytes(content) for name, content in files.items() if content is not None}
        new = {name: [hashlib.sha256(content).hexdigest()] for name, content in contents.items()}
        old = {name: self._present(name) for name in files}
        with writing(self.path):
            self._keep([name for name in self._earlier.intersection(files) if old[name] not in ([], new.get(name))])
            for name in contents:
                (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        # The list is replaced first, and allows the old content too, so a crash between two files does no harm.
        self._checksums |= {name: sorted({*old[name], *new.get(name, ())}) for name in files}
        self._earlier -= files.keys()
        replace_files(
            {self.path / name: content for name, content in {CHECKSUMS: self._listing(), **contents}.items()},
            {self.path / name: each for name, each in access.items()},
        )
        for name in files.keys() - contents.keys():
            with writing(self.path / name):
                (self.path / name).unlink(missing_ok=True)

    def _present(self, name: str) -> list[str]:
        """The checksum of the file that has this name now, if there is one."""
        if not os.path.isfile(path := self.path / name):
            return []
        with writing(path), path.open("rb") as file:
            return [hashlib.file_digest(file, "sha256").hexdigest()]

    def _keep(self, names: Collection[str]) -> None:
        folders = (self.path / f"replaced-{k}" for k in count(1))
        folder = next(each for each in folders if not any(os.path.lexists(each / name) for name in names))
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.path / name, folder / name)

    def _listing(self) -> bytes:
        checksums = {name: each for name, each in sorted(self._checksums.items()) if each}
        return as_bytes(DOCUMENT.text(Checksums(checksums, sorted(self._earlier))))
