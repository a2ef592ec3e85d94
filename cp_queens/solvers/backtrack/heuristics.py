"""Which variable the search takes next, and in which order it tries the values."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from cp_queens.modelling.expressions import Variable
from cp_queens.solvers.backtrack.inference import FORWARD, Network
from cp_queens.solvers.backtrack.state import State

Order = Literal["input", "smallest"]
Ties = Literal["input", "degree"]
ValueChoice = Literal["input", "least_constraining"]


@dataclass
class VariableOrder:
    network: Network
    order: Order
    ties: Ties
    variables: Sequence[Variable]
    shown: int
    """The first `shown` variables are all assigned before any other."""

    def __call__(self, state: State) -> Variable:
        depth = len(state.assignment)
        if self.order == "input" and self.ties == "input":
            return self.variables[depth]
        phase = self.variables[: self.shown] if depth < self.shown else self.variables
        candidates = [variable for variable in phase if variable not in state.assignment]
        if self.order == "smallest":
            fewest = min(len(state.domains[variable]) for variable in candidates)
            candidates = [variable for variable in candidates if len(state.domains[variable]) == fewest]
        return max(candidates, key=partial(self.degree, state)) if self.ties == "degree" else candidates[0]

    def degree(self, state: State, variable: Variable) -> int:
        """How many unassigned variables share a constraint with this one."""
        neighbours = {other for each in self.network.watchers[variable] for other in each.constraint.scope}
        return len(neighbours - state.assignment.keys() - {variable})


@dataclass
class ValueOrder:
    network: Network
    values: ValueChoice
    descending: Collection[Variable] = ()
    """The variables whose largest value comes first."""
    chance: random.Random | None = None
    hint: Mapping[Variable, int] = field(default_factory=dict)

    def __call__(self, state: State, variable: Variable) -> list[int]:
        values = sorted(state.domains[variable], reverse=variable in self.descending)
        if self.chance:
            self.chance.shuffle(values)
        if self.values == "least_constraining":
            values.sort(key=partial(self.values_left, state, variable), reverse=True)
        if variable in self.hint:
            values.sort(key=lambda value: value != self.hint[variable])
        return values

    def values_left(self, state: State, variable: Variable, value: int) -> int:
        """How many values forward checking would leave after this choice; -1 if it would fail."""
        state.check()
        with state.trial():
            state.assign(variable, value)
            consistent = all(each.propagate(state, variable, FORWARD) for each in self.network.watchers[variable])
            return sum(map(len, state.domains.values())) if consistent else -1
