"""The steps of a search, as the events that a trace records."""

from collections.abc import Sequence
from typing import Any

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.propagators.base import Propagator


class Listener:
    """Hears each step of a search. Override the steps that you care about."""

    givens_first = False
    """Whether the option `givens=auto` assigns the givens before the search, when this listener hears it."""

    def started(self, state: Any) -> None:
        """The search is about to begin. As after `tried`, inference follows. The state is for reading only."""

    def given(self, variable: Variable, value: int) -> None:
        """A variable that is fixed from the start was assigned before the search. Inference follows."""

    def tried(self, variable: Variable, value: int) -> None:
        """A value was assigned. `removed` may follow, and then `accepted` or `rejected`."""

    def split(self, variable: Variable, values: range) -> None:
        """The domain was cut down to one half. What follows is as after `tried`."""

    def revising(self, propagator: Propagator, cause: Variable | None, waiting: Sequence[Propagator]) -> None:
        """A propagator is about to react to `cause`, and the `waiting` ones after it."""

    def removed(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> None:
        """A constraint ruled a value out after `cause` changed, or (with None) before the search."""

    def accepted(self) -> None:
        """Inference found no conflict: this is a node."""

    def rejected(self, constraint: Expression) -> None:
        """A constraint is broken, or has emptied a domain."""

    def solved(self) -> None:
        """The node just accepted is a solution."""

    def exhausted(self, variable: Variable) -> None:
        """The variable has no value left to try, so the search backtracks."""

    def jumped(self, variable: Variable) -> None:
        """No other value of the variable could mend the conflict, so the search backtracks without trying any."""
