"""Records the reference backtracker, step by step, by listening to its one search."""

from collections import ChainMap
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, cast

from cp_queens.modelling.domain import sentence
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import Expression, Variable, shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Piece, Square
from cp_queens.questions.session import Session
from cp_queens.questions.trace.blame import Blame, wording
from cp_queens.questions.trace.open_squares import SquareFinder
from cp_queens.solvers.backtrack import Backtrack
from cp_queens.solvers.backtrack.inference import Inference
from cp_queens.solvers.backtrack.state import Listener, State
from cp_queens.solvers.contract import GaveUp, Solver, as_solution
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.registry import as_solver

MAX_SIDE = 50
MAX_VALUES = 20_000
MAX_REMOVALS = 300_000

Kind = Literal["node", "dead end", "solution", "backtrack"]
Ending = Literal["finished", "solution limit", "step limit", "size limit", "time limit", "interrupted"]


@dataclass(frozen=True)
class Reason:
    """Why a value cannot be taken."""

    constraint: str
    pieces: tuple[Piece, ...] = ()
    """The pieces that are to blame, whether placed or forced."""
    variables: tuple[str, ...] = ()
    """Where no piece is to blame: the first few variables that are."""
    detail: str | None = None
    """The propagator's own words, such as the Hall set that it found."""


@dataclass(frozen=True)
class Removal:
    variable: str
    value: int | str
    squares: frozenset[Square]
    """The squares that this closes. A value that is not the last to reach a square closes none."""
    reason: Reason


@dataclass(frozen=True, kw_only=True)
class Step:
    """One value tried, with all that inference made of it; or one retreat. Step 0 is the root, before any choice."""

    kind: Kind = "node"
    parent: int | None = None
    """The step of the node at which this happened."""
    depth: int = 0
    variable: str | None = None
    value: int | str | None = None
    """The label, if the variable has labels."""
    half: tuple[int, int] | None = None
    """Where the choice is a split: the least and the greatest value that it keeps."""
    jumped: bool = False
    """Whether a backtrack skips the variable's other values."""
    placed: tuple[Piece, ...] = ()
    ruled_out: frozenset[Square] = frozenset()
    """The squares that the choice itself leaves empty, such as the rest of the queen's row."""
    removals: tuple[Removal, ...] = ()
    forced: tuple[Piece, ...] = ()
    conflict: Reason | None = None
    emptied: str | None = None
    """The variable that has no value left, at a dead end or a backtrack."""
    emptied_squares: frozenset[Square] = frozenset()
    objective: int | None = None
    nodes: int = 1
    dead_ends: int = 0
    backtracks: int = 0
    checks: int = 0
    solutions: int = 0


@dataclass(frozen=True)
class Recording:
    solver: str
    inference: Inference
    steps: tuple[Step, ...] = field(repr=False)
    ending: Ending

    @property
    def complete(self) -> bool:
        """Whether the search ran to its end."""
        return self.ending == "finished"

    @property
    def last(self) -> Step:
        """The step that holds the final counters."""
        return self.steps[-1] if self.steps else Step(nodes=0)


