"""Finished cubes, kept in an SQLite file. Each write is one transaction, so a crash leaves it whole."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from cp_queens.inputs.writing import require_no_input
from cp_queens.modelling.errors import InputError
from cp_queens.questions.count.fingerprint import digest
from cp_queens.solvers.cubes import Cube

FORMAT = "cp-queens checkpoint"
VERSIONS = (1, 2)
"""In version 2 a cube may exclude values. A file gets the lowest version that can hold its cubes."""
_SQLITE_MAGIC = b"SQLite format 3\0"


def _cube(pins: Sequence[Sequence[int]], weight: int, excluded: Sequence[Sequence[Sequence[int]]] = ()) -> Cube:
    """A cube from the lists of its JSON."""
    pairs = tuple((index, value) for index, value in pins)
    return Cube(pairs, weight, tuple((tuple(indices), tuple(values)) for indices, values in excluded))


class Checkpoint:
    """An open checkpoint. `plan` makes the cubes for a new file; a file that exists brings its own."""

    def __init__(self, path: str | PathLike[str], fingerprint: str, plan: Callable[[], Sequence[Cube]]) -> None:
        self.path, self._last_read = Path(path), 0
        require_no_input([self.path])
        with self._errors():
            if self.path.exists() and self.path.stat().st_size and not self._is_database():
                raise self._refusal("it is not a checkpoint, or it is damaged")
            self._db = sqlite3.connect(self.path.absolute(), timeout=30, isolation_level=None)
        try:
            with self._errors():
                created = self._create(fingerprint, plan()) if self._is_empty() else None
                stored = self._open(fingerprint)
            self.cubes = created or [_cube(*cube) for cube in json.loads(stored)]
        except BaseException:
            self.close()
            raise

    def _is_database(self) -> bool:
        with self.path.open("rb") as file:
            return file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC or Path(f"{self.path}-journal").exists()

    def _is_empty(self) -> bool:
        return self._db.execute("SELECT 1 FROM sqlite_master").fetchone() is None

    def _create(self, fingerprint: str, cubes: Sequence[Cube]) -> Sequence[Cube] | None:
        """Store the cubes and return them, unless another process came first."""
        version = 2 if any(cube.excluded for cube in cubes) else 1
        plan = json.dumps([cube if version == 2 else (cube.pins, cube.weight) for cube in cubes], separators=(",", ":"))
        about = {"format": FORMAT, "version": version, "model": fingerprint, "cubes": plan}
        with self._transaction():
            if not self._is_empty():
                return None
            self._db.execute("CREATE TABLE about (key TEXT PRIMARY KEY, value)")
            self._db.execute("CREATE TABLE finished (cube INTEGER UNIQUE, count TEXT, seal TEXT)")
            self._db.executemany("INSERT INTO about VALUES (?, ?)", about.items())
            self._db.execute("INSERT INTO about VALUES ('seal', ?)", [digest(fingerprint, plan)])
        return cubes

    def _open(self, fingerprint: str) -> str:
        """Check the file, and return its cubes as JSON."""
        if self._db.execute("PRAGMA integrity_check").fetchone() != ("ok",):
            raise self._refusal("it is damaged")
        about = dict(self._db.execute("SELECT key, value FROM about"))
        if about.get("format") != FORMAT:
            raise self._refusal("it is not a checkpoint, or it is damaged")
        if about.get("version") not in VERSIONS:
            known = " and ".join(map(str, VERSIONS))
            raise self._refusal(f"it has format version {about.get('version')}, and this release reads {known}")
        self._seal = digest(about.get("model"), about.get("cubes"))
        if about.get("seal") != self._seal:
            raise self._refusal("it is damaged")
        if about["model"] != fingerprint:
            raise self._refusal("it belongs to a different model or question")
        return str(about["cubes"])

    def news(self) -> dict[int, int]:
        """The counts that were recorded since the last call, by this process or another."""
        with self._errors():
            query = "SELECT rowid, cube, count, seal FROM finished WHERE rowid > ?"
            rows = self._db.execute(query, [self._last_read]).fetchall()
        if any(seal != self._seal_of(cube, count) for _, cube, count, seal in rows):
            raise self._refusal("it is damaged")
        self._last_read = max((row[0] for row in rows), default=self._last_read)
        return {cube: int(count) for _, cube, count, _ in rows}

    def record(self, counts: Mapping[int, int]) -> None:
        """A cube has one row, however many processes count it."""
        rows = [(cube, str(count), self._seal_of(cube, count)) for cube, count in counts.items()]
        with self._errors(), self._transaction():
            self._db.executemany("INSERT OR IGNORE INTO finished VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        self._db.close()

    def _seal_of(self, cube: object, count: object) -> str:
        """SQLite checks its own structure, but would not notice a changed digit."""
        return digest(self._seal, cube, count)[:16]

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _refusal(self, reason: str) -> InputError:
        return InputError(
            f"cannot resume from {self.path}: {reason}. The file is untouched; name another to start anew"
        )

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if isinstance(error, OSError) or any(
                word in code for word in ("FULL", "IOERR", "CANTOPEN", "READONLY", "BUSY")
            ):
                raise InputError(
                    f"cannot write the checkpoint {self.path}: {error}. It is safe to run the command again"
                ) from None
            raise self._refusal("it is not a checkpoint, or it is damaged") from None
