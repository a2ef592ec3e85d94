from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TypeVar

from cp_queens.modelling.expressions import AnyOf, Constraint, Term, Terms
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.globals.tasks import columns, is_positive
from cp_queens.modelling.notation import call, listing

T = TypeVar("T")


class NoOverlap2D(Constraint):
    """No size is negative, and no two rectangles share a cell. A rectangle with a size of 0 has no cell."""

    examples = ("NoOverlap2D([N, T], [N, T], [T, 2], [2, T])", "NoOverlap2D([N, N, 0], [N, T, N], 2, [1, 2, K])")

    def __init__(self, xs: Terms, ys: Term | Terms, widths: Term | Terms, heights: Term | Terms) -> None:
        super().__init__(columns("NoOverlap2D", "rectangle", xs=xs, ys=ys, widths=widths, heights=heights))

    @staticmethod
    def rectangles(items: Sequence[T]) -> list[Sequence[T]]:
        """The x, y, width and height of each, out of a sequence that has something for each term."""
        return [items[i :: len(items) // 4] for i in range(len(items) // 4)]

    def holds(self, values: Sequence[int]) -> bool:
        return min(values[len(values) // 2 :], default=0) >= 0 and not any(
            max(x, u) < min(x + w, u + p) and max(y, v) < min(y + h, v + q)
            for (x, y, w, h), (u, v, p, q) in combinations(self.rectangles(values), 2)
        )

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, 2 * (len(self.operands) // 4) ** 2)
        yield from (size >= 0 for size in self.operands[len(self.operands) // 2 :])
        for (x, y, w, h), (u, v, p, q) in combinations(self.rectangles(self.operands), 2):
            empty = [size == 0 for size in (w, h, p, q) if not is_positive(size)]
            yield AnyOf([x + w <= u, u + p <= x, y + h <= v, v + q <= y, *empty])

    def __repr__(self) -> str:
        xs, *others = list(zip(*self.rectangles(self.operands))) or [()] * 4
        return call("NoOverlap2D", xs, *map(listing, others))
