"""`solve` and `solutions`."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import islice
from os import PathLike
from typing import Any, Protocol

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.named_values import with_hint
from cp_queens.modelling.series import is_frame
from cp_queens.modelling.solution import Solution
from cp_queens.questions.over import Over, projection
from cp_queens.questions.results import SolveResult, Stats, Status
from cp_queens.questions.session import Session, TimeLimit, require_choice, require_model
from cp_queens.questions.stopping import Stopping, Target, objective_bound
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.registry import SolverChoice, as_solver

MAX_WORKERS = 1024


class Frame(Protocol):
    """A pandas data frame."""

    def itertuples(self) -> Iterable[object]: ...


Hint = Mapping[Any, object] | Frame | str | PathLike[str]
"""A solution, a dict by name, a data frame, or the path of a CSV file."""


def solve(
    model: Model,
    *,
    solver: SolverChoice = "auto",
    time_limit: TimeLimit = None,
    seed: int | None = None,
    hint: Hint | None = None,
    on_solution: Callable[[Solution], object] | None = None,
    workers: int | None = None,
    gap: float | None = None,
    target: Target | None = None,
    patience: float | None = None,
) -> SolveResult:
    """One solution: the best, if there is an objective; a random one, if there is a seed.

    The solver tries the values in `hint` first. `on_solution` is called with each improving solution, or the only one.
    The default solver uses `workers` cores, or else all.

    Three rules can stop the search before a proof. `gap`: the best objective and the bound differ by at most `gap`
    times that objective. `target`: the objective is this good or better. `patience`: no better solution has come for
    this many seconds, counted from the first solution. The result's `stopped_by` names the rule.
    """
    session = Session(_on_cores(as_solver(solver), workers), time_limit)
    session.deadline.counts_loading |= session.solver.waits_by_the_clock
    stopping = Stopping(require_model(model), session.deadline, gap, target, patience)
    return answer(session, model, seed, hint, on_solution, stopping)


def answer(
    session: Session,
    model: Model,
    seed: int | None = None,
    hint: Hint | None = None,
    on_solution: Callable[[Solution], object] | None = None,
    stopping: Stopping | None = None,
) -> SolveResult:
    """`solve`, with the solver and the time limit of a session."""
    objective, best, history = require_model(model).objective, None, list[tuple[float, Objective]]()
    seed = None if seed is None else as_int(seed, "the seed")
    if seed is not None and objective is not None:
        session.solver = session.solver.with_seed(seed)
    if on_solution is not None and not callable(on_solution):
        raise InputError(f"on_solution must be a function that takes a solution, not {on_solution!r:.40}")
    hinted = model if hint is None else with_hint(model, _hinted_values(model, hint))
    stopping = stopping or Stopping(model, session.deadline)
    session.deadline.stop_rules = [stopping.is_due] if stopping.has_rules else []
    with session.running():
        if objective is None:
            if (best := session.one_solution(hinted, seed)) is not None and on_solution:
                on_solution(best)
        else:
            with closing(session.found(hinted)) as improvements:
                for solution in improvements:
                    stopping.pause()
                    best = session.checked(model, solution)
                    seconds, reached = session.seconds, model.objective_in(best)
                    assert reached is not None
                    history.append((seconds, reached))
                    if on_solution:
                        on_solution(best)
                    stopping.resume(reached)
            session.deadline.stop_rules.clear()
            if best is not None and seed is not None:
                best = session.one_solution(model.as_good_as(best), seed)
    value = history[-1][1] if history else None
    within_gap = not session.interrupted and stopping.is_within_gap()
    reason = None if session.interrupted else stopping.reason or ("gap" if within_gap else None)
    session.complete |= reason is not None and objective_bound(model, session.deadline, value) == value
    status: Status
    if best is None:
        status = "unsatisfiable" if session.complete else "unknown"
    else:
        status = "optimal" if session.complete and objective is not None else "solved"
    bound = value if session.complete else objective_bound(model, session.deadline, value)
    fields: dict[str, Any] = {"status": status, "solution": best, "objective": value, "bound": bound}
    if best is not None and model.wishes:
        fields.update(broken=Stats(model.broken_by(best)), solution=model.solution(best.flat))
    fields["found_by"] = None if best is None else session.deadline.progress.found_by or session.label
    fields["proved_by"] = session.label if status in ("optimal", "unsatisfiable") else None
    fields.update(within_gap=within_gap, stopped_by=None if session.complete else reason)
    return session.deliver(SolveResult(**fields, history=tuple(history), **session.measured()))


def _hinted_values(model: Model, hint: Any) -> Any:
    if not (is_frame(hint) or isinstance(hint, str | PathLike)):
        return hint
    from cp_queens.inputs.plans import hint_from  # few runs have a table

    return hint_from(hint, model)


def _on_cores(solver: Solver, workers: int | None) -> Solver:
    if workers is not None and not 1 <= as_int(workers, "workers") <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
    return solver if workers is None else solver.with_workers(int(workers))


class Solutions(Iterator[Solution]):
    """A lazy stream of solutions. Closing or dropping it stops the solver."""

    def __init__(self, session: Session, stream: Generator[Solution, None, None]) -> None:
        self._session, self._stream = session, stream
        self._ahead: list[Solution] = []
        self._found_one = False

    def __next__(self) -> Solution:
        with ctrl_c_kept(), enforced(self._session.deadline):
            solution = self._ahead.pop() if self._ahead else next(self._stream)
        self._found_one = True
        return solution

    def __bool__(self) -> bool:
        """Whether there is any solution. This may search for the first one, which stays in the stream."""
        if not self._found_one:
            self._ahead.extend(islice(self, 1))
        return self._found_one

    def close(self) -> None:
        """Stop the solver."""
        self._ahead.clear()
        self._stream.close()

    @property
    def solver(self) -> str:
        """The name of the solver."""
        return self._session.label

    @property
    def seconds(self) -> float:
        """The solver's time so far."""
        return self._session.seconds


def solutions(
    model: Model,
    *,
    solver: SolverChoice = "auto",
    time_limit: float | None = None,
    over: Over = None,
    optimal: bool | None = None,
    limit: int | None = None,
) -> Solutions:
    """Every solution, once. Raises `TimeoutError` at the time limit."""
    require_choice(require_model(model), optimal)
    if limit is not None and as_int(limit, "the limit") < 0:
        raise InputError(f"the limit must be 0 or more, not {limit}")
    session, (snapshot, names) = Session(as_solver(solver), time_limit), projection(model.copy(), over)

    def stream() -> Generator[Solution, None, None]:
        try:
            plain = session.satisfaction_model(snapshot, optimal)
            with closing(session.found(plain, names)) as found:
                for solution in islice(found, limit):
                    session.checked(plain, solution)
                    yield solution if names is None else solution.project(names)
        except GaveUp as reason:
            raise TimeoutError(str(reason)) from None

    return Solutions(session, stream())
