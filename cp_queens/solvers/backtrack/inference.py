"""Inference: when the search calls which propagator."""

from collections.abc import Mapping, Sequence
from typing import Literal

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.solvers.backtrack.state import State

Inference = Literal["scan", "marks", "forward", "arc"]

FORWARD = Schedule(looks_ahead=True)
SCHEDULES: dict[Inference, Schedule] = {
    "scan": Schedule(),
    "marks": Schedule(remembers=True),
    "forward": FORWARD,
    "arc": Schedule(looks_ahead=True, repeats=True),
}


class Network:
    """The propagators of a model, each listed under the variables that it watches."""

    def __init__(
        self, state: State, propagators: Sequence[Propagator], schedule: Schedule, givens: Mapping[Variable, int] = {}
    ) -> None:
        """The `givens` are assigned before the search."""
        self.state, self.propagators, self.schedule, self.givens = state, propagators, schedule, givens
        self.watchers: dict[Variable, list[Propagator]] = {variable: [] for variable in state.domains}
        self.constraints: dict[Variable, dict[Expression, None]] = {variable: {} for variable in state.domains}
        for propagator in propagators:
            for variable in propagator.scope:
                self.watchers[variable].append(propagator)
            for variable in propagator.constraint.scope:
                self.constraints[variable][propagator.constraint] = None

    def start(self) -> bool:
        """Apply what is known before any choice is made. False if that already shows a conflict."""
        self.state.begin()
        early = [each for each in self.propagators if self.schedule.looks_ahead or len(each.scope) <= 1]
        if not self._call(early, None, FORWARD):
            return False
        if self.schedule.repeats and not self._fixed_point(list(self.state.domains)):
            return False
        for variable, value in self.givens.items():
            self.state.check()
            self.state.assign(variable, value)
            self.state.listener.given(variable, value)
            if not self.infer(variable):
                return False
        return True

    def infer(self, variable: Variable) -> bool:
        """Whether the value just given to this variable leads to no conflict."""
        if self.schedule.repeats:
            return self._fixed_point([variable])
        return self._call(self.watchers[variable], variable, self.schedule)

    def _fixed_point(self, variables: list[Variable]) -> bool:
        """AC-3: while some domain has changed, call the propagators that watch it."""
        queue = self.state.changed = dict.fromkeys(variables)
        while queue:
            self.state.check()
            del queue[variable := next(iter(queue))]
            if not self._call(self.watchers[variable], variable, self.schedule):
                return False
        return True

    def _call(self, propagators: Sequence[Propagator], cause: Variable | None, schedule: Schedule) -> bool:
        state = self.state
        for propagator in propagators:
            state.why, state.is_pairwise = None, propagator.is_pairwise
            if not propagator.propagate(state, cause, schedule):
                state.reject(propagator.constraint)
                return False
        return True


class WatchedNetwork(Network):
    """Tells the listener of each call. It is a class of its own, so that a search with no listener pays nothing."""

    def _call(self, propagators: Sequence[Propagator], cause: Variable | None, schedule: Schedule) -> bool:
        for place, propagator in enumerate(propagators, 1):
            self.state.listener.revising(propagator, cause, () if cause is None else propagators[place:])
            if not super()._call([propagator], cause, schedule):
                return False
        return True
