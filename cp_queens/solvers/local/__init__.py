"""Min-conflicts local search: one solution of a huge model."""

import random
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.model import Model
from cp_queens.solvers.contract import GaveUp, Solver, Values
from cp_queens.solvers.local.problem import Problem, require_fit
from cp_queens.solvers.options import validate
from cp_queens.solvers.running.deadline import Deadline

STEPS_PER_SLICE = 50_000


@dataclass(frozen=True)
class Local(Solver):
    """Min-conflicts local search: one solution of a huge AllDifferent model. It cannot count or refute."""

    name = "local"
    complete = False
    steps: int = field(default=20_000_000, metadata={"help": "how many repair moves to try before giving up"})

    def __post_init__(self) -> None:
        validate(self)

    def admit(self, model: Model) -> None:
        require_fit(model)

    def solutions(self, model: Model, deadline: Deadline) -> NoReturn:
        raise LimitError("local search finds one solution, and cannot list or count them")

    def solve(self, model: Model, deadline: Deadline) -> Values:
        return self.sample(model, 0, deadline)

    def sample(self, model: Model, seed: int, deadline: Deadline) -> Values:
        if not len(model.variables):
            raise LimitError("it needs a variable to search on")
        with deadline.timing("loading"):
            from cp_queens.solvers.local import kernel
            from cp_queens.solvers.running import jit
        with deadline.timing("translation"):
            problem = Problem(model, deadline)
        count, pooled = problem.count, problem.pool is not None
        values = problem.pool if pooled else np.zeros(count, dtype=np.int64)
        holder = np.zeros(problem.highest - problem.lowest + 1 if pooled else 0, dtype=np.int64)
        if pooled:
            holder[values - problem.lowest] = np.arange(len(values))
        rng = np.array([random.Random(seed).getrandbits(64) | 1], dtype=np.uint64)
        counters, load = np.zeros(3, dtype=np.int64), np.zeros(problem.cells, dtype=np.int32)
        suspects, listed = np.zeros(count, dtype=np.int64), np.zeros(count, dtype=bool)
        state = kernel.State(values, holder, problem.lowest, load, suspects, listed, rng, counters)
        arguments = problem.terms, problem.domains, state, STEPS_PER_SLICE
        jit.load(kernel.advance, deadline, *arguments)
        while counters[kernel.PLACED] < count or counters[kernel.SUSPECTS]:
            deadline.check()
            if counters[kernel.STEPS] > self.steps:
                raise GaveUp("local search gave up, and it cannot prove that there is no solution")
            kernel.advance(*arguments)
            deadline.stats["steps"] = int(counters[kernel.STEPS])
        return values[problem.rank].tolist()  # type: ignore[no-any-return]
