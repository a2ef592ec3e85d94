"""Bounds reasoning on a weighted sum (Harvey and Schimpf, 2002). It prunes long before the last variable is set."""

import math
from contextlib import suppress
from functools import partial

from cp_queens.modelling.domain import Failure
from cp_queens.modelling.expressions import AnyOf, Comparison, Expression, Interval, Sum, Variable, kind_of
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.intervals import scaled
from cp_queens.modelling.linear import LinearConstraint, linear, linear_constraint
from cp_queens.modelling.notation import Binding, Brevity, shorten
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.store import Store
from cp_queens.propagators.terms import FUNCTIONS, TermDomains
from cp_queens.propagators.total import divided


def as_linear(constraint: Expression) -> LinearConstraint:
    """Any constraint as a bounded sum; at worst, of the one term that is its own truth value."""
    if isinstance(constraint, Comparison) and constraint.symbol != "!=":
        return linear_constraint(constraint)
    terms = constraint.operands if kind_of(constraint) is AnyOf else [constraint]
    return LinearConstraint(linear(Sum(terms)).weights, 1, math.inf)


class LinearBounds(Propagator):
    """Keeps the least and the most that the sum can still be, and holds them between `low` and `high`."""

    method = "bounds"

    def __init__(self, constraint: Expression, limits: LinearConstraint, intervals: TermDomains) -> None:
        super().__init__(constraint)
        self.low, self.high, self.intervals = limits.low, limits.high, intervals
        self.terms = [(part, weight) for term, weight in limits.weights.items() for part in _summands(term)]
        self.spans = [scaled(intervals.watch(term) or (0, 0), weight) for term, weight in self.terms]
        self.totals = [sum(low for low, _ in self.spans), sum(high for _, high in self.spans)]
        self.widest = max((high - low for low, high in self.spans), default=0)
        self.functions = [i for i, (term, _) in enumerate(self.terms) if kind_of(term) in FUNCTIONS]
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
        # If no bound moved, only this variable's terms have more to say; and functions, which do not remember it.
        suspects = (
            [*self.terms_of.get(cause, ()), *self.functions] if tuple(self.totals) == before else self.terms_of[None]
        )
        return all(self._narrow(store, i, cause) for i in suspects if self.spans[i][1] - self.spans[i][0] > slack)

    def _update(self, store: Store, variable: Variable | None) -> bool:
        """Bring the terms of one variable (or of all) up to date. False if the sum can no longer fit."""
        return all(self._refresh(store, i) for i in self.terms_of.get(variable, ())) and self._slack() >= 0

    def _refresh(self, store: Store, i: int) -> bool:
        term, weight = self.terms[i]
        if (span := self.intervals.of(term)) is None:
            return False
        old, new = self.spans[i], scaled(span, weight)
        if new != old:
            store.save(self.spans, i, new)
            store.save(self.totals, 0, self.totals[0] + new[0] - old[0])
            store.save(self.totals, 1, self.totals[1] + new[1] - old[1])
        return True

    def _slack(self) -> float:
        """How much one term can still add or take away. Huge integers must not meet infinity, which is a float."""
        least, most = self.totals
        above = math.inf if self.high == math.inf else self.high - least
        return min(above, math.inf if self.low == -math.inf else most - self.low)

    def _narrow(self, store: Store, i: int, cause: Variable | None) -> bool:
        """Keep term i within what the other terms leave room for."""
        term, intervals = self.terms[i][0], self.intervals
        if kind_of(term) in FUNCTIONS:
            if domain := intervals.domain(term, exact=False):
                low, high = self._room(i)
                with suppress(Failure):
                    domain.keep(range(low, high + 1))
            consistent = bool(domain) and intervals.apply([domain], self.constraint, cause)
            return consistent and self._refresh(store, i) and self._slack() >= 0
        for x in intervals.undecided(term):
            low, high = self._room(i)
            if term is x:
                store.checks += len(values := store.domains[x])
                consistent = store.remove_all(x, [v for v in values if not low <= v <= high], self.constraint, cause)
            else:
                fits = intervals.test(term, x, partial(_overlaps, low, high))
                consistent = store.keep(x, fits, self.constraint, cause)
            if not (consistent and self._update(store, x)):
                return False
        return True

    def _room(self, i: int) -> Interval:
        """The interval in which term i must lie."""
        least, most = self.spans[i]
        low = least if self.low == -math.inf else int(self.low) - (self.totals[1] - most)
        high = most if self.high == math.inf else int(self.high) - (self.totals[0] - least)
        return divided(low, high, self.terms[i][1])

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        total = brevity.total((weight, shorten(term.within(Binding.SUM), 60)) for term, weight in self.terms)
        low, high = self.low, self.high
        limit = f"== {low}" if low == high else f"<= {high}" if low == -math.inf else f">= {low}"
        action = "remove the values with which" if schedule.looks_ahead else "fail once"
        return f"{action} {total} {limit} is out of reach"


def _overlaps(low: int, high: int, least: int, most: int) -> bool:
    return least <= high and most >= low


def _summands(term: Expression) -> list[Expression]:
    """A `Count` adds 0 or 1 for each of its terms."""
    return [each == term.operands[-1] for each in term.operands[:-1]] if kind_of(term) is Count else [term]
