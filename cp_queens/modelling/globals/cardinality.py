from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import (
    Constraint,
    Expression,
    Number,
    Term,
    Terms,
    alike,
    as_expression,
    labels_in,
    leaves,
    number_of,
    shown,
    single,
)
from cp_queens.modelling.globals.count import Count
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.labels import Label
from cp_queens.modelling.notation import call
from cp_queens.modelling.series import by_label, is_series

Value = TypeVar("Value", bound=Number | Label)


class GlobalCardinality(Constraint):
    """Each listed value is taken as often as its count says: a term, or a `range`. Other values are free."""

    examples = ("GlobalCardinality([N, N, T], {K: T, 4: range(0, 2)})", "GlobalCardinality([N, N], {K: range(1, 3)})")

    def __init__(self, terms: Terms, counts: Mapping[Value, Term | range]) -> None:
        counts = by_label(counts) if is_series(counts) else counts
        if not isinstance(counts, Mapping):
            raise ModelError(f"GlobalCardinality takes a dict from values to counts, not {counts!r:.60}")
        given = leaves(terms)
        self._length, self._labels = len(given), labels_in(given)
        wanted = [(number_of(key, self._labels, "each value to count"), count) for key, count in counts.items()]
        self._ranges = [(value, count) for value, count in wanted if isinstance(count, range)]
        exact = [
            (value, as_expression(single(count, "a count"))) for value, count in wanted if not isinstance(count, range)
        ]
        self._values = [value for value, _ in exact]
        super().__init__([alike(given), [count for _, count in exact]])

    @property
    def counted(self) -> tuple[Expression, ...]:
        return self.operands[: self._length]

    @property
    def counts(self) -> list[tuple[int, Expression | range]]:
        return [*zip(self._values, self.operands[self._length :]), *self._ranges]

    def has_plain_ranges(self) -> bool:
        """Whether each count that is a range has a value, and no holes."""
        return all(each and each.step == 1 for _, each in self._ranges)

    def holds(self, values: Sequence[int]) -> bool:
        taken = Counter(values[: self._length])
        exact = all(taken[value] == count for value, count in zip(self._values, values[self._length :]))
        return exact and all(taken[value] in allowed for value, allowed in self._ranges)

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, self._length * len(self.counts))
        for value, count in self.counts:
            taken = Count(self.counted, value)
            yield taken.isin(count) if isinstance(count, range) else taken == count

    def constants(self) -> Sequence[object]:
        return [self._values, self._ranges]

    def __repr__(self) -> str:
        counts = ", ".join(f"{shown(value, self._labels)!r}: {count}" for value, count in self.counts)
        return call("GlobalCardinality", self.counted, f"{{{counts}}}")
