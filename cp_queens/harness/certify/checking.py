"""Checks a certificate. It trusts no solver: only the oracle, the encoder and the proof checker, dratify."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast, get_args

from cp_queens.harness.certify.certificate import (
    DOCUMENT,
    FORMULA,
    MANIFEST,
    MAX_FILE_BYTES,
    PROOF,
    SOLUTIONS,
    Certificate,
)
from cp_queens.harness.certify.claim import Claim
from cp_queens.harness.certify.proving import Unlisted, refutation
from cp_queens.inputs.files import read_utf8
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.solution import Solution
from cp_queens.questions.session import Session
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.found import SolverError, as_solution
from cp_queens.solvers.sat import dimacs
from cp_queens.solvers.sat.cnf import AmoName
from cp_queens.solvers.sat.encoding import ENCODING_VERSION
from cp_queens.solvers.sat.integers import EncodingName
from cp_queens.solvers.sat.solver import Sat


class Rejected(Exception):
    """The certificate does not prove its count."""


def check_certificate(claim: Claim, folder: Path, sat: Sat, time_limit: float | None) -> Certificate:
    session, passed = Session(sat, time_limit), list[str]()
    check = Check(claim, folder, sat, session.deadline)
    try:
        with session.running():
            for step in check.steps():
                passed.append(step)
    except Rejected as reason:
        return Certificate(count=None, complete=True, valid=False, passed=tuple(passed), problem=str(reason))
    if problem := check.not_rederived if session.complete else "the check was cut short":
        return session.deliver(Certificate(count=None, complete=False, passed=tuple(passed), problem=problem))
    return Certificate(count=check.manifest.count, complete=True, valid=True, passed=tuple(passed))


class Check:
    def __init__(self, claim: Claim, folder: Path, sat: Sat, deadline: Deadline) -> None:
        try:
            import dratify
        except ImportError:
            raise InputError(
                "checking a proof needs dratify: in the project's folder, pip install '.[certify]'"
            ) from None
        self.dratify, self.claim, self.folder, self.deadline = dratify, claim, folder, deadline
        self.manifest = manifest = DOCUMENT.read(folder / MANIFEST)
        self.encoder: Sat | None = None
        self.not_rederived: str | None = None
        if manifest.encoding_version not in range(1, ENCODING_VERSION + 1):
            why = f"it was made by encoding version {manifest.encoding_version}, and this is version {ENCODING_VERSION}"
        elif manifest.encoding not in get_args(EncodingName):
            why = f"its integers are in the encoding {manifest.encoding!r:.40}, which this release does not have"
        elif manifest.amo in get_args(AmoName) or callable(sat.amo):
            amo: Any = manifest.amo if manifest.amo in get_args(AmoName) else sat.amo
            self.encoder = Sat(amo=amo, implied=manifest.implied, encoding=cast(EncodingName, manifest.encoding))
            return
        else:
            why = f"its at-most-one encoding is {manifest.amo}; from Python, pass solver=Sat(amo=that function)"
        self.not_rederived = (
            f"the CNF was not re-derived: {why}. The count is {manifest.count} if that CNF states this model"
        )

    def steps(self) -> Iterator[str]:
        """Yield each check as it passes, and raise `Rejected` at the first that fails."""
        self._same_question()
        solutions = self._solutions()
        yield f"each listed solution satisfies the model, and none is repeated ({len(solutions):,} listed)"
        formula = self._formula()
        is_older = self.manifest.encoding_version < ENCODING_VERSION
        if self.encoder is not None and not is_older:
            self._rederive(formula, solutions, self.encoder)
            yield "the CNF is the model's own encoding, with exactly those solutions blocked"
        yield f"the proof refutes the CNF in {self._proof(formula, self._text(PROOF)):,} steps"
        if self.encoder is not None and is_older:
            steps = self._prove_again(solutions, self.encoder)
            yield f"its CNF is in an older encoding, so the claim was proved again with today's, in {steps:,} steps"

    def _prove_again(self, solutions: list[Solution], encoder: Sat) -> int:
        encoding, blocking = self.claim.formula(
            solutions, lambda model: encoder.encode_as_lowered(model, self.deadline)
        )
        clauses = [*encoding.cnf.clauses, *blocking]
        try:
            proof = refutation(clauses, encoding, encoder, self.deadline)
        except Unlisted:
            raise Rejected(f"the model has a solution that {SOLUTIONS} does not list") from None
        formula = self.dratify.parse_dimacs("".join(dimacs.formula(encoding.cnf.variables, clauses)))
        return self._proof(formula, "\n".join(proof))

    def _text(self, name: str) -> str:
        if not (self.folder / name).exists():
            raise Rejected(f"{name} is missing")
        return read_utf8(self.folder / name, MAX_FILE_BYTES)

    def _same_question(self) -> None:
        """The person who checks says what is counted. A certificate could otherwise answer an easier question."""
        stored, asked = (_question(each.over, each.only_best) for each in (self.manifest, self.claim))
        if stored != asked:
            raise Rejected(f"it counts {stored}, not {asked}; check it with the --over and --optimal that wrote it")

    def _solutions(self) -> list[Solution]:
        model, places, solutions = self.claim.model, dict[tuple[int, ...], int](), list[Solution]()
        for number, line in enumerate(self._text(SOLUTIONS).splitlines(), 1):
            self.deadline.check()
            if not line.strip():
                continue
            place = f"{SOLUTIONS}, line {number},"
            try:
                solution = as_solution(model, json.loads(line))
            except (ValueError, SolverError, RecursionError):
                raise Rejected(f"{place} is not an assignment to this model's variables: {line:.80}") from None
            if reason := fault(model, solution):
                raise Rejected(f"{place} {reason}")
            if (first := places.setdefault(self.claim.key(solution), number)) != number:
                raise Rejected(f"{place} repeats line {first}")
            if self.claim.only_best and solutions and solution[model.cost] != solutions[0][model.cost]:
                raise Rejected(f"{place} has another objective value than the first solution")
            solutions.append(solution)
        if len(solutions) != self.manifest.count:
            raise Rejected(f"{MANIFEST} says {self.manifest.count} solutions, but {SOLUTIONS} lists {len(solutions)}")
        return solutions

    def _formula(self) -> Any:
        text = self._text(FORMULA)
        try:
            formula = self.dratify.parse_dimacs(text)
        except ValueError as error:
            raise Rejected(f"{FORMULA} is not DIMACS: {error}") from None
        # Each clause ends in a 0. They are counted in the text, because the parser drops tautologies.
        clauses = sum(line.split().count("0") for line in text.splitlines() if line.lstrip()[:1] not in "cp")
        if clauses != self.manifest.model_clauses + self.manifest.count:
            raise Rejected(
                f"{FORMULA} has {clauses} clauses, not {self.manifest.model_clauses} for the model "
                f"and one for each of the {self.manifest.count} solutions"
            )
        return formula

    def _rederive(self, formula: Any, solutions: list[Solution], encoder: Sat) -> None:
        encoding, blocking = self.claim.formula(
            solutions, lambda model: encoder.encode_as_lowered(model, self.deadline)
        )
        expected = self.dratify.CNF()
        for clause in [*encoding.cnf.clauses, *blocking]:
            self.deadline.check()
            expected.add_dimacs(clause)
        stored, derived = (Counter(map(frozenset, each.clauses)) for each in (formula, expected))
        for verb, clauses in (("has the foreign", stored - derived), ("lacks the", derived - stored)):
            for literals in clauses:
                text = " ".join(str(self.dratify.to_dimacs(literal)) for literal in sorted(literals))
                raise Rejected(
                    f"{FORMULA} is not this model's encoding with these solutions blocked: "
                    f"it {verb} clause ({text:.120})"
                )

    def _proof(self, formula: Any, text: str) -> int:
        """The number of steps that lead to the empty clause."""
        try:
            steps = self.dratify.parse_proof(text)
        except ValueError as error:
            raise Rejected(f"{PROOF} is damaged: {error}") from None
        # The checker makes room for every variable up to the largest that it meets.
        mentioned = sum(map(len, formula.clauses)) + len(text) + 2**20
        for literals in (*formula.clauses, *(literals for _, literals in steps)):
            if max(literals, default=0) > 2 * mentioned:
                raise Rejected(f"variable {abs(self.dratify.to_dimacs(max(literals)))} is out of range")
        checker = self.dratify.DRATChecker(formula)
        for number, (kind, literals) in enumerate(steps, 1):
            self.deadline.check()
            if not checker.check_step(kind, literals):
                raise Rejected(f"step {number} of {PROOF} does not follow from the clauses before it")
            if checker.result.reached_empty:
                return number
        raise Rejected(f"{PROOF} ends before it reaches the empty clause")


def _question(over: list[str] | None, only_best: bool) -> str:
    return ("the best solutions" if only_best else "all solutions") + ("" if over is None else f" over {over}")
