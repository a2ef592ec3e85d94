"""The choices that a task has besides its start, such as its machine."""

from collections import defaultdict
from collections.abc import Iterable

from cp_queens.flat.at_most_one import as_at_most_one
from cp_queens.flat.views import as_literal
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Expression, Variable
from cp_queens.modelling.linear import linear_constraint

MAX_OPTIONS = 500
Option = dict[Variable, int]
"""One way to make a choice: a value for each of its variables."""


class Choices:
    """A choice is a set of booleans of which exactly one is true, or else a single variable."""

    def __init__(self, constraints: Iterable[Expression]) -> None:
        self._groups: dict[Variable, tuple[Variable, ...]] = {}
        self._consequences: dict[Variable, Option] = defaultdict(dict)
        """For a flag, the values that it implies, as in `flag.implies(duration == 3)`."""
        at_most_one, clauses = [], set()
        for constraint in constraints:
            if isinstance(constraint, AnyOf):
                clauses.add(frozenset(constraint.operands))
                self._read_implication(constraint)
            elif found := as_at_most_one(constraint):
                flags = tuple(atom for atom, truth in found.literals if truth and isinstance(atom, Variable))
                if len(flags) == len(found.literals):
                    at_most_one.append((flags, found.is_exactly_one))
        for flags, is_exactly_one in at_most_one:
            if (is_exactly_one or frozenset(flags) in clauses) and self._groups.keys().isdisjoint(flags):
                self._groups |= dict.fromkeys(flags, flags)

    def _read_implication(self, clause: AnyOf) -> None:
        literals = [as_literal(part) for part in clause.operands]
        for (flag, flag_truth), (other, truth) in (literals, literals[::-1]) if len(literals) == 2 else ():
            if isinstance(other, AllOf) and len(other.operands) == 1:
                other = other.operands[0]
            if isinstance(flag, Variable) and not flag_truth and isinstance(other, Comparison):
                weights, low, high, inside = linear_constraint(other, truth)
                for x, weight in weights.items() if len(weights) == 1 and inside and low == high else ():
                    if isinstance(x, Variable):
                        self._consequences[flag][x] = int(low) // weight

    def of(self, x: Variable) -> Variable:
        """The variable that stands for the choice that `x` is in."""
        return self._groups.get(x, (x,))[0]

    def options(self, x: Variable) -> list[Option]:
        if group := self._groups.get(x):
            return [{flag: int(flag is chosen) for flag in group} | self._consequences[chosen] for chosen in group]
        if len(x.domain) > MAX_OPTIONS:
            raise LimitError(f"{x} is part of a task, and has more than {MAX_OPTIONS} values")
        return [{x: value} | (self._consequences[x] if value else {}) for value in x.domain]

    def implied_by(self, x: Variable) -> set[Variable]:
        """The variables that follow from the choice."""
        return {y for flag in self._groups.get(x, (x,)) for y in self._consequences[flag]}
