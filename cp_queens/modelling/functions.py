"""The functions that every solver takes as they are: `Min`, `Max` and `Element`."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from cp_queens.modelling.alignment import named_axes
from cp_queens.modelling.axes import listed
from cp_queens.modelling.containers import is_container, items_of
from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.expressions import (
    Assignment,
    Evaluation,
    Expression,
    Interval,
    Term,
    Terms,
    alike,
    as_number,
    compared,
    extent,
    labels_in,
    leaves,
    mark_labelled,
)
from cp_queens.modelling.labels import Labels
from cp_queens.modelling.notation import call
from cp_queens.modelling.series import by_label, has_own_labels, is_frame


class Extremum(Expression):
    def __init__(self, terms: Term | Terms = (), *more: Term | Terms) -> None:
        super().__init__(compared(type(self).__name__, terms, more))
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
    """`items[index]`. It is undefined where the index is negative or past the end, or the chosen item is undefined.

    An index such as `(row, column)` goes through nested lists. With a labelled index, `items` can be a dict, a Series
    or a data frame, which is matched by its labels. If the items are strings, they are the labels of the result.
    """

    examples: ClassVar[tuple[str, ...]] = (
        "Element([T, T, T], N)",
        "Element([K, K], N)",
        "Element([T, T], B)",
        "Element([[T, K], [K, T]], (N, T))",
    )

    def __init__(self, items: Terms, index: Term | tuple[Term, ...]) -> None:
        first = index[0] if isinstance(index, tuple) and index else index
        if is_container(first):
            raise OperandError(
                "Element's index must be one expression or int, not a collection. For an array, write x.map(items)"
            )
        options = options_for(labels_in([first]), items)
        if isinstance(index, tuple) and len(index) > 1:
            options = [Element(row, index[1:]) for row in options]
        elif any(map(is_container, options)):
            raise ModelError(
                "Element got nested lists and one index. For a row and a column, write Element(items, (row, column)); "
                "to count through all the items, write Element(np.ravel(items), index)"
            )
        options = leaves(options, ordered=True)
        labels = labels_in(options)
        if options and all(isinstance(option, str) for option in options):
            labels = Labels(sorted(set(options)))
        super().__init__([*alike(options, labels), as_number(first)])
        if labels:
            mark_labelled(self, labels, copy.copy(self))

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

    def value_in(self, known: Evaluation) -> int | None:
        index = known[self.operands[-1]]
        return known[self.operands[index]] if index is not None and 0 <= index < len(self.operands) - 1 else None

    def bounds_given(self, spans: Sequence[Interval]) -> Interval:
        *items, (first, last) = spans
        reachable = items[max(first, 0) : max(last + 1, 0)] or [(0, 0)]
        return min(low for low, _ in reachable), max(high for _, high in reachable)

    def __repr__(self) -> str:
        return call("Element", self.operands[:-1], self.operands[-1])


def options_for(labels: Labels | None, items: Any) -> list[Any]:
    """The item for each value of an index that has these labels, or none."""
    if labels and named_axes(items):
        items = dict(zip(named_axes(items)[0].labels, items))
    elif labels and (has_own_labels(items) or is_frame(items)):
        items = by_label(items)
    if not (labels and isinstance(items, Mapping)):
        return list(items_of(items, numbered=True)) if is_container(items) else leaves(items)
    by_number = {labels.number(key): item for key, item in items.items()}
    if not len(by_number) == len(items) == len(labels):
        missing = [label for number, label in enumerate(labels) if number not in by_number]
        lack = f": it lacks {listed(missing)}" if missing else ""
        raise ModelError(f"Element needs an item for each of the labels {labels}, and only one{lack}")
    return [by_number[number] for number in range(len(labels))]
