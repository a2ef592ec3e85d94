"""NoOverlap2D, by the sides on which one rectangle can still lie beside another."""

from collections.abc import Sequence
from itertools import combinations

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D


def propagate(constraint: NoOverlap2D, domains: Sequence[Domain]) -> None:
    """Where two rectangles can lie beside each other in only one way, put them so."""
    for size in domains[len(domains) // 2 :]:
        size.at_least(0, ("a size cannot be negative",))
    solid = [each for each in constraint.rectangles(domains) if each[2].min and each[3].min]
    for (x, y, w, h), (u, v, p, q) in combinations(solid, 2):
        ways = [
            (a, size, b) for a, size, b in [(x, w, u), (u, p, x), (y, h, v), (v, q, y)] if a.min + size.min <= b.max
        ]
        why = ("the rectangles at {} and at {} have no other way to stay apart", [x, y], [u, v])
        if not ways:
            raise Failure(("the rectangles at {} and at {} must overlap", [x, y], [u, v]))
        if len(ways) == 1:
            ((first, size, second),) = ways
            second.at_least(first.min + size.min, why)
            first.at_most(second.max - size.min, why)
