"""Solvers by name. A new solver takes one module, and one entry here."""

from typing import Any

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import parse_value
from cp_queens.solvers.auto import Auto
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.compiled import Compiled
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cpsat import CpSat
from cp_queens.solvers.local import Local
from cp_queens.solvers.options import typed_options
from cp_queens.solvers.running.guest import Guest
from cp_queens.solvers.sat import Sat

SOLVERS: dict[str, type[Solver]] = {kind.name: kind for kind in (CpSat, Sat, Backtrack, Compiled, Local, Auto)}


def as_solver(solver: Any) -> Solver:
    """A name with options, one of our solvers, or a user's own."""
    if isinstance(solver, str):
        return _parse(solver)
    if isinstance(solver, type):
        solver = solver()
    return solver if type(solver) in (*SOLVERS.values(), Guest) else Guest(solver)


def _parse(text: str) -> Solver:
    name, _, tail = (part.strip() for part in text.partition(":"))
    if name not in SOLVERS:
        raise InputError(f"unknown solver {name!r}; choose from {', '.join(SOLVERS)}")
    kind, options = SOLVERS[name], {}
    known = typed_options(kind)
    for option in filter(str.strip, tail.split(",")):
        key, equals, value = (part.strip() for part in option.partition("="))
        if kind is not CpSat and key not in known:
            raise InputError(f"{name} has no option {key!r}; its options are: {', '.join(known) or 'none'}")
        if not equals:
            raise InputError(f"{name}: write the option {key!r} with a value, as in {name}:{key}=VALUE")
        options[key] = parse_value(value)
    return CpSat(options) if kind is CpSat else kind(**options)


def refusal(solver: Solver, model: Model, reason: LimitError) -> LimitError:
    """A solver's reason for refusing a model, with the solvers whose limits the model is within."""
    rivals = [kind() for kind in SOLVERS.values() if kind is not Auto and kind.name != solver.name]
    able = [rival for rival in rivals if _admits(rival, model) and not (rival.complete and isinstance(solver, Auto))]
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
