"""Records the reference backtracker, step by step, by listening to its one search."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from cp_queens.modelling.expressions import Expression, Variable, shown
from cp_queens.modelling.graph import Fold
from cp_queens.modelling.intervals import outer_interval
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Piece
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.backjumping import BackjumpingState
from cp_queens.solvers.backtrack.solver import Backtrack
from cp_queens.solvers.backtrack.state import State
from cp_queens.solvers.contract import GaveUp
from cp_queens.solvers.found import Found
from cp_queens.teaching.trace.open_squares import Remaining
from cp_queens.teaching.trace.revisions import Reviser
from cp_queens.teaching.trace.steps import Ending, Recording, Step
from cp_queens.teaching.trace.wording import Wording

MAX_REMOVALS = 300_000
MAX_REVISIONS = 300_000
"""With the names in their queues. Past this, the search goes on, and its steps have no revisions."""


class Tape:
    """The steps of one run, within the limits."""

    def __init__(self, max_steps: int) -> None:
        self.max_steps, self.steps, self.size = max_steps, list[Step](), 0

    def require_room(self) -> None:
        """A search that needs exactly the limit is complete, so call this only when another step comes."""
        if len(self.steps) > self.max_steps:
            raise GaveUp("step limit")
        if self.size > MAX_REMOVALS:
            raise GaveUp("size limit")

    def add(self, step: Step, size: int) -> None:
        self.steps.append(step)
        self.size += size


def best_possible(model: Model, domains: Remaining) -> int | None:
    """A bound on the objective, from the least and the greatest value in each domain."""
    if model.objective is None or not all(domains[x] for x in model.objective.scope):
        return None
    spans = Fold(outer_interval)
    spans.update({x: (min(domains[x]), max(domains[x])) for x in model.objective.scope})
    return spans[model.objective][model.maximizing]


class Recorder(Reviser):
    def __init__(self, model: Model, words: Wording, solver: Backtrack, max_steps: int) -> None:
        super().__init__(model, words, solver.schedule(model).repeats, MAX_REVISIONS)
        self.solver, self.tape = solver, Tape(max_steps)
        self.steps = self.tape.steps
        self.path: list[int] = []
        """The steps of the nodes from the root down."""
        self.revisions_end: int | None = None
        self.step, self.forced = Step(), list[Piece]()
        """The step that is under way, and the pieces that were certain when it began."""

    def solutions(self, deadline: Deadline) -> Iterator[Found]:
        if self.model.objective is not None:
            return self.solver.improve(self.model, deadline, self)
        return self.solver.prepare(self.model, deadline, self).solutions()

    def recording(self, label: str, ending: Ending) -> Recording:
        inference = "arc" if self.has_queue else self.solver.inference
        run = Recording(label, inference, tuple(self.steps), ending, revisions_end=self.revisions_end)
        return replace(run, replaces_forward=inference != self.solver.inference)

    def started(self, state: State) -> None:
        super().started(state)
        states = self.finder.whole(state.domains)
        self._begin(Step(ruled_out=states.closed), states.certain)

    def given(self, variable: Variable, value: int) -> None:
        super().given(variable, value)
        givens = (*self.step.givens, (variable.name, shown(value, variable.labels)))
        placed = dict.fromkeys([*self.step.placed, *self.finder.of(variable, self.state.domains).certain])
        self.step = replace(self.step, givens=givens, placed=tuple(placed))

    def tried(self, variable: Variable, value: int) -> None:
        states = self.finder.of(variable, self.state.domains)
        step = self._below(len(self.state.path), variable=variable.name, value=shown(value, variable.labels))
        self._begin(replace(step, placed=states.certain, ruled_out=states.closed), chosen={variable: value})

    def split(self, variable: Variable, values: range) -> None:
        states = self.finder.of(variable, self.state.domains)
        step = self._below(len(self.state.path), variable=variable.name, half=(values[0], values[-1]))
        self._begin(replace(step, ruled_out=states.closed), states.certain)

    def accepted(self) -> None:
        self.close()
        nodes = self.step.nodes + 1 if self.steps else self.step.nodes  # the root is not counted
        self._end(nodes=nodes, bound=best_possible(self.model, self.state.domains))
        self.path.append(len(self.steps) - 1)

    def rejected(self, constraint: Expression) -> None:
        super().rejected(constraint)
        if self.emptied is not None:
            squares = self.finder.of(self.emptied, self.state.domains).closed
            self.step = replace(self.step, emptied=self.emptied.name, emptied_squares=squares)
        self._end(kind="dead end", conflict=self.conflict, dead_ends=self.step.dead_ends + 1)

    def solved(self) -> None:
        step, objective = self.steps[-1], self.model.objective
        worth = None if objective is None else objective.evaluate(self.state.assignment)
        self.steps[-1] = replace(step, kind="solution", objective=worth, solutions=step.solutions + 1)
        if objective is not None and worth is not None:
            self.words.best, self.better = worth, objective > worth if self.model.maximizing else objective < worth

    def jumped(self, variable: Variable) -> None:
        self.exhausted(variable)
        state = self.state
        assert isinstance(state, BackjumpingState)
        blamed = tuple(dict.fromkeys(x.name for depth, x in enumerate(state.path) if state.failure >> depth & 1))
        self.steps[-1] = replace(self.steps[-1], jumped=True, conflict_set=blamed, emptied_squares=frozenset())

    def exhausted(self, variable: Variable) -> None:
        states, depth = self.finder.of(variable, self.state.domains), len(self.state.path)
        self._begin(self._below(depth + 1, emptied=variable.name, emptied_squares=states.squares))
        self._end(kind="backtrack", backtracks=self.step.backtracks + 1 if depth else self.step.backtracks)

    def _below(self, depth: int, **facts: Any) -> Step:
        """A new step at this depth, with the counters as they stand."""
        del self.path[depth:]
        counters = {name: getattr(self.steps[-1], name) for name in ("nodes", "dead_ends", "backtracks", "solutions")}
        return Step(parent=self.path[-1], depth=depth, **counters, **facts)

    def _begin(self, step: Step, forced: Iterable[Piece] = (), chosen: dict[Variable, int] | None = None) -> None:
        self.tape.require_room()
        self.restart(chosen or {})
        self.step, self.forced = step, list(forced)

    def _end(self, **facts: Any) -> None:
        if self.room < 0 and self.revisions_end is None:
            self.revisions_end = len(self.steps)
        forced = dict.fromkeys([*self.forced, *(piece for removal in self.removals for piece in removal.forced)])
        facts |= {"removals": tuple(self.removals), "revisions": tuple(self.revisions) if self.room >= 0 else ()}
        self.tape.add(replace(self.step, checks=self.state.checks, forced=tuple(forced), **facts), len(self.removals))
