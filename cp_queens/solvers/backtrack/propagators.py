"""What a constraint does at each rung of the ladder. Every method returns False on a conflict."""

import math
from collections.abc import Sequence
from itertools import islice, product

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.solvers.backtrack.state import State
from cp_queens.solvers.bounds import linear

MAX_TUPLES = 2000
"""On more than two unassigned variables, arc consistency searches for supports among this many at most."""


class Propagator:
    """Works for any constraint, because it uses nothing but the plain meaning."""

    method = "plain meaning"

    def __init__(self, constraint: Expression) -> None:
        self.constraint = constraint
        self.scope: Sequence[Variable] = constraint.scope

    def scan(self, state: State, variable: Variable) -> bool:
        """Look back: test the constraint once all its variables have values."""
        if self.unassigned(state, 1):
            return True
        state.checks += 1
        return bool(self.constraint.evaluate(state.assignment))

    def mark(self, state: State, variable: Variable) -> bool:
        """Look back, with the help of whatever is worth remembering."""
        return self.scan(state, variable)

    def prune(self, state: State, variable: Variable | None) -> bool:
        """Look ahead: when one variable is left, remove its values that would break the constraint."""
        if not self.scope:
            return bool(self.constraint.evaluate({}))
        left = self.unassigned(state, 2)
        return len(left) != 1 or self.filter(state, left, variable)

    def revise(self, state: State, variable: Variable) -> bool:
        """Look ahead: remove the values that no values of the other variables support."""
        left = self.unassigned(state, 9)
        small = len(left) < 9 and math.prod(len(state.domains[x]) for x in left) <= MAX_TUPLES
        return not (len(left) <= 2 or small) or self.filter(state, left, variable)

    def unassigned(self, state: State, most: int) -> list[Variable]:
        return list(islice((x for x in reversed(self.scope) if x not in state.assignment), most))

    def filter(self, state: State, left: list[Variable], cause: Variable | None) -> bool:
        trial = {x: state.assignment.get(x, 0) for x in self.scope}
        for target in left:
            others = [x for x in left if x is not target]

            def supported(value: int, target: Variable = target, others: list[Variable] = others) -> bool:
                trial[target] = value
                for values in product(*(state.domains[x] for x in others)):
                    trial.update(zip(others, values))
                    if self.constraint.evaluate(trial):
                        return True
                    if others:
                        state.checks += 1
                        state.deadline.check()
                return False

            if not state.keep(target, supported, self.constraint, cause):
                return False
        return True


class Distinct(Propagator):
    """AllDifferent over any terms, treated as `!=` between each pair."""

    method = "distinct terms"

    def __init__(self, constraint: Expression) -> None:
        super().__init__(constraint)
        self.terms = constraint.operands
        self.terms_of: dict[Variable, list[int]] = {variable: [] for variable in self.scope}
        for i, term in enumerate(self.terms):
            for variable in term.scope:
                self.terms_of[variable].append(i)
        self.used = {term.evaluate({}) for term in self.terms if not term.scope}

    def known(self, assignment: dict[Variable, int], i: int) -> bool:
        return all(variable in assignment for variable in self.terms[i].scope)

    def scan(self, state: State, variable: Variable) -> bool:
        """Compare each term that has just got its value with every other term that has one."""
        assignment = state.assignment
        values = {i: t.evaluate(assignment) for i, t in enumerate(self.terms) if self.known(assignment, i)}
        for i in filter(values.__contains__, self.terms_of[variable]):
            for j, value in values.items():
                state.checks += i != j
                if values[i] is None or (i != j and values[i] == value):
                    return False
        return True

    def mark(self, state: State, variable: Variable) -> bool:
        """One look-up in the set of used values replaces the scan."""
        for i in self.terms_of[variable]:
            if self.known(state.assignment, i):
                state.checks += 1
                value = self.terms[i].evaluate(state.assignment)
                if value is None or value in self.used:
                    return False
                self.used.add(value)
                state.trail.append((self.used.remove, value))
        return True

    def prune(self, state: State, variable: Variable | None) -> bool:
        return self.exclude(state, {x: state.assignment[x] for x in self.scope if x in state.assignment}, variable)

    def revise(self, state: State, variable: Variable) -> bool:
        """`a != b` loses a support only when one side is down to one value, assigned or not."""
        fixed = {x: min(state.domains[x]) for x in self.scope if len(state.domains[x]) == 1}
        return variable not in fixed or self.exclude(state, fixed, variable)

    def exclude(self, state: State, fixed: dict[Variable, int], cause: Variable | None) -> bool:
        """Keep the values that known terms have taken away from the terms that lack one variable."""
        missing = [[x for x in term.scope if x not in fixed] for term in self.terms]
        values = [term.evaluate(fixed) for term, lacks in zip(self.terms, missing) if not lacks]
        taken = {None, *values}
        if len(taken) <= len(values):
            return False
        for term, lacks in zip(self.terms, missing):
            if len(lacks) == 1:

                def free(value: int, term: Expression = term, x: Variable = lacks[0]) -> bool:
                    fixed[x] = value
                    return term.evaluate(fixed) not in taken

                if not state.keep(lacks[0], free, self.constraint, cause):
                    return False
        return True


class DistinctOffsets(Distinct):
    """AllDifferent over terms `x + c`, where one subtraction finds the value to remove."""

    method = "distinct offsets"

    def __init__(self, constraint: Expression, offsets: dict[Variable, int]) -> None:
        super().__init__(constraint)
        self.offsets = offsets

    def prune(self, state: State, variable: Variable | None) -> bool:
        if variable is None:
            return True
        domains, assignment = state.domains, state.assignment
        (value,) = domains[variable]
        taken = value + self.offsets[variable]
        for other, offset in self.offsets.items():
            if other not in assignment and other is not variable:
                state.checks += 1
                clash = taken - offset
                if clash in domains[other] and not state.remove(other, clash, self.constraint, variable):
                    return False
        return True

    def revise(self, state: State, variable: Variable) -> bool:
        return len(state.domains[variable]) > 1 or self.prune(state, variable)


def offsets_of(terms: Sequence[Expression]) -> dict[Variable, int] | None:
    """If the terms are `x + c` over distinct variables: each variable's c, in the model's order."""
    offsets = {}
    for term in terms:
        weights, constant = linear(term)
        if len(term.scope) != 1 or weights != {term.scope[0]: 1} or len(term.operands) > 1:
            return None
        offsets[term.scope[0]] = constant
    return dict(sorted(offsets.items(), key=lambda pair: pair[0].index)) if len(offsets) == len(terms) else None
