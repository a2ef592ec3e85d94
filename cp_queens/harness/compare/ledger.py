"""Who found which solution. It lives in a temporary database, so millions of solutions need little memory."""

import json
import sqlite3
from collections.abc import Sequence


class Ledger:
    """Each entry has a `key` that identifies it within a model, and a `view` that does so between models."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.execute(
            "CREATE TABLE found (side, key, run, valid, view, whole, PRIMARY KEY (side, key, run)) WITHOUT ROWID"
        )

    def record(self, side: int, run: int, key: object, whole: Sequence[int], valid: bool, view: object) -> bool:
        """False if this run has given this solution before."""
        row = side, repr(key), run, valid, repr(view), None if key is whole else repr(whole)
        return self._db.execute("INSERT OR IGNORE INTO found VALUES (?, ?, ?, ?, ?, ?)", row).rowcount == 1

    def finders(self, side: int, key: object) -> list[int]:
        query = "SELECT run FROM found WHERE side = ? AND key = ?"
        return [run for (run,) in self._db.execute(query, (side, repr(key)))]

    def missed_by(self, side: int, run: int) -> list[int] | None:
        """A true solution that another run found, and this one did not."""
        return self._first(
            "side = ? AND valid AND NOT EXISTS "
            "(SELECT 1 FROM found own WHERE own.side = found.side AND own.key = found.key AND own.run = ?)",
            (side, run),
        )

    def only_on(self, side: int) -> list[int] | None:
        """A true solution of this model that the other model does not have."""
        return self._first(
            "side = ? AND valid AND view NOT IN (SELECT view FROM found WHERE side != ? AND valid)",
            (side, side),
        )

    def _first(self, condition: str, arguments: tuple[int, ...]) -> list[int] | None:
        query = f"SELECT coalesce(whole, key) FROM found WHERE {condition} LIMIT 1"
        row = self._db.execute(query, arguments).fetchone()
        return None if row is None else json.loads(f"[{row[0].strip('(,)')}]")

    def close(self) -> None:
        self._db.close()
