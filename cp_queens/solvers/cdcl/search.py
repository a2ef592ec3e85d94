"""Conflict-driven clause learning (Marques-Silva and Sakallah, 1996), with every step as an event.

A literal is a variable's number, or its negative for "not". Real engines add watched literals, restarts, the deletion
of learnt clauses, and a choice of variable that follows the conflicts. This one has none of those.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import NamedTuple

Clause = tuple[int, ...]


class Decide(NamedTuple):
    """A guess, which opens a new level."""

    literal: int
    level: int


class Imply(NamedTuple):
    """Unit propagation: every other literal of the reason is false."""

    literal: int
    reason: Clause


class Conflict(NamedTuple):
    """Every literal of the clause is false."""

    clause: Clause


class Resolve(NamedTuple):
    """One step of the analysis: an implied literal is replaced by what implied it, which gives `clause`."""

    literal: int
    reason: Clause
    clause: Clause


class Learn(NamedTuple):
    clause: Clause


class Backjump(NamedTuple):
    """Everything above this level is undone."""

    level: int


class Flip(NamedTuple):
    """Without learning: the last decision has failed, so its opposite holds."""

    literal: int


class Satisfied(NamedTuple):
    """A solution. The blocking clause forbids it from now on."""

    literals: tuple[int, ...]
    blocking: Clause


Event = Decide | Imply | Conflict | Resolve | Learn | Backjump | Flip | Satisfied


class ClauseLearning:
    """`block(true literals)` gives a clause that forbids the solution which those literals stand for."""

    def __init__(
        self, variables: int, clauses: Iterable[Iterable[int]], block: Callable[[list[int]], Clause], learning: bool
    ) -> None:
        self.variables, self.block, self.learning = variables, block, learning
        self.trail: list[int] = []
        """The true literals, in the order in which they were set."""
        self.decisions: list[int] = []
        self.level: dict[int, int] = {}
        self.reason: dict[int, Clause] = {}
        self.clauses_with: dict[int, list[Clause]] = defaultdict(list)
        self.queue: deque[Clause] = deque()
        """The clauses that may have become unit or false."""
        for clause in clauses:
            self._add(tuple(dict.fromkeys(clause)))
        self.queue = deque(clause for clause in self.queue if len(clause) <= 1)

    def events(self) -> Iterator[Event]:
        """Find every solution. The search ends with a conflict or a solution that depends on no decision."""
        while True:
            conflict = yield from self._propagate()
            if conflict is not None:
                yield Conflict(conflict)
            elif literal := self._first_free():
                self.decisions.append(literal)
                self._set(literal)
                yield Decide(literal, len(self.decisions))
                continue
            else:
                self._add(conflict := self.block(self.trail))
                yield Satisfied(tuple(self.trail), conflict)
            level = max((self.level[-literal] for literal in conflict), default=0)
            if level == 0:
                return
            if self.learning:
                learnt = yield from self._analyse(conflict, level)
                yield Learn(learnt)
                yield self._backjump(max((self.level[-literal] for literal in learnt[1:]), default=0))
                self._add(learnt)
            else:
                failed = self.decisions[level - 1]
                yield self._backjump(level - 1)
                self._set(-failed)
                yield Flip(-failed)

    def _propagate(self) -> Generator[Event, None, Clause | None]:
        """Where a clause has one possible literal left, set it. Returns a clause that is false, if there is one."""
        while self.queue:
            clause = self.queue.popleft()
            possible = [literal for literal in clause if -literal not in self.level]
            if not possible:
                return clause
            if len(possible) == 1 and possible[0] not in self.level:
                self._set(possible[0])
                self.reason[possible[0]] = clause
                yield Imply(possible[0], clause)
        return None

    def _analyse(self, clause: Clause, level: int) -> Generator[Event, None, Clause]:
        """Resolve until one literal of this level is left: the first unique implication point. It is put first."""
        for literal in reversed(self.trail):
            if -literal not in clause:
                continue
            others = [each for each in clause if each != -literal]
            if all(self.level[-each] < level for each in others):
                break
            reason = self.reason[literal]
            clause = tuple(dict.fromkeys([*others, *(each for each in reason if each != literal)]))
            yield Resolve(literal, reason, clause)
        return (-literal, *others)

    def _first_free(self) -> int | None:
        return next((v for v in range(1, self.variables + 1) if v not in self.level and -v not in self.level), None)

    def _set(self, literal: int) -> None:
        self.trail.append(literal)
        self.level[literal] = len(self.decisions)
        self.queue += self.clauses_with[-literal]

    def _add(self, clause: Clause) -> None:
        for literal in clause:
            self.clauses_with[literal].append(clause)
        self.queue.append(clause)

    def _backjump(self, level: int) -> Backjump:
        while self.trail and self.level[self.trail[-1]] > level:
            del self.level[self.trail.pop()]
        del self.decisions[level:]
        self.queue.clear()
        return Backjump(level)
