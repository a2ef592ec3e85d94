"""`verify`: solvers against brute force, on random models."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.modelling.oracle import brute_force
from cp_queens.modelling.solution import Solution
from cp_queens.puzzles.files import describe_error
from cp_queens.questions.count import count
from cp_queens.questions.results import Interrupted
from cp_queens.questions.solve import solutions, solve
from cp_queens.questions.verify.random_models import RandomModel, random_model
from cp_queens.solvers.contract import Solver
from cp_queens.solvers.registry import SOLVERS, as_solver

COMPLETE_SOLVERS = tuple(name for name, kind in SOLVERS.items() if kind.complete and name != "auto")


@dataclass(frozen=True)
class Failure:
    solver: str
    message: str
    source: str
    """The smallest model found that shows the difference, as a model file."""


@dataclass(frozen=True)
class Verification:
    models: int
    """How many models were tried."""
    solvers: tuple[str, ...]
    failure: Failure | None
    unanswered: int
    """Runs that passed the time limit, or whose solver refused the model."""
    complete: bool


def verify(
    *, seed: int = 0, models: int = 200, solvers: Iterable[Any] = COMPLETE_SOLVERS, time_limit: float | None = None
) -> Verification:
    """Compare each solver with brute force on random models, and shrink the first difference."""
    chosen = [as_solver(solver) for solver in ([solvers] if isinstance(solvers, str) else solvers)]
    if as_int(models, "the number of models") < 1 or not chosen:
        raise InputError("verify needs at least one model and one solver")
    if incomplete := [solver.name for solver in chosen if not solver.complete]:
        raise InputError(f"{incomplete[0]} cannot list solutions, so it cannot be verified")
    labels, chance = tuple(solver.label for solver in chosen), random.Random(as_int(seed, "the seed"))
    tried = unanswered = 0
    try:
        for tried in range(1, models + 1):
            case = random_model(chance)
            model = case.build()
            expected = list(brute_force(model))
            for solver in chosen:
                try:
                    if message := difference(model, expected, solver, time_limit):
                        return Verification(tried, labels, _shrunk(case, message, solver, time_limit), unanswered, True)
                except (LimitError, TimeoutError):
                    unanswered += 1
    except KeyboardInterrupt:
        raise Interrupted(Verification(max(tried - 1, 0), labels, None, unanswered, False)) from None
    return Verification(tried, labels, None, unanswered, not unanswered)


def difference(model: Model, expected: Sequence[Solution], solver: Solver, time_limit: float | None) -> str | None:
    """How the solver's answers differ from the expected solutions, if they do."""
    settings: dict[str, Any] = {"solver": solver, "time_limit": time_limit}
    last = list(model.declarations)[-1:]
    try:
        for over, wanted in ((None, set(expected)), (last, {solution.project(last) for solution in expected})):
            found = Counter(solutions(model, optimal=False, over=over, limit=len(wanted) + 1, **settings))
            if odd := [s for s in wanted if found[s] != 1]:
                first = min(odd, key=lambda solution: solution.flat)
                return f"it {'repeats' if found[first] else 'misses'} {first}" + (f" over {over}" if over else "")
        counted, solved = count(model, optimal=False, **settings), solve(model, **settings)
        if not (counted.complete and solved.complete):
            raise TimeoutError
    except (LimitError, TimeoutError):
        raise
    except Exception as error:
        return describe_error(error)
    if counted.count != len(expected):
        return f"it counts {counted.count} solutions, and there are {len(expected)}"
    if expected and solved.solution is None:
        return f"it finds no solution, and there are {len(expected)}"
    if expected and model.objective is not None:
        best = min(expected, key=lambda solution: solution[model.cost])[model.objective]
        return None if solved.objective == best else f"it finds the optimum {solved.objective}, which is {best}"
    return None


def _shrunk(case: RandomModel, message: str, solver: Solver, time_limit: float | None) -> Failure:
    candidates = case.simpler()
    while (smaller := next(candidates, None)) is not None:
        model = smaller.build()
        try:
            still = difference(model, list(brute_force(model)), solver, time_limit)
        except (LimitError, TimeoutError):
            continue
        if still:
            case, message, candidates = smaller, still, smaller.simpler()
    return Failure(solver.label, message, case.source)
