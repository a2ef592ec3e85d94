"""Numbers that depend on a list of terms."""

from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Assignment, Expression
from cp_queens.modelling.notation import call


class Extremum(Expression):
    def __init__(self, terms: Iterable[Any]) -> None:
        super().__init__(terms)
        if not self.operands:
            raise ModelError(f"{type(self).__name__} needs at least one term")


class Min(Extremum):
    """The smallest of the terms."""

    def apply(self, values: Sequence[int]) -> int:
        return min(values)


class Max(Extremum):
    """The largest of the terms."""

    def apply(self, values: Sequence[int]) -> int:
        return max(values)


class Count(Expression):
    """How many of the terms equal `value`."""

    def __init__(self, terms: Iterable[Any], value: Expression | int) -> None:
        super().__init__([terms, _single(value, "Count's value")])

    def apply(self, values: Sequence[int]) -> int:
        return values[:-1].count(values[-1])

    def __repr__(self) -> str:
        return call("Count", self.operands[:-1], self.operands[-1])


class Element(Expression):
    """`items[index]`. It is undefined where the index is negative or past the end."""

    def __init__(self, items: Iterable[Any], index: Expression | int) -> None:
        super().__init__([items, _single(index, "Element's index")])

    def evaluate(self, assignment: Assignment) -> int | None:
        index = self.operands[-1].evaluate(assignment)
        if index is None or not 0 <= index < len(self.operands) - 1:
            return None
        return self.operands[index].evaluate(assignment)

    def __repr__(self) -> str:
        return call("Element", self.operands[:-1], self.operands[-1])


def _single(term: object, role: str) -> object:
    if isinstance(term, Iterable):
        raise ModelError(f"{role} must be one expression or int, not a collection")
    return term
