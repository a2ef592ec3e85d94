"""Writes a certificate: lists the solutions, blocks them, and has a SAT solver refute what is left."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from cp_queens.harness.certify.certificate import (
    DOCUMENT,
    FORMULA,
    MANIFEST,
    MAX_SOLUTIONS,
    PROOF,
    SOLUTIONS,
    Certificate,
    Manifest,
)
from cp_queens.harness.certify.claim import Claim
from cp_queens.inputs.result_folder import ResultFolder
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.solution import Solution
from cp_queens.questions.session import Session
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import Relay
from cp_queens.solvers.contract import spell
from cp_queens.solvers.found import SolverError
from cp_queens.solvers.sat import dimacs
from cp_queens.solvers.sat.encoding import ENCODING_VERSION, Encoding
from cp_queens.solvers.sat.engine import SatEngine
from cp_queens.solvers.sat.solver import Sat
from cp_queens.version import __version__

FILES = (SOLUTIONS, FORMULA, PROOF, MANIFEST)


class Unlisted(SolverError):
    """There is a solution besides the listed ones."""


def write_certificate(claim: Claim, folder: Path, sat: Sat, time_limit: float | None) -> Certificate:
    if sat.engine.startswith("minisat"):
        raise InputError(f"{sat.engine} writes no proofs; choose a cadical or glucose engine")
    session, found = Session(sat, time_limit), list[Solution]()
    ResultFolder(folder, _earlier_files).require_room(FILES)
    with session.running():
        for solution in _solutions(claim, session):
            found.append(solution)
        found.sort(key=lambda solution: solution.flat)
        encoding, blocking = claim.formula(found, lambda model: sat.encode_as_lowered(model, session.deadline))
        clauses = [*encoding.cnf.clauses, *blocking]
        proof = refutation(clauses, encoding, sat, session.deadline)
        manifest = Manifest(
            model=claim.model.name,
            count=len(found),
            over=claim.over,
            only_best=claim.only_best,
            encoding_version=ENCODING_VERSION,
            amo=f"function {spell(sat.amo)}" if callable(sat.amo) else sat.amo,
            implied=sat.implied,
            encoding=sat.encoding,
            model_clauses=len(encoding.cnf.clauses),
            written_by=f"cp-queens {__version__} with {sat.engine}",
        )
        texts = {
            SOLUTIONS: "".join(json.dumps(solution.as_json()) + "\n" for solution in found),
            FORMULA: "".join(dimacs.formula(encoding.cnf.variables, clauses)),
            PROOF: "\n".join(proof) + "\n",
            MANIFEST: DOCUMENT.text(manifest),
        }
    if session.complete:
        ResultFolder(folder, _earlier_files).write(texts)
        return Certificate(count=len(found), complete=True)
    problem = f"cut short after {len(found)} solutions, so no certificate was written"
    return session.deliver(Certificate(count=None, complete=False, problem=problem))


def _solutions(claim: Claim, session: Session) -> Iterator[Solution]:
    model = session.satisfaction_model(claim.model, claim.only_best)
    with closing(session.found(model, claim.over)) as solutions:
        for before, solution in enumerate(solutions):
            if before == MAX_SOLUTIONS:
                raise LimitError(f"a certificate lists every solution, and the limit is {MAX_SOLUTIONS:,} of them")
            yield session.checked(model, solution)


def refutation(clauses: Sequence[Sequence[int]], encoding: Encoding, sat: Sat, deadline: Deadline) -> list[str]:
    """The lines of a DRUP proof that the clauses cannot be satisfied."""
    relay = Relay()

    def search() -> None:
        with SatEngine(sat.engine, encoding, relay.check, with_proof=True).used_by(deadline) as engine:
            engine.add(clauses)
            if (row := engine.solve()) is not None:
                raise Unlisted(f"{sat.label} did not list the solution {row}")
            relay.emit([line.strip() for line in engine.pysat.get_proof()])

    (lines,) = relay.run(search, deadline)
    # A proof ends at the empty clause. Engines leave it out when the conflict appears while clauses are added.
    return [*(lines[: lines.index("0")] if "0" in lines else lines), "0"]


def _earlier_files(folder: Path) -> Sequence[str]:
    """Those of a certificate from a release that kept no checksums."""
    if not os.path.exists(folder / MANIFEST):
        return ()
    DOCUMENT.read(folder / MANIFEST)
    return FILES
