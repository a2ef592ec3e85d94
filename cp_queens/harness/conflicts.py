"""Minimal conflicts: a set of constraints with no solution, from which no member can be dropped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from cp_queens.harness.session import Session
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import AllOf, Constraint
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.solvers.auto import Auto
from cp_queens.solvers.contract import as_solution
from cp_queens.solvers.sat import Sat, Start
from cp_queens.solvers.sat.encoding import Encoding

Unit = Sequence[Constraint]
"""Constraints that are kept or dropped together."""
Refute = Callable[[list[int]], list[int] | None]
"""Given units by number: some of them that already conflict, or None if they have a solution."""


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


def some_solution(session: Session, model: Model) -> Solution | None:
    with session.working(model):
        found = session.solver.solve(model, session.deadline)
    return None if found is None else session.checked(model, as_solution(model, found))


def shrinking_conflicts(session: Session, background: Model, units: Sequence[Unit]) -> Iterator[list[int]]:
    """Ever smaller sets of units that conflict with the background, as all together must. The last is minimal."""
    everything = list(range(len(units)))
    yield everything
    if isinstance(session.solver, Auto | Sat):
        with suppress(LimitError):  # too large to encode with switches: ask the solver again and again instead
            yield from _with_assumptions(session, background, units)
            return

    def refute(chosen: list[int]) -> list[int] | None:
        return chosen if some_solution(session, background.given(units[i] for i in chosen)) is None else None

    yield from _shrink(everything, refute)


def _shrink(suspects: list[int], refute: Refute) -> Iterator[list[int]]:
    """Deletion: drop a run of suspects, and if the rest then have a solution, try a shorter run."""
    needed: list[int] = []
    suspects, run = list(suspects), 1
    while suspects:
        if (conflict := refute(needed + suspects[:-run])) is not None:
            kept = set(conflict)
            suspects, run = [unit for unit in suspects[:-run] if unit in kept], 2 * run
            yield sorted(needed + suspects)
        elif (run := min(run, len(suspects))) > 1:
            run //= 2
        else:
            needed.append(suspects.pop())


def _with_assumptions(session: Session, background: Model, units: Sequence[Unit]) -> Iterator[list[int]]:
    """One SAT engine with a switch for each unit. It keeps what it learns, and names the switches it needed."""
    sat = session.solver if isinstance(session.solver, Sat) else Sat()
    switched = background.copy()
    switches = switched.bool_vars("_" + max(background.declarations, key=len, default=""), len(units))
    switched.add(switch.implies(AllOf(unit)) for switch, unit in zip(switches, units))
    sat.admit(switched)

    def search(encoding: Encoding, start: Start) -> Iterator[list[int]]:
        literals = [encoding.equals(switch, 1) for switch in switches]
        # A unit that cannot hold at all has its switch fixed to off, and is a conflict by itself.
        hopeless = [i for i, switch in enumerate(switches) if 1 not in encoding.core.domains[switch]]
        with start() as engine:

            def refute(chosen: list[int]) -> list[int] | None:
                if set(hopeless) & set(chosen):
                    return hopeless[:1]
                if engine.solve([literals[i] for i in chosen]) is not None:
                    return None
                core = set(engine.pysat.get_core() or ())
                return [i for i in chosen if literals[i] in core]

            first = refute(list(range(len(units))))
            assert first is not None, "the units were to conflict"
            yield first
            yield from _shrink(first, refute)

    return session.ask(background, lambda: sat.run(switched, session.deadline, search))
