"""A certificate's files, and the result of writing or checking one."""

from dataclasses import dataclass

from cp_queens.inputs.stored import Document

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
    over: list[str] | None
    only_best: bool
    encoding_version: int
    amo: str
    implied: bool
    model_clauses: int
    """How many clauses of the CNF state the model. One blocking clause for each solution follows."""
    written_by: str
    encoding: str = "auto"
    """How integers became literals. Encoding version 1 had no choice, and its certificates lack this key."""


DOCUMENT = Document("cp-queens certificate", 1, Manifest, keys=("format", "version"))
