"""The sentences around a benchmark's tables: the meaning of their terms, and the method."""

from collections.abc import Sequence

from cp_queens.harness.bench.agreement import judged
from cp_queens.harness.bench.records import Record, grouped
from cp_queens.harness.bench.summary import Cell
from cp_queens.modelling.notation import shorten
from cp_queens.views.bench.names import varies
from cp_queens.views.bench.table import VIRTUAL_BEST, versions
from cp_queens.views.durations import duration

STATUSES = {
    "timeout": "the run did not finish within the time limit.",
    "skipped": "not run, because the solver timed out on every instance of a smaller size of this model.",
    "gave up": "the solver stopped before the limit, and it cannot prove an optimum or that there is no solution.",
    "out of memory": "stopped at the memory limit.",
    "refused": "the solver does not take this model or this task.",
    "not installed": "the solver needs a library or a program that is missing.",
    "crashed": "the solver ended with an error.",
    "wrong": "the answer breaks a constraint, or contradicts a published count or a checked solution.",
    "disputed": "the answer contradicts another run, and nothing shows which of them is right.",
}


def glossary(records: Sequence[Record]) -> dict[str, str]:
    """The meaning of each term that the tables of these runs use."""
    records = judged(records)
    limit = duration(_time_limit(records), exact=True)
    terms = {
        "time": "the median of the runs, where a run without an answer counts as the slowest.",
        "PAR2": f"the mean time, where an instance without an answer counts as twice the time limit of {limit}.",
    }
    if any(run["status"] != "finished" and (run["best"], run["bound"]) != (None, None) for run in records):
        terms["answered"] = "with an objective, only a proof is an answer, and a solution alone is not."
        terms["best, bound"] = "the best objective found, and the best bound proved, by any of a solver's repeats."
    if varies(records, "solver"):
        terms[VIRTUAL_BEST] = "the fastest solver on each instance, taken as one solver."
    return terms | {status: text for status, text in STATUSES.items() if any(r["status"] == status for r in records)}


def _time_limit(records: Sequence[Record]) -> float:
    """A run that finished may be reused from a benchmark with another limit."""
    failed = [record for record in records if record["satisfiable"] is None]
    return float(max(record["time_limit"] for record in failed or records))


def method(records: Sequence[Record]) -> dict[str, str]:
    seeds = [record["seed"] for record in records if record["seed"] is not None]
    workers, dates = max(record["workers"] for record in records), sorted(record["date"][:10] for record in records)
    repeats = max(record["repeat"] for record in records) + 1
    return {
        "Runs": "Each in a process of its own, on one thread, after a warm-up. Time is "
        "translation plus search, without imports, compilation and building the model.",
        "Instances": f"{len(Cell(records).instances):,}, the same for every solver"
        + (f"; random boards with seeds {min(seeds)} to {max(seeds)}" if seeds else ""),
        "Parameters": shorten(_distinct(records, "params"), 600),
        "Repeats": f"{repeats}, interleaved" if repeats > 1 else "1",
        "Solvers' seeds": _seeds(records),
        "Workers": f"{workers} workers: up to {workers} runs at once, which can slow one another"
        if workers > 1
        else "1: one run at a time",
        "Limits": f"{_distinct(records, 'time_limit', ' or ')} s and "
        f"{_distinct(records, 'memory_limit_mb', ' or ')} MB for each run",
        "Hardware": _distinct(records, "hardware"),
        "Versions": ", ".join(versions(records)),
        "Date": " to ".join(dict.fromkeys([dates[0], dates[-1]])),
    }


def _distinct(records: Sequence[Record], key: str, between: str = "; ") -> str:
    values = dict.fromkeys(record[key] for record in records if record[key] is not None)
    return between.join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)


def _seeds(records: Sequence[Record]) -> str:
    """Which seeds each solver had. A solver that is not named makes no random choice that a seed can change."""
    solvers: dict[str, list[str]] = {}
    for (solver,), runs in grouped(records, "solver").items():
        if seeds := sorted({run["solver_seed"] for run in runs} - {None}):
            solvers.setdefault(", ".join(map(str, seeds)), []).append(solver)
    texts = [f"{shorten(seeds)} for {', '.join(labels)}" for seeds, labels in solvers.items()]
    old = sum(record["format"] == 1 for record in records)
    if old:
        texts.append(f"{old} runs are from an earlier release, which kept one seed and no history")
    return "; ".join(texts)
