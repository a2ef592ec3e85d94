"""The one writer of output files. It never overwrites an input, and replaces a file only with a complete one."""

import csv
import io
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cp_queens.inputs.files import inputs
from cp_queens.inputs.minizinc.includes import included_files
from cp_queens.inputs.own_modules import module_files
from cp_queens.modelling.errors import InputError

DESCRIPTOR = re.compile(r"/dev/(stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+")
# Where the list separator is a semicolon, a spreadsheet starts a new cell there, even inside quotes.
FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@＝＋－＠])""")


class Access(NamedTuple):
    """Who may use a file."""

    mode: int
    group: int
    owner: int = -1
    """With -1, the file belongs to the user who writes it."""


def parts_of(path: Path) -> set[Path]:
    """The user's other files that a model or a solver is made of: its own modules, or the files that it includes."""
    return module_files(path) if path.suffix.lower() == ".py" else included_files(path)


def require_no_input(outputs: Iterable[Path]) -> None:
    """Files are compared, and not their names, so a link or another spelling of the path changes nothing."""
    if not (existing := {_identity(path): path for path in outputs if os.path.isfile(path)}):
        return
    read = [path for path in [*inputs, Path("/dev/stdin")] if os.path.isfile(path)]
    for source in [*read, *(part for path in read for part in parts_of(path))]:
        if os.path.isfile(source) and (path := existing.get(_identity(source))):
            other_name = "" if source.name == path.name else f" ({source})"
            raise InputError(f"cannot write {path}: it is an input{other_name}; choose another place for the output")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def require_writable(*paths: Path) -> None:
    """Call this after the inputs are read and before the long work, so that a wrong path costs no time."""
    require_no_input(paths)
    for path in paths:
        with writing(path):
            if problem := _problem(path):
                raise InputError(f"cannot write {path}: {problem}")


def _problem(path: Path) -> str | None:
    with suppress(FileNotFoundError):
        if stat.S_ISDIR(path.stat().st_mode):
            return "it is a folder"
        if not os.access(path, os.W_OK):
            return "permission denied"
        if _is_stream(path):
            return None
    if not (folder := Path(os.path.realpath(path)).parent).is_dir():
        return "its folder does not exist"
    return None if os.access(folder, os.W_OK) else "permission denied for its folder"


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an open descriptor takes the text as it comes, and cannot be replaced."""
    return bool(DESCRIPTOR.fullmatch(os.path.abspath(path))) or (path.exists() and not path.is_file())


def write_file(path: Path, content: str | bytes) -> None:
    require_writable(path)
    if _is_stream(path):
        with writing(path), path.open("ab") as stream:
            stream.write(as_bytes(content))
    else:
        replace_files({path: as_bytes(content)})


def replace_files(contents: Mapping[Path, bytes], access: Mapping[Path, Access] = {}) -> None:
    """The old files stay whole until every new one is on disk. A file keeps its permissions unless `access` has it."""
    with ExitStack() as cleanup:
        moves = []
        for path, content in contents.items():
            target = Path(os.path.realpath(path))
            fresh = target.with_name(f".cp-queens-{os.urandom(6).hex()}")
            with writing(path):
                cleanup.callback(_remove, fresh)
                _create(fresh, content, access.get(path) or _access_of(target))
            moves.append((path, fresh, target))
        for path, fresh, target in moves:
            with writing(path):
                fresh.replace(target)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _access_of(path: Path) -> Access | None:
    if not path.exists():
        return None
    status = path.stat()
    return Access(stat.S_IMODE(status.st_mode), status.st_gid, status.st_uid if _is_root() else -1)


def _is_root() -> bool:
    """Only root can give a file to another user."""
    return hasattr(os, "geteuid") and os.geteuid() == 0


def _create(path: Path, content: bytes, access: Access | None) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if access else 0o666)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if access is not None:
        with suppress(OSError, AttributeError):  # Windows has no owners
            os.chown(path, access.owner, access.group)
        with suppress(PermissionError):  # some file systems have no permissions
            path.chmod(access.mode if path.stat().st_gid == access.group else access.mode & ~stat.S_IRWXG)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """An error of the system in this block becomes a message that names the path."""
    try:
        yield
    except TimeoutError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode(errors="backslashreplace")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Each text becomes one line that a spreadsheet shows, and does not run as a formula. Numbers stay numbers."""
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows([guarded_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return text.getvalue()


def guarded_cell(cell: str) -> str:
    return FORMULA.sub(r"\1'", "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cell))
