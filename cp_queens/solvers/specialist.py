"""What the solvers for one structure share. They search the structure alone, and the oracle judges what they find."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Generic, NoReturn, Protocol, TypeVar

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import fault
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.runtime.progress import Proposal
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.improving import paced
from cp_queens.solvers.options import validate
from cp_queens.structure.definitions import Definitions


class Structure(Protocol):
    definitions: Definitions
    size: int
    """The number of tasks or nodes."""


Found = TypeVar("Found", bound=Structure)
Plan = Mapping[Variable, int]
"""Values for the variables of the structure. The rest of the model may forbid them."""


@dataclass(frozen=True)
class Specialist(Solver, Generic[Found]):
    complete = False
    seed: int = field(default=0, metadata={"help": "another seed makes other random choices"})
    may_compile: bool = field(default=True, repr=False)
    """If not, the solver refuses a model whose kernels are not in the cache."""

    def __post_init__(self) -> None:
        validate(self)

    def find(self, model: Model, deadline: Deadline) -> Found:
        """The structure. Raises `LimitError`, which says what is missing."""
        raise NotImplementedError

    def plans(self, structure: Found, deadline: Deadline) -> Iterator[Plan | None]:
        """Search for a moment at a time. After each, yield the best plan if it is new, and otherwise None."""
        raise NotImplementedError

    def with_seed(self, seed: int) -> Solver:
        return replace(self, seed=seed % 2**64)

    def solutions(self, model: Model, deadline: Deadline) -> NoReturn:
        raise LimitError("it only looks for good solutions of a model with an objective, and cannot list or count")

    def solve(self, model: Model, deadline: Deadline) -> NoReturn:
        raise LimitError("the model has no objective")

    def sample(self, model: Model, seed: int, deadline: Deadline) -> NoReturn:
        self.solve(model, deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterator[ValueTuple]:
        """A plan that breaks a constraint becomes the `proposal` of the run, which `lcg` may repair."""
        with deadline.timing("translation"), no_collections():
            structure = self.find(model, deadline)
        best, broken, progress = None, None, deadline.progress
        for plan in paced(self.plans(structure, deadline)):
            solution = model.solution(structure.definitions.completed(plan))
            if broken := fault(model, solution):
                progress.proposal = Proposal({x.index: value for x, value in plan.items()})
                continue
            progress.proposal = None
            if best is None or solution[model.cost] < best:
                best, progress.checked = solution[model.cost], solution.flat
                yield solution.flat
        if best is None:
            raise GaveUp(f"{self.name} keeps only a part of the model, and its best plan {broken}")
        raise GaveUp(f"{self.name} found no better solution, and it cannot prove that this one is the best")
