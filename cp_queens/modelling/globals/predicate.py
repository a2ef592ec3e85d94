from collections.abc import Callable, Iterable, Sequence
from typing import Any

from cp_queens.modelling.errors import OperandError
from cp_queens.modelling.expressions import Constraint, as_expressions
from cp_queens.modelling.notation import listing, shorten

_NOTE = "raised by "


class Predicate(Constraint):
    """`function(*values)` is true of the terms' values."""

    examples = ("Predicate(lambda a, b: (a * b + a) % 3 != 1, [N, T])", "Predicate(lambda *v: sum(v) > 0, [N, N, N])")

    def __init__(self, function: Callable[..., object], terms: Iterable[Any]) -> None:
        if not callable(function):
            raise OperandError("Predicate takes a function first, then its terms")
        super().__init__(as_expressions(terms, ordered=True))
        self.function = function

    def holds(self, values: Sequence[int]) -> bool:
        try:
            return bool(self.function(*values))
        except Exception as error:
            error.add_note(f"{_NOTE}{shorten(str(self))} on the values {tuple(values)}")
            raise

    def __repr__(self) -> str:
        return f"Predicate({getattr(self.function, '__name__', 'function')}, {listing(self.operands)})"


def raised_by_predicate(error: BaseException) -> bool:
    """Whether the error came from a user's predicate, and so is no fault of the solver that called it."""
    return any(note.startswith(_NOTE) for note in getattr(error, "__notes__", ()))
