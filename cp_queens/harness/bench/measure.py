"""One run, as its own process makes it: warm up, ask the question, and say what happened."""

import gc
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral

from cp_queens.harness.bench.records import Record
from cp_queens.inputs.queens import queens
from cp_queens.inputs.user_code import describe_error, raised_by_constraint
from cp_queens.modelling.errors import InputError, LimitError, NotInstalledError
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.model import Model
from cp_queens.modelling.solution import Solution
from cp_queens.questions.count.counting import count
from cp_queens.questions.results import CountResult, SolveResult
from cp_queens.questions.session import TimeLimit
from cp_queens.questions.solve import solve
from cp_queens.questions.stopping import objective_bound
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.found import SolverError
from cp_queens.solvers.registry import SOLVERS, as_solver, is_built_in, one_thread

COUNTERS = {
    "variables": ("variables",),
    "clauses": ("clauses",),
    "constraints": ("constraints",),
    "nodes": ("nodes", "branches", "decisions", "steps"),
    "conflicts": ("conflicts",),
}
"""Each counter of a record, with the names that solvers give it."""
WARM_UP_SECONDS = 1.0
"""For each model of a warm-up. Imports and compilation do not count."""


@dataclass(frozen=True)
class Question:
    """What every run is asked, and what it may spend."""

    task: str
    time_limit: float
    memory_limit_mb: float
    over: tuple[str, ...] | None = None
    optimal: bool | None = None

    def put(
        self, model: Model, solver: Solver, time_limit: TimeLimit, on_solution: Callable[[Solution], None] | None = None
    ) -> CountResult | SolveResult:
        if self.task == "solve":
            return solve(model, solver=one_thread(solver), time_limit=time_limit, on_solution=on_solution)
        return count(model, solver=solver, time_limit=time_limit, over=self.over, optimal=self.optimal)


def load_libraries(name: str, task: str) -> None:
    """Import and compile what one of our solvers needs, for a plain model and for an irregular one."""
    plain = queens(8)
    for model in (plain, plain.given(plain["q"][0] + plain["q"][3] != 7)) if name in SOLVERS else ():
        _rehearse(model, SOLVERS[name](), task)


def warm_up(model: Model, solver: Solver, question: Question) -> None:
    """Run this very configuration on a tiny model, which has an objective if the real model has one."""
    tiny = queens(4)
    if model.objective is not None:
        tiny.minimize(tiny["q"][0])
    _rehearse(tiny, solver, question.task)


def _rehearse(model: Model, solver: Solver, task: str) -> None:
    """An error is left for the real run to report. A solver that cannot take this model may still take that one."""
    with suppress(Exception, SystemExit):
        Question(task, WARM_UP_SECONDS, 0, optimal=True).put(model, solver, WARM_UP_SECONDS)


@dataclass(frozen=True)
class Improvement:
    """A better solution. It is reported at once, so that it is known even if the run is killed later."""

    seconds: float
    objective: Objective
    bound: Objective | None


def measure(
    model: Model, solver: Solver, question: Question, deadline: Deadline, report: Callable[[Improvement], object]
) -> Record:
    """The fields of the run's record that depend on how it went. `bad_input` blames the model instead."""

    def on_solution(solution: Solution) -> None:
        seconds = deadline.stopwatch.spent["translation"] + deadline.stopwatch.spent["search"]
        if model.objective is not None and seconds <= question.time_limit:
            value = model.objective_in(solution)
            assert value is not None
            report(Improvement(seconds, value, objective_bound(model, deadline, value)))

    with deadline.paused():
        gc.collect()
    try:
        result = question.put(model, solver, deadline, on_solution)
    except NotInstalledError as error:
        return {"status": "not installed", "error": str(error)}
    except LimitError as error:
        return {"status": "refused", "error": str(error)}
    except SolverError as error:
        # Our solvers raise it themselves when their library or program fails. The oracle raises it afterwards.
        is_crash = is_built_in(solver) and "raised_by_solver" in vars(error)
        return {"status": "crashed" if is_crash else "wrong", "error": str(error)}
    except MemoryError:
        return {"status": "out of memory"}
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) or raised_by_constraint(error):
            return {"bad_input": describe_error(error)}
        return {"status": "crashed", "error": describe_error(error)}
    effort = _counters(result.stats) | {"shortcuts": ", ".join(_shortcuts(solver, question.task, result)) or "none"}
    if result.complete and result.seconds <= question.time_limit:
        times = {key: getattr(result, key) for key in ("seconds", "translation_seconds", "search_seconds")}
        return {"status": "finished", **_answer(result), **times, **effort}
    found = int(result.count if isinstance(result, CountResult) else result.solution is not None)
    gave_up = result.stats.get("gave_up")
    if isinstance(result, SolveResult) and not result.complete:  # else the bound is a proof that came too late
        effort["bound"] = result.bound
    return {"status": "gave up" if gave_up else "timeout", "error": gave_up, "at_least": found, **effort}


def _answer(result: CountResult | SolveResult) -> Record:
    if isinstance(result, CountResult):
        return {"count": int(result.count), "satisfiable": bool(result.count)}
    return {"satisfiable": result.solution is not None, "objective": result.objective, "bound": result.bound}


def _counters(stats: Mapping[str, object]) -> Record:
    numbers = {name: int(value) for name, value in stats.items() if isinstance(value, Integral)}
    return {key: next((numbers[name] for name in names if name in numbers), None) for key, names in COUNTERS.items()}


def _shortcuts(solver: Solver, task: str, result: CountResult | SolveResult) -> list[str]:
    """What this run really used, which is not always what its options allow."""
    if result.solver == solver.label:
        return solver.shortcuts(task, result.stats)
    return [f"picked {result.solver}", *as_solver(result.solver).shortcuts(task, result.stats)]
