"""Soft constraints and ranked objectives. Both become ordinary expressions, so no solver needs to know of them."""

from collections.abc import Sequence
from typing import NamedTuple

from cp_queens.modelling.expressions import Constraint, Expression, Sum
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.linear import rebuilt

Objective = int | tuple[int, ...]
"""The value of an objective. Ranked objectives have one number each."""


class Wish(NamedTuple):
    """A soft constraint."""

    constraint: Constraint
    weight: int
    name: str | None


class Goal(NamedTuple):
    expression: Expression
    maximizing: bool

    @property
    def sign(self) -> int:
        return -1 if self.maximizing else 1

    @property
    def cost(self) -> Expression:
        return Sum.weighted([(self.sign, self.expression)])

    @property
    def span(self) -> tuple[int, int]:
        """No cost is outside these bounds."""
        return Fold(outer_interval)[self.cost]


class Penalty(Expression):
    """What `model.penalty` gives. A model replaces it with the total for the soft constraints that it has by then."""

    def apply(self, values: Sequence[int]) -> int:
        return values[0]

    def __repr__(self) -> str:
        return "penalty"


def total(wishes: Sequence[Wish]) -> Expression:
    return Sum.weighted([(wish.weight, ~wish.constraint) for wish in wishes])


def with_penalty(penalty: Expression) -> Fold[Expression]:
    """For an expression, the same with this in place of each `Penalty`."""

    def replaced(node: Expression, terms: list[Expression]) -> Expression:
        return penalty if isinstance(node, Penalty) else rebuilt(node, terms)

    return Fold(replaced)


def combined(goals: Sequence[Goal]) -> Expression:
    """One cost that orders solutions as the ranks do: a step in one rank outweighs all the later ranks together."""
    parts, weight = [], 1
    for goal in reversed(goals):
        parts.append((weight, goal.cost))
        low, high = goal.span
        weight *= high - low + 1
    return Sum.weighted(reversed(parts))
