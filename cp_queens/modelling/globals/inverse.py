from collections.abc import Iterable, Sequence
from itertools import product

from cp_queens.modelling.expressions import Constraint, Terms, as_expressions
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.globals.two_lists import TwoLists


class Inverse(TwoLists):
    """`a[i] == j` exactly when `b[j] == i`, counted from 0, and every value is in range."""

    examples = ("Inverse([I, I], [I, I])", "Inverse([I, I, 0], [2, I, I])", "Inverse([N], [T, T])")

    def __init__(self, a: Terms, b: Terms) -> None:
        super().__init__(as_expressions(a, numbered=True), as_expressions(b, numbered=True))

    def holds(self, values: Sequence[int]) -> bool:
        a, b = values[: self._length], values[self._length :]
        return set(enumerate(a)) == {(i, j) for j, i in enumerate(b)}

    def decompose(self) -> Iterable[Constraint]:
        a, b = self.a, self.b
        require_small(self, len(a) * len(b))
        yield from ((term >= 0) & (term < len(other)) for side, other in ((a, b), (b, a)) for term in side)
        yield from ((x == j) == (y == i) for (i, x), (j, y) in product(enumerate(a), enumerate(b)))
