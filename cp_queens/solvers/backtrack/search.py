"""The search itself: choose a variable, try each value, infer, and go back when stuck."""

import random
from collections.abc import Iterator, Sequence
from typing import Literal

from cp_queens.modelling.expressions import Variable
from cp_queens.solvers.backtrack.propagators import Propagator
from cp_queens.solvers.backtrack.state import State

Inference = Literal["scan", "marks", "forward", "arc"]
Order = Literal["input", "smallest"]
Ties = Literal["input", "degree"]
ValueOrder = Literal["input", "least_constraining"]


class Search:
    def __init__(
        self,
        state: State,
        propagators: Sequence[Propagator],
        inference: Inference,
        order: Order = "input",
        ties: Ties = "input",
        values: ValueOrder = "input",
    ) -> None:
        self.state, self.propagators = state, propagators
        self.inference, self.order, self.ties, self.values = inference, order, ties, values
        self.variables = list(state.domains)
        self.shown = len(self.variables)
        """Solutions must differ in the first `shown` variables."""
        self.shuffle: random.Random | None = None
        self.descending: set[Variable] = set()
        self.nodes = self.backtracks = 0
        self.watchers: dict[Variable, list[Propagator]] = {variable: [] for variable in self.variables}
        for propagator in propagators:
            for variable in propagator.scope:
                self.watchers[variable].append(propagator)

    def solutions(self) -> Iterator[dict[Variable, int]]:
        """Depth-first search, with a stack of our own in place of recursion."""
        state, listener = self.state, self.state.listener
        self.nodes = 1
        if listener:
            listener.started(state)
        if not self.start():
            return
        if listener:
            listener.accepted()
        if not self.variables:
            if listener:
                listener.solved()
            yield state.assignment
            return
        stack = [self.choose()]
        while stack:
            state.deadline.check()
            variable, untried, mark = stack[-1]
            state.undo(mark)
            if not untried:
                stack.pop()
                self.backtracks += bool(stack)
                if listener:
                    listener.exhausted(variable)
                continue
            state.assign(variable, value := untried.pop())
            if listener:
                listener.tried(variable, value)
            if not self.infer(variable):
                continue
            self.nodes += 1
            if listener:
                listener.accepted()
            if len(stack) < len(self.variables):
                stack.append(self.choose())
            else:
                if listener:
                    listener.solved()
                yield state.assignment
                del stack[self.shown :]

    # Inference: the four rungs of the ladder

    def start(self) -> bool:
        """Apply what is known before any choice is made. False if that already shows a conflict."""
        for propagator in self.propagators:
            looks_ahead = self.inference in ("forward", "arc") or len(propagator.scope) <= 1
            if looks_ahead and not propagator.prune(self.state, None):
                return self.reject(propagator)
        self.state.changed = dict.fromkeys(self.variables)
        return self.inference != "arc" or self.propagate()

    def infer(self, variable: Variable) -> bool:
        """Whether the value just given to this variable survives."""
        if self.inference == "arc":
            self.state.changed = {variable: None}
            return self.propagate()
        for propagator in self.watchers[variable]:
            if self.inference == "forward":
                consistent = propagator.prune(self.state, variable)
            elif self.inference == "marks":
                consistent = propagator.mark(self.state, variable)
            else:
                consistent = propagator.scan(self.state, variable)
            if not consistent:
                return self.reject(propagator)
        return True

    def propagate(self) -> bool:
        """AC-3: while some domain has changed, revise the constraints on it."""
        changed = self.state.changed
        while changed:
            self.state.deadline.check()
            del changed[variable := next(iter(changed))]
            for propagator in self.watchers[variable]:
                if not propagator.revise(self.state, variable):
                    return self.reject(propagator)
        return True

    def reject(self, propagator: Propagator) -> bool:
        if self.state.listener:
            self.state.listener.rejected(propagator.constraint)
        return False

    # Heuristics

    def choose(self) -> tuple[Variable, list[int], int]:
        """The next variable, its values (the first to try is last), and the trail's length."""
        variable = self.next_variable()
        untried = sorted(self.state.domains[variable], reverse=variable not in self.descending)
        if self.shuffle:
            self.shuffle.shuffle(untried)
        if self.values == "least_constraining":
            untried.sort(key=lambda value: self.values_left(variable, value))
        return variable, untried, len(self.state.trail)

    def next_variable(self) -> Variable:
        assignment, domains = self.state.assignment, self.state.domains
        if self.order == "input" and self.ties == "input":
            return self.variables[len(assignment)]
        pool = self.variables[: self.shown] if len(assignment) < self.shown else self.variables
        candidates = [variable for variable in pool if variable not in assignment]
        if self.order == "smallest":
            fewest = min(len(domains[variable]) for variable in candidates)
            candidates = [variable for variable in candidates if len(domains[variable]) == fewest]
        return max(candidates, key=self.degree) if self.ties == "degree" else candidates[0]

    def degree(self, variable: Variable) -> int:
        """How many unassigned variables share a constraint with this one."""
        neighbours = {other for propagator in self.watchers[variable] for other in propagator.constraint.scope}
        return len(neighbours - self.state.assignment.keys() - {variable})

    def values_left(self, variable: Variable, value: int) -> int:
        """How many values forward checking would leave after this choice; -1 if it would fail."""
        state, mark = self.state, len(self.state.trail)
        state.deadline.check()
        listener, state.listener = state.listener, None
        state.assign(variable, value)
        consistent = all(propagator.prune(state, variable) for propagator in self.watchers[variable])
        left = sum(map(len, state.domains.values())) if consistent else -1
        state.undo(mark)
        state.listener = listener
        return left
