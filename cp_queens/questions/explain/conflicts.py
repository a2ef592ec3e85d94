"""Minimal conflicts: a set of constraints with no solution, from which no member can be dropped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint
from cp_queens.modelling.model import Model
from cp_queens.questions.session import Session
from cp_queens.solvers.sat import Sat, Start
from cp_queens.solvers.sat.cnf import FALSE, TRUE
from cp_queens.solvers.sat.encoding import Encoding

Unit = Sequence[Constraint]
"""Constraints that are kept or dropped together."""
Refute = Callable[[list[int], list[int], list[int]], list[int] | None]
"""Given the needed, the suspect and the dropped units by number: the suspects that conflict with the needed ones, or
None if together they have a solution. Such a solution breaks a dropped unit."""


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
    everything = list(range(len(units)))
    yield everything
    if sat := session.solver.for_conflicts():
        with suppress(LimitError):  # too large to encode with switches: ask the solver again and again instead
            yield from _with_assumptions(sat, session, background, units)
            return

    def refute(needed: list[int], suspects: list[int], dropped: list[int]) -> list[int] | None:
        found = session.one_solution(background.given(units[i] for i in needed + suspects))
        return suspects if found is None else None

    yield from _shrink(everything, refute)


def _shrink(suspects: list[int], refute: Refute) -> Iterator[list[int]]:
    """Deletion: drop a suspect, and keep it as needed if the rest then have a solution. While all go, drop more."""
    needed: list[int] = []
    streak = 0
    while suspects:
        run = 2 ** max(streak - 2, 0)
        rest, dropped = suspects[:-run], suspects[-run:]
        if (conflict := refute(needed, rest, dropped)) is not None:
            suspects, streak = conflict, streak + 1
            yield sorted(needed + suspects)
        elif len(dropped) > 1:
            streak = 0
        else:
            needed, suspects, streak = needed + dropped, rest, 0


def _with_assumptions(sat: Sat, session: Session, background: Model, units: Sequence[Unit]) -> Iterator[list[int]]:
    """One SAT engine with a switch for each unit. It keeps what it learns, and names the switches it needed."""
    switched = background.copy()
    switches = switched.bool_vars("_" + max(background.declarations, key=len, default=""), len(units))
    switched.add(switch == AllOf(unit) for switch, unit in zip(switches, units))
    sat.admit(switched)

    def search(encoding: Encoding, start: Start) -> Iterator[list[int]]:
        literals = [encoding.equals(switch, 1) for switch in switches]
        if FALSE in literals:  # a unit that can never hold
            yield [literals.index(FALSE)]
            return
        with start() as engine:

            def refute(needed: list[int], suspects: list[int], dropped: list[int]) -> list[int] | None:
                engine.add([literals[i]] for i in needed[-1:])  # the others were added when they were last
                broken = [-literals[dropped[0]]] if len(dropped) == 1 else []
                if engine.solve([*(literals[i] for i in suspects), *broken]) is not None:
                    return None
                core = set(engine.pysat.get_core() or ())
                return suspects if core.intersection(broken) else [i for i in suspects if literals[i] in core]

            first = refute([], [i for i, literal in enumerate(literals) if literal != TRUE], [])
            assert first is not None, "the units were to conflict"
            yield first
            yield from _shrink(first, refute)

    return session.ask(background, lambda: sat.run(switched, session.deadline, search))
