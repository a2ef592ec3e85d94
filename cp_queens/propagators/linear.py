"""Bounds reasoning on a weighted sum (Harvey and Schimpf, 2002). It prunes long before the last variable is set."""

import math

from cp_queens.modelling.expressions import AnyOf, Comparison, Expression, Sum, Variable, kind_of
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.intervals import scaled
from cp_queens.modelling.linear import LinearConstraint, linear, linear_constraint
from cp_queens.modelling.notation import Binding, Brevity, shorten
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.domains import Store
from cp_queens.propagators.intervals import Intervals


def as_linear(constraint: Expression) -> LinearConstraint:
    """Any constraint as a bounded sum; at worst, of the one term that is its own truth value."""
    if isinstance(constraint, Comparison) and constraint.symbol != "!=":
        return linear_constraint(constraint)
    terms = constraint.operands if kind_of(constraint) is AnyOf else [constraint]
    return LinearConstraint(linear(Sum(terms)).weights, 1, math.inf)


class LinearBounds(Propagator):
    """Keeps the least and the most that the sum can still be, and holds them between `low` and `high`."""

    method = "bounds"

    def __init__(self, constraint: Expression, limits: LinearConstraint, intervals: Intervals) -> None:
        super().__init__(constraint)
        self.low, self.high, self.intervals = limits.low, limits.high, intervals
        self.terms = [(part, weight) for term, weight in limits.weights.items() for part in _summands(term)]
        self.spans = [scaled(intervals.watch(term) or (0, 0), weight) for term, weight in self.terms]
        self.totals = [sum(low for low, _ in self.spans), sum(high for _, high in self.spans)]
        self.widest = max((high - low for low, high in self.spans), default=0)
        self.terms_of: dict[Variable | None, list[int]] = {None: list(range(len(self.terms)))}
        for i, (term, _) in enumerate(self.terms):
            for variable in term.scope:
                self.terms_of.setdefault(variable, []).append(i)

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        store.checks += 1
        before = tuple(self.totals)
        if not self._update(store, cause):
            return False
        if not schedule.looks_ahead or (slack := self._slack()) >= self.widest:
            return True
        # If no bound moved, only the terms that this variable is part of can have more to say.
        suspects = self.terms_of.get(cause if tuple(self.totals) == before else None, ())
        return all(self._narrow(store, i, cause) for i in suspects if self.spans[i][1] - self.spans[i][0] > slack)

    def _update(self, store: Store, variable: Variable | None) -> bool:
        """Bring the terms of one variable (or of all) up to date. False if the sum can no longer fit."""
        for i in self.terms_of.get(variable, ()):
            term, weight = self.terms[i]
            if (span := self.intervals.of(term)) is None:
                return False
            old, new = self.spans[i], scaled(span, weight)
            if new != old:
                store.save(self.spans, i, new)
                store.save(self.totals, 0, self.totals[0] + new[0] - old[0])
                store.save(self.totals, 1, self.totals[1] + new[1] - old[1])
        return self._slack() >= 0

    def _slack(self) -> float:
        """How much one term can still add or take away. Huge integers must not meet infinity, which is a float."""
        least, most = self.totals
        above = math.inf if self.high == math.inf else self.high - least
        return min(above, math.inf if self.low == -math.inf else most - self.low)

    def _narrow(self, store: Store, i: int, cause: Variable | None) -> bool:
        """Keep term i within what the other terms leave room for."""
        term, weight = self.terms[i]
        for x in self.intervals.undecided(term):
            least, most = self.spans[i]
            low = least if self.low == -math.inf else int(self.low) - (self.totals[1] - most)
            high = most if self.high == math.inf else int(self.high) - (self.totals[0] - least)
            low, high = (low, high) if weight > 0 else (high, low)
            fits = self.intervals.within(term, -(-low // weight), high // weight, x)
            if not (store.keep(x, fits, self.constraint, cause) and self._update(store, x)):
                return False
        return True

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        total = brevity.total((weight, shorten(term.within(Binding.SUM), 60)) for term, weight in self.terms)
        low, high = self.low, self.high
        limit = f"== {low}" if low == high else f"<= {high}" if low == -math.inf else f">= {low}"
        action = "remove the values with which" if schedule.looks_ahead else "fail once"
        return f"{action} {total} {limit} is out of reach"


def _summands(term: Expression) -> list[Expression]:
    """A `Count` adds 0 or 1 for each of its terms."""
    return [each == term.operands[-1] for each in term.operands[:-1]] if kind_of(term) is Count else [term]
