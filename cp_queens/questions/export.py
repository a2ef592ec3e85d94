"""`export`: a model in another tool's language."""

from collections.abc import Sequence
from typing import Literal, cast, get_args

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import Constraint
from cp_queens.modelling.labels import spelled
from cp_queens.modelling.model import Model
from cp_queens.modelling.variables import Declaration
from cp_queens.modelling.wording import aim, declared
from cp_queens.questions.graph import dot
from cp_queens.questions.over import Over, projection
from cp_queens.questions.session import Session, require_model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.auto.solver import Auto
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.driver.solver import LibrarySolver
from cp_queens.solvers.minizinc.text import minizinc
from cp_queens.solvers.registry import SolverChoice, as_solver
from cp_queens.solvers.sat.dimacs import dimacs, one_line
from cp_queens.solvers.sat.solver import Sat
from cp_queens.version import __version__

Language = Literal["dimacs", "minizinc", "lp", "asp", "smtlib", "dot"]
PARADIGMS = {"lp": "mip", "asp": "asp", "smtlib": "smt"}
"""For each of these languages, the solver whose translation is written."""


def export(
    model: Model,
    *,
    to: Language,
    solver: SolverChoice = "sat",
    time_limit: float | None = None,
    over: Over = None,
    optimal: bool | None = None,
) -> str:
    """The text of a file with the same solutions, or of the constraint graph. Raises `TimeoutError` at the time limit.

    `optimal=True` finds the best objective first and requires it; `optimal=False` drops the objective.
    """
    if to not in get_args(Language):
        raise InputError(f"cannot export to {to!r:.40}; choose from {', '.join(get_args(Language))}")
    chosen = as_solver(solver)
    if to in ("dimacs", "minizinc"):
        if chosen.translation != "clauses":
            raise InputError(f"export takes the sat solver's options, such as sat:amo=ladder, and not {chosen.label}")
    elif chosen.label not in ("sat", PARADIGMS.get(to)):
        raise InputError(f"the export to {to} has no options, so it does not take the solver {chosen.label}")
    if over is not None and to in ("lp", "dot"):
        raise InputError(f"the export to {to} cannot say which variables tell solutions apart, so it takes no `over`")
    if to == "dot":
        if optimal is not None:
            raise InputError("the export to dot draws the model as it is, so it takes no `optimal`")
        return dot(require_model(model))
    session, (model, names) = Session(Auto(), time_limit), projection(require_model(model), over)
    remarks = [f"The model {model.name}, exported by cp-queens {__version__}"]
    if model.objective is not None and (optimal is not None or to == "dimacs"):
        remarks.append("Only the best solutions are allowed." if optimal else "The objective is left out.")
        model = session.satisfaction_model(model, optimal)
    if to == "minizinc":
        return "".join(minizinc(model, session.deadline, remarks, names))
    if to == "dimacs":
        return "".join(dimacs(cast(Sat, chosen).encode_as_lowered(model, session.deadline), remarks, names))
    return _statements(cast(LibrarySolver, as_solver(PARADIGMS[to])), model, session.deadline, remarks, names)


def _statements(
    solver: LibrarySolver, model: Model, deadline: Deadline, remarks: Sequence[str], names: Sequence[str] | None
) -> str:
    """A paradigm's translation, with the user's words in a comment above each part."""
    solver.admit(model)
    translation = (solver.file_writer or solver.writer)(model, deadline.check, simplify=False)

    def words(subject: Declaration | Constraint | None) -> list[str]:
        if not isinstance(subject, Declaration):
            return [aim(model) if subject is None else model.describe(subject)]
        identifier = translation.identifiers[subject]
        labels = [f"in {identifier}, {i} is {label}" for i, label in enumerate(spelled(subject.labels or ()))]
        renamed = [] if identifier == subject.name else [f"its name here is {identifier}"]
        return [declared(subject), *renamed, *labels]

    shown = variables_of(model, list(model.declarations) if names is None else names)
    lines = translation.file(lambda subject: list(map(one_line, words(subject))), list(map(one_line, remarks)), shown)
    return "".join(f"{line}\n" for line in lines)
