from collections.abc import Sequence

from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.notation import call, listing


class TwoLists(Constraint):
    """A base for constraints whose terms are a list `a` and then a list `b`."""

    def __init__(self, a: Sequence[Expression], b: Sequence[Expression]) -> None:
        super().__init__([*a, *b])
        self._length = len(a)

    @property
    def a(self) -> tuple[Expression, ...]:
        return self.operands[: self._length]

    @property
    def b(self) -> tuple[Expression, ...]:
        return self.operands[self._length :]

    def constants(self) -> Sequence[object]:
        return [self._length]

    def __repr__(self) -> str:
        return call(type(self).__name__, self.a, listing(self.b))
