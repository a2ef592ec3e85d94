"""The solver that learns. Numba is slow to import, so that waits until a model is solved."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled import limits
from cp_queens.solvers.compiled.solver import Compiled
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.cubes import Cube, variables_of
from cp_queens.solvers.found import Found
from cp_queens.solvers.incremental import Incremental
from cp_queens.solvers.lcg.session import LcgSession
from cp_queens.solvers.lcg.settings import Settings, TooWideError, Use
from cp_queens.solvers.options import SIMPLIFY, validate

if TYPE_CHECKING:
    from cp_queens.solvers.lcg.learner import Learner


@dataclass(frozen=True)
class Lcg(Solver):
    """Lazy clause generation: the engine of `compiled`, which learns a clause from each conflict."""

    name = "lcg"
    search: Literal["free", "model", "activity"] = field(
        default="free", metadata={"help": "free lets the model's branch and activity take turns at each restart"}
    )
    restarts: bool = field(default=True, metadata={"help": "start again now and then, with all that was learned"})
    cores: bool = field(default=True, metadata={"help": "if the objective is a sum, also raise its bound by cores"})
    neighbourhoods: bool = field(
        default=True, metadata={"help": "also look for better solutions by changing a part of the best one"}
    )
    simplify: bool = field(default=True, metadata=SIMPLIFY)
    check: bool = field(default=False, metadata={"help": "test each explanation by brute force, which is slow"})
    seed: int = field(default=0, repr=False)
    may_compile: bool = field(default=True, repr=False)
    """If not, the solver refuses a model whose kernels are not in the cache."""
    tally: Counter[str] | None = field(default=None, repr=False, compare=False)

    releases_gil = True
    needs_tables = True

    def __post_init__(self) -> None:
        validate(self)

    def checked(self, tally: Counter[str]) -> Solver:
        return replace(self, check=True, tally=tally)

    def with_seed(self, seed: int) -> Solver:
        return replace(self, seed=seed)

    def shortcuts(self, task: str, stats: Mapping[str, Any]) -> list[str]:
        # This is no shortcut, but without the note the time of `compiled` would be taken for this solver's.
        return ["fell back to compiled"] if "no_learning_because" in stats else []

    def admit(self, model: Model) -> None:
        limits.admit(model)

    def learner(
        self, model: Model, use: Use, deadline: Deadline, names: Sequence[str] | None = None, seed: int | None = None
    ) -> "Learner | None":
        """The model in the engine; or None if its numbers are too large for atoms. It then goes without learning."""
        with deadline.timing("loading"):
            from cp_queens.solvers import jit
            from cp_queens.solvers.lcg.learner import Learner
        options = self.search, self.restarts, self.cores, self.neighbourhoods, self.simplify, self.check, self.tally
        settings = Settings(use, *options, self.seed if seed is None else seed, seed)
        shown = model.variables if names is None else variables_of(model, names)
        try:
            with jit.compiling(self.may_compile):
                return Learner(model, shown, settings, deadline)
        except TooWideError as reason:
            if not self.may_compile:
                raise
            deadline.stats["no_learning_because"] = str(reason)
            return None

    @property
    def _without_learning(self) -> Compiled:
        return Compiled(engine="general", simplify=self.simplify)

    def solutions(self, model: Model, deadline: Deadline) -> Iterable[Found]:
        return self.project(model, list(model.declarations), deadline)

    def project(self, model: Model, names: Sequence[str], deadline: Deadline) -> Iterable[Found]:
        learner = self.learner(model, "list", deadline, names)
        return learner.solutions() if learner else self._without_learning.project(model, names, deadline)

    def solve(self, model: Model, deadline: Deadline) -> Found | None:
        learner = self.learner(model, "solve", deadline)
        return learner.one() if learner else self._without_learning.solve(model, deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Found | None:
        learner = self.learner(model, "solve", deadline, seed=seed)
        return learner.one() if learner else self._without_learning.sample(model, seed, deadline)

    def improve(self, model: Model, deadline: Deadline) -> Iterable[Found]:
        learner = self.learner(model, "solve", deadline)
        return learner.improving() if learner else self._without_learning.improve(model, deadline)

    def count(self, model: Model, deadline: Deadline) -> Iterator[int]:
        learner = self.learner(model, "count", deadline)
        return learner.counts() if learner else self._without_learning.count(model, deadline)

    def count_cubes(self, model: Model, cubes: Sequence[Cube], deadline: Deadline) -> Iterator[int | None]:
        """The pins of a cube are assumptions, so each cube has the clauses that the earlier ones have learned."""
        if any(cube.excluded for cube in cubes) or not (learner := self.learner(model, "count", deadline)):
            yield from super().count_cubes(model, cubes, deadline)
            return
        for cube in cubes:
            yield from learner.counts(cube.pins)
            yield None

    def incremental(self, model: Model) -> Incremental:
        return LcgSession(self, model)
