"""Optimisation on one engine that keeps what it has learnt. Each target for the cost is an assumption."""

from collections.abc import Iterator

from cp_queens.modelling.model import Model
from cp_queens.solvers.bisection import bisect_cost
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.running.statistics import Statistics
from cp_queens.solvers.sat.engine import Engine


def minimise(model: Model, engine: Engine, statistics: Statistics) -> Iterator[ValueTuple]:
    encoding, cost = engine.encoding, engine.encoding.flat.cost
    assert cost is not None

    def ask(target: int, budget: int) -> ValueTuple | None:
        low_enough = encoding.sufficient(cost <= target)
        engine.add_new_clauses()
        statistics.values.update(variables=encoding.cnf.variables, clauses=len(encoding.cnf.clauses))
        row = engine.solve([low_enough], budget)
        encoding.cnf.add(-low_enough if row is None else low_enough)
        return row

    statistics.bound = encoding.flat.bounds[cost][0]
    if (first := engine.follow(model.hint) or engine.solve()) is not None:
        yield from bisect_cost(model, first, ask, statistics)
