"""The functions that every solver takes as they are: `Min`, `Max` and `Element`."""

import warnings
from collections.abc import Iterable, Sequence
from typing import Any

from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import Assignment, Expression, Interval, as_expressions, extent, gathered, single
from cp_queens.modelling.notation import call


class Extremum(Expression):
    def __init__(self, terms: Any = (), *more: Any) -> None:
        super().__init__(gathered(terms, more))
        if not self.operands:
            raise ModelError(f"{type(self).__name__} needs at least one term")


class Min(Extremum):
    """The smallest of the terms."""

    examples = ("Min([N, T])",)

    def apply(self, values: Sequence[int]) -> int:
        return min(values)

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        return min(low for low, _ in spans), min(high for _, high in spans)


class Max(Extremum):
    """The largest of the terms."""

    examples = ("Max([N, T, T])",)

    def apply(self, values: Sequence[int]) -> int:
        return max(values)

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        return max(low for low, _ in spans), max(high for _, high in spans)


class Element(Expression):
    """`items[index]`. It is undefined where the index is negative or past the end, or the chosen item is undefined."""

    examples = ("Element([T, T, T], N)", "Element([K, K], N)", "Element([T, T], B)")

    def __init__(self, items: Iterable[Any], index: Expression | int) -> None:
        items = list(items_of(items, ordered=True)) if is_container(items) else items
        super().__init__([as_expressions(items, ordered=True), single(index, "Element's index")])
        if any(map(is_container, items)):
            warnings.warn(
                "Element got nested lists and one index, so the index counts through all their items. "
                "For a row and a column, write Element(items, (row, column))",
                stacklevel=2,
            )

    def value_given(self, values: Sequence[int | None]) -> int | None:
        index = values[-1]
        return values[index] if index is not None and 0 <= index < len(values) - 1 else None

    def evaluate(self, assignment: Assignment) -> int | None:
        if extent(self).is_large:
            return super().evaluate(assignment)
        index = self.operands[-1].evaluate(assignment)  # only the chosen item is worked out
        if index is None or not 0 <= index < len(self.operands) - 1:
            return None
        return self.operands[index].evaluate(assignment)

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        *items, (first, last) = spans
        reachable = items[max(first, 0) : max(last + 1, 0)] or [(0, 0)]
        return min(low for low, _ in reachable), max(high for _, high in reachable)

    def __repr__(self) -> str:
        return call("Element", self.operands[:-1], self.operands[-1])
