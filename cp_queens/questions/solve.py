"""`solve` and `solutions`."""

import math
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing
from itertools import islice
from numbers import Real
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.named_values import with_hint
from cp_queens.modelling.solution import Solution
from cp_queens.questions.over import Over, projection
from cp_queens.questions.results import SolveResult, Stats, Status
from cp_queens.questions.session import Session, TimeLimit, require_choice, require_model
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.runtime.watchdog import enforced
from cp_queens.solvers.contract import GaveUp, Solver
from cp_queens.solvers.registry import SolverChoice, as_solver

MAX_WORKERS = 1024


def solve(
    model: Model,
    *,
    solver: SolverChoice = "auto",
    time_limit: TimeLimit = None,
    seed: int | None = None,
    hint: Mapping[Any, object] | None = None,
    on_solution: Callable[[Solution], object] | None = None,
    workers: int | None = None,
    gap: float | None = None,
) -> SolveResult:
    """One solution: the best, if there is an objective; a random one, if there is a seed.

    The solver tries the values in `hint` first. `on_solution` is called with each improving solution, or the only one.
    The default solver uses `workers` cores, or else all. The search stops when the best objective and the bound differ
    by at most `gap` times that objective.
    """
    session = Session(_on_cores(as_solver(solver), workers), time_limit)
    session.deadline.counts_loading |= session.solver.waits_by_the_clock
    return answer(session, model, seed, hint, on_solution, gap)


def answer(
    session: Session,
    model: Model,
    seed: int | None = None,
    hint: Mapping[Any, object] | None = None,
    on_solution: Callable[[Solution], object] | None = None,
    gap: float | None = None,
) -> SolveResult:
    """`solve`, with the solver and the time limit of a session."""
    objective, best, history = require_model(model).objective, None, list[tuple[float, Objective]]()
    seed = None if seed is None else as_int(seed, "the seed")
    if seed is not None and objective is not None:
        session.solver = session.solver.with_seed(seed)
    if on_solution is not None and not callable(on_solution):
        raise InputError(f"on_solution must be a function that takes a solution, not {on_solution!r:.40}")
    hinted = model if hint is None else with_hint(model, hint)
    if gap is not None and not (isinstance(gap, Real) and 0 <= gap < math.inf):
        raise InputError(f"the gap must be a number, 0 or more, such as 0.01 for 1%, not {gap!r:.40}")

    def is_within_gap() -> bool:
        bound = objective_bound(model, session.deadline, history[-1][1]) if history else None
        return bound is not None and gap is not None and relative_gap(history[-1][1], bound) <= gap

    session.deadline.stop_rules = [] if gap is None else [is_within_gap]
    with session.running():
        if objective is None:
            if (best := session.one_solution(hinted, seed)) is not None and on_solution:
                on_solution(best)
        else:
            with closing(session.found(hinted)) as improvements:
                for solution in improvements:
                    best = session.checked(model, solution)
                    seconds, reached = session.seconds, model.objective_in(best)
                    assert reached is not None
                    history.append((seconds, reached))
                    if on_solution:
                        on_solution(best)
            session.deadline.stop_rules.clear()
            if best is not None and seed is not None:
                best = session.one_solution(model.as_good_as(best), seed)
    value = history[-1][1] if history else None
    session.complete |= is_within_gap() and objective_bound(model, session.deadline, value) == value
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
    fields["within_gap"] = not session.interrupted and is_within_gap()
    return session.deliver(SolveResult(**fields, history=tuple(history), **session.measured()))


def _on_cores(solver: Solver, workers: int | None) -> Solver:
    if workers is not None and not 1 <= as_int(workers, "workers") <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {workers}")
    return solver if workers is None else solver.with_workers(int(workers))


def objective_bound(model: Model, deadline: Deadline, best: Objective | None) -> Objective | None:
    """The bound that the solver has proved so far. It may be about better solutions only, so `best` caps it."""
    cost, settled = deadline.progress.bound, deadline.progress.settled if len(model.goals) > 1 else ()
    if not model.goals or (cost is None and not settled):
        return None
    bounds, values = list(settled), best if isinstance(best, tuple) else [best] * len(model.goals)
    for goal, value in list(zip(model.goals, values))[len(settled) :]:
        least, cost = goal.span[0] if cost is None else cost, None
        bounds.append(goal.sign * (least if value is None else min(least, goal.sign * value)))
    return tuple(bounds) if len(bounds) > 1 else bounds[0]


def relative_gap(value: Objective, bound: Objective) -> float:
    """For ranked objectives, the largest gap of any rank."""
    pairs = zip(value, bound) if isinstance(value, tuple) and isinstance(bound, tuple) else [(value, bound)]
    return max(0 if a == b else abs(a - b) / abs(a) if a else math.inf for a, b in pairs)  # type: ignore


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
        self._ahead.clear()
        self._stream.close()

    @property
    def solver(self) -> str:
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
