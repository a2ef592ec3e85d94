"""Minimal conflicts: a set of constraints with no solution, from which no member can be dropped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint
from cp_queens.modelling.model import Model
from cp_queens.questions.session import Session
from cp_queens.solvers.incremental import Incremental

Unit = Sequence[Constraint]
"""Constraints that are kept or dropped together."""
Refute = Callable[[list[int], list[int]], list[int] | None]
"""Given the needed and the suspect units by number: the suspects that conflict with the needed ones, or None if
together they have a solution."""


@dataclass(frozen=True, eq=False)
class Member:
    """One unit of a conflict: a placed queen, a blocked square, or all that was added under one name."""

    text: str
    constraints: tuple[Constraint, ...] = field(repr=False)

    def __str__(self) -> str:
        return self.text


def members(model: Model, constraints: Sequence[Constraint]) -> list[Member]:
    units: dict[object, list[Constraint]] = defaultdict(list)
    for constraint in constraints:
        units[model.name_of(constraint) or constraint].append(constraint)
    return [Member(model.name_of(unit[0]) or model.describe(unit[0]), tuple(unit)) for unit in units.values()]


def shrinking_conflicts(session: Session, background: Model, units: Sequence[Unit]) -> Iterator[list[int]]:
    """Ever smaller sets of units that conflict with the background, as all together must. The last is minimal."""
    everything, wholes = list(range(len(units))), [AllOf(unit) for unit in units]
    yield everything
    try:
        yield from _refuted_by(session, session.solver.incremental(background), wholes)
    except LimitError:  # too large to translate as assumptions
        yield from _refuted_by(session, Incremental(session.solver, background), wholes)


def _refuted_by(session: Session, questions: Incremental, units: Sequence[Constraint]) -> Iterator[list[int]]:
    added: set[int] = set()

    def refute(needed: list[int], suspects: list[int]) -> list[int] | None:
        questions.add(*(units[i] for i in needed if i not in added))
        added.update(needed)
        with session.working(questions.model):
            found = questions.solve(session.deadline, [units[i] for i in suspects])
        return [suspects[place] for place in questions.core] if found is None else None

    with closing(questions):
        first = refute([], list(range(len(units))))
        assert first is not None, "the units were to conflict"
        yield first
        yield from _shrink(first, refute)


def _shrink(suspects: list[int], refute: Refute) -> Iterator[list[int]]:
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
