"""What a certificate claims, and the formula that is unsatisfiable when the claim is true."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.solvers.cubes import variables_of
from cp_queens.solvers.sat.encoding import Encoding


@dataclass(frozen=True)
class Claim:
    """That a list holds all the model's solutions."""

    model: Model
    over: list[str] | None
    """Solutions that agree on these declarations are one."""
    only_best: bool

    def key(self, solution: Solution) -> tuple[int, ...]:
        """What tells this solution from the others."""
        return (solution if self.over is None else solution.project(self.over)).flat

    def formula(
        self, solutions: Sequence[Solution], encode: Callable[[Model], Encoding]
    ) -> tuple[Encoding, list[list[int]]]:
        """The model's encoding, and for each solution the clause that blocks it."""
        model = self.model.without_objective()
        if self.only_best and solutions and (cost := self.model.cost) is not None:
            # Better solutions stay in the formula, so refuting it also proves that this cost is the least.
            model = model.given(cost <= solutions[0][cost])
        encoding = encode(model)
        shown = variables_of(model, list(model.declarations) if self.over is None else self.over)
        return encoding, [encoding.blocking(shown, solution.flat) for solution in solutions]
