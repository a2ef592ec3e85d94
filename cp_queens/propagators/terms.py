"""Between the store and a propagator: the domain of a term, and what narrowing it means for the term's variables."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from cp_queens.modelling.domain import MAX_LISTED, Domain, Failure, Why
from cp_queens.modelling.expressions import Constant, Expression, Sum, Variable, kind_of
from cp_queens.modelling.functions import Element, Max, Min
from cp_queens.propagators import element, extremum, total
from cp_queens.propagators.intervals import Intervals
from cp_queens.propagators.store import Store

FUNCTIONS: dict[type | None, Callable[..., None]] = {
    Element: element.propagate,
    Max: extremum.propagate_max,
    Min: extremum.propagate_min,
    Sum: total.propagate,
}
"""Each narrows the domains of a function's operands, given the domain of its result."""


class TermDomains(Intervals):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._view = cache(_view)

    def domain(self, term: Expression, exact: bool = True) -> Domain:
        """A domain with every value that the watched term can take, and for a compound term perhaps more."""
        domains = self.store.domains
        if isinstance(term, Variable):
            return Domain(term, sorted(domains[term]))
        if isinstance(term, Constant):
            return Domain(term, (int(term.value),))
        if view := self._view(term):
            x, scale, offset = view
            return Domain(term, sorted([scale * value + offset for value in domains[x]]))
        if (span := self.of(term)) is None:
            return Domain(term, ())
        if exact and kind_of(term) is Element and span[1] - span[0] < MAX_LISTED:
            *items, index = (self.domain(each, exact=False) for each in term.operands)
            return Domain(term, element.values(items, index))
        if exact and len(term.scope) == 1 and len(domains[x := term.scope[0]]) <= 100:
            return Domain(term, sorted({v for value in domains[x] if (v := term.evaluate({x: value})) is not None}))
        return Domain(term, range(span[0], span[1] + 1))

    def apply(self, narrowed: Sequence[Domain], constraint: Expression, cause: Variable | None) -> bool:
        """Remove from the store what was removed from these domains. False if a variable has no value left."""
        waiting, seen = [domain for domain in reversed(narrowed) if domain.steps], set()
        while waiting:
            domain = waiting.pop()
            if self._view(term := domain.term):
                consistent = self._apply_to_variable(domain, constraint, cause)
            elif not domain.values or kind_of(term) not in FUNCTIONS:
                consistent = self._apply_by_trying(domain, constraint, cause)
            elif term not in seen:
                seen.add(term)
                operands = [self.domain(each, exact=False) for each in term.operands]
                consistent = self._narrow_operands(domain, operands)
                waiting += [each for each in reversed(operands) if each.steps]
            else:
                continue
            if not consistent:
                return False
        self.store.why = None
        return True

    def _narrow_operands(self, result: Domain, operands: list[Domain]) -> bool:
        why = self.store.why = _only_reason(result)
        with suppress(Failure):
            FUNCTIONS[kind_of(result.term)](result, operands)
            for each in operands if why else ():  # the reason of the whole says more than that of a part
                each.steps = [(values, why) for values, _ in each.steps]
            return True
        return any(each.steps and not each.values for each in operands)  # applying that one fails, with a trace

    def _apply_to_variable(self, domain: Domain, constraint: Expression, cause: Variable | None) -> bool:
        x, scale, offset = self._view(domain.term)  # type: ignore[misc]
        for values, self.store.why in domain.steps:
            allowed = set(values)
            gone = [value for value in self.store.domains[x] if scale * value + offset not in allowed]
            if not self.store.remove_all(x, gone, constraint, cause):
                return False
        return True

    def _apply_by_trying(self, domain: Domain, constraint: Expression, cause: Variable | None) -> bool:
        allowed, self.store.why = domain.values, _only_reason(domain)

        def fits(low: int, high: int) -> bool:
            place = bisect_left(allowed, low)
            return place < len(allowed) and allowed[place] <= high

        tests = ((x, self.test(domain.term, x, fits)) for x in self.undecided(domain.term))
        return bool(allowed) and all(self.store.keep(x, test, constraint, cause) for x, test in tests)


def _only_reason(domain: Domain) -> Why:
    """The reason for all that the domain has lost. With several reasons, no one of them tells it all."""
    return domain.steps[0][1] if len(domain.steps) == 1 else None


def _view(term: Expression) -> tuple[Variable, int, int] | None:
    """For `scale * x + offset`: those three."""
    if isinstance(term, Variable):
        return term, 1, 0
    if isinstance(term, Sum) and len(term.operands) == 1 and isinstance(x := term.operands[0], Variable):
        return (x, term.weights[0], term.constant) if term.weights[0] else None
    return None
