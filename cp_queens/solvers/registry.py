"""Solvers by name. A new solver takes one module, and one entry here."""

from typing import Any

from cp_queens.modelling.errors import InputError, LimitError, TableLimitError
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import parse_value
from cp_queens.solvers.auto import Auto
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.compiled import Compiled
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cpsat import CpSat
from cp_queens.solvers.local import Local
from cp_queens.solvers.running.user_solver import UserSolver
from cp_queens.solvers.sat import Sat

SOLVERS: dict[str, type[Solver]] = {kind.name: kind for kind in (CpSat, Sat, Backtrack, Compiled, Local, Auto)}


def as_solver(solver: Any) -> Solver:
    """A name with options, one of our solvers, or a user's own."""
    if isinstance(solver, str):
        return _parse(solver)
    if isinstance(solver, type):
        solver = solver()
    return solver if type(solver) in (*SOLVERS.values(), UserSolver) else UserSolver(solver)


def _parse(text: str) -> Solver:
    name, _, tail = (part.strip() for part in text.partition(":"))
    if name not in SOLVERS:
        raise InputError(f"unknown solver {name!r}; choose from {', '.join(SOLVERS)}")
    options: dict[str, Any] = {}
    for option in filter(str.strip, tail.split(",")):
        key, equals, value = (part.strip() for part in option.partition("="))
        if not equals:
            raise InputError(f"{name}: write the option {key!r} with a value, as in {name}:{key}=VALUE")
        if key in options and options[key] != parse_value(value):
            raise InputError(f"{name}: the option {key!r} is given twice, with different values")
        options[key] = parse_value(value)
    return SOLVERS[name].from_options(options)


def refusal(solver: Solver, model: Model, reason: LimitError) -> LimitError:
    """A solver's reason for refusing a model, with the solvers whose limits the model is within."""
    able = [
        rival
        for rival in (kind() for kind in SOLVERS.values() if not kind.delegates and kind.name != solver.name)
        if not (solver.delegates and rival.complete)  # those have been tried
        and not (isinstance(reason, TableLimitError) and rival.needs_tables)
        and _admits(rival, model)
    ]
    advice = ", ".join(rival.name + ("" if rival.complete else " (for one solution)") for rival in able)
    return LimitError(
        f"{solver.name} cannot do this: {reason}. " + (f"Try {advice}" if able else "No other solver can")
    )


def _admits(solver: Solver, model: Model) -> bool:
    try:
        solver.admit(model)
    except LimitError:
        return False
    return True
