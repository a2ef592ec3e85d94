"""NoOverlap2D, by the sides on which one rectangle can still lie beside another."""

from collections.abc import Sequence
from itertools import combinations, product

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.no_overlap_2d import NoOverlap2D

Rectangle = Sequence[Domain]
"""The x, y, width and height."""


def propagate(constraint: NoOverlap2D, domains: Sequence[Domain]) -> None:
    """Where two rectangles can lie beside each other in only one way, put them so."""
    rectangles = list(zip(constraint.rectangles(domains), constraint.flags(domains, Domain(True, (1,)))))
    present = [each for each, flag in rectangles if flag.min]
    for place, each in product((2, 3), present):
        each[place].at_least(0, ("a size cannot be negative",))
    solid = list(filter(_has_cells, present))
    for one, other in combinations(solid, 2):
        ways = _ways_apart(one, other)
        why = ("the rectangles at {} and at {} have no other way to stay apart", [*one[:2]], [*other[:2]])
        if not ways:
            raise Failure(("the rectangles at {} and at {} must overlap", [*one[:2]], [*other[:2]]))
        if len(ways) == 1:
            ((first, size, second),) = ways
            second.at_least(first.min + size.min, why)
            first.at_most(second.max - size.min, why)
    for each, flag in rectangles:
        if flag.min < flag.max:
            _leave_out_if_impossible(each, flag, solid)


def _leave_out_if_impossible(rectangle: Rectangle, flag: Domain, solid: Sequence[Rectangle]) -> None:
    x, y, width, height = rectangle
    if width.max < 0 or height.max < 0:
        flag.at_most(0, ("a size cannot be negative",))
    elif _has_cells(rectangle):
        for other in solid:
            if not _ways_apart(rectangle, other):
                flag.at_most(0, ("the rectangles at {} and at {} would overlap", [x, y], [*other[:2]]))


def _has_cells(rectangle: Rectangle) -> bool:
    _, _, width, height = rectangle
    return width.min > 0 and height.min > 0


def _ways_apart(one: Rectangle, other: Rectangle) -> list[tuple[Domain, Domain, Domain]]:
    """Each `(first, size, second)` for which `first + size <= second` can still hold."""
    (x, y, w, h), (u, v, p, q) = one, other
    return [(a, size, b) for a, size, b in [(x, w, u), (u, p, x), (y, h, v), (v, q, y)] if a.min + size.min <= b.max]
