"""LexLessEq, by the first pair that may differ (Frisch and others, 2002). On distinct variables: domain strength."""

from contextlib import suppress

from cp_queens.modelling.domain import Failure
from cp_queens.modelling.expressions import Variable
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.store import Store
from cp_queens.propagators.terms import TermDomains


class FirstDifference(Propagator):
    """After equal pairs, the next must have `x <= y`; or `x < y`, if the rest cannot be in order."""

    method = "first difference"

    def __init__(self, constraint: LexLessEq, terms: TermDomains) -> None:
        super().__init__(constraint)
        self.pairs, self.terms = list(zip(constraint.a, constraint.b)), terms
        self.a_is_longer = len(constraint.a) > len(constraint.b)
        self.equal = [0]
        """How many of the first pairs are known to be equal."""
        for term in constraint.operands:
            terms.watch(term)

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        for place in range(self.equal[0], len(self.pairs)) if schedule.looks_ahead else ():
            store.checks += 1
            x, y = pair = [self.terms.domain(term) for term in self.pairs[place]]
            if not (x and y):
                return False
            gap = int(x.min < y.max and self._rest_is_greater(place + 1))
            with suppress(Failure):
                x.at_most(y.max - gap, ("the pairs before {} and {} are equal", x, y))
                y.at_least(x.min + gap, ("the pairs before {} and {} are equal", x, y))
            if not self.terms.apply(pair, self.constraint, cause):
                return False
            if x.min < y.max:
                return True
            store.save(self.equal, 0, place + 1)
        return not (schedule.looks_ahead and self.a_is_longer)

    def _rest_is_greater(self, start: int) -> bool:
        for place in range(start, len(self.pairs)):
            x, y = (self.terms.of(term) or (0, 0) for term in self.pairs[place])
            if x[0] != y[1]:
                return x[0] > y[1]
        return self.a_is_longer

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        return "hold the first pair of terms that may differ to <="
