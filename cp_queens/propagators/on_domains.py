"""Runs a function that narrows the domains of a constraint's terms: one of ours, or a user's `propagate`."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.store import Store
from cp_queens.propagators.terms import TermDomains

Narrowing = Callable[[Any, Sequence[Domain]], object]
"""A function that takes the constraint, and one domain for each term."""


class OnDomains(Propagator):
    def __init__(self, constraint: Expression, terms: TermDomains, method: str, narrow: Narrowing) -> None:
        super().__init__(constraint)
        self.terms, self.method, self.narrow = terms, method, narrow
        self.size = [0]
        """How many values the variables had when this last ran. If that is still so, there is nothing new."""
        for term in constraint.operands:
            terms.watch(term)

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        if not schedule.looks_ahead or (size := sum([len(store.domains[x]) for x in self.scope])) == self.size[0]:
            return True
        store.save(self.size, 0, size)
        store.checks += 1
        domains = [self.terms.domain(term) for term in self.constraint.operands]
        if not all(domains):  # a term is undefined
            return False
        try:
            answer = self.narrow(self.constraint, domains)
        except Failure as failure:
            if self.terms.apply(domains, self.constraint, cause):  # so that a trace shows what led to the failure
                store.why = failure.why
            return False
        require_no_answer(self.constraint, answer)
        return self.terms.apply(domains, self.constraint, cause)

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        summary = (inspect.getdoc(self.narrow) or "Narrow the domains of the terms.").splitlines()[0]
        return summary[0].lower() + summary[1:].rstrip(".")


def require_no_answer(constraint: Expression, answer: object) -> None:
    """Refuse a `propagate` that tries to fail by what it returns."""
    if answer is not None and answer is not True:
        raise ModelError(
            f"{type(constraint).__name__}.propagate returned {answer!r:.40}, but it must return nothing. It "
            "narrows the domains with their methods, such as remove and keep. To fail, write domains[0].keep([])"
        )
