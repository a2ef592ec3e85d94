"""`export`: a model in another tool's language."""

from typing import Any, Literal, cast, get_args

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.questions.over import Over, projection
from cp_queens.questions.session import Session, require_model
from cp_queens.solvers.auto import Auto
from cp_queens.solvers.minizinc.text import minizinc
from cp_queens.solvers.registry import as_solver
from cp_queens.solvers.sat import Sat
from cp_queens.solvers.sat.dimacs import dimacs
from cp_queens.version import __version__

Language = Literal["dimacs", "minizinc"]


def export(
    model: Model,
    *,
    to: Language,
    solver: Any = "sat",
    time_limit: float | None = None,
    over: Over = None,
    optimal: bool | None = None,
) -> str:
    """The text of a file with the same solutions. Raises `TimeoutError` at the time limit.

    `optimal=True` finds the best objective first and requires it; `optimal=False` drops the objective.
    """
    if to not in get_args(Language):
        raise InputError(f"cannot export to {to!r:.40}; choose from {', '.join(get_args(Language))}")
    if (sat := cast(Sat, as_solver(solver))).translation != "clauses":
        raise InputError(f"export takes the sat solver's options, such as sat:amo=ladder, and not {sat.label}")
    session, (model, names) = Session(Auto(), time_limit), projection(require_model(model), over)
    remarks = [f"The model {model.name}, exported by cp-queens {__version__}"]
    if model.objective is not None and (optimal is not None or to == "dimacs"):
        remarks.append("Only the best solutions are allowed." if optimal else "The objective is left out.")
        model = session.satisfaction_model(model, optimal)
    if to == "minizinc":
        return "".join(minizinc(model, session.deadline, remarks, names))
    return "".join(dimacs(sat.encode(model, session.deadline), remarks, names))
