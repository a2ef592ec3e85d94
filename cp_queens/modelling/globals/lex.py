from collections.abc import Iterable, Sequence

from cp_queens.modelling.alignment import aligned
from cp_queens.modelling.expressions import AnyOf, Constant, Constraint, Terms, alike, as_switch, leaves
from cp_queens.modelling.globals.two_lists import TwoLists
from cp_queens.modelling.notation import call, listing


class LexLessEq(TwoLists):
    """`a` does not come after `b` in dictionary order, as Python compares tuples. With `strict`, it comes before."""

    examples = (
        "LexLessEq([N, T], [T, T])",
        "LexLessEq([N, T], [T])",
        "LexLessEq([N], [T, T])",
        "LexLessEq([N, T], [N, T], strict=True)",
    )

    def __init__(self, a: Terms, b: Terms, strict: bool = False) -> None:
        a, b = aligned(a, b)
        first = leaves(a, numbered=True)
        terms = alike(first + leaves(b, numbered=True))
        # Only lists of one length can be equal. One more pair of terms rules that out, for every solver.
        self._is_padded = as_switch(strict, "LexLessEq's strict") and len(terms) == 2 * len(first)
        one, zero = ([Constant(1)], [Constant(0)]) if self._is_padded else ([], [])
        super().__init__([*terms[: len(first)], *one], [*terms[len(first) :], *zero])

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values[: self._length]) <= tuple(values[self._length :])

    def decompose(self) -> Iterable[Constraint]:
        differed: list[Constraint] = []  # empty at first; then the one constraint that some earlier pair differs
        for x, y in zip(self.a, self.b):
            yield AnyOf([*differed, x <= y])
            differed = [AnyOf([*differed, x != y])]
        if len(self.a) > len(self.b):
            yield AnyOf(differed)

    def __repr__(self) -> str:
        return (
            call("LexLessEq", self.a[:-1], listing(self.b[:-1]), "strict=True")
            if self._is_padded
            else super().__repr__()
        )
