"""Optimisation by bisection, for a solver that can only say whether a solution is at most so costly."""

from collections.abc import Callable, Iterator

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cubes import ValueTuple

FIRST_BUDGET = 1000
"""How many conflicts a question may take at first."""

Question = Callable[[int, int], ValueTuple | None]
"""A function of a target and a budget of conflicts. It gives a solution that costs at most the target, or None."""


class OutOfBudget(Exception):
    """A question was not answered within its budget of conflicts."""


def bisect_cost(
    cost_of: Callable[[ValueTuple], int], first: ValueTuple, ask: Question, deadline: Deadline
) -> Iterator[ValueTuple]:
    """Yield the first solution, and then ever better ones. Each target is half way to the known bound.

    A target just below the optimum is the hardest to refute, and must not hold up better solutions. So each
    question has a budget. If the budget runs out, the next target is nearer to the best cost; and after the nearest,
    the search starts again from the bound, with twice the budget.
    """
    progress = deadline.progress
    assert progress.bound is not None
    yield first
    best, budget = cost_of(first), FIRST_BUDGET
    bound = lowest_target = progress.bound
    while True:
        if progress.incumbent is not None:
            best = min(best, progress.incumbent.cost)
        if bound >= best:
            return
        if lowest_target >= best:
            lowest_target, budget = bound, 2 * budget
        target = (lowest_target + best - 1) // 2
        try:
            row = ask(target, budget * (4 if target == best - 1 else 1))
        except OutOfBudget:
            lowest_target = target + 1
            continue
        if row is None:
            bound = lowest_target = progress.bound = target + 1
        else:
            yield row
            if (best := cost_of(row)) > target:
                raise RuntimeError(f"the solver was asked for a cost of at most {target}, and gave {best}")
