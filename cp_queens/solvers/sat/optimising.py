"""Optimisation by bisection, on one engine that keeps what it has learnt."""

from collections.abc import Iterator

from cp_queens.modelling.model import Model
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.running.statistics import Statistics
from cp_queens.solvers.sat.engine import Engine, OutOfBudget

FIRST_BUDGET = 1000
"""How many conflicts a question may take at first."""


def bisect_cost(model: Model, engine: Engine, statistics: Statistics) -> Iterator[ValueTuple]:
    """Yield ever better solutions. Each step assumes that the cost is at most a target, half way to the bound.

    A target just below the optimum is the hardest to refute, and must not hold up better solutions. So each
    question has a budget. If the budget runs out, the next target is nearer to the best cost; and after the nearest,
    the search starts again from the bound, with twice the budget.
    """
    encoding, cost = engine.encoding, engine.encoding.flat.cost
    assert cost is not None
    bound = statistics.bound = encoding.flat.bounds[cost][0]
    if (row := engine.follow(model.hint) or engine.solve()) is None:
        return
    yield row
    best, lowest_target, budget = model.solution(row)[model.cost], bound, FIRST_BUDGET
    while bound < best:
        if lowest_target >= best:
            lowest_target, budget = bound, 2 * budget
        target = (lowest_target + best - 1) // 2
        low_enough = encoding.sufficient(cost <= target)
        engine.add_new_clauses()
        statistics.values.update(variables=encoding.cnf.variables, clauses=len(encoding.cnf.clauses))
        try:
            row = engine.solve([low_enough], budget * (4 if target == best - 1 else 1))
        except OutOfBudget:
            lowest_target = target + 1
            continue
        if row is None:
            bound = lowest_target = statistics.bound = target + 1
            encoding.cnf.add(-low_enough)
        else:
            yield row
            best = model.solution(row)[model.cost]
            encoding.cnf.add(low_enough)
