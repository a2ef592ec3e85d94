"""Satisfiability modulo theories, with Z3."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from cp_queens.modelling.model import Model
from cp_queens.solvers.bisection import OutOfBudget, bisect_cost
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.driver.solver import LibrarySolver, LoadedModel
from cp_queens.solvers.smt.translation import Script, StandardScript

BUDGET_FACTOR = 10
"""Z3 forgets what it learnt about a target when the next is set, so it gets a larger budget than `sat` does."""


@dataclass(frozen=True)
class Smt(LibrarySolver):
    """Satisfiability modulo theories, with Z3."""

    name = "smt"
    library = "z3"
    engine_class = "cp_queens.solvers.smt.engine:Z3"
    writer = Script
    file_writer = StandardScript
    batch = 200

    def minimise(self, search: LoadedModel, model: Model) -> Iterator[ValueTuple]:
        script = cast(Script, search.translation)

        def ask(target: int, budget: int) -> ValueTuple | None:
            rows = list(search.ask("first", [script.costs_at_most(target)], False, BUDGET_FACTOR * budget))
            if rows == [None]:
                raise OutOfBudget
            return rows[0] if rows else None

        if (first := search.following(model.hint) or search.first()) is not None:
            yield from bisect_cost(lambda row: model.solution(row)[model.cost], first, ask, search.deadline)
