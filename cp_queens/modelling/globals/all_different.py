from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import TypeGuard

import numpy as np

from cp_queens.modelling.arrays import Array, Views, compact
from cp_queens.modelling.expressions import (
    Assignment,
    Constraint,
    Evaluation,
    Expression,
    Extent,
    Number,
    Term,
    Terms,
    alike,
    compared,
    kind_of,
    labels_in,
    number_of,
    shown,
)
from cp_queens.modelling.globals.size import require_small
from cp_queens.modelling.labels import Label

LONG = 10_000
"""More values than this are sorted to find a repeat, because a set of them is slow."""


class AllDifferent(Constraint):
    """No two of the terms are equal. The value `except_` may repeat."""

    examples = (
        *("AllDifferent([N, T])", "AllDifferent([N, N, N])", "AllDifferent([N + K, N + K, T, T])"),
        "AllDifferent([N, N, T], except_=K)",
    )
    terms: Array
    except_: int | None = None

    def __init__(self, terms: Term | Terms, *more: Term | Terms, except_: Number | Label | None = None) -> None:
        labels = None
        if more or not isinstance(terms, Views):
            given = compared(type(self).__name__, terms, more)
            labels, terms = labels_in(given), alike(given)
        self.terms = compact(terms)
        if isinstance(self.terms, Views):
            self._extent = Extent(2, 1)  # to measure it would make an object for each term
        if except_ is not None:
            self.except_, self._labels = number_of(except_, labels, "except_"), labels

    def holds(self, values: Sequence[int]) -> bool:
        others = values if self.except_ is None else [value for value in values if value != self.except_]
        return len(set(others)) == len(others)

    def decompose(self) -> Iterable[Constraint]:
        require_small(self, len(self.operands) * (len(self.operands) - 1) // 2)
        pairs = combinations(self.operands, 2)
        return (a != b if self.except_ is None else (a != b) | (a == self.except_) for a, b in pairs)

    def constants(self) -> Sequence[object]:
        return [] if self.except_ is None else [self.except_]

    def evaluate(self, assignment: Assignment) -> int | None:
        terms = self.terms
        is_long = len(terms) > LONG and is_all_different(self)
        if is_long and isinstance(terms, Views) and (numbers := terms.numbers(assignment)) is not None:
            if int(numbers.max()) - int(low := numbers.min()) < 4 * len(numbers):  # counting is faster than sorting
                return int(np.bincount(numbers - low).max() == 1)
            return int(len(np.unique(numbers)) == len(numbers))
        return self.value_given(terms.flat_values(assignment))  # this makes no object for each term

    def value_in(self, known: Evaluation) -> int | None:
        return self.evaluate(known.assignment) if isinstance(self.terms, Views) else super().value_in(known)

    def with_terms(self, terms: Sequence[Expression]) -> Expression:
        twin = super().with_terms(terms)
        vars(twin).update({} if twin is self else {"terms": Array(terms)})
        return twin

    def __repr__(self) -> str:
        spare = "" if self.except_ is None else f", except_={shown(self.except_, self._labels)!r}"
        return f"{type(self).__name__}({self.terms}{spare})"


def is_all_different(constraint: Expression) -> TypeGuard[AllDifferent]:
    """Whether the constraint is the plain AllDifferent, with no exception."""
    return kind_of(constraint) is AllDifferent and not constraint.constants()
