"""The solver that counts by a diagram. Numba is slow to import, so that waits until a model is counted."""

import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import SolutionSet, Solver
from cp_queens.solvers.cubes import Cube, ValueTuple
from cp_queens.solvers.limits import require_short_all_different
from cp_queens.solvers.options import SIMPLIFY, validate

if TYPE_CHECKING:
    from cp_queens.solvers.diagram.building import Builder

MAX_VARIABLES, MAX_ALL_DIFFERENT = 250_000, 300


@dataclass(frozen=True)
class Diagram(Solver):
    """Dynamic programming over layers of states, which counts solutions without listing them."""

    name = "diagram"
    memory: int = field(default=1500, metadata={"help": "the most megabytes for its layers"})
    symmetry: bool = field(default=True, metadata={"help": "in a count, merge states that a symmetry makes equal"})
    simplify: bool = field(default=True, metadata=SIMPLIFY)
    states_per_solution: int = field(default=0, repr=False)
    """If this is set, it gives up where a search that lists one solution in the time of so many states is quicker."""
    is_checked: bool = field(default=False, repr=False)
    """Whether even a narrow layer is searched for symmetry, so that tiny models test that code."""

    needs_tables = True
    translation = "layers"

    def __post_init__(self) -> None:
        validate(self)

    def admit(self, model: Model) -> None:
        if (size := len(model.variables)) > MAX_VARIABLES:
            raise LimitError(f"it has {size:,} variables, and the limit is {MAX_VARIABLES:,}")
        require_short_all_different(model, MAX_ALL_DIFFERENT)

    def plain(self) -> Solver:
        return replace(self, symmetry=False)

    def checked(self, tally: Counter[str]) -> Solver:
        return replace(self, is_checked=True)

    def shortcuts(self, task: str, stats: Mapping[str, object]) -> list[str]:
        return ["symmetry"] if stats.get("symmetry") else []

    def for_counting(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> Solver:
        return replace(self, states_per_solution=0)

    def cubes(self, model: Model, deadline: Deadline) -> Sequence[Cube]:
        """To split a model would keep states from merging."""
        return [Cube(())]

    def builder(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> "Builder":
        self.admit(model)
        with deadline.timing("loading"):
            from cp_queens.runtime.memory import free_megabytes
            from cp_queens.solvers.diagram.building import SYMMETRY_WIDTH, Builder

            megabytes = min(self.memory, int(free_megabytes() * 0.8))
        symmetry_width = math.inf if not self.symmetry else 0 if self.is_checked else SYMMETRY_WIDTH
        return Builder(
            model,
            names,
            deadline,
            simplify=self.simplify,
            megabytes=megabytes,
            symmetry_width=symmetry_width,
            states_per_solution=self.states_per_solution,
        )

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        yield self.builder(model, None, deadline).count()

    def count_over(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[int]:
        yield self.builder(model, names, deadline).count()

    def diagram(self, model: Model, names: Sequence[str] | None, deadline: Deadline) -> SolutionSet:
        return self.builder(model, names, deadline).diagram()

    def solutions(self, model: Model, deadline: Deadline) -> Iterator[ValueTuple]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterator[ValueTuple]:
        diagram, first = self.diagram(model, names, deadline), 0
        while first < diagram.count:
            end = min(first + min(first + 1, diagram.batch), diagram.count)
            yield from diagram.solutions(range(first, end))
            first = end

    def sample(self, model: Model, seed: int, deadline: Deadline) -> ValueTuple | None:
        diagram = self.diagram(model, None, deadline)
        return diagram.solutions([random.Random(seed).randrange(diagram.count)])[0] if diagram.count else None

    def improve(self, model: Model, deadline: Deadline) -> Iterator[ValueTuple]:
        assert model.cost is not None
        return self.incremental(model).bisect(deadline, model.cost)
