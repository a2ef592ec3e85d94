"""Many questions about one model: add constraints, solve under assumptions, and learn which assumptions clash."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from cp_queens.flat.bounds import Bounds
from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.bisection import bisect_cost
from cp_queens.solvers.cubes import ValueTuple


class Incremental:
    """This default asks the solver anew each time. A subclass translates once, and keeps what it learns.

    A session leaves out the model's objective. A question brings its own cost, which must always be defined.
    """

    def __init__(self, solver: Any, model: Model) -> None:
        self.solver, self.model = solver, model.without_objective().copy()
        self.core: list[int] = []
        """After an answer without a solution: the places of some assumptions that have none together."""

    def add(self, *constraints: Constraint) -> None:
        """They hold in all later questions."""
        self.model.add(*constraints)

    def solve(self, deadline: Deadline, assumptions: Sequence[Constraint] = (), budget: float = math.inf) -> Any:
        """A solution in which the assumptions hold, or None. It may raise `OutOfBudget` after `budget` conflicts."""
        self.core = list(range(len(assumptions)))
        return self.solver.solve(self.model.given(assumptions), deadline)

    def improve(self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()) -> Iterator[Any]:
        """Ever better solutions in which the assumptions hold. The last is optimal."""
        self.core = list(range(len(assumptions)))
        (asked := self.model.given(assumptions)).minimize(cost)
        yield from self.solver.improve(asked, deadline)

    def bisect(
        self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()
    ) -> Iterator[ValueTuple]:
        """`improve` for a solver that can only `solve`."""
        deadline.progress.bound = Bounds(outer_interval)[cost][0]
        if (first := self.solve(deadline, assumptions)) is not None:
            yield from bisect_cost(
                lambda row: self.model.solution(row)[cost],
                first,
                lambda target, budget: self.solve(deadline, [*assumptions, cost <= target], budget),
                deadline,
            )

    def close(self) -> None:
        """Free what the solver holds."""
