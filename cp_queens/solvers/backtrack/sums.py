"""Bounds reasoning, which prunes a long sum well before its last variable has a value."""

import math
from itertools import islice

from cp_queens.modelling.expressions import AnyOf, Comparison, Constraint, Expression, Sum, Variable
from cp_queens.solvers.backtrack.propagators import Propagator
from cp_queens.solvers.backtrack.state import State
from cp_queens.solvers.bounds import Window, bounds, linear, scaled, window

MAX_PROBED = 3
"""A term's values are tried one by one only when it has at most this many undecided variables."""


def as_window(constraint: Constraint) -> Window:
    """Any core constraint as a bounded sum; at worst, of the one term that is its own truth value."""
    if isinstance(constraint, Comparison) and constraint.symbol != "!=":
        return window(constraint)
    terms = constraint.operands if isinstance(constraint, AnyOf) else [constraint]
    return Window(linear(Sum(terms)).weights, 1, math.inf)


class Bounds(Propagator):
    """Keeps the least and the most that a weighted sum can still be, and holds them to a window."""

    method = "bounds"

    def __init__(self, constraint: Expression, limits: Window) -> None:
        super().__init__(constraint)
        self.low, self.high = limits.low, limits.high
        self.terms = list(limits.weights.items())
        self.spans = [scaled(bounds(term), weight) for term, weight in self.terms]
        self.totals = [sum(low for low, _ in self.spans), sum(high for _, high in self.spans)]
        self.widest = max((high - low for low, high in self.spans), default=0)
        self.terms_of: dict[Variable | None, list[int]] = {None: list(range(len(self.terms)))}
        for i, (term, _) in enumerate(self.terms):
            for variable in term.scope:
                self.terms_of.setdefault(variable, []).append(i)

    def update(self, state: State, variable: Variable | None) -> bool:
        """Bring the terms of one variable (or of all) up to date. True if any changed."""
        mark = len(state.trail)
        for i in self.terms_of.get(variable, ()):
            term, weight = self.terms[i]
            old, new = self.spans[i], scaled(bounds(term, state.interval), weight)
            if new != old:
                state.store(self.spans, i, new)
                state.store(self.totals, 0, self.totals[0] + new[0] - old[0])
                state.store(self.totals, 1, self.totals[1] + new[1] - old[1])
        return len(state.trail) > mark

    def slack(self) -> float:
        """How far the sum is from having to leave the window. Below 0, it has."""
        least, most = self.totals
        above = math.inf if self.high == math.inf else self.high - least
        return min(above, math.inf if self.low == -math.inf else most - self.low)

    def scan(self, state: State, variable: Variable) -> bool:
        state.checks += 1
        self.update(state, variable)
        return self.slack() >= 0

    def prune(self, state: State, variable: Variable | None) -> bool:
        state.checks += 1
        changed = self.update(state, variable)
        if (slack := self.slack()) < 0:
            return False
        if slack >= self.widest:
            return True
        # If no bound moved, only the terms that this variable is part of can have more to say.
        suspects = self.terms_of.get(None if changed else variable, ())
        return all(self.narrow(state, i, variable) for i in suspects if self.spans[i][1] - self.spans[i][0] > slack)

    def revise(self, state: State, variable: Variable) -> bool:
        return self.prune(state, variable)

    def narrow(self, state: State, i: int, cause: Variable | None) -> bool:
        """Remove the values with which term i would take the sum out of the window."""
        term, weight = self.terms[i]
        undecided = list(islice((x for x in term.scope if len(state.domains[x]) > 1), MAX_PROBED + 1))
        for variable in undecided if len(undecided) <= MAX_PROBED else ():
            least, most = self.totals[0] - self.spans[i][0], self.totals[1] - self.spans[i][1]

            def fits(value: int, x: Variable = variable, least: int = least, most: int = most) -> bool:
                low, high = scaled(bounds(term, lambda y: (value, value) if y is x else state.interval(y)), weight)
                return least + low <= self.high and most + high >= self.low

            if not state.keep(variable, fits, self.constraint, cause):
                return False
            self.update(state, variable)
        return self.slack() >= 0
