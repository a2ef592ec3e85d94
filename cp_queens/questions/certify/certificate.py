"""A certificate's files, and the result of writing or checking one."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import get_type_hints

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.files import read_utf8

FORMAT, VERSION = "cp-queens certificate", 1
MANIFEST, SOLUTIONS, FORMULA, PROOF = "certificate.json", "solutions.jsonl", "formula.cnf", "proof.drup"

MAX_SOLUTIONS = 100_000
MAX_FILE_BYTES = 1_000_000_000


@dataclass(frozen=True, kw_only=True)
class Certificate:
    """The outcome of writing or checking a certificate."""

    count: int | None
    """None unless a certificate was written, or has passed every check."""
    complete: bool
    """False if the run was cut short, or if the CNF could not be re-derived."""
    valid: bool | None = None
    """True if every check passed, False if one failed, and otherwise None."""
    passed: tuple[str, ...] = ()
    """The checks that passed, in words."""
    problem: str | None = None
    """Why there is no count."""

    def __bool__(self) -> bool:
        """Whether the certificate was written, or has passed every check."""
        return self.complete and self.valid is not False


@dataclass(frozen=True)
class Manifest:
    """The contents of certificate.json."""

    model: str
    count: int
    over: list | None  # type: ignore[type-arg]  # bare, so that isinstance can check it
    only_best: bool
    encoding_version: int
    amo: str
    implied: bool
    model_clauses: int
    """How many clauses of the CNF state the model. One blocking clause for each solution follows."""
    written_by: str
    encoding: str = "auto"
    """How integers became literals. Encoding version 1 had no choice, and its certificates lack this key."""

    def text(self) -> str:
        return json.dumps({"format": FORMAT, "version": VERSION, **asdict(self)}, indent=2) + "\n"

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST
        try:
            stored = json.loads(read_utf8(path, 1_000_000))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not JSON: {error}") from None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{path} is not a {FORMAT}")
        if stored.get("version") != VERSION:
            raise InputError(f"{path} has format version {stored.get('version')!r}; this release reads {VERSION}")
        if stored.get("encoding_version") == 1:
            stored.setdefault("encoding", cls.encoding)
        for name, kind in get_type_hints(cls).items():
            if name not in stored or not isinstance(stored[name], kind):
                raise InputError(f"{path}: the key {name!r} is missing, or has a value of the wrong type")
        return cls(**{each.name: stored[each.name] for each in fields(cls)})