class Recorder(Listener):
    def __init__(self, model: Model, max_steps: int) -> None:
        self.model, self.max_steps = model, max_steps
        self.finder, self.describe = SquareFinder(model.board), wording(model)
        self.steps: list[Step] = []
        self.path: list[int] = []
        """The steps of the nodes from the root down."""
        self.removals_so_far = 0
        # The step that is under way.
        self.variable: Variable | None = None
        self.step = Step()
        self.removals: list[Removal] = []
        self.forced: list[Piece] = []

    def started(self, state: State) -> None:
        self.state, self.blame = state, Blame(state.domains)
        states = self.finder.whole(state.domains)
        self._begin(None, Step(ruled_out=states.closed), states.certain)

    def tried(self, variable: Variable, value: int) -> None:
        states = self.finder.of(variable, self.state.domains)
        step = self._below(len(self.state.path), variable=variable.name, value=shown(value, variable.labels))
        self._begin(variable, replace(step, placed=states.certain, ruled_out=states.closed))

    def split(self, variable: Variable, values: range) -> None:
        states = self.finder.of(variable, self.state.domains)
        step = self._below(len(self.state.path), variable=variable.name, half=(values[0], values[-1]))
        self._begin(None, replace(step, ruled_out=states.closed))

    def removed(self, variable: Variable, value: int, constraint: Expression, cause: Variable | None) -> None:
        domains = self.state.domains
        with_value = ChainMap({variable: {value}}, domains)
        states = self.finder.of(variable, domains)
        squares = self.finder.of(variable, with_value).open - states.open
        reason = self._reason(constraint, variable, value, cause)
        self.removals.append(Removal(variable.name, shown(value, variable.labels), squares, reason))
        self.forced += states.certain
        if not domains[variable]:
            self.step = replace(self.step, emptied=variable.name, emptied_squares=states.closed)

    def accepted(self) -> None:
        self._end(nodes=self.step.nodes + bool(self.steps))
        self.path.append(len(self.steps) - 1)

    def rejected(self, constraint: Expression) -> None:
        conflict = Reason(self.describe(constraint), detail=self._detail())
        if self.step.emptied:
            conflict = self.removals[-1].reason
        elif self.variable is not None and self.variable in constraint.scope:
            conflict = self._reason(constraint, self.variable, self.state.assignment[self.variable], None)
        self._end(kind="dead end", conflict=conflict, dead_ends=self.step.dead_ends + 1)

    def solved(self) -> None:
        step, objective = self.steps[-1], self.model.objective
        worth = None if objective is None else objective.evaluate(self.state.assignment)
        self.steps[-1] = replace(step, kind="solution", objective=worth, solutions=step.solutions + 1)

    def jumped(self, variable: Variable) -> None:
        self.exhausted(variable)
        self.steps[-1] = replace(self.steps[-1], jumped=True, emptied_squares=frozenset())

    def exhausted(self, variable: Variable) -> None:
        states, depth = self.finder.of(variable, self.state.domains), len(self.state.path)
        self._begin(None, self._below(depth + 1, emptied=variable.name, emptied_squares=states.squares))
        self._end(kind="backtrack", backtracks=self.step.backtracks + bool(depth))

    def _below(self, depth: int, **facts: Any) -> Step:
        """A new step at this depth, with the counters as they stand."""
        del self.path[depth:]
        counters = {name: getattr(self.steps[-1], name) for name in ("nodes", "dead_ends", "backtracks", "solutions")}
        return Step(parent=self.path[-1], depth=depth, **counters, **facts)

    def _begin(self, variable: Variable | None, step: Step, forced: Iterable[Piece] = ()) -> None:
        # A search that needs exactly the limit is complete, so the limit is tested only when more comes.
        if len(self.steps) > self.max_steps:
            raise GaveUp("step limit")
        if self.removals_so_far > MAX_REMOVALS:
            raise GaveUp("size limit")
        self.variable, self.step, self.removals, self.forced = variable, step, [], list(forced)

    def _end(self, **facts: Any) -> None:
        self.removals_so_far += len(self.removals)
        facts |= {"removals": tuple(self.removals), "forced": tuple(dict.fromkeys(self.forced))}
        self.steps.append(replace(self.step, checks=self.state.checks, **facts))

    def _reason(self, constraint: Expression, variable: Variable, value: int, cause: Variable | None) -> Reason:
        domains, culprits = self.state.domains, self.blame.culprits(constraint, variable, value, cause)
        fixed = (x for x in culprits if len(domains[x]) == 1)
        pieces = tuple(dict.fromkeys(piece for x in fixed for piece in self.finder.of(x, domains).certain))
        names = () if pieces else tuple(x.name for x in culprits[:4])
        return Reason(self.describe(constraint), pieces, names, self._detail())

    def _detail(self) -> str | None:
        return None if self.state.why is None else sentence(self.state.why)


def as_backtracker(solver: Any) -> Backtrack:
    chosen = cast(Backtrack, solver if isinstance(solver, Solver) else as_solver(solver))
    if chosen.translation != "propagators":
        raise InputError(
            f"only the reference backtracker can be traced, not {chosen.label}: "
            "choose backtrack, with options such as backtrack:inference=arc"
        )
    return chosen


def require_traceable(model: Model) -> None:
    if model.board and (side := max(model.board.rows, model.board.columns)) > MAX_SIDE:
        raise LimitError(f"a trace shows at most {MAX_SIDE} squares a side, and this board has {side:,}")
    if (size := value_count(model)) > MAX_VALUES:
        raise LimitError(f"a trace follows at most {MAX_VALUES:,} values, and these domains hold {size:,}")


def record(
    model: Model, solver: Backtrack, max_steps: int, limit: int | None, time_limit: float | None, optimal: bool | None
) -> Recording:
    """The steps up to the end of the search, or to the first limit. With an objective it is branch and bound."""
    session, recorder, found = Session(solver, time_limit), None, 0
    with session.running():
        asked = model if optimal is None else session.satisfaction_model(model, optimal)
        recorder = Recorder(asked, max_steps)

        def search() -> Iterable[Any]:
            if asked.objective is not None:
                return solver.improve(asked, session.deadline, recorder)
            return solver.prepare(asked, session.deadline, recorder).solutions()

        with closing(session.ask(asked, search)) as solutions:
            for values in islice(solutions, limit):
                session.checked(asked, as_solution(asked, values))
                found += 1
    ending: Ending
    if session.complete:
        ending = "solution limit" if found == limit else "finished"
    else:
        ending = "interrupted" if session.interrupted else session.deadline.stats.get("gave_up", "time limit")
    return Recording(
        solver.label,
        session.deadline.stats.get("inference", solver.inference),
        tuple(recorder.steps if recorder else ()),
        ending,
    )
