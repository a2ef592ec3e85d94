"""Min-conflicts local search. `search.py` takes any model, and `kernel.py` is a fast form for AllDifferent models."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NoReturn

import numpy as np

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.found import Values
from cp_queens.solvers.local.problem import Problem, fits
from cp_queens.solvers.local.search import MinConflicts
from cp_queens.solvers.options import validate

MAX_VARIABLES = 250_000
"""For the general search, which makes Python objects for each variable."""
STEPS_PER_SLICE = 50_000
NOT_FOUND = "local search gave up, and it cannot prove that there is no solution"
NOT_PROVED = "local search found no better solution, and it cannot prove that this one is the best"


@dataclass(frozen=True)
class Local(Solver):
    """Min-conflicts local search: one solution, or ever better ones. It cannot count, and proves nothing."""

    name = "local"
    complete = False
    steps: int = field(default=20_000_000, metadata={"help": "how many repair moves to try before giving up"})
    seed: int = field(default=0, metadata={"help": "another seed makes other random choices"})

    def __post_init__(self) -> None:
        validate(self)

    def with_seed(self, seed: int) -> Solver:
        return replace(self, seed=seed % 2**64)

    def admit(self, model: Model) -> None:
        if len(model.variables) > MAX_VARIABLES and not fits(model):
            raise LimitError(
                f"it has {len(model.variables):,} variables, and the limit is {MAX_VARIABLES:,}, except for a model "
                "with no objective and only AllDifferent over terms a*x + b and constraints on one variable"
            )

    def solutions(self, model: Model, deadline: Deadline) -> NoReturn:
        raise LimitError("local search finds one solution, and cannot list or count them")

    def solve(self, model: Model, deadline: Deadline) -> Values:
        return self.sample(model, self.seed, deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values:
        try:
            with deadline.timing("translation"):
                problem = Problem(model, deadline) if fits(model) else None
        except LimitError:
            if len(model.variables) > MAX_VARIABLES:
                raise
            problem = None
        return (
            _run_kernel(problem, seed, self.steps, deadline) if problem else next(self._search(model, seed, deadline))
        )

    def improve(self, model: Model, deadline: Deadline) -> Iterator[Values]:
        return self._search(model, self.seed, deadline)

    def _search(self, model: Model, seed: int, deadline: Deadline) -> Iterator[Values]:
        deadline.stats.update(engine="general", steps=0)
        with deadline.timing("translation"):
            search = MinConflicts(model, seed, deadline)
        reason = NOT_FOUND
        for values in search.solutions(self.steps):
            reason = NOT_PROVED
            yield values
        raise GaveUp(reason)


def _run_kernel(problem: Problem, seed: int, steps: int, deadline: Deadline) -> Values:
    deadline.stats.update(engine="kernel", steps=0)
    with deadline.timing("loading"):
        from cp_queens.solvers import jit
        from cp_queens.solvers.local import kernel
    count, pooled = problem.count, problem.pool is not None
    bits = random.Random(seed).getrandbits(64)
    values = np.random.default_rng(bits).permutation(problem.pool) if pooled else np.zeros(count, dtype=np.int64)
    holder = np.zeros(problem.highest - problem.lowest + 1 if pooled else 0, dtype=np.int64)
    if pooled:
        holder[values - problem.lowest] = np.arange(len(values))
    rng = jit.random_state(seed)
    counters, load = np.zeros(4, dtype=np.int64), np.zeros(problem.cells, dtype=np.int32)
    suspects, listed = np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool)
    state = kernel.KernelState(values, holder, problem.lowest, load, suspects, listed, rng, counters, problem.hints)
    arguments = problem.terms, problem.domains, state, STEPS_PER_SLICE
    jit.load(kernel.advance, deadline, *arguments)
    while counters[kernel.PLACED] < count or counters[kernel.SUSPECTS]:
        deadline.check()
        if counters[kernel.STEPS] > steps:
            raise GaveUp(NOT_FOUND)
        kernel.advance(*arguments)
        deadline.stats["steps"] = int(counters[kernel.STEPS])
    return values[problem.rank].tolist()  # type: ignore[no-any-return]
