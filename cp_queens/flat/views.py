"""Views: terms that only rename the values of another term, and so need no variable of their own.

The number `3*x + 1` is a view of `x`. The constraint `~b` is a view of `b`, and both are called literals.
"""

from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

from cp_queens.modelling.expressions import Constraint, Expression, Not, Sum, Variable
from cp_queens.modelling.linear import linear

MAX_LISTED = 1000
"""A longer domain is not listed value by value, so it gets no new holes."""

Term = TypeVar("Term", bound=Expression, covariant=True)


class View(NamedTuple, Generic[Term]):
    """`scale * term + offset`. The scale is not 0."""

    term: Term
    scale: int = 1
    offset: int = 0

    def value(self, of_term: int) -> int:
        return self.scale * of_term + self.offset

    def values(self, of_term: Sequence[int]) -> Sequence[int]:
        """For values of the term in rising order, the values of the view in rising order."""
        ordered = of_term if self.scale > 0 else of_term[::-1]
        if isinstance(ordered, range):
            return range(self.value(ordered.start), self.value(ordered.stop), self.scale * ordered.step)
        return tuple(map(self.value, ordered))


def as_view(node: Expression) -> View[Expression] | None:
    """The node as a view of one term, which may be the node itself. A sum of several terms, or of none, is no view."""
    if node.operands and not isinstance(node, Sum):
        return View(node)
    weights, constant = linear(node)
    if len(weights) != 1:
        return None
    ((term, weight),) = weights.items()
    return View(term, weight, constant)


class Literal(NamedTuple):
    """A boolean, or its negation."""

    atom: Expression
    truth: bool = True
    """Whether the literal holds where the atom is 1."""


def as_literal(constraint: Expression, truth: bool = True) -> Literal:
    """The literal that says that the constraint has this truth value. Its atom is no `Not`."""
    while isinstance(constraint, Not):
        constraint, truth = constraint.operands[0], not truth
    return Literal(constraint, truth)


def is_boolean(node: Expression) -> bool:
    """Whether the node is a constraint, or a variable that was declared with no values but 0 and 1."""
    if isinstance(node, Variable):
        return node.domain[0] >= 0 and node.domain[-1] <= 1
    return isinstance(node, Constraint)
