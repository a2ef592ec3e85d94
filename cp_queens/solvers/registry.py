"""Solvers by name. A new solver takes one module, and one entry here."""

import re
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Protocol

from cp_queens.inputs.minizinc.notation import HELPER
from cp_queens.modelling.errors import InputError, LimitError, TableLimitError
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import parse_value
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.limits import ClauseLimitError
from cp_queens.solvers.user_solver import UserSolver, unwrapped


class OwnSolver(Protocol):
    """The method that a user's solver needs. It need not inherit from `Solver`."""

    def solutions(self, model: Model, deadline: Deadline, /) -> object: ...


SolverChoice = str | OwnSolver | type[OwnSolver]
"""A name with options, such as "sat:amo=ladder"; or a solver, or its class."""


class Registry(Mapping[str, type[Solver]]):
    """The class of each solver. It is imported from the folder of the solver's name when it is first asked for."""

    def __init__(self, **classes: str) -> None:
        self._classes = classes

    def __getitem__(self, name: str) -> type[Solver]:
        kind = self._classes[name]
        return getattr(import_module(f"cp_queens.solvers.{name}.solver"), kind)  # type: ignore[no-any-return]

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    def __len__(self) -> int:
        return len(self._classes)


SOLVERS = Registry(
    cpsat="CpSat",
    sat="Sat",
    backtrack="Backtrack",
    compiled="Compiled",
    lcg="Lcg",
    local="Local",
    tabu="Tabu",
    pyvrp="PyVrp",
    diagram="Diagram",
    auto="Auto",
    mip="Mip",
    asp="Asp",
    smt="Smt",
    minizinc="MiniZinc",
    dimacs="Dimacs",
    cdcl="Cdcl",
    ganak="Ganak",
)
GENERAL = ("cpsat", "sat", "backtrack", "compiled", "lcg", "local")
"""The solvers that we recommend and verify by default. The others are for comparing paradigms, or for teaching."""


def is_built_in(solver: object) -> bool:
    name = getattr(solver, "name", None)
    return isinstance(name, str) and type(solver) is SOLVERS.get(name)


def as_solver(solver: SolverChoice) -> Solver:
    """A name with options, one of our solvers, or a user's own."""
    if isinstance(solver, str):
        return _parse(solver)
    if isinstance(solver, type):
        solver = solver()
    if isinstance(solver, Solver) and (type(solver) is UserSolver or is_built_in(solver)):
        return solver
    return UserSolver(solver)


def one_thread(solver: SolverChoice) -> Solver:
    """The default solver takes turns in a run whose time must be fair. Any other solver stays as it is."""
    chosen = as_solver(solver)
    return chosen.plain() if chosen.delegates else chosen


def _parse(text: str) -> Solver:
    name, _, tail = (part.strip() for part in text.partition(":"))
    if name not in SOLVERS:
        raise InputError(f"unknown solver {name!r}; choose from {', '.join(SOLVERS)}")
    options: dict[str, object] = {}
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
        for rival in (SOLVERS[name]() for name in GENERAL if not isinstance(unwrapped(solver), SOLVERS[name]))
        if not (solver.delegates and rival.complete)  # those have been tried
        and not (isinstance(reason, TableLimitError) and rival.needs_tables)
        and not (isinstance(reason, ClauseLimitError) and rival.translation == "clauses")
        and admits(rival, model)
    ]
    advice = ", ".join(rival.name + ("" if rival.complete else " (for one solution)") for rival in able)
    cause = re.sub(rf"{HELPER}\d+_?", "(a helper)", str(reason))  # the user does not know MiniZinc's own names
    return LimitError(f"{solver.name} cannot do this: {cause}. " + (f"Try {advice}" if able else "No other solver can"))


def admits(solver: Solver, model: Model) -> bool:
    try:
        solver.admit(model)
    except LimitError:
        return False
    return True
