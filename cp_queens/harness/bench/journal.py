"""results.jsonl: one line for each run, on disk as soon as the run ends."""

import json
import math
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

from cp_queens.harness.bench.records import FORMAT, INSTANCE, Fields, Record, grouped, without_home
from cp_queens.inputs.files import read_utf8
from cp_queens.inputs.stored import converted
from cp_queens.inputs.writing import require_writable, write_file, writing
from cp_queens.modelling.errors import InputError

RESULTS = "results.jsonl"
MAX_BYTES = 1_000_000_000
RUN = (*INSTANCE, "solver", "repeat", "fingerprint")
"""The keys that name a run."""
DESCRIPTION = ("parameter", "value", "maximizing", "data", "best_known")
"""The keys that no run measures. A stored run gets them from the present study, so its format may lack them."""


class Journal:
    """Without a path, the journal keeps nothing."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._stored = grouped(map(without_home, _mended(path) if path and path.exists() else ()), *RUN)

    def recall(self, wanted: Record) -> Record | None:
        """A stored run that shows how this one would end under the present limits."""
        shared = without_home(wanted)
        for stored in reversed(self._stored.get(tuple(shared[key] for key in RUN), ())):
            same_limits = all(stored[key] == wanted[key] for key in ("time_limit", "memory_limit_mb"))
            within_limits = (
                stored["status"] == "finished"
                and stored["seconds"] <= wanted["time_limit"]
                and stored["peak_memory_mb"] <= wanted["memory_limit_mb"]
            )
            if (same_limits or within_limits) and stored["status"] != "not installed":
                return stored | {key: wanted[key] for key in (*RUN, *DESCRIPTION)}
        return None

    def append(self, record: Record) -> None:
        if self._path is not None:
            with writing(self._path), self._path.open("a", encoding="utf-8", newline="\n") as file:
                file.write(json.dumps(without_home(record)) + "\n")
                file.flush()
                os.fsync(file.fileno())


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """The folder's journal, which no other benchmark can open meanwhile."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        require_writable(folder / RESULTS)
        (folder / RESULTS).open("a").close()
    with ExitStack() as stack:
        try:
            _lock(folder, stack)
        except BlockingIOError:
            raise InputError(f"another benchmark is writing to {folder}") from None
        except OSError:
            pass  # some network file systems have no locks
        yield Journal(folder / RESULTS)


def _lock(folder: Path, stack: ExitStack) -> None:
    """The lock ends with the stack, or with this process if it is killed."""
    if sys.platform == "win32":
        import msvcrt

        # Windows cannot lock a folder. It deletes a temporary file when the last process closes it.
        stack.callback(os.close, descriptor := os.open(folder / ".lock", os.O_CREAT | os.O_RDWR | os.O_TEMPORARY))
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            raise BlockingIOError from None
    else:
        import fcntl

        stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def read_records(path: Path) -> list[Record]:
    """The stored runs, without a last line that a crash left unfinished."""
    lines, records = read_utf8(path, MAX_BYTES).replace("\r\n", "\n").replace("\r", "\n").split("\n"), []
    for number, line in enumerate(lines, 1):
        try:
            records += [_record(json.loads(line))] if line.strip() else []
        except json.JSONDecodeError:
            if number < len(lines) or not '{"format"'.startswith(line[:9]):
                raise InputError(f"{path}, line {number}, is not JSON; mend or delete that line") from None
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return records


def _mended(path: Path) -> list[Record]:
    """Read the file, and make it ready for more lines: it must end in a whole line."""
    records, data = read_records(path), path.read_bytes()
    if data and not (data.isascii() and data.endswith(b"}\n")):
        write_file(path, "".join(json.dumps(record) + "\n" for record in records))
    return records


def _record(stored: object) -> Record:
    if not isinstance(stored, dict) or "format" not in stored:
        raise ValueError("this is not a benchmark's record; choose another folder")
    if stored["format"] not in range(1, FORMAT + 1):
        raise ValueError(f"its format is version {stored['format']!r}, and this release reads up to version {FORMAT}")
    if stored["format"] == 1:
        stored.update(best=stored.get("objective"), bound=stored.get("objective"))
    record = asdict(converted(stored, Fields)) | stored
    record |= {key: tuple(value) for key, value in record.items() if key != "history" and isinstance(value, list)}
    measured = ("seconds", "translation_seconds", "search_seconds", "peak_memory_mb", "satisfiable")
    for key, value in record.items():
        is_missing = value is None and key in measured and record["status"] == "finished"
        if is_missing or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(f"{key!r} cannot be {json.dumps(value)}")
    return record
