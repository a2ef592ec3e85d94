"""Any SAT solver program that reads DIMACS. The program runs once for each question about the formula."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.programs import Workspace
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.dimacs.competition import read_answer
from cp_queens.solvers.found import SolverError, Values
from cp_queens.solvers.options import SIMPLIFY, validate
from cp_queens.solvers.outside import OutsideSolver, accepted, workspace_until
from cp_queens.solvers.sat.cnf import AmoFunction, AmoName
from cp_queens.solvers.sat.dimacs import formula
from cp_queens.solvers.sat.encoding import Encoding
from cp_queens.solvers.sat.integers import EncodingName
from cp_queens.solvers.sat.solver import Sat


@dataclass(frozen=True)
class Dimacs(OutsideSolver):
    """Any SAT solver program that reads DIMACS."""

    name = "dimacs"
    command: str = field(default="cadical", metadata={"help": "the program and its arguments; a file name is added"})
    encoding: EncodingName = field(default="auto", metadata={"help": "how integers become literals, as in sat"})
    amo: AmoName | AmoFunction = field(default="auto", metadata={"help": "at-most-one encoding, as in sat"})
    implied: bool = field(default=True, metadata={"help": 'add "each value is taken" to a permutation'})
    simplify: bool = field(default=True, metadata=SIMPLIFY)

    def __post_init__(self) -> None:
        validate(self)
        split_command(self.command)

    @property
    def sat(self) -> Sat:
        """The solver that makes the clauses."""
        return Sat(encoding=self.encoding, amo=self.amo, implied=self.implied, simplify=self.simplify)

    def admit(self, model: Model) -> None:
        self.sat.admit(model)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[Values]:
        """Solve, forbid what was found with a blocking clause on the named variables, and solve again."""
        shown, seen = variables_of(model, names), set[Values]()
        with workspace_until(deadline) as space:
            file = _Formula(self, model, space, deadline)
            while (solution := file.solve()) is not None:
                if (key := solution.project(names).flat) in seen:
                    raise SolverError(f"{self.label} gave {solution} again, although a clause forbids it")
                seen.add(key)
                yield solution.flat
                file.add([file.encoding.blocking(shown, solution.flat)])

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self.incremental(model).bisect(deadline, model.cost)  # type: ignore[arg-type]


class _Formula:
    """The clauses of a model, as the text that the program reads."""

    def __init__(self, solver: Dimacs, model: Model, space: Workspace, deadline: Deadline) -> None:
        self._solver, self._model, self._space, self._deadline = solver, model, space, deadline
        self.encoding: Encoding = solver.sat.encode(model, deadline)
        self._lines: list[str] = []
        self.add(self.encoding.cnf.clauses)

    def add(self, clauses: Sequence[Sequence[int]]) -> None:
        with self._deadline.timing("translation"):
            _, *lines = formula(0, clauses)
            self._lines += lines

    def solve(self) -> Solution | None:
        variables, label = self.encoding.cnf.variables, self._solver.label
        with self._deadline.timing("translation"):
            path = self._space.write("formula.cnf", f"p cnf {variables} {len(self._lines)}\n{''.join(self._lines)}")
        self._deadline.stats.tally(calls=1)
        advice = "install it, or give its path, as in dimacs:command=PATH"
        with self._space.run([*split_command(self._solver.command), path], advice) as program:
            literals = read_answer(program, label, variables)
        return None if literals is None else accepted(self._model, self.encoding.decode(literals), label)


def split_command(command: str) -> list[str]:
    """The path of a program may have spaces. With arguments, such a path needs quotes."""
    if shutil.which(command):
        return [command]
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"dimacs: cannot read the command {command!r}: {str(error).lower()}") from None
    if not words:
        raise InputError("dimacs: the command is empty")
    return words
