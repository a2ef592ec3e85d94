"""The solver that hands the clauses of `sat` to a model counter."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import NoReturn

from cp_queens.modelling.errors import LimitError, NotInstalledError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Cube
from cp_queens.solvers.driver.process import engine_process
from cp_queens.solvers.found import Found
from cp_queens.solvers.options import SIMPLIFY, validate
from cp_queens.solvers.sat.integers import EncodingName
from cp_queens.solvers.sat.solver import Sat


@dataclass(frozen=True)
class Ganak(Solver):
    """An exact model counter for the clauses of sat. It cannot list solutions."""

    name = "ganak"
    encoding: EncodingName = field(default="auto", metadata={"help": "how integers become literals, as in sat"})
    simplify: bool = field(default=True, metadata=SIMPLIFY)

    can_list = False
    needs_tables = True

    def __post_init__(self) -> None:
        validate(self)

    @property
    def sat(self) -> Sat:
        """It makes the clauses. It also finds one solution or the best, which Ganak cannot do."""
        return Sat(encoding=self.encoding, simplify=self.simplify)

    def admit(self, model: Model) -> None:
        if find_spec("pyganak") is None:
            raise NotInstalledError("ganak needs pyganak: in the project's folder, pip install '.[ganak]'")
        self.sat.admit(model)

    def shortcuts(self, task: str, stats: Mapping[str, object]) -> list[str]:
        return ["sat in place of Ganak"] if task == "solve" else []

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        return self.count_over(model, list(model.declarations), deadline)

    def count_over(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[int]:
        encoding = self.sat.encode(model, deadline)
        shown = [literal for literal, (x, _) in encoding.meanings.items() if x.declaration.name in names]
        with engine_process("cp_queens.solvers.ganak.engine:Engine", deadline) as process:
            replies = list(process.ask(deadline, "count", encoding.cnf.variables, encoding.cnf.clauses, shown))
        yield from (count for _, count in replies)

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        """To split a model would keep Ganak from using one count of a part again."""
        return [Cube(())]

    def solutions(self, model: Model, deadline: Deadline) -> NoReturn:
        raise LimitError("it counts solutions, and cannot list them")

    def solve(self, model: Model, deadline: Deadline) -> Found | None:
        found: Found | None = self.sat.solve(model, deadline)
        return found

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Found | None:
        return self.sat.sample(model, seed, deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterable[Found]:
        return self.sat.improve(model, deadline)
