"""The global constraints."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from typing import Any

from cp_queens.modelling.arrays import Array, compact
from cp_queens.modelling.errors import ModelError, OperandError
from cp_queens.modelling.expressions import AllOf, AnyOf, Assignment, Constraint, as_expressions, as_int
from cp_queens.modelling.notation import call, listing, shorten

_PREDICATE_NOTE = "raised by "


class AllDifferent(Constraint):
    """No two of the terms are equal."""

    terms: Array

    def __init__(self, terms: Iterable[Any]) -> None:
        self.terms = compact(terms)

    def evaluate(self, assignment: Assignment) -> int:
        values = self.terms.flat_values(assignment)
        return 1 if None not in values and self.holds(values) else 0

    def holds(self, values: Sequence[int]) -> bool:
        return len(set(values)) == len(values)

    def decompose(self) -> Iterable[Constraint]:
        return (a != b for a, b in combinations(self.operands, 2))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.terms})"


class Table(Constraint):
    """The terms take the values of one of the rows. `~Table(...)` forbids the rows."""

    def __init__(self, terms: Iterable[Any], rows: Iterable[Iterable[int]]) -> None:
        super().__init__(terms)
        self.rows = frozenset(map(self._row, rows))

    def _row(self, values: Iterable[int]) -> tuple[int, ...]:
        if not isinstance(values, Iterable):
            raise ModelError(f"each row of a Table must be a list of values, such as [{values}]")
        row = tuple(as_int(value, "each value in a Table") for value in values)
        if len(row) != len(self.operands):
            raise ModelError(f"the Table has {len(self.operands)} terms, but the row {row} has {len(row)}")
        return row

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values) in self.rows

    def __repr__(self) -> str:
        return call("Table", self.operands, sorted(self.rows))


class LexLessEq(Constraint):
    """`a` does not come after `b` in dictionary order, as Python compares tuples."""

    def __init__(self, a: Iterable[Any], b: Iterable[Any]) -> None:
        self.a, self.b = as_expressions(a), as_expressions(b)
        super().__init__(self.a + self.b)

    def holds(self, values: Sequence[int]) -> bool:
        return tuple(values[: len(self.a)]) <= tuple(values[len(self.a) :])

    def decompose(self) -> Iterable[Constraint]:
        differences: list[Constraint] = []
        for x, y in zip(self.a, self.b):
            yield AnyOf([*differences, x <= y])
            differences.append(x != y)
        yield AnyOf(differences) if len(self.a) > len(self.b) else AllOf([])

    def __repr__(self) -> str:
        return call("LexLessEq", self.a, listing(self.b))


class Predicate(Constraint):
    """`function(*values)` is true of the terms' values."""

    def __init__(self, function: Callable[..., object], terms: Iterable[Any]) -> None:
        if not callable(function):
            raise OperandError("Predicate takes a function first, then its terms")
        super().__init__(terms)
        self.function = function

    def holds(self, values: Sequence[int]) -> bool:
        try:
            return bool(self.function(*values))
        except Exception as error:
            error.add_note(f"{_PREDICATE_NOTE}{shorten(str(self))} on the values {tuple(values)}")
            raise

    def __repr__(self) -> str:
        return f"Predicate({getattr(self.function, '__name__', 'function')}, {listing(self.operands)})"


class Defined(Constraint):
    """None of the terms is undefined."""

    def holds(self, values: Sequence[int]) -> bool:
        return True

    def decompose(self) -> Iterable[Constraint]:
        return ()


def raised_by_predicate(error: BaseException) -> bool:
    """Whether the error came from a user's predicate, and so is no fault of the solver that called it."""
    return any(note.startswith(_PREDICATE_NOTE) for note in getattr(error, "__notes__", ()))
