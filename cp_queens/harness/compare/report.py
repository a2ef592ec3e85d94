"""What `compare` returns."""

from dataclasses import dataclass, field

from cp_queens.modelling.display import displayed
from cp_queens.modelling.goals import Objective
from cp_queens.modelling.solution import Solution
from cp_queens.questions.results import Measured


@dataclass(frozen=True, kw_only=True)
class Run(Measured):
    """The answer and the time of one solver in `compare`."""

    count: int | None
    """How many solutions the solver gave; None where optima were compared."""
    objective: Objective | None = None
    """The best objective that the solver found, where optima were compared."""
    error: str | None = None
    """Why the solver crashed, or why it refused the model. A run that only ran out of time has none."""
    refused: bool = False
    """Whether the solver does not take this model."""


@dataclass(frozen=True)
class Disagreement:
    """One difference that `compare` found."""

    message: str
    """The difference, as a sentence."""
    solution: Solution | None = None
    """The witness."""
    found_by: tuple[str, ...] = ()
    """The solvers that gave the witness."""
    missing_from: tuple[str, ...] = ()
    """The solvers that did not give it."""
    broken: str | None = None
    """What is wrong with the witness, if anything is."""

    def __str__(self) -> str:
        return self.message


@displayed
@dataclass(frozen=True)
class Report:
    """The result of `compare`."""

    model: str
    runs: tuple[Run, ...]
    """One run for each solver."""
    disagreements: tuple[Disagreement, ...]
    """The differences that were found."""
    published: int | None = None
    """The published count, where the model is plain N-Queens."""
    against: "Report | None" = field(default=None, repr=False)
    """The runs on the second model."""
    only_counts: bool = field(default=False, repr=False)
    """Whether the counts were compared, and not the sets of solutions."""

    @property
    def all_runs(self) -> tuple[Run, ...]:
        """The runs on both models."""
        return self.runs + (() if self.against is None else self.against.runs)

    @property
    def agree(self) -> bool | None:
        """False on any disagreement; otherwise None if a run did not finish."""
        if self.disagreements:
            return False
        return True if all(run.complete for run in self.all_runs) else None

    def __bool__(self) -> bool:
        """Whether all runs finished and agree."""
        return self.agree is True


class SecondReport(Report):
    """The report on the second model. `if report.against:` asks whether there is one, so it is always true."""

    def __bool__(self) -> bool:
        return True
