"""The content of a comparison's table and verdict, for the terminal and for notebooks alike."""

from collections.abc import Iterator, Sequence

from cp_queens.harness.compare.report import Disagreement, Report, Run
from cp_queens.views.durations import duration

HEADINGS = ("solver", "answer", "translate", "search", "relative")
NUMBERS = ("n", "answer", "translate", "search", "relative")


def rows(report: Report, statistics: bool = False) -> Iterator[Sequence[str]]:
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
                *([" ".join(f"{name}={value}" for name, value in run.stats.items())] if statistics else []),
            )


def _answer(run: Run) -> str:
    if run.error is not None:
        return "refused" if run.refused else "crashed"
    if run.count is not None:
        return str(run.count) if run.complete else f"{run.count}+ (incomplete)"
    if run.objective is None:
        return "no solution" if run.complete else "unknown (incomplete)"
    return f"optimum {run.objective}" if run.complete else f"best {run.objective} (incomplete)"


def size_rows(report: Report, solvers: int) -> Iterator[Sequence[str]]:
    """One row for each model: its answer, then the time of each solver, or why it has none."""
    for each in [report] if report.against is None else [report, report.against]:
        times = [duration(run.seconds) if run.complete else _ending(run) for run in each.runs]
        model = [] if report.against is None else [each.model]
        mark = ["DISAGREE"] if report.disagreements and each is report else []
        yield (*model, _shared_answer(each.runs), *times, *["-"] * (solvers - len(times)), *mark)


def _ending(run: Run) -> str:
    return "cut short" if run.error is None else _answer(run)


def _shared_answer(runs: Sequence[Run]) -> str:
    if finished := dict.fromkeys(_answer(run) for run in runs if run.complete):
        return " / ".join(finished)
    most = max((run.count or 0 for run in runs if run.error is None), default=0)
    return f"at least {most}" if most else "unknown"


def unfinished(report: Report) -> str:
    """What the runs that were cut short had found."""
    cut = [run for run in report.all_runs if not run.complete and run.error is None]
    return "; ".join(f"{run.solver}: {_answer(run)}" for run in cut)


def verdict(report: Report) -> str:
    return joint_verdict([(None, report)])


def joint_verdict(reports: Sequence[tuple[int | None, Report]]) -> str:
    """One verdict on all the sizes."""

    def at(agree: bool | None) -> str:
        sizes = ", ".join(str(n) for n, report in reports if report.agree is agree)
        return f" at N = {sizes}" if len(reports) > 1 else ""

    verdicts, report = {each.agree for _, each in reports}, reports[0][1]
    if False in verdicts:
        return f"They DISAGREE{at(False)}."
    if None in verdicts:
        late = ", ".join(dict.fromkeys(run.solver for _, each in reports for run in each.all_runs if not run.complete))
        return f"Incomplete: {late} did not finish{at(None)}. Nothing found so far disagrees."
    if report.against is not None:
        return f"The models agree: {report.model} and {report.against.model} have the same " + (
            "optimum." if report.runs[0].count is None else "solutions."
        )
    subject = "The solvers agree" if len(report.runs) > 1 else "Every solution passed the oracle"
    if report.only_counts and len(report.runs) == 1:
        subject = "The solver has finished"
    caveat = " Only counts were compared, and not sets of solutions." if report.only_counts else ""
    if any(each.published is None for _, each in reports):
        return f"{subject}.{caveat}"
    return f"{subject}, and the published {'count matches' if len(reports) == 1 else 'counts match'}.{caveat}"


def who(disagreement: Disagreement) -> str:
    """Who has the witness and who lacks it."""
    sides = {"found by": disagreement.found_by, "missing from": disagreement.missing_from}
    return "; ".join(f"{label} {', '.join(names)}" for label, names in sides.items() if names)


def as_json(report: Report, n: int | None) -> dict[str, list[dict[str, object]]]:
    def runs(each: Report | None) -> list[dict[str, object]]:
        if each is None:
            return []
        keys = "solver", "count", "objective", "complete", "seconds", "translation_seconds", "search_seconds"
        return [
            {
                "n": n,
                **{key: getattr(run, key) for key in (*keys, "error", "stats")},
                "published": each.published,
                "only_counts": each.only_counts,
            }
            for run in each.runs
        ]

    disagreements = [
        {**vars(each), "n": n, "solution": None if each.solution is None else each.solution.as_json()}
        for each in report.disagreements
    ]
    return {"runs": runs(report), "against_runs": runs(report.against), "disagreements": disagreements}
