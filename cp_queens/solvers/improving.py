"""Turns what a search reports while it optimises into what `Solver.improve` must yield."""

from collections.abc import Iterable, Iterator
from time import perf_counter
from typing import TypeVar

from cp_queens.modelling.model import Model
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.cubes import ValueTuple

T = TypeVar("T")
READERS_SHARE = 0.1
"""Of a quick run of solutions, the reader gets only so many that to check them takes this part of the time."""
LONGEST_WAIT = 0.5
"""Seconds. The reader may also be slow because it has paused the search."""


def ever_better(model: Model, rows: Iterable[ValueTuple]) -> Iterator[ValueTuple]:
    """A helper that is defined in one direction can overstate a cost. So a library's next row may be no better."""
    assert model.cost is not None
    best = None
    for row in rows:
        cost = model.solution(row)[model.cost]
        if best is None or cost < best:
            best = cost
            yield row


def paced(search: Iterable[T | None]) -> Iterator[T]:
    """The search yields often: a better solution, or None. The reader gets the first, the last, and some between."""
    unseen, due = None, 0.0
    try:
        for found in search:
            unseen = unseen if found is None else found
            if unseen is not None and (start := perf_counter()) >= due:
                latest, unseen = unseen, None
                yield latest
                due = start + min((perf_counter() - start) / READERS_SHARE, LONGEST_WAIT)
    except (TimeoutError, KeyboardInterrupt, GaveUp):
        if unseen is not None:
            yield unseen
        raise
    if unseen is not None:
        yield unseen
