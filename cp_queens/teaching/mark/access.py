"""Which files a confined submission may read: the installed libraries, and its own."""

import ast
import glob
import os
import site
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cp_queens.inputs.files import MAX_SOURCE_BYTES
from cp_queens.inputs.gallery import GALLERY
from cp_queens.inputs.imported_files import imported_files
from cp_queens.modelling.errors import InputError
from cp_queens.runtime.processes.confinement import Rights

PACKAGE = Path(__file__).resolve().parents[2]
SYSTEM = (
    *("/usr/share", "/etc/ld.so.cache", "/etc/localtime", "/etc/fonts", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)
"""Besides their own files, libraries read these."""


def libraries() -> set[Path]:
    """A folder on `sys.path` counts only if pip has installed into it. Any other may hold the teacher's own files."""
    prefixes = ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix)
    places = [Path(prefix, name) for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    places += [Path(folder) for folder in sys.path if any(Path(folder).glob("*.dist-info/RECORD"))]
    places += map(Path, [os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages(), *SYSTEM])
    return {place.resolve() for place in [*places, PACKAGE, GALLERY] if os.path.exists(place)}


def real_files(paths: Iterable[Path]) -> set[Path]:
    """The paths without links, and the compiled copies that Python may have kept."""
    found = {Path(os.path.realpath(path)) for path in paths}
    return found | {copy for path in found for copy in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*")}


def common_rights(hidden: Collection[Path], folder: Path, file_bytes: int) -> Rights:
    """The rights that each submission has. A hidden path is left out even if it lies among the libraries."""
    above = {parent for path in hidden for parent in path.parents}

    def readable(path: Path) -> Iterator[Path]:
        if path in hidden or path.is_symlink():
            return
        if path in above:  # Landlock has no rule that takes a right away, so each neighbour gets its own
            for each in path.iterdir():
                yield from readable(each)
        else:
            yield path

    roots = libraries()
    listable = [*(roots & above), PACKAGE.parent, Path("/proc")]  # for `import`, and for stopping a process
    return Rights([each for root in roots for each in readable(root)], listable, folder, file_bytes)


def with_own_files(rights: Rights, path: Path, hidden: Collection[Path]) -> Rights:
    """A submission owns its file. If its folder has no other model, it also owns the modules that it imports there."""
    file, folder = Path(os.path.realpath(path)), Path(os.path.realpath(path.parent))
    if file in hidden:
        raise InputError(f"{path.name} is a link to another submission, or is one of the teacher's files")
    modules = _own_modules(file, folder, hidden)
    listable = [*rights.listable, folder] if modules else rights.listable
    return replace(rights, readable=[*rights.readable, file, *modules], listable=listable)


def _own_modules(file: Path, folder: Path, hidden: Collection[Path]) -> Sequence[Path]:
    if not file.is_file() or file.stat().st_size > MAX_SOURCE_BYTES:
        return []
    imported = {each.resolve() for each in imported_files([file], [str(folder)])} - {file}
    modules = [each for each in imported if folder in each.parents and each not in hidden]
    others = (each for each in folder.rglob("*.[pP][yY]") if each != file and each not in hidden and each.is_file())
    return [] if not modules or any(map(_may_be_a_model, others)) else modules


def _may_be_a_model(file: Path) -> bool:
    """Whether the file defines or imports `build`, or cannot be read."""
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return True
    return any(getattr(node, field, None) == "build" for node in nodes for field in ("name", "asname", "id"))
