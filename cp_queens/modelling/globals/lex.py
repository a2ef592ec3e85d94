from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.modelling.expressions import AnyOf, Constraint, Expression, as_expressions
from cp_queens.modelling.notation import call, listing


class LexLessEq(Constraint):
    """`a` does not come after `b` in dictionary order, as Python compares tuples."""

    examples = ("LexLessEq([N, T], [T, T])", "LexLessEq([N, T], [T])", "LexLessEq([N], [T, T])")

    def __init__(self, a: Iterable[Any], b: Iterable[Any]) -> None:
        first, second = as_expressions(a, ordered=True), as_expressions(b, ordered=True)
        self._length = len(first)
        super().__init__(first + second)

    @property
    def a(self) -> tuple[Expression, ...]:
        return self.operands[: self._length]

    @property
    def b(self) -> tuple[Expression, ...]:
        return self.operands[self._length :]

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
        return call("LexLessEq", self.a, listing(self.b))
