"""`trace`: the reference backtracker at work, as text and as a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from cp_queens.harness.results import Interrupted
from cp_queens.harness.session import require_model
from cp_queens.harness.tracing import Recording, as_backtracker, record, require_traceable
from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.views.narration import Narrator
from cp_queens.views.replay.page import page

DEFAULT_STEPS = 20_000
MAX_STEPS = 100_000
MAX_RUNS = 6


@dataclass(frozen=True)
class Replay:
    """Recorded searches of one model. `str` gives their steps, and a notebook plays them."""

    model: Model
    runs: tuple[Recording, ...]

    @property
    def complete(self) -> bool:
        return all(run.complete for run in self.runs)

    @property
    def narrators(self) -> list[Narrator]:
        return [Narrator(self.model, run) for run in self.runs]

    def html(self) -> str:
        """The page, which works offline."""
        require_board(self.model)
        return page(self.model, self.runs)

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.html(), encoding="utf-8")

    def __str__(self) -> str:
        return "\n\n".join(
            "\n".join([narrator.title, *(line for _, line in narrator.lines()), narrator.summary()])
            for narrator in self.narrators
        )


def require_board(model: Model) -> None:
    if model.board is None:
        raise ModelError(
            f"a replay page needs a board, and the model {model.name!r} has none; its steps can be printed"
        )


def trace(
    model: Model,
    *,
    solvers: Iterable[Any] | Any = ("backtrack",),
    max_steps: int = DEFAULT_STEPS,
    limit: int | None = None,
    time_limit: float | None = None,
    optimal: bool | None = None,
) -> Replay:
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
            raise Interrupted(Replay(model, tuple(runs)))
    return Replay(model, tuple(runs))
