"""Conflict-directed backjumping (Prosser, 1993): go back past the choices that had no part in a failure.

A set of choices is an integer, with bit d for the choice at depth d.
"""

from collections.abc import Collection, Iterable
from typing import Any

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.solvers.backtrack.state import Choice, State

EVERY_CHOICE = -1


class BackjumpingState(State):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.blame = [0] * len(self.domains)
        """For each variable, the choices that narrowed its domain."""
        self.conflicts: list[int] = []
        """For each depth, the choices that made the values tried there fail."""
        self.failure = 0
        """The choices that made the last subtree fail."""
        self._victim: list[Variable] = []

    def visit(self) -> None:
        super().visit()
        self.conflicts[len(self.path) :] = [0]

    def choose(self, variable: Variable, choice: Choice) -> None:
        earlier = 0 if isinstance(choice, int) else self.blame[variable.index]  # a value says all, and a half does not
        self.save(self.blame, variable.index, earlier | 1 << len(self.path))
        super().choose(variable, choice)

    def remove(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> bool:
        self.save(self.blame, variable.index, self._blame_of([variable, *self._sources(constraint, cause)]))
        self._victim = [variable]
        return super().remove(variable, value, constraint, cause)

    def remove_all(
        self, variable: Variable, values: Collection[int], constraint: Expression, cause: Variable | None
    ) -> bool:
        return all(self.remove(variable, value, constraint, cause) for value in sorted(values))

    def reject(self, constraint: Expression) -> None:
        self.failure = self._blame_of(self._victim if self.is_pairwise else constraint.scope)
        super().reject(constraint)

    def solution(self) -> dict[Variable, int]:
        self.failure = EVERY_CHOICE  # other solutions may lie under any other choice, so none can be skipped
        return super().solution()

    def can_jump(self) -> bool:
        depth = len(self.path)
        if self.failure >> depth & 1:
            self.conflicts[depth] |= self.failure
            return False
        self.conflicts[depth] = self.failure
        self.jumps += 1
        return True

    def go_back(self, variable: Variable, jumped: bool) -> None:
        depth = len(self.path)
        self.failure = (self.conflicts[depth] | (0 if jumped else self.blame[variable.index])) & ~(1 << depth)
        super().go_back(variable, jumped)

    def _sources(self, constraint: Expression, cause: Variable | None) -> Iterable[Variable]:
        return [cause] if self.is_pairwise and cause is not None else constraint.scope

    def _blame_of(self, variables: Iterable[Variable]) -> int:
        choices = 0
        for variable in variables:
            choices |= self.blame[variable.index]
        return choices
