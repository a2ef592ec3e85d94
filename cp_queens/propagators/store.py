"""The values that are left at a node of the search, with a trail to take changes back."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from cp_queens.modelling.domain import Why
from cp_queens.modelling.expressions import Expression, Variable

OnRemoval = Callable[[Variable, int, Expression, Variable | None], object]
"""Told the variable, the value, the constraint that removed it, and the variable whose change led to that."""


class Store:
    """`check` is called often, and may raise an exception to stop the work."""

    def __init__(self, domains: Mapping[Variable, Collection[int]], check: Callable[[], object]) -> None:
        self.domains = {variable: set(values) for variable, values in domains.items()}
        self.assignment: dict[Variable, int] = {}
        self.trail: list[tuple[Callable[[Any], object], Any]] = []
        """For each change, a function and the argument with which it undoes that change."""
        self.changed: dict[Variable, None] = {}
        """The variables that lost a value since inference last looked: an ordered set."""
        self.stale: set[Variable] = set()
        """The variables that changed since the intervals of terms were last worked out."""
        self.check = check
        self.on_removal: OnRemoval | None = None
        self.checks = 0
        self.why: Why = None
        """The reason for the present removal or conflict, where the constraint alone does not tell it."""

    def restrict(self, variable: Variable, values: range) -> None:
        """Choose a part of the domain."""
        self.trail.append((self.domains.update, {variable: (domain := self.domains[variable])}))
        self.domains[variable] = {value for value in domain if value in values}
        self.stale.add(variable)

    def assign(self, variable: Variable, value: int) -> None:
        self.trail.append((self._unassign, (variable, self.domains[variable])))
        self.domains[variable] = {value}
        self.assignment[variable] = value
        self.stale.add(variable)

    def _unassign(self, saved: tuple[Variable, set[int]]) -> None:
        variable, self.domains[variable] = saved
        del self.assignment[variable]

    def remove(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> bool:
        """Take a value out of a domain. False if that was its last, or if the variable was assigned this value."""
        if variable in self.assignment:
            return False
        domain = self.domains[variable]
        domain.remove(value)
        self.trail.append((domain.add, value))
        self.changed[variable] = None
        self.stale.add(variable)
        if self.on_removal:
            self.on_removal(variable, value, constraint, cause)
        return bool(domain)

    def remove_all(
        self, variable: Variable, values: Collection[int], constraint: Expression, cause: Variable | None
    ) -> bool:
        """Remove several values of the domain, as `remove` does for one."""
        if self.on_removal or len(values) <= 1 or variable in self.assignment:
            return all(self.remove(variable, value, constraint, cause) for value in sorted(values))
        domain = self.domains[variable]
        domain.difference_update(values)
        self.trail.append((domain.update, values))
        self.changed[variable] = None
        self.stale.add(variable)
        return bool(domain)

    def keep(
        self, variable: Variable, test: Callable[[int], object], constraint: Expression, cause: Variable | None
    ) -> bool:
        """Remove the values that fail a test. False if none is left."""
        for value in sorted(self.domains[variable]):
            self.checks += 1
            self.check()
            if not test(value) and not self.remove(variable, value, constraint, cause):
                return False
        return True

    def save(self, owner: list[Any], key: int, value: object) -> None:
        """Set `owner[key]` until the search backtracks."""
        self.trail.append((partial(owner.__setitem__, key), owner[key]))
        owner[key] = value

    def mark(self) -> int:
        """The present moment, for `undo`."""
        return len(self.trail)

    def undo(self, mark: int) -> None:
        trail = self.trail
        while len(trail) > mark:
            restore, argument = trail.pop()
            restore(argument)
