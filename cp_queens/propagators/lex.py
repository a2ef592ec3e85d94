"""LexLessEq, by the first pair of terms that may differ (after Frisch and others, 2002)."""

import math

from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.domains import Store
from cp_queens.propagators.intervals import Intervals


class FirstDifference(Propagator):
    """While all earlier pairs are equal, the next pair must have `x <= y`."""

    method = "first difference"

    def __init__(self, constraint: LexLessEq, intervals: Intervals) -> None:
        super().__init__(constraint)
        self.pairs, self.intervals = list(zip(constraint.a, constraint.b)), intervals
        self.equal = [0]
        """How many of the first pairs are known to be equal."""
        for term in constraint.operands:
            intervals.watch(term)

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        intervals = self.intervals
        for place in range(self.equal[0], len(self.pairs)):
            store.checks += 1
            x, y = self.pairs[place]
            if (left := intervals.of(x)) is None or (right := intervals.of(y)) is None or left[0] > right[1]:
                return False
            for term, low, high in ((x, -math.inf, right[1]), (y, left[0], math.inf)) if schedule.looks_ahead else ():
                for variable in intervals.undecided(term):
                    if not store.keep(variable, intervals.within(term, low, high, variable), self.constraint, cause):
                        return False
            if left[0] < right[1]:
                break
            store.save(self.equal, 0, place + 1)  # x is at least y, so in any solution they are equal
        return True

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        return "hold the first pair of terms that may differ to <="
