"""Conflicts among the constraints of a .mzn file. Each step flattens the file again, without some of them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from cp_queens.inputs.minizinc.mzn_model import MznModel, Unbounded
from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.solution import Solution
from cp_queens.questions.explain.conflicts import Member, shrink
from cp_queens.questions.session import Session
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp

if TYPE_CHECKING:  # most commands read no MiniZinc
    from cp_queens.inputs.minizinc.parts import Part

DECLARATIONS = "the declarations of the variables"


def conflicts_in_file(session: Session, model: MznModel, with_unnamed: bool = True) -> Iterator[tuple[Member, ...]]:
    """Ever smaller conflicts of a model that has no solution. What was added to the file's constraints is given.

    The names are tried first, so none of the last conflict's is spare even if all the unnamed constraints hold.
    """
    units: list[str | Part] = [*(model.unnamed_parts if with_unnamed else ()), *model.file_names]
    for conflict in smaller_conflicts(session, model, units):
        yield tuple(Member(each if isinstance(each, str) else each.text) for each in conflict)


def smaller_conflicts(
    session: Session, model: MznModel, units: Sequence[str | Part], dropped: Collection[str] = ()
) -> Iterator[list[str | Part]]:
    """The last is minimal, unless a step could not be decided. Then `GaveUp` follows it."""
    doubts: list[GaveUp] = []

    def refute(needed: list[int], suspects: list[int]) -> list[int] | None:
        kept = {*needed, *suspects}
        others = [unit for i, unit in enumerate(units) if i not in kept]
        try:
            return suspects if solution_without(session, model, [*dropped, *others]) is None else None
        except GaveUp as doubt:
            doubts.append(doubt)
            return None

    yield list(units)
    for conflict in shrink(list(range(len(units))), refute):
        yield [units[i] for i in conflict]
    if doubts:
        raise doubts[0]


def solution_without(session: Session, model: MznModel, dropped: Collection[str | Part]) -> Solution | None:
    """Any solution of what is left, or None if there is none.

    A dropped constraint may be what gave a variable its bounds. Then there may be no solution even without that
    variable, or there may be one among some of its values.
    """

    def left(unbounded: Unbounded) -> MznModel | None:
        try:
            with enforced(session.deadline, within=None):
                return model.dropping(dropped, unbounded)
        except ModelError as error:
            causes.append(error)
            return None

    def solution_of(rest: MznModel) -> Solution | None:
        found = session.one_solution(rest.without_objective())
        return None if found is None else rest.solution(found.flat)

    causes: list[ModelError] = []
    if (exact := left("refuse")) is not None:
        return solution_of(exact)
    if (relaxed := left("relax")) is not None and solution_of(relaxed) is None:
        return None
    if (restricted := left("restrict")) is not None and (solution := solution_of(restricted)) is not None:
        return solution
    raise GaveUp(f"with fewer constraints, {causes[0]}")
