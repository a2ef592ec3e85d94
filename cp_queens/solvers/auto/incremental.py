"""The default solver's session: the members each try a question briefly, and then the scheduler gets it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext

from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import Constraint, Expression
from cp_queens.modelling.model import Model
from cp_queens.runtime.deadline import Attempt, Deadline
from cp_queens.runtime.stopwatch import Phase
from cp_queens.solvers.bisection import OutOfBudget
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.cubes import ValueTuple
from cp_queens.solvers.incremental import Incremental

CONFLICTS, SECONDS = 5000, 3.0
"""The limits of a brief try. The time to translate does not count, because that is done only once."""


class _Brief(Attempt):
    """The deadline of a brief try, whose limit leaves out the time to translate."""

    @contextmanager
    def timing(self, phase: Phase) -> Iterator[None]:
        with super().timing(phase), self.paused() if phase == "translation" else nullcontext():
            yield


class AutoSession(Incremental):
    """Each member has a session of its own. The member that gave the last answer is asked first."""

    def __init__(self, solver: Solver, model: Model, members: Iterable[Solver]) -> None:
        super().__init__(solver, model)
        self._members, self._sessions = list(members), dict[str, Incremental]()

    def add(self, *constraints: Constraint) -> None:
        super().add(*constraints)
        for session in self._sessions.values():
            session.add(*constraints)

    def solve(
        self, deadline: Deadline, assumptions: Sequence[Constraint] = (), budget: float = math.inf
    ) -> ValueTuple | None:
        def ask(session: Incremental, brief: Deadline) -> list[ValueTuple]:
            solution = session.solve(brief, assumptions, CONFLICTS)
            return [] if solution is None else [solution]

        for member in list(self._members):
            found: list[ValueTuple] = []
            if self._tried(member, deadline, found, ask):
                return found[0] if found else None
        return super().solve(deadline, assumptions)

    def improve(
        self, deadline: Deadline, cost: Expression, assumptions: Sequence[Constraint] = ()
    ) -> Iterator[ValueTuple]:
        found: list[ValueTuple] = []
        try:
            is_over = any(
                self._tried(member, deadline, found, lambda each, brief: each.improve(brief, cost, assumptions))
                for member in list(self._members)
                if member.name != "sat"
            )
        except (TimeoutError, KeyboardInterrupt):
            yield from found[-1:]
            raise
        yield from found[-1:]
        if not is_over:
            better = [cost < self.model.solution(row)[cost] for row in found[-1:]]
            yield from super().improve(deadline, cost, [*assumptions, *better])
            self.core = list(range(len(assumptions)))

    def _tried(
        self,
        member: Solver,
        deadline: Deadline,
        found: list[ValueTuple],
        ask: Callable[[Incremental, Deadline], Iterable[ValueTuple]],
    ) -> bool:
        """Let a member try briefly, and add its solutions to `found`. Returns whether it finished."""
        brief = _Brief(SECONDS, deadline)
        try:
            if member.name not in self._sessions:
                with brief.timing("loading"):
                    member.admit(self.model)
                    self._sessions[member.name] = member.incremental(self.model)
            found.extend(ask(session := self._sessions[member.name], brief))
        except LimitError:
            self._members.remove(member)
            return False
        except (OutOfBudget, TimeoutError, GaveUp):
            deadline.check()
            return False
        self.core, deadline.stats = session.core, brief.stats
        deadline.progress.bound, deadline.progress.found_by = brief.progress.bound, None
        deadline.stats.solver = member.label
        self._members.sort(key=lambda each: each is not member)
        return True

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()
