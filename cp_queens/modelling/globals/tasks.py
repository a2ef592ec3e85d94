"""What the constraints over tasks and rectangles share: lists that have one term for each."""

from collections.abc import Sequence
from typing import TypeVar

from cp_queens.modelling.alignment import aligned
from cp_queens.modelling.containers import is_container
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.expressions import (
    AllOf,
    Constant,
    Constraint,
    Expression,
    Term,
    Terms,
    as_constraint,
    as_expressions,
)
from cp_queens.modelling.notation import listing

T = TypeVar("T")


def columns(
    owner: str, item: str, present: Term | Terms | None = None, **given: Term | Terms
) -> list[tuple[Expression, ...]]:
    """After the first list, one term may stand for a list of equal ones. The flags in `present`, if any, come last."""
    if present is not None:
        given["present"] = present
    given = dict(zip(given, aligned(*given.values())))
    first = as_expressions(next(iter(given.values())), numbered=True)
    lists = {
        name: first if not place else as_expressions(each if is_container(each) else [each] * len(first), numbered=True)
        for place, (name, each) in enumerate(given.items())
    }
    if len(set(map(len, lists.values()))) > 1:
        lengths = " and ".join(f"{len(terms)} {name}" for name, terms in lists.items())
        raise ModelError(f"{owner} needs one of each for every {item}, but has {lengths}")
    if present is not None:
        lists["present"] = tuple(as_flag(flag, "each flag in present") for flag in lists["present"])
    return list(lists.values())


def is_positive(term: Expression) -> bool:
    return isinstance(term, Constant) and term.value > 0


class Tasks(Constraint):
    """The terms are some lists of one length, which begin with the starts and the durations."""

    def __init__(self, present: Term | Terms | None, *others: Expression, **given: Term | Terms) -> None:
        self.is_optional = present is not None
        lists = columns(type(self).__name__, "task", present, **given)
        self._count, self._lists = len(lists[0]), len(lists)
        super().__init__([lists, others])

    def column(self, items: Sequence[T], place: int) -> Sequence[T]:
        """One list, out of a sequence that has something for each term."""
        return items[place * self._count : (place + 1) * self._count]

    def flags(self, items: Sequence[T], otherwise: T) -> Sequence[T]:
        return self.column(items, self._lists - 1) if self.is_optional else [otherwise] * self._count

    @property
    def starts(self) -> Sequence[Expression]:
        return self.column(self.operands, 0)

    @property
    def durations(self) -> Sequence[Expression]:
        return self.column(self.operands, 1)

    @property
    def present(self) -> Sequence[Expression]:
        return self.flags(self.operands, AllOf([]))

    def if_present(self, amounts: Sequence[Expression]) -> Sequence[Expression]:
        """Each task's amount, or 0 where it is absent."""
        return [flag * amount for flag, amount in zip(self.present, amounts)] if self.is_optional else amounts

    def _present_text(self) -> list[str]:
        return [f"present={listing(self.present)}"] if self.is_optional else []


def as_flag(term: Expression, role: str) -> Constraint:
    if isinstance(term, Constant) and term.value in (0, 1):
        return as_constraint(Constant(bool(term.value)))
    if not isinstance(term, Constraint):
        raise ModelError(f"{role} must be a boolean or a constraint, and {term!s:.60} is a number")
    return term
