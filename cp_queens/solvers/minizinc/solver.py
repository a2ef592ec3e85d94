"""Any solver that MiniZinc knows. The model goes to the `minizinc` program as the text that `export` writes."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.found import Values
from cp_queens.solvers.minizinc.run import Unfinished, run
from cp_queens.solvers.options import validate
from cp_queens.solvers.outside import OutsideSolver

MAX_REPEATS = 2000
"""A projection starts again after this many solutions in a row that show nothing new."""


@dataclass(frozen=True)
class MiniZinc(OutsideSolver):
    """Any solver that MiniZinc knows."""

    name = "minizinc"
    solver: str = field(default="gecode", metadata={"help": "a name from `minizinc --solvers`, or a .msc file"})

    def __post_init__(self) -> None:
        validate(self)

    def solve(self, model: Model, deadline: Deadline) -> Values | None:
        found = list(run(self.solver, model, deadline, every=False))  # the statistics come after the solution
        return found[0].flat if found else None

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        """List whole solutions. If they stop being new, or the solver ends early, forbid the known ones and go on."""
        shown, seen = variables_of(model, names), set[Values]()
        while True:
            known, repeats = len(seen), 0
            rest = model.given(~Table(shown, seen)) if seen else model
            try:
                with closing(run(self.solver, rest, deadline, every=True)) as found:
                    for solution in found:
                        if (key := solution.project(names).flat) not in seen:
                            seen.add(key)
                            repeats = 0
                            yield solution.flat
                        elif (repeats := repeats + 1) > MAX_REPEATS + len(seen):
                            break
                    else:
                        return
            except Unfinished:
                if len(seen) == known:
                    raise

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        best, deadline.progress.bound = None, Bounds(outer_interval)[model.cost][0]
        with closing(run(self.solver, model, deadline, every=True)) as found:
            for solution in found:
                if best is None or solution[model.cost] < best:
                    best = solution[model.cost]
                    yield solution.flat
