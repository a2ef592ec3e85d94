"""What the solvers that run an outside program share. They trust nothing that the program prints."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.modelling.solution import Solution
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.programs import Workspace
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Cube, prefix_cubes
from cp_queens.solvers.found import Found, SolverError, Values


class OutsideSolver(Solver):
    needs_tables = True

    def solutions(self, model: Model, deadline: Deadline) -> Iterable[Found]:
        return self.project(model, list(model.declarations), deadline)

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        """Few, because each one has its own translation and starts the program again."""
        return prefix_cubes(model, list(model.declarations), deadline, wanted=4 * (os.cpu_count() or 1))


@contextmanager
def workspace_until(deadline: Deadline) -> Iterator[Workspace]:
    with ExitStack() as stack:
        with deadline.timing("loading"):
            import psutil  # noqa: F401

            space = stack.enter_context(Workspace(deadline.check))
        yield space


def accepted(model: Model, values: Values, program: str) -> Solution:
    """The oracle judges every solution here, even one that is only counted."""
    solution = model.solution(values)
    if reason := fault(model, solution):
        raise SolverError(f"{program} gave {solution}, which {reason}")
    return solution
