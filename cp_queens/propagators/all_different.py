"""AllDifferent, as `!=` between each pair of terms."""

from collections.abc import Sequence
from functools import partial

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.linear import linear
from cp_queens.modelling.notation import Brevity
from cp_queens.propagators.base import Propagator, Schedule
from cp_queens.propagators.store import Store
from cp_queens.propagators.support import Supports


def all_different(constraint: Expression, schedule: Schedule) -> Propagator:
    constants = [term.evaluate({}) for term in constraint.operands if not term.scope]
    offsets = _offsets(constraint.operands)
    if not offsets and (len(constraint.scope) <= 1 or None in constants or len(set(constants)) < len(constants)):
        return Supports(constraint)
    if schedule.remembers:
        return UsedValues(constraint)
    return DistinctOffsets(constraint, offsets) if offsets else DistinctTerms(constraint)


class DistinctOffsets(Propagator):
    """For terms `x + c`, one subtraction finds the value that another variable cannot have."""

    method = "distinct offsets"
    is_pairwise = True

    def __init__(self, constraint: Expression, offsets: dict[Variable, int]) -> None:
        super().__init__(constraint)
        self.offsets = offsets

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        domains, assignment, ahead = store.domains, store.assignment, schedule.looks_ahead
        if cause is None or len(domains[cause]) > 1:
            return True
        (value,) = domains[cause]
        taken = value + self.offsets[cause]
        for other, offset in self.offsets.items():
            if (other not in assignment) == ahead and other is not cause:
                store.checks += 1
                if taken - offset in domains[other] and not store.remove(other, taken - offset, self.constraint, cause):
                    return False
        return True

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        (first, own), *others = self.offsets.items()
        if not (schedule.looks_ahead and others):
            return _describe(schedule)
        losses = [f"{brevity.total([(1, 'v')], own - offset)} from {x}" for x, offset in others]
        return f"when {first} {schedule.event} v, remove {brevity.join(losses)}; likewise for the others"


class DistinctTerms(Propagator):
    """For any terms. A term with one unknown variable cannot take the value of a term with none."""

    method = "distinct terms"

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        domains, terms = store.domains, self.constraint.operands
        if cause is not None and len(domains[cause]) > 1:
            return True
        known = {
            x: min(domains[x])
            for x in self.scope
            if (len(domains[x]) == 1 if schedule.repeats else x in store.assignment)
        }
        unknowns = [[x for x in term.scope if x not in known] for term in terms]
        values = [term.evaluate(known) for term, unknown in zip(terms, unknowns) if not unknown]
        taken = {None, *values}
        store.checks += 0 if schedule.looks_ahead else len(values)
        if len(taken) <= len(values):
            return False

        def is_free(term: Expression, variable: Variable, value: int) -> bool:
            known[variable] = value
            return term.evaluate(known) not in taken

        return not schedule.looks_ahead or all(
            store.keep(unknown[0], partial(is_free, term, unknown[0]), self.constraint, cause)
            for term, unknown in zip(terms, unknowns)
            if len(unknown) == 1
        )

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        return _describe(schedule)


class UsedValues(DistinctTerms):
    """Tests a new value with one look-up in the set of values in use."""

    method = "marks"

    def __init__(self, constraint: Expression) -> None:
        super().__init__(constraint)
        self.used = {term.evaluate({}) for term in constraint.operands if not term.scope}
        self.terms_of: dict[Variable | None, list[Expression]] = {}
        for term in constraint.operands:
            for variable in term.scope:
                self.terms_of.setdefault(variable, []).append(term)

    def propagate(self, store: Store, cause: Variable | None, schedule: Schedule) -> bool:
        if schedule.looks_ahead:  # as when the search ranks values
            return super().propagate(store, cause, schedule)
        for term in self.terms_of[cause]:
            if all(x in store.assignment for x in term.scope):
                store.checks += 1
                if (value := term.evaluate(store.assignment)) is None or value in self.used:
                    return False
                self.used.add(value)
                store.trail.append((self.used.remove, value))
        return True

    def describe(self, schedule: Schedule, brevity: Brevity) -> str:
        return f"when a term {schedule.event}, look that up in the set of values in use"


def _describe(schedule: Schedule) -> str:
    ahead, back = "remove the values that would make another term equal it", "compare it with each term that has one"
    return f"when a term {schedule.event}, {ahead if schedule.looks_ahead else back}"


def _offsets(terms: Sequence[Expression]) -> dict[Variable, int] | None:
    """If the terms are `x + c` over distinct variables: each variable's c, in the model's order."""
    offsets = {}
    for term in terms:
        weights, constant = linear(term)
        if len(term.scope) != 1 or weights != {term.scope[0]: 1} or len(term.operands) > 1:
            return None
        offsets[term.scope[0]] = constant
    return dict(sorted(offsets.items(), key=lambda pair: pair[0].index)) if len(offsets) == len(terms) else None
