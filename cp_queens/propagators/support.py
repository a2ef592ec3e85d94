"""Searches for supports with the plain meaning alone, as REVISE does in AC-3 (Mackworth, 1977)."""

import math
from functools import partial
from itertools import islice, product

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.store import Store

MAX_TUPLES, MAX_UNASSIGNED = 2000, 8
"""On more than two unassigned variables, arc consistency searches only within these sizes."""


class Supports(Propagator):
    """A value stays if some values of the other variables satisfy the constraint with it."""

    method = "plain meaning"

    def __init__(self, constraint: Expression, searches: bool = True) -> None:
        """Without `searches`, it waits until one variable is left. That suits a constraint with another propagator."""
        super().__init__(constraint)
        self.searches = searches

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        if not self.scope:
            return bool(self.constraint.evaluate({}))
        most = MAX_UNASSIGNED if schedule.repeats and self.searches else int(schedule.looks_ahead)
        unassigned = list(islice((x for x in reversed(self.scope) if x not in store.assignment), most + 1))
        if len(unassigned) > most or (len(unassigned) > 2 and _tuples(store, unassigned) > MAX_TUPLES):
            return True
        trial = {x: store.assignment.get(x, 0) for x in self.scope}
        for target in unassigned if schedule.looks_ahead or cause is None else [cause]:
            others = [x for x in unassigned if x is not target]
            if not store.keep(target, partial(self._has_support, store, trial, others, target), self.constraint, cause):
                return False
        return True

    def _has_support(
        self, store: Store, trial: dict[Variable, int], others: list[Variable], target: Variable, value: int
    ) -> bool:
        trial[target] = value
        for values in product(*(store.domains[x] for x in others)):
            trial.update(zip(others, values))
            if self.constraint.evaluate(trial):
                return True
            if others:
                store.checks += 1
                store.check()
        return False

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        scope = brevity.join(self.scope)
        if len(self.scope) <= 1:
            return f"test it once, before the search{f', on each value of {scope}' if scope else ''}"
        if schedule.repeats and self.searches:
            return f"remove each value of {scope} that no values of the others support, if they are few enough to try"
        if schedule.looks_ahead:
            return f"when only one of {scope} is unassigned, remove its values that fail"
        return f"evaluate it when all of {scope} have values"


def _tuples(store: Store, variables: list[Variable]) -> int:
    return math.prod(len(store.domains[x]) for x in variables)
