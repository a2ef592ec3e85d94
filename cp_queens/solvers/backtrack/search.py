"""Backtracking search: choose a variable, try each of its values, infer, and go back when no value is left."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass

from cp_queens.modelling.expressions import Variable
from cp_queens.solvers.backtrack.inference import Network
from cp_queens.solvers.backtrack.state import Choice, State

Call = Iterator["dict[Variable, int] | Call"]
"""A call of `backtrack`. It yields solutions, and the calls that it makes."""


@dataclass
class Search:
    state: State
    network: Network
    select_variable: Callable[[State], Variable]
    order_values: Callable[[State, Variable], Iterable[Choice]]
    hidden: Container[Variable]
    """Solutions that differ only in these variables are one. They are assigned last."""

    def backtrack(self) -> Call:
        """Yield each solution below the present node."""
        state = self.state
        state.visit()
        if state.is_complete():
            yield state.solution()
            return
        variable = self.select_variable(state)
        mark = state.mark()
        for value in self.order_values(state, variable):
            state.choose(variable, value)
            if self.network.infer(variable):
                yield self.backtrack()  # the recursive call
            state.undo(mark)
            if state.can_jump():
                return state.go_back(variable, jumped=True)
        state.go_back(variable, jumped=False)

    def solutions(self) -> Iterator[dict[Variable, int]]:
        """Run `backtrack`. Python limits the depth of recursion, so the calls wait on a stack of our own."""
        calls = [self.backtrack()] if self.network.start() else []
        while calls:
            self.state.check()
            match next(calls[-1], None):
                case None:
                    calls.pop()
                case dict() as solution:
                    yield solution
                    del calls[sum(x not in self.hidden for x in self.state.path) if self.hidden else -1 :]
                case deeper:
                    calls.append(deeper)
