"""What is known so far about the answer to a question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Incumbent(NamedTuple):
    """The best solution so far."""

    cost: int
    values: Sequence[int]


class Proposal(NamedTuple):
    """A plan that is good for a part of the model, but breaks another constraint."""

    values: Mapping[int, int]
    """By the places of the variables. Any other variable has its least value."""


def best_bound(*bounds: int | None) -> int | None:
    """The highest of several lower bounds on one cost."""
    return max((bound for bound in bounds if bound is not None), default=None)


@dataclass
class Progress:
    """A solver reads the incumbent here, and writes its bound here. It finds this object as `deadline.progress`."""

    incumbent: Incumbent | None = None
    """It comes from any solver that works on the same question. A solver needs to look only for better solutions."""
    proposal: Proposal | None = None
    """The solver's best plan, if that is no solution."""
    shared_proposal: Proposal | None = None
    """The latest proposal of any solver that works on the same question. A solver may try to repair it."""
    found_by: str | None = None
    """The label of the solver that found the incumbent."""
    checked: Sequence[int] | None = None
    """The values of a solution that the oracle has already accepted."""
    bound: int | None = None
    """A proved lower bound on the cost."""
    bound_of_all: int | None = None
    """The best bound of any solver that works on the same question. It can guide a search, but proves nothing there."""
    count: int | None = None
    """The number of solutions, if a solver has counted them all while `for_counting` tried it."""
    settled: tuple[int, ...] = ()
    """With ranked objectives: the proved optima of the ranks before the one that the solver works on."""
    has_later_ranks: bool = False
    """With ranked objectives: whether another rank follows the one that the solver works on."""

    def raise_bound(self, bound: int | None) -> None:
        """Keep the higher of this bound and the known one."""
        self.bound = best_bound(self.bound, bound)
