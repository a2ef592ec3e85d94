"""`certify`: evidence that a count is exact, and its check."""

from os import PathLike
from pathlib import Path
from typing import Any, cast

from cp_queens.harness.certify.certificate import Certificate
from cp_queens.harness.certify.checking import check_certificate
from cp_queens.harness.certify.claim import Claim
from cp_queens.harness.certify.proving import write_certificate
from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.questions.over import Over, projection
from cp_queens.questions.session import require_choice, require_model
from cp_queens.solvers.registry import as_solver
from cp_queens.solvers.sat.solver import Sat


def certify(
    model: Model,
    *,
    output: str | PathLike[str] | None = None,
    check: str | PathLike[str] | None = None,
    solver: Any = "sat",
    time_limit: float | None = None,
    over: Over = None,
    optimal: bool | None = None,
) -> Certificate:
    """Write a certificate of the model's count to the folder `output`, or check the one in the folder `check`.

    `solver` is `sat` with any options. A check takes the options from the certificate, and needs `solver` only
    if `amo` was a function.
    """
    require_choice(require_model(model), optimal)
    if (sat := cast(Sat, as_solver(solver))).translation != "clauses":
        raise InputError(f"only sat writes proofs, not {sat.name}; try sat, or sat:engine=glucose4,amo=ladder")
    claim = Claim(*projection(model, over), model.objective is not None and bool(optimal))
    if output is not None and check is None:
        return write_certificate(claim, Path(output), sat, time_limit)
    if check is not None and output is None:
        return check_certificate(claim, Path(check), sat, time_limit)
    raise InputError("give one folder: output (-o DIR) to write a certificate, or check (--check DIR) to check one")
