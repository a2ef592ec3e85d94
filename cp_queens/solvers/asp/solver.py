"""Answer set programming, with clingo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.asp.translation import LogicProgram
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.driver.solver import LibrarySolver, LoadedModel


@dataclass(frozen=True)
class Asp(LibrarySolver):
    """Answer set programming, with clingo."""

    name = "asp"
    library = "clingo"
    engine_class = "cp_queens.solvers.asp.engine:Clingo"
    writer = LogicProgram
    strategy: Literal["bb", "usc"] = field(
        default="bb", metadata={"help": "how to optimise: by branch and bound, or by unsatisfiable cores"}
    )

    def enumerate(self, search: LoadedModel, shown: Sequence[Variable]) -> Iterator[ValueTuple]:
        """clingo lists and projects by itself, and need not remember the solutions."""
        return search.ask("enumerate")

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        with self.search(model, deadline, model.variables) as search:
            yield from search.ask("count")
