"""`trace`: the reference backtracker at work, step by step."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.questions.results import Interrupted
from cp_queens.questions.session import require_model
from cp_queens.questions.trace.recording import Recording, as_backtracker, record, require_traceable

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
    solvers: Iterable[Any] | Any = ("backtrack",),
    max_steps: int = DEFAULT_STEPS,
    limit: int | None = None,
    time_limit: float | None = None,
    optimal: bool | None = None,
) -> Trace:
    """Record the reference backtracker, once for each of `solvers`, such as "backtrack:inference=arc".

    Each run stops after `max_steps` steps, `limit` solutions or `time_limit` seconds. With an objective it is
    branch and bound, unless `optimal` asks for all the best solutions (True) or for all solutions (False).
    """
    several = isinstance(solvers, Iterable) and not isinstance(solvers, str)
    chosen = [as_backtracker(solver) for solver in (solvers if several else [solvers])]
    if not 1 <= len(chosen) <= MAX_RUNS:
        raise InputError(f"a trace takes from 1 to {MAX_RUNS} solvers, not {len(chosen)}")
    if not 1 <= as_int(max_steps, "max_steps") <= MAX_STEPS:
        raise LimitError(f"a trace takes from 1 to the limit of {MAX_STEPS:,} steps, not {max_steps:,}")
    if limit is not None and as_int(limit, "the limit") < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")
    require_traceable(require_model(model))
    model, runs = model.copy(), []
    for solver in chosen:
        runs.append(record(model, solver, max_steps, limit, time_limit, optimal))
        if runs[-1].ending == "interrupted":
            raise Interrupted(Trace(model, tuple(runs)))
    return Trace(model, tuple(runs))
