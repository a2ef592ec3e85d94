"""Neighbourhoods for any model. The parts are its variables."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import cached_property
from random import Random

import numpy as np

from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.model import Model
from cp_queens.solvers.lcg.engine import Engine
from cp_queens.solvers.lcg.lns.parts import Kind, Mask, Parts, Statements
from cp_queens.solvers.lcg.memory import Cells
from cp_queens.structure.definitions import demands_of, stated_definitions


def decision_variables(model: Model, engine: Engine) -> list[Variable]:
    """Those that the model branches on, or else those that no equation defines. The others are always free."""
    variables = list(dict.fromkeys(x for phase in model.phases for x in phase.variables))
    if not variables:
        defined = stated_definitions(demands_of(model), (), (), engine.deadline.check)
        variables = [x for x in model.variables if x not in defined]
    return [x for x in variables if engine.layout.span(engine.network.declared[x.index]) > 1]


class Variables(Parts):
    def __init__(self, model: Model, variables: Sequence[Variable], engine: Engine, rng: np.random.Generator) -> None:
        super().__init__(engine, len(variables), rng)
        self._model, self._places = model, [x.index for x in variables]
        self._part_at = {place: part for part, place in enumerate(self._places)}

    def kinds(self) -> Sequence[Kind]:
        return [self._linked, self.at_random, self._consecutive, self._equal]

    def adopt(self, values: Sequence[int]) -> None:
        own = [values[place] for place in self._places]
        self._statements = self.fixing(self._places, own, range(self.count))
        self._value_numbers = np.unique(np.array(own, dtype=np.int64), return_inverse=True)[1]

    def kept(self, is_free: Mask) -> Statements:
        return self._statements.where(~is_free[self._statements.parts])

    def _consecutive(self, centre: int, size: int) -> Cells:
        """One run of variables, or a few."""
        starts = np.array([centre, *self.rng.integers(self.count, size=self.rng.integers(3))])
        return self.nearest(abs(np.arange(self.count) - starts[:, None]).min(axis=0), size)

    def _equal(self, centre: int, size: int) -> Cells:
        """All variables with a few values, such as the items in a few bins."""
        ranks = 1 + self.rng.permutation(self.count)
        ranks[self._value_numbers[centre]] = 0
        return self.nearest(ranks[self._value_numbers], size)

    def _linked(self, centre: int, size: int) -> Cells:
        """Go from each variable through two of its constraints, and from each constraint to some of its variables."""
        random = Random(int(self.rng.integers(2**62)))
        waiting, reached, found = deque([self._places[centre]]), set(), list[int]()
        while len(found) < size:
            place = waiting.popleft() if waiting else random.choice(self._places)
            if place not in reached:
                reached.add(place)
                found += [self._part_at[place]] if place in self._part_at else []
                scopes = self._scopes_with[place]
                for scope in random.choices(scopes, k=2) if scopes and len(waiting) < 4 * size else ():
                    waiting += scope if 2 * len(scope) <= size else random.choices(scope, k=size // 2 + 1)
        return np.array(found, dtype=np.int64)

    @cached_property
    def _scopes_with(self) -> dict[int, list[list[int]]]:
        """For the place of a variable: of each constraint that has it, the places of all variables."""
        scopes: dict[int, list[list[int]]] = defaultdict(list)
        for constraint, _ in demands_of(self._model):
            self.engine.deadline.check()
            scope = [x.index for x in constraint.scope]
            for place in scope:
                scopes[place].append(scope)
        return scopes


class TrueBooleans(Variables):
    """Only lower bounds are kept. So a false boolean is always free, and a freed choice can go anywhere."""

    def kinds(self) -> Sequence[Kind]:
        return [self.at_random, self._consecutive]

    def adopt(self, values: Sequence[int]) -> None:
        super().adopt(values)
        self._statements = Statements(self._statements.atoms[::2], self._statements.parts[::2])
