"""Many questions about one model: add constraints, solve under assumptions, and learn which assumptions clash."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.bisection import bisect_cost
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.found import Found, as_solution


class Answering(Protocol):
    """The part of a solver that a session needs."""

    def solve(self, model: Model, deadline: Deadline) -> Found | None: ...

    def improve(self, model: Model, deadline: Deadline) -> Iterable[Found]: ...


class Incremental:
    """A session with one solver. This class asks anew each time; a subclass translates once, and keeps what it learns.

    A session leaves out the model's objective. A question brings its own cost, which must always be defined.
    """

    def __init__(self, solver: Answering, model: Model) -> None:
        self.solver: Any = solver
        """A subclass calls methods that only its own kind of solver has."""
        self.model = model.without_objective().copy()
        self.core: list[int] = []
        """After an answer without a solution: the places of some assumptions that have none together."""

    def add(self, *constraints: Constraint) -> None:
        """Add constraints that hold in all later questions."""
        self.model.add(*constraints)

    def solve(
        self, deadline: Deadline, assumptions: Sequence[Constraint] = (), budget: float = math.inf
    ) -> ValueTuple | None:
        """A solution in which the assumptions hold, or None. It may raise `OutOfBudget` after `budget` conflicts."""
        self.core = list(range(len(assumptions)))
        found = self.solver.solve(self.model.given(assumptions), deadline)
        return None if found is None else as_solution(self.model, found).flat

    def improve(
        self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()
    ) -> Iterator[ValueTuple]:
        """Ever better solutions in which the assumptions hold. The last is optimal."""
        self.core = list(range(len(assumptions)))
        (asked := self.model.given(assumptions)).minimize(cost)
        for found in self.solver.improve(asked, deadline):
            yield as_solution(self.model, found).flat

    def bisect(
        self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()
    ) -> Iterator[ValueTuple]:
        """`improve` for a solver that can only `solve`."""
        deadline.progress.bound = Bounds(outer_interval)[cost][0]

        def cost_of(row: ValueTuple) -> int:
            return int(self.model.solution(row)[cost])

        def solve_within(target: int, budget: int) -> ValueTuple | None:
            return self.solve(deadline, [*assumptions, cost <= target], budget)

        if (first := self.solve(deadline, assumptions)) is not None:
            yield from bisect_cost(cost_of, first, solve_within, deadline)

    def close(self) -> None:
        """Free what the solver holds."""
