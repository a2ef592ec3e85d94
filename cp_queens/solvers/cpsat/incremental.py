"""One CP-SAT translation for many questions. CP-SAT keeps nothing that it learns, so only the translation is saved.

CP-SAT's own assumptions would hide a constraint from its linear relaxation and from its native propagators. So each
assumption is posted like any constraint, and a question is put to a copy in which the unwanted ones are erased.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cp_queens.flat.model import FlatModel
from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.garbage import no_collections
from cp_queens.solvers.cpsat.natives import NATIVES
from cp_queens.solvers.cpsat.translation import CpSatModel
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.incremental import Incremental


class _Erasable(CpSatModel):
    """It knows which CP-SAT constraints state an assumption. The others define helpers, and always stay."""

    def __init__(self, model: Model, simplify: bool, deadline: Deadline) -> None:
        self.deadline, self._places, self._defining = deadline, dict[Constraint, list[int]](), list[range]()
        self._parts: dict[Constraint, list[Constraint]] = {}
        super().__init__(FlatModel(model, NATIVES.takes, lambda: self.deadline.check(), simplify=simplify), deadline)

    def _recorded(self, make: Callable[[Expression], Any], node: Expression) -> Any:
        start, made = len(self.model.proto.constraints), make(node)
        if (end := len(self.model.proto.constraints)) > start:
            self._defining.append(range(start, end))
        return made

    def term(self, node: Expression) -> Any:
        return self._made[node] if node in self._made else self._recorded(super().term, node)

    def variable(self, node: Expression) -> Any:
        return self._recorded(super().variable, node)

    def literals(self, node: Expression) -> Any:
        return self._recorded(super().literals, node)

    def asking(self, assumptions: Sequence[Constraint], cost: Expression | None) -> Any:
        """A CP-SAT model in which these assumptions hold, and no others."""
        for assumption in (each for each in assumptions if each not in self._places):
            start, self._defining, posted = len(self.model.proto.constraints), [], self.flat.later_parts(assumption)
            for each in posted:
                self.post(each)
            self._parts[assumption] = [each.constraint for each in posted]
            self._places[assumption] = [
                *set(range(start, len(self.model.proto.constraints))).difference(*self._defining)
            ]
        self.flat.aim(cost)
        self.minimize()
        self.require_valid()
        native = self.model.clone()
        for unwanted in self._places.keys() - set(assumptions):
            for place in self._places[unwanted]:
                native.proto.constraints[place].copy_from(type(native.proto.constraints[place])())
        return native

    @property
    def roots(self) -> list[Constraint]:
        return [*super().roots, *(part for parts in self._parts.values() for part in parts)]


class CpSatSession(Incremental):
    _translation: _Erasable | None = None

    def add(self, *constraints: Constraint) -> None:
        super().add(*constraints)
        self._translation = None

    def solve(self, deadline: Deadline, assumptions: Sequence[Constraint] = (), budget: float = math.inf) -> Any:
        rows = list(self._search(deadline, None, assumptions))
        return rows[0] if rows else None

    def improve(self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()) -> Iterator[Any]:
        return self._search(deadline, cost, assumptions)

    def _search(
        self, deadline: Deadline, cost: Expression | None, assumptions: Sequence[Constraint]
    ) -> Iterator[ValueTuple]:
        self.core = list(range(len(assumptions)))
        translation, self._translation = self._translation, None  # one that is stopped half way is not used again
        with deadline.timing("translation"), no_collections():
            if translation is None:
                translation = _Erasable(self.model, self.solver.simplify, deadline)
                translation.steer(self.model.phases, {})
            translation.deadline = deadline
            native = translation.asking(assumptions, cost)
        self._translation = translation
        yield from self.solver.run(native, len(self.model.variables), deadline, translation.tuning)
