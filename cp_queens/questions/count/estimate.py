"""`estimate`: about how many solutions there are, with an interval."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import MAX_EMAX, Context, Decimal
from typing import TYPE_CHECKING, Any

import numpy as np

from cp_queens.modelling.display import displayed
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.model import Model
from cp_queens.questions.over import Over, projection
from cp_queens.questions.results import Measured
from cp_queens.questions.session import Session, require_choice, require_model
from cp_queens.questions.solve import solve
from cp_queens.runtime.deadline import Attempt
from cp_queens.solvers.diagram.solver import Diagram
from cp_queens.solvers.limits import LayerLimitError
from cp_queens.solvers.registry import as_solver

if TYPE_CHECKING:
    from cp_queens.solvers.diagram.building import Builder

EXACT_SHARE, SOLVING_SHARE = 0.2, 0.3
"""Of the time: to try for the exact count, and to look for a solution if a first run finds none."""
RUNS = 30
"""With a time limit, the runs get wider while so many more would fit."""
FIRST_WIDTH, MOST_WIDTH = 128, 262_144
USUAL_WIDTH, USUAL_EXACT_STATES, USUAL_SOLVING_SECONDS = 16_384, 3_000_000, 10.0
"""Without a time limit there are RUNS runs of this width, so a seed always gives the same numbers."""
FEWEST_RUNS = 5
"""An interval needs this many runs that matter. A run that is far below the others does not."""
MARGIN = 1.15
"""The interval is this much wider than that of a normal mean, because a rare run can be far above the others."""
LEAST_ERROR = 1e-6
"""Rounding alone can make equal runs wrong by a smaller part than this."""


@displayed
@dataclass(frozen=True, kw_only=True)
class Estimate(Measured):
    """The result of `estimate`. It is complete if it has an interval.

    The interval is an approximate 95% one. It is too low if no run meets a rare branch that has many solutions.
    """

    mean: int
    """The estimate. It is 0 only if there is no solution."""
    low: int
    """The lower end of the interval."""
    high: Any
    """The upper end: an int; or infinite, if too few runs have reached a solution."""
    exact: bool
    """Whether the count itself was found."""
    runs: int = field(default=0, repr=False)
    """How many random runs were made."""


def estimate(
    model: Model, *, seed: int = 0, time_limit: float | None = None, over: Over = None, optimal: bool | None = None
) -> Estimate:
    """The number of solutions, from random parts of a decision diagram. It uses all of a time limit."""
    require_choice(require_model(model), optimal)
    model, names = projection(model, over)
    session = Session(as_solver("auto"), time_limit)
    inquiry = _Inquiry(session, np.random.default_rng(as_int(seed, "the seed") % 2**64))
    with session.running():
        plain = session.satisfaction_model(model, optimal)
        session.solver, session.deadline.stats = Diagram(), {}
        with session.working(plain):
            inquiry.run(Diagram().builder(plain, names, session.deadline))
    numbers = inquiry.numbers()
    measured: dict[str, Any] = session.measured() | {"solver": Diagram.name, "complete": numbers["high"] != math.inf}
    return session.deliver(Estimate(**numbers, **measured))


class _Inquiry:
    def __init__(self, session: Session, rng: np.random.Generator) -> None:
        self.deadline, self.rng = session.deadline, rng
        self.exact: int | None = None
        self.has_solution = False
        self.runs: list[tuple[int, float]] = []
        """The width of each run, and the logarithm of its estimate."""

    def run(self, builder: "Builder") -> None:
        self.exact = self._exact(builder)
        if self.exact is not None:
            return
        if any(part.hidden for part in builder.parts if part.rules):
            raise LimitError("the exact count is too hard, and there is no estimate over only some of the variables")
        if builder.log_of_estimate == -math.inf:
            seconds = SOLVING_SHARE * self.deadline.remaining if self.deadline.is_limited else USUAL_SOLVING_SECONDS
            result = solve(builder.model, time_limit=seconds)
            self.has_solution, self.exact = bool(result), 0 if result.status == "unsatisfiable" else None
        if self.exact is None:
            self._make_runs(builder)

    def _exact(self, builder: "Builder") -> int | None:
        if self.deadline.is_limited:
            return builder.try_count(Attempt(EXACT_SHARE * self.deadline.remaining, self.deadline), math.inf)
        return builder.try_count(self.deadline, USUAL_EXACT_STATES)

    def _make_runs(self, builder: "Builder") -> None:
        deadline, beams, most = self.deadline, list(builder.beams()), MOST_WIDTH
        width = FIRST_WIDTH if deadline.is_limited else USUAL_WIDTH
        while deadline.is_limited or len(self.runs) < RUNS:
            deadline.check()
            start = deadline.elapsed
            try:
                self.runs.append((width, sum(beam.run(width, self.rng) for beam in beams)))
            except LayerLimitError:
                if width <= FIRST_WIDTH:
                    raise
                width = most = width // 2
                continue
            if deadline.is_limited and 2 * (deadline.elapsed - start) * RUNS < deadline.remaining:
                width = min(2 * width, most)

    def numbers(self) -> dict[str, Any]:
        if self.exact is not None:
            return {"mean": self.exact, "low": self.exact, "high": self.exact, "exact": True}
        logarithms = _widest(self.runs)
        least = int(self.has_solution or any(each > -math.inf for _, each in self.runs))
        if (top := max(logarithms, default=-math.inf)) == -math.inf:
            return {"mean": 1, "low": least, "high": math.inf, "exact": False, "runs": len(logarithms)}
        values = [math.exp(each - top) for each in logarithms]
        mean, low, high = top + math.log(statistics.fmean(values)), least, math.inf
        if sum(values) ** 2 >= FEWEST_RUNS * sum(each**2 for each in values):
            error = max(statistics.stdev(values) / statistics.fmean(values) / math.sqrt(len(values)), LEAST_ERROR)
            spread = MARGIN * _students_t(len(values) - 1) * error
            low, high = max(_exponential(mean - spread, math.floor), 1), _exponential(mean + spread, math.ceil)
        return {
            "mean": max(_exponential(mean, round), 1),
            "low": low,
            "high": high,
            "exact": False,
            "runs": len(values),
        }


def _widest(runs: Sequence[tuple[int, float]]) -> list[float]:
    """Narrow runs differ more, so they are left out if enough others remain."""
    ordered = sorted(runs, key=lambda run: -run[0])
    narrowest = ordered[: RUNS // 2][-1][0] if runs else 0
    return [logarithm for width, logarithm in runs if width >= narrowest]


def _students_t(freedom: int) -> float:
    """The 97.5% point of Student's distribution, by the first terms of its series. From 4 on, it is right to 1%."""
    return 1.96 + 2.373 / freedom + 2.823 / freedom**2


def _exponential(logarithm: float, rounded: Callable[[Decimal], int]) -> int:
    """A count can be too large for a float."""
    return rounded(Decimal(logarithm).exp(Context(prec=17, Emax=MAX_EMAX)))
