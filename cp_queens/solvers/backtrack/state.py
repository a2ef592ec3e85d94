"""What the search knows at a node, with a trail to take it back."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.solvers.bounds import Interval
from cp_queens.solvers.running.deadline import Deadline


class Listener:
    """Hears each step of a search. Override the steps that you care about."""

    def started(self, state: "State") -> None:
        """The search is about to begin. As after `tried`, inference follows. The state is for reading only."""

    def tried(self, variable: Variable, value: int) -> None:
        """A value was assigned. `removed` may follow, and then `accepted` or `rejected`."""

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


class State:
    def __init__(self, variables: Iterable[Variable], deadline: Deadline, listener: Listener | None) -> None:
        self.domains = {variable: set(variable.domain) for variable in variables}
        self.assignment: dict[Variable, int] = {}
        self.trail: list[tuple[Callable[[Any], object], Any]] = []
        """For each change, a function and the argument with which it undoes that change."""
        self.changed: dict[Variable, None] = {}
        """The variables that lost a value since inference last looked: an ordered set."""
        self.deadline, self.listener = deadline, listener
        self.checks = 0

    def assign(self, variable: Variable, value: int) -> None:
        self.trail.append((self._unassign, (variable, self.domains[variable])))
        self.domains[variable] = {value}
        self.assignment[variable] = value

    def _unassign(self, saved: tuple[Variable, set[int]]) -> None:
        variable, self.domains[variable] = saved
        del self.assignment[variable]

    def remove(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> bool:
        """Take a value out of a domain. False if that was its last."""
        domain = self.domains[variable]
        domain.remove(value)
        self.trail.append((domain.add, value))
        self.changed[variable] = None
        if self.listener:
            self.listener.removed(variable, value, constraint, cause)
        return bool(domain)

    def keep(
        self,
        variable: Variable,
        test: Callable[[int], object],
        constraint: Expression,
        cause: Variable | None,
    ) -> bool:
        """Remove the values that fail a test. False if none is left."""
        for value in sorted(self.domains[variable]):
            self.checks += 1
            self.deadline.check()
            if not test(value):
                self.remove(variable, value, constraint, cause)
        return bool(self.domains[variable])

    def store(self, owner: list[Any], key: int, value: object) -> None:
        """Set `owner[key]` until the search backtracks."""
        self.trail.append((partial(owner.__setitem__, key), owner[key]))
        owner[key] = value

    def undo(self, mark: int) -> None:
        """Go back to when the trail was `mark` long."""
        trail = self.trail
        while len(trail) > mark:
            restore, argument = trail.pop()
            restore(argument)

    def interval(self, variable: Variable) -> Interval:
        domain = self.domains[variable]
        return min(domain), max(domain)
