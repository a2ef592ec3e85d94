"""Marks the lessons' exercises. Each expected answer is worked out by the solvers when the check runs."""

from collections.abc import Iterable
from typing import Any

from IPython.display import Markdown, display

from cp_queens import Model, compare


def verdict(correct: object, otherwise: str) -> None:
    display(Markdown("✅ **Correct.**" if correct else f"✏️ **Not yet.** {otherwise}"))


def same_number(answer: object, expected: int) -> None:
    if isinstance(answer, int):
        verdict(answer == expected, f"{answer} is too {'high' if answer > expected else 'low'}.")
    else:
        verdict(False, "Give a whole number.")


def same_solutions(model: Model, reference: Model | None = None, solvers: Iterable[Any] = ("sat",)) -> None:
    """The solvers agree on the model, and it has the same solutions as the reference. If not, show a witness."""
    yours = model.copy()
    yours.name = "your model"
    report = compare(yours, against=reference, solvers=solvers, time_limit=20)
    problems = [*map(str, report.disagreements), *(run.error for run in report.all_runs if run.error)]
    verdict(report.agree, f"`{problems[0]}`" if problems else "It ran out of time.")
    if report.disagreements and (witness := report.disagreements[0].solution) is not None:
        display(witness)
