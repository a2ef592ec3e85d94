"""Half reification: in which directions the helper of each node must be defined.

In `(x < y) | b`, it is enough that the helper of `x < y` implies the comparison. A solver gains nothing from a helper
that is false where the comparison holds. The helper is then no function of the variables, so this is only for a
translation that is used once, to find one solution or the best.
"""

from collections.abc import Iterable, Iterator, Sequence
from enum import Flag, auto

from cp_queens.flat.views import as_literal
from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Expression, Not, Sum
from cp_queens.modelling.functions import Element, Max, Min


class Direction(Flag):
    AT_MOST = auto()
    """The helper is at most the node. For a constraint: if the helper is true, the constraint holds."""
    AT_LEAST = auto()
    """The helper is at least the node. For a constraint: if the constraint holds, the helper is true."""
    BOTH = AT_MOST | AT_LEAST


OPPOSITE = {
    Direction.AT_MOST: Direction.AT_LEAST,
    Direction.AT_LEAST: Direction.AT_MOST,
    Direction.BOTH: Direction.BOTH,
}


def directions(
    constraints: Iterable[Expression], cost: Expression | None, definitions: Sequence[Expression]
) -> dict[Expression, Direction]:
    """`definitions` has the nodes below the constraints and the cost, each after its operands."""
    needed = {} if cost is None else {cost: Direction.AT_LEAST}

    def need(node: Expression, direction: Direction) -> None:
        needed[node] = direction if needed.get(node, direction) is direction else Direction.BOTH

    def hand_down(node: Expression, direction: Direction) -> None:
        for term, its_own in _of_operands(node, direction):
            need(term, its_own)

    defined = set(definitions)
    for constraint in constraints:
        atom, truth = as_literal(constraint)
        # If the constraint has a helper too, because it is part of another one, a back end may state it by that helper.
        (need if atom in defined else hand_down)(atom, Direction.AT_MOST if truth else Direction.AT_LEAST)
    for node in reversed(definitions):
        hand_down(node, needed.get(node, Direction.BOTH))
    return needed


def _of_operands(node: Expression, direction: Direction) -> Iterator[tuple[Expression, Direction]]:
    """An operand that raises the node has the node's direction, and one that lowers it has the opposite."""
    terms, opposite = node.operands, OPPOSITE[direction]
    match node:
        case AllOf() | AnyOf() | Min() | Max():
            return ((term, direction) for term in terms)
        case Not():
            return zip(terms, [opposite])
        case Sum(weights=weights):
            return ((term, direction if weight > 0 else opposite) for term, weight in zip(terms, weights))
        case Comparison(symbol="<="):
            return zip(terms, [opposite, direction])
        case Element():
            return zip(terms, [*[direction] * (len(terms) - 1), Direction.BOTH])
    return ((term, Direction.BOTH) for term in terms)
