"""`trace`: backtracking, min-conflicts or clause learning at work, step by step."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, Protocol

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.questions.results import Interrupted
from cp_queens.questions.session import Session, require_model
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.cdcl.solver import Cdcl
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.found import Found, as_solution
from cp_queens.solvers.limits import value_count
from cp_queens.solvers.local.solver import Local
from cp_queens.solvers.registry import SolverChoice, as_solver
from cp_queens.solvers.sat.solver import Sat
from cp_queens.solvers.user_solver import overrides, unwrapped
from cp_queens.teaching.trace.learning import Learning
from cp_queens.teaching.trace.min_conflicts import MinConflicts
from cp_queens.teaching.trace.recording import Recorder
from cp_queens.teaching.trace.revisions import MAX_VALUES
from cp_queens.teaching.trace.steps import Ending, Recording
from cp_queens.teaching.trace.wording import Wording

MAX_SIDE = 50
DEFAULT_STEPS = 20_000
MAX_STEPS = 100_000
MAX_RUNS = 6


@dataclass(frozen=True)
class Trace:
    """Recorded searches of one model."""

    model: Model
    runs: tuple[Recording, ...]

    @property
    def complete(self) -> bool:
        return all(run.complete for run in self.runs)


def trace(
    model: Model,
    *,
    solvers: Iterable[SolverChoice] | SolverChoice = ("backtrack",),
    max_steps: int = DEFAULT_STEPS,
    limit: int | None = None,
    time_limit: float | None = None,
    optimal: bool | None = None,
) -> Trace:
    """Record a search for each of `solvers`, such as "backtrack:inference=arc", "local" or "sat:learning=false".

    Each run stops after `max_steps` steps, `limit` solutions or `time_limit` seconds. With an objective it is
    branch and bound, unless `optimal` asks for all the best solutions (True) or for all solutions (False).
    """
    listed = solvers if isinstance(solvers, Iterable) and not isinstance(solvers, str) else [solvers]
    chosen = list(map(_Run.of, listed))
    if not 1 <= len(chosen) <= MAX_RUNS:
        raise InputError(f"a trace takes from 1 to {MAX_RUNS} solvers, not {len(chosen)}")
    if not 1 <= as_int(max_steps, "max_steps") <= MAX_STEPS:
        raise LimitError(f"a trace takes from 1 to the limit of {MAX_STEPS:,} steps, not {max_steps:,}")
    if limit is not None and as_int(limit, "the limit") < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")
    _require_traceable(require_model(model))
    if optimal and model.objective is not None and not all(run.solver.complete for run in chosen):
        raise InputError("min-conflicts cannot prove that a solution is the best, so it cannot list the best solutions")
    model, runs = model.copy(), []
    for run in chosen:
        runs.append(run.record(model, max_steps, limit, time_limit, optimal))
        if runs[-1].ending == "interrupted":
            raise Interrupted(Trace(model, tuple(runs)))
    return Trace(model, tuple(runs))


def is_sat(solver: object) -> bool:
    """Whether this is the text `sat`, with any options. A trace takes other options than the solver does."""
    return isinstance(solver, str) and solver.partition(":")[0].strip() == "sat"


class _Watcher(Protocol):
    """Runs one search, and notes its steps."""

    def solutions(self, deadline: Deadline) -> Iterator[Found]: ...
    def recording(self, label: str, ending: Ending) -> Recording: ...


@dataclass(frozen=True)
class _Run:
    label: str
    solver: Solver
    watcher: Callable[[Model, Wording, Any, int], _Watcher]

    @staticmethod
    def of(given: SolverChoice) -> "_Run":
        if isinstance(given, str) and is_sat(given):
            return _Run._for_sat(given)
        solver = unwrapped(as_solver(given))
        if overrides(solver, "solutions"):
            raise InputError(
                f"only the reference backtracker, local and sat can be traced, and {solver.name} has its own search"
            )
        if isinstance(solver, Sat):
            return _Run._for_sat(solver.label)
        if solver.translation == "propagators":
            return _Run(solver.label, solver, Recorder)
        if isinstance(solver, Local | Cdcl):
            return _Run(solver.label, solver, MinConflicts if isinstance(solver, Local) else Learning)
        raise InputError(
            f"only the reference backtracker, local and sat can be traced, not {solver.label}: "
            "choose one of them, with options such as backtrack:inference=arc or sat:learning=false"
        )

    @staticmethod
    def _for_sat(label: str) -> "_Run":
        try:
            solver = as_solver(f"cdcl:{label.partition(':')[2]}")
        except InputError as error:
            raise InputError(
                f"a trace of sat shows the solver cdcl, because PySAT cannot be watched; {error}"
            ) from None
        return _Run("sat" + solver.label.removeprefix("cdcl"), solver, Learning)

    def record(
        self, model: Model, max_steps: int, limit: int | None, time_limit: float | None, optimal: bool | None
    ) -> Recording:
        """The steps up to the end of the search, or to the first limit."""
        session, found = Session(self.solver, time_limit), 0
        asked, words, optimum = model if optimal is None else model.without_objective(), Wording(model), None
        watcher = self.watcher(asked, words, self.solver, max_steps)
        with session.running():
            if optimal and model.objective is not None and (best := session.best(model)) is not None:
                asked, optimum = model.as_good_as(best), model.objective_in(best)
                watcher = self.watcher(asked, words, self.solver, max_steps)
            with closing(session.ask(asked, lambda: watcher.solutions(session.deadline))) as solutions:
                for values in islice(solutions, limit):
                    session.checked(asked, as_solution(asked, values))
                    found += 1
        ending: Ending
        if session.complete:
            ending = "solution limit" if found == limit else "finished"
        else:
            ending = "interrupted" if session.interrupted else session.deadline.stats.get("gave_up", "time limit")
        return replace(watcher.recording(self.label, ending), optimises=asked.objective is not None, optimum=optimum)


def _require_traceable(model: Model) -> None:
    if model.board and (side := max(model.board.rows, model.board.columns)) > MAX_SIDE:
        raise LimitError(f"a trace shows at most {MAX_SIDE} squares a side, and this board has {side:,}")
    if (size := value_count(model)) > MAX_VALUES:
        raise LimitError(f"a trace follows at most {MAX_VALUES:,} values, and these domains hold {size:,}")
