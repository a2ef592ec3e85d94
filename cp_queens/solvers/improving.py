"""Turns what a library reports while it optimises into what `Solver.improve` must yield."""

from collections.abc import Iterable, Iterator

from cp_queens.modelling.model import Model
from cp_queens.solvers.cubes import ValueTuple


def ever_better(model: Model, rows: Iterable[ValueTuple]) -> Iterator[ValueTuple]:
    """A helper that is defined in one direction can overstate a cost. So a library's next row may be no better."""
    assert model.cost is not None
    best = None
    for row in rows:
        cost = model.solution(row)[model.cost]
        if best is None or cost < best:
            best = cost
            yield row
