"""The content of a comparison's table and verdict, for the terminal and for notebooks alike."""

from collections.abc import Iterator, Sequence
from typing import Any

from cp_queens.questions.compare.report import Disagreement, Report, Run
from cp_queens.views.durations import duration

HEADINGS = ("solver", "answer", "translate", "search", "relative", "statistics")
NUMBERS = ("n", "answer", "translate", "search", "relative")


def rows(report: Report) -> Iterator[Sequence[str]]:
    """One row for each run. `relative` is its time over that of the fastest run that finished."""
    for each in [report] if report.against is None else [report, report.against]:
        fastest = min((run.seconds for run in each.runs if run.complete), default=0.0)
        for run in each.runs:
            yield (
                f"{run.solver} on {each.model}" if report.against is not None else run.solver,
                _answer(run),
                duration(run.translation_seconds),
                duration(run.search_seconds),
                f"{run.seconds / fastest:.1f}x" if run.complete and fastest else "-",
                " ".join(f"{name}={value}" for name, value in run.stats.items()),
            )


def _answer(run: Run) -> str:
    if run.error is not None:
        return "refused" if run.refused else "crashed"
    if run.count is not None:
        return str(run.count) if run.complete else f"{run.count}+ (incomplete)"
    if run.objective is None:
        return "no solution" if run.complete else "unknown (incomplete)"
    return f"optimum {run.objective}" if run.complete else f"best {run.objective} (incomplete)"


def verdict(report: Report) -> str:
    if report.agree is None:
        unfinished = ", ".join(dict.fromkeys(run.solver for run in report.all_runs if not run.complete))
        return f"Incomplete: {unfinished} did not finish. Nothing found so far disagrees."
    if not report.agree:
        return "They DISAGREE."
    if report.against is not None:
        return f"The models agree: {report.model} and {report.against.model} have the same " + (
            "optimum." if report.runs[0].count is None else "solutions."
        )
    subject = "The solvers agree" if len(report.runs) > 1 else "Every solution passed the oracle"
    return subject + (", and the published count matches." if report.published is not None else ".")


def who(disagreement: Disagreement) -> str:
    """Who has the witness and who lacks it."""
    sides = {"found by": disagreement.found_by, "missing from": disagreement.missing_from}
    return "; ".join(f"{label} {', '.join(names)}" for label, names in sides.items() if names)


def as_json(report: Report, n: int) -> dict[str, Any]:
    def runs(each: Report | None) -> list[dict[str, Any]]:
        if each is None:
            return []
        keys = "solver", "count", "objective", "complete", "seconds", "translation_seconds", "search_seconds"
        return [
            {
                "n": n,
                **{key: getattr(run, key) for key in (*keys, "error", "stats")},
                "published": each.published,
            }
            for run in each.runs
        ]

    disagreements = [
        {**vars(each), "n": n, "solution": None if each.solution is None else dict(each.solution)}
        for each in report.disagreements
    ]
    return {"runs": runs(report), "against_runs": runs(report.against), "disagreements": disagreements}
