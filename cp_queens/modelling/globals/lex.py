from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.modelling.expressions import AnyOf, Constraint, alike, leaves
from cp_queens.modelling.globals.two_lists import TwoLists


class LexLessEq(TwoLists):
    """`a` does not come after `b` in dictionary order, as Python compares tuples."""

    examples = ("LexLessEq([N, T], [T, T])", "LexLessEq([N, T], [T])", "LexLessEq([N], [T, T])")

    def __init__(self, a: Iterable[Any], b: Iterable[Any]) -> None:
        first = leaves(a, ordered=True)
        terms = alike(first + leaves(b, ordered=True))
        super().__init__(terms[: len(first)], terms[len(first) :])

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values[: self._length]) <= tuple(values[self._length :])

    def decompose(self) -> Iterable[Constraint]:
        differed: list[Constraint] = []  # empty at first; then the one constraint that some earlier pair differs
        for x, y in zip(self.a, self.b):
            yield AnyOf([*differed, x <= y])
            differed = [AnyOf([*differed, x != y])]
        if len(self.a) > len(self.b):
            yield AnyOf(differed)
