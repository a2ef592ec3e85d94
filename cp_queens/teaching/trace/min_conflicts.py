"""Min-conflicts as textbooks give it (Minton and others, 1992), recorded move by move.

The solver `local` builds on this algorithm. It adds weights and swaps, so it makes other moves.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from cp_queens.modelling.expressions import Expression, Variable, shown
from cp_queens.modelling.model import Model
from cp_queens.propagators.registry import conjuncts
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.local.solver import Local
from cp_queens.teaching.trace.clashes import clashes
from cp_queens.teaching.trace.recording import Tape
from cp_queens.teaching.trace.steps import Ending, Kind, Recording, Step, Value
from cp_queens.teaching.trace.wording import Wording

MAX_RESTARTS = 20
"""The search gives up when this many restarts in a row bring no solution."""


@dataclass(frozen=True)
class Clash:
    """One conflict: a broken constraint, or a part of one, such as two equal terms or two tasks that overlap."""

    constraint: str
    variables: tuple[str, ...]
    link: int | None
    values: tuple[Value, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Move(Step):
    """A new value for one variable; or at the start and at a restart, for all of them."""

    changes: tuple[tuple[str, Value], ...] = ()
    previous: Value | None = None
    scores: tuple[tuple[Value, int], ...] = ()
    """Each value of the variable, with the number of conflicts that the variable would be in."""
    clashes: tuple[Clash, ...] = ()
    """The conflicts after the move."""
    moves: int = 0
    restarts: int = 0


def patience(model: Model) -> int:
    """After this many moves with no fewer conflicts than before, the search restarts."""
    return max(10, 2 * len(model.variables))


class MinConflicts:
    def __init__(self, model: Model, words: Wording, solver: Local, max_steps: int) -> None:
        self.model, self.chance, self.most_moves, self.tape = model, Random(solver.seed), solver.steps, Tape(max_steps)
        self.words = words
        parts = (part for each in model.without_objective().constraints for part in conjuncts(each))
        self.rules = dict.fromkeys(parts)
        """The constraints without the objective. A boolean can be both."""
        self.constraints = list(self.rules if model.objective is None else self.rules | {model.objective: None})
        self.constraints_on: dict[Variable, list[Expression]] = defaultdict(list)
        for constraint in self.constraints:
            for x in constraint.scope:
                self.constraints_on[x].append(constraint)
        self.values: dict[Variable, int] = {}
        self.counts = Counter[str]()

    def solutions(self, deadline: Deadline) -> Iterator[dict[Variable, int]]:
        """One solution; or with an objective, ever better ones."""
        self.domains = {x: self._allowed(x, deadline) for x in self.model.variables}
        fruitless = 0
        while fruitless <= MAX_RESTARTS:
            fruitless += 1
            for solution in self._descend(deadline):
                yield solution
                if self.model.objective is None:
                    raise GaveUp("solution limit")
                fruitless = 0
        raise GaveUp("gave up")

    def recording(self, label: str, ending: Ending) -> Recording:
        return Recording(label, None, tuple(self.tape.steps), ending, "min-conflicts")

    def _descend(self, deadline: Deadline) -> Iterator[dict[Variable, int]]:
        """From random values, move a variable that is in conflict to its value with the fewest conflicts."""
        chance, values = self.chance, self.values
        values.update({x: chance.choice(domain) for x, domain in self.domains.items()})
        conflicts = self._note("restart" if self.tape.steps else "node", list(values))
        fewest, idle = len(conflicts), 0
        while idle < patience(self.model):
            if not conflicts:
                yield values
                conflicts = self._conflicts(self.constraints)  # the objective must now be better
                fewest, idle = len(conflicts), 0
            suspects = dict.fromkeys(x for _, variables in conflicts for x in variables if len(self.domains[x]) > 1)
            if not suspects or self.counts["moves"] >= self.most_moves:
                raise GaveUp("gave up")
            x = chance.choice(list(suspects))
            previous, scores = values[x], {value: self._score(x, value, deadline) for value in self.domains[x]}
            least = min(scores.values())
            values[x] = chance.choice([value for value, score in scores.items() if score == least])
            conflicts = self._note(
                "move",
                [x],
                variable=x.name,
                value=shown(values[x], x.labels),
                previous=shown(previous, x.labels),
                scores=tuple((shown(value, x.labels), score) for value, score in scores.items()),
            )
            fewest, idle = (len(conflicts), 0) if len(conflicts) < fewest else (fewest, idle + 1)

    def _allowed(self, x: Variable, deadline: Deadline) -> list[int]:
        """The values that the constraints on x alone allow. If they allow none, they stay in conflict."""
        deadline.check()
        unary = [each for each in self.constraints_on[x] if len(each.scope) == 1 and each in self.rules]
        return [value for value in x.domain if all(each.evaluate({x: value}) for each in unary)] or list(x.domain)

    def _score(self, x: Variable, value: int, deadline: Deadline) -> int:
        deadline.check()
        self.values[x] = value
        self.counts["checks"] += len(self.constraints_on[x])
        return sum(any(y is x for y in variables) for _, variables in self._conflicts(self.constraints_on[x]))

    def _conflicts(self, constraints: list[Expression]) -> list[tuple[Expression, tuple[Variable, ...]]]:
        return [(each, variables) for each in constraints for variables in self._broken(each)]

    def _broken(self, constraint: Expression) -> Iterator[tuple[Variable, ...]]:
        """The variables of each conflict of one constraint."""
        if constraint is self.model.objective:
            worth, sign = constraint.evaluate(self.values), -1 if self.model.maximizing else 1
            if worth is not None and self.words.best is not None and sign * worth >= sign * self.words.best:
                yield tuple(constraint.scope)
        if constraint in self.rules:
            yield from clashes(constraint, self.values)

    def _clash(self, constraint: Expression, variables: tuple[Variable, ...]) -> Clash:
        names, values = tuple(x.name for x in variables), tuple(shown(self.values[x], x.labels) for x in variables)
        return Clash(self.words.describe(constraint), names, self.words.link(constraint), values)

    def _note(self, kind: Kind, changed: list[Variable], **facts: Any) -> list[tuple[Expression, tuple[Variable, ...]]]:
        """Record a step, and return the conflicts after it."""
        self.tape.require_room()
        conflicts, objective = self._conflicts(self.constraints), self.model.objective
        self.counts.update(moves=int(kind == "move"), restarts=int(kind == "restart"), solutions=int(not conflicts))
        if not conflicts and objective is not None:
            self.words.best = facts["objective"] = objective.evaluate(self.values)
        facts.update(self.counts)
        move = Move(
            kind=kind if conflicts else "solution",
            parent=len(self.tape.steps) - 1 if self.tape.steps else None,
            changes=tuple((x.name, shown(self.values[x], x.labels)) for x in changed),
            clashes=tuple(self._clash(*conflict) for conflict in conflicts),
            nodes=0,
            **facts,
        )
        self.tape.add(move, len(move.changes) + len(move.scores) + len(move.clashes))
        return conflicts
