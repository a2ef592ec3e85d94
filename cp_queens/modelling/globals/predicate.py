from collections.abc import Callable, Sequence

from cp_queens.modelling.errors import OperandError
from cp_queens.modelling.expressions import Constraint, Terms, as_truth, labels_in, leaves
from cp_queens.modelling.notation import listing, shorten
from cp_queens.modelling.snapshot import snapshot

USERS_NOTE = "raised by "
"""How the note begins that marks an error as coming from a user's function."""


class Predicate(Constraint):
    """`function(*values)` is true of the terms' values. For a labelled term, it gets the label."""

    examples = ("Predicate(lambda a, b: (a * b + a) % 3 != 1, [N, T])", "Predicate(lambda *v: sum(v) > 0, [N, N, N])")

    def __init__(self, function: Callable[..., object], terms: Terms) -> None:
        if not callable(function):
            raise OperandError("Predicate takes a function first, then its terms")
        super().__init__(given := leaves(terms, ordered=True))
        self.function, self._name = snapshot(function), getattr(function, "__name__", "function")
        self._labels = [labels_in([term]) for term in given] if labels_in(given) else None

    def holds(self, values: Sequence[int]) -> bool:
        named = values if self._labels is None else [v if ls is None else ls[v] for v, ls in zip(values, self._labels)]
        try:
            answer = self.function(*named)
            return answer is True or (answer is not False and as_truth(answer, self))
        except Exception as error:
            error.add_note(f"{USERS_NOTE}{shorten(str(self))} on the values {tuple(named)}")
            raise

    def __repr__(self) -> str:
        return f"Predicate({self._name}, {listing(self.operands)})"


def raised_by_predicate(error: BaseException) -> bool:
    """Whether the error came from a user's predicate, and so is no fault of the solver that called it."""
    return any(note.startswith(USERS_NOTE) for note in getattr(error, "__notes__", ()))
