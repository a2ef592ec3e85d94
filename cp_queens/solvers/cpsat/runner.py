"""Runs CP-SAT on a translation, in a thread that can be stopped."""

import math
from collections.abc import Generator, Mapping
from typing import Any

from ortools.sat.python import cp_model

from cp_queens.modelling.errors import InputError
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.relay import Relay
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.cubes import ValueTuple


def configured(parameters: Mapping[str, Any]) -> Any:
    solver: Any = cp_model.CpSolver()
    # Left to itself CP-SAT swallows Ctrl-C, and after that the next one kills Python outright.
    solver.parameters.catch_sigint_signal = False
    for name, value in parameters.items():
        if name.startswith("_") or callable(getattr(solver.parameters, name, len)):
            raise InputError(
                f"cpsat has no option {name!r}. Its options are the fields of CP-SAT's SatParameters, "
                "such as num_workers, linearization_level, search_branching and random_seed"
            )
        current = getattr(solver.parameters, name)
        members = getattr(type(current), "__members__", None)
        try:
            if hasattr(current, "extend"):  # a list, such as that of the subsolvers
                current.extend(value.split() if isinstance(value, str) else value)
                continue
            if members:
                value = members[value.upper()] if isinstance(value, str) else type(current)(value)
            setattr(solver.parameters, name, value)
        except (AttributeError, KeyError, TypeError, ValueError):
            wanted = f"one of {', '.join(members)}" if members else f"of type {type(current).__name__}"
            raise InputError(f"cpsat: {name} must be {wanted}, not {value!r}") from None
    return solver


def run(model: Any, size: int, parameters: Mapping[str, Any], deadline: Deadline) -> Generator[ValueTuple, None, None]:
    """Yield the first `size` values of each solution that CP-SAT reports. It ends only if the search did."""
    solver, relay = configured(parameters), Relay(optimising=model.has_objective())
    variables = [model.get_int_var_from_proto_index(index) for index in range(size)]

    def report(bound: float) -> None:
        if math.isfinite(bound):
            deadline.progress.bound = math.ceil(bound - 1e-6)

    if model.has_objective():
        solver.best_bound_callback = report

    class Callback(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self) -> None:
            if model.has_objective():
                report(self.best_objective_bound)
            relay.emit(tuple(map(self.value, variables)))
            if relay.closed:
                self.stop_search()

    def work() -> None:
        status = solver.solve(model, Callback())
        deadline.stats.tally(conflicts=solver.num_conflicts, branches=solver.num_branches)
        if status == cp_model.MODEL_INVALID:
            raise InputError(f"CP-SAT refuses these options: {solver.solution_info()}")
        if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            raise GaveUp("CP-SAT stopped at a limit set in its options")

    return relay.run(work, deadline, lambda thread: solver.stop_search())
