"""What a propagator is, and the schedules by which the search calls it."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.store import Store


class Schedule(NamedTuple):
    """The search calls the propagators of a variable after it assigns that variable. This says what more it does."""

    looks_ahead: bool = False
    """Propagators remove values of unassigned variables. Otherwise they only test the assigned ones."""
    repeats: bool = False
    """Whether the propagators are called again for each variable that lost a value, until none does."""
    remembers: bool = False
    """AllDifferent keeps a set of the values in use."""
    matches: bool = False
    """AllDifferent is propagated by matching, and not pair by pair."""

    @property
    def event(self) -> str:
        return "is down to one value" if self.repeats else "gets its value"


class Propagator:
    """Removes values that one constraint rules out."""

    method: str
    """The name of the propagator's algorithm."""
    is_pairwise = False
    """Whether each removal is due to `cause` alone."""

    def __init__(self, constraint: Expression) -> None:
        self.constraint = constraint
        self.scope: Sequence[Variable] = constraint.scope

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        """React to a change of `cause`, or with None to the start of the search. False means a conflict."""
        raise NotImplementedError

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        """What the propagator does, for `translate`."""
        raise NotImplementedError
