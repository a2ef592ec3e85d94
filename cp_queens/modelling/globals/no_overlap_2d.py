from collections.abc import Iterable, Sequence
from itertools import combinations, compress
from typing import TypeVar

from cp_queens.modelling.expressions import AllOf, AnyOf, Constraint, Expression, Term, Terms
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.globals.tasks import columns, is_positive
from cp_queens.modelling.notation import call, listing

T = TypeVar("T")


class NoOverlap2D(Constraint):
    """No size is negative, and no two rectangles share a cell. A rectangle with a size of 0 has no cell.

    Only the rectangles whose flag in `present` is true count.
    """

    examples = (
        *("NoOverlap2D([N, T], [N, T], [T, 2], [2, T])", "NoOverlap2D([N, N, 0], [N, T, N], 2, [1, 2, K])"),
        "NoOverlap2D([N, T], [N, T], [T, 2], [2, T], present=[B, B])",
        "NoOverlap2D([N, N, 0], [N, T, N], 2, [1, 2, K], present=[B, True, B])",
    )
    is_optional = False

    def __init__(
        self,
        xs: Terms,
        ys: Term | Terms,
        widths: Term | Terms,
        heights: Term | Terms,
        *,
        present: Term | Terms | None = None,
    ) -> None:
        super().__init__(columns("NoOverlap2D", "rectangle", present, xs=xs, ys=ys, widths=widths, heights=heights))
        if present is not None:
            self.is_optional = True

    @property
    def _count(self) -> int:
        return len(self.operands) // (5 if self.is_optional else 4)

    def rectangles(self, items: Sequence[T]) -> list[Sequence[T]]:
        """The x, y, width and height of each, out of a sequence that has something for each term."""
        count = self._count
        return [items[i : 4 * count : count] for i in range(count)]

    def flags(self, items: Sequence[T], otherwise: T) -> Sequence[T]:
        return items[4 * self._count :] if self.is_optional else [otherwise] * self._count

    @property
    def sizes(self) -> Sequence[Expression]:
        """The widths, and then the heights."""
        return self.operands[2 * self._count : 4 * self._count]

    @property
    def present(self) -> Sequence[Expression]:
        return self.flags(self.operands, AllOf([]))

    def holds(self, values: Sequence[int]) -> bool:
        present = list(compress(self.rectangles(values), self.flags(values, 1)))
        return all(w >= 0 and h >= 0 for _, _, w, h in present) and not any(
            max(x, u) < min(x + w, u + p) and max(y, v) < min(y + h, v + q)
            for (x, y, w, h), (u, v, p, q) in combinations(present, 2)
        )

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, 2 * self._count**2)
        rectangles = self.rectangles(self.operands)
        absent = [[~flag] if self.is_optional else [] for flag in self.present]
        if self.is_optional:
            yield from (AnyOf([*reasons, size >= 0]) for reasons, size in zip(2 * absent, self.sizes))
        else:
            yield from (size >= 0 for size in self.sizes)
        for i, j in combinations(range(self._count), 2):
            (x, y, w, h), (u, v, p, q) = rectangles[i], rectangles[j]
            empty = [size == 0 for size in (w, h, p, q) if not is_positive(size)]
            yield AnyOf([x + w <= u, u + p <= x, y + h <= v, v + q <= y, *empty, *absent[i], *absent[j]])

    def constants(self) -> Sequence[object]:
        return [self.is_optional] if self.is_optional else []

    def __repr__(self) -> str:
        xs, *others = list(zip(*self.rectangles(self.operands))) or [()] * 4
        present = [f"present={listing(self.present)}"] if self.is_optional else []
        return call("NoOverlap2D", xs, *map(listing, others), *present)
