"""Satisfiability modulo theories, with Z3."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import cast

from cp_queens.modelling.model import Model
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.paradigms.driver import Paradigm, Search
from cp_queens.solvers.smt.translation import Script


@dataclass(frozen=True)
class Smt(Paradigm):
    """Satisfiability modulo theories, with Z3."""

    name = "smt"
    library = "z3"
    writer = Script
    batch = 200

    def minimise(self, search: Search, model: Model) -> Iterator[ValueTuple]:
        """Bisection: ask for a cost halfway between the bound and the best so far. Z3 keeps what it has learnt."""
        script = cast(Script, search.translation)
        if (row := search.following(model.hint) or search.first()) is None:
            return
        yield row
        low, best = script.least_cost, model.solution(row)[model.cost]
        while low < best:
            middle = (low + best - 1) // 2
            if (row := search.first([script.costs_at_most(middle)])) is None:
                search.raise_bound(low := middle + 1)
            else:
                best = model.solution(row)[model.cost]
                yield row
