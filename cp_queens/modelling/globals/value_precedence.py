from collections.abc import Iterable, Sequence
from itertools import pairwise

from cp_queens.modelling.containers import unpaired
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import AnyOf, Constraint, Terms, alike, labels_in, leaves, number_of, shown
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.notation import call


class ValuePrecedence(Constraint):
    """A listed value appears only after the one that is listed before it has appeared."""

    examples = ("ValuePrecedence([N, N, T], [0, 1, 2])", "ValuePrecedence([N, N, N], [2, -1])")

    def __init__(self, terms: Terms, values: Terms) -> None:
        super().__init__(alike(given := leaves(terms, ordered=True)))
        self._labels, values = labels_in(given), unpaired(values, "ValuePrecedence")
        self.values = [number_of(each, self._labels, "each listed value") for each in leaves(values, ordered=True)]
        if len(set(self.values)) < len(self.values):
            raise ModelError(f"the values of ValuePrecedence must all differ, and {values!r:.60} has one twice")

    def holds(self, values: Sequence[int]) -> bool:
        listed = set(self.values)
        in_order_of_appearance = [value for value in dict.fromkeys(values) if value in listed]
        return in_order_of_appearance == self.values[: len(in_order_of_appearance)]

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, len(self.operands) * len(self.values))
        for earlier, later in pairwise(self.values):
            has_appeared = AnyOf([])
            for term in self.operands:
                yield AnyOf([term != later, has_appeared])
                has_appeared = AnyOf([has_appeared, term == earlier])

    def constants(self) -> Sequence[object]:
        return self.values

    def __repr__(self) -> str:
        return call("ValuePrecedence", self.operands, [shown(value, self._labels) for value in self.values])
