"""Minimal conflicts: a set of constraints with no solution, from which no member can be dropped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from typing import Self

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint
from cp_queens.modelling.model import Model
from cp_queens.questions.session import Session
from cp_queens.solvers.incremental import Incremental

Refute = Callable[[list[int], list[int]], list[int] | None]
"""Given the needed and the suspect units by number: the suspects that conflict with the needed ones, or None if
together they have a solution."""


class Member(str):
    """The text of one unit of a conflict: a placed queen, a blocked square, or all that was added under one name."""

    constraints: tuple[Constraint, ...]

    def __new__(cls, text: str, constraints: Sequence[Constraint] = ()) -> Self:
        member = super().__new__(cls, text)
        member.constraints = tuple(constraints)
        return member

    @property
    def text(self) -> str:
        return str(self)

    @cached_property
    def whole(self) -> Constraint:
        return AllOf(self.constraints)


def members(model: Model, constraints: Sequence[Constraint]) -> list[Member]:
    units: dict[object, list[Constraint]] = defaultdict(list)
    for constraint in constraints:
        units[model.name_of(constraint) or constraint].append(constraint)
    return [Member(model.name_of(unit[0]) or model.describe(unit[0]), tuple(unit)) for unit in units.values()]


def conflicts_with(session: Session, background: Model, units: Sequence[Member]) -> Iterator[list[int]]:
    """Ever smaller sets of units that conflict with the background, as all together must. The last is minimal."""
    yield list(range(len(units)))
    try:
        with closing(session.solver.incremental(background)) as questions:
            yield from shrinking_conflicts(session, questions, units)
    except LimitError:  # too large to translate as assumptions
        yield from shrinking_conflicts(session, Incremental(session.solver, background), units)


def shrinking_conflicts(session: Session, questions: Incremental, units: Sequence[Member]) -> Iterator[list[int]]:
    def refute(needed: list[int], suspects: list[int]) -> list[int] | None:
        with session.working(questions.model):
            found = questions.solve(session.deadline, [units[i].whole for i in (*needed, *suspects)])
        return [suspects[i - len(needed)] for i in questions.core if i >= len(needed)] if found is None else None

    first = refute([], list(range(len(units))))
    assert first is not None, "the units were to conflict"
    yield first
    yield from shrink(first, refute)


def shrink(suspects: list[int], refute: Refute) -> Iterator[list[int]]:
    """Deletion: drop a suspect, and keep it as needed if the rest then have a solution. While all go, drop more."""
    needed: list[int] = []
    streak = 0
    while suspects:
        run = 2 ** max(streak - 2, 0)
        rest, dropped = suspects[:-run], suspects[-run:]
        if (conflict := refute(needed, rest)) is not None:
            suspects, streak = conflict, streak + 1
            yield sorted(needed + suspects)
        elif len(dropped) > 1:
            streak = 0
        else:
            needed, suspects, streak = needed + dropped, rest, 0
