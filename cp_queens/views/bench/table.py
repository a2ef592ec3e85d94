"""A benchmark as rows of text, for the terminal and for the report."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import Any

from cp_queens.questions.bench.agreement import answer
from cp_queens.questions.bench.records import Record, grouped
from cp_queens.questions.bench.schedule import Benchmark
from cp_queens.questions.bench.summary import Cell, growth, needs_log_scale
from cp_queens.views.durations import duration

COUNTERS = ("variables", "clauses", "constraints", "nodes", "conflicts")
SPREADS = {"time": "spread", "translation": "translation spread", "search": "search spread"}
WORDS = ("model", "board", "data", "solver", "shortcuts")
"""The columns that are not numbers."""


def varies(records: Sequence[Record], key: str) -> bool:
    return len({record[key] for record in records}) > 1


def configurations(records: Sequence[Record]) -> dict[str, list[Record]]:
    """The runs of each solver on each model, under a label that names the model only if there are several."""
    several = varies(records, "model")
    groups = grouped(records, "model", "solver")
    return {f"{model} / {solver}" if several else solver: runs for (model, solver), runs in groups.items()}


def by(records: Sequence[Record], key: str) -> dict[Any, Cell]:
    return {value: Cell(runs) for (value,), runs in grouped(records, key).items()}


def growth_text(runs: Sequence[Record], everything: Sequence[Record]) -> str | None:
    per_doubling = needs_log_scale([record["n"] for record in everything])
    factor = growth({n: cell.median() or 0 for n, cell in by(runs, "n").items()}, per_doubling)
    return None if factor is None else f"×{factor:#.3g}".rstrip(".") + f" per {'doubling' if per_doubling else 'N'}"


def result_rows(records: Sequence[Record], leave_out: Collection[str] = ()) -> list[dict[str, str]]:
    """One row for each configuration at each size, board file and point. Random boards share a row."""
    rows, boards = [], sorted({record["board"] or "" for record in records})
    folders = zip(*(board.split("/")[:-1] for board in boards))
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, folders)))  # folders that all boards share
    kind = "data" if all(board.lower().endswith(".json") for board in boards) else "board"
    groups = grouped(records, "n", "board", "params", "model", "solver")
    for (n, board, _, model, solver), runs in sorted(groups.items(), key=lambda group: group[0][0]):
        cell, first = Cell(runs), runs[0]
        row = {"N": str(n or ""), kind: (board or "").split("/", shared)[-1] if len(boards) > 1 else ""}
        row |= {} if first["parameter"] is None else {f"{first['parameter']}=": str(first["value"])}
        row |= {"model": model if varies(records, "model") else "", "solver": solver, "answer": _outcome(cell)}
        row |= {"time": _time(cell, "seconds"), "spread": _spread(cell, "seconds")}
        for part in ("translation", "search"):
            row[part] = _time(cell, f"{part}_seconds") if cell.median() != math.inf else ""
            row[f"{part} spread"] = row[part] and _spread(cell, f"{part}_seconds")
        peak = max((run["peak_memory_mb"] or 0) for run in runs)
        row["memory"] = f"{peak:,.0f} MB" if peak else ""
        for counter in COUNTERS:
            value = cell.median(counter) if counter in ("nodes", "conflicts") else cell.typical(counter)
            row[counter] = "" if value is None or value == math.inf else f"{value:,.0f}"
        rows.append({heading: text for heading, text in row.items() if heading not in leave_out})
    return _without_empty_columns(rows)


def configuration_rows(records: Sequence[Record]) -> list[dict[str, str]]:
    rows = []
    for label, runs in configurations(records).items():
        instances = Cell(runs).instances
        used = dict.fromkeys(run["shortcuts"] for run in runs if run["shortcuts"])
        rows.append(
            {
                "solver": label,
                "answered": f"{sum(each.median() != math.inf for each in instances)} of {len(instances)}",
                "growth": growth_text(runs, records) or "",
                "shortcuts": "; ".join(used) or "not known",
            }
        )
    return _without_empty_columns(rows)


def problems(records: Sequence[Record]) -> list[str]:
    """Why runs crashed or were refused: once for each solver and message."""
    failed = [record for record in records if record["status"] in ("crashed", "refused")]
    groups = grouped(failed, "solver", "status", "error")
    places = [f"at N = {run['n']}" if run["n"] else f"on {run['board'] or run['model']}" for run, *_ in groups.values()]
    return [f"{solver} {status} {place}: {error}" for (solver, status, error), place in zip(groups, places)]


def verdict(results: Benchmark) -> str:
    if found := results.disagreements:
        return f"The answers disagree on {len(found)} instance{'s' * (len(found) > 1)}."
    others = ", ".join(f"{len(runs)} {status}" for (status,), runs in grouped(results, "status").items())
    if not Cell(results).finished:
        return f"No run gave an answer{others and f' ({others})'}."
    mixed = varies(results, "hardware") or varies(results, "versions")
    warning = " They were made on different hardware or versions, so their times may not compare." * mixed
    return f"No disagreement among the answers. Runs: {others}.{warning}"


def _outcome(cell: Cell) -> str:
    if len(instances := cell.instances) > 1:
        decided = [each.finished[0]["satisfiable"] for each in instances if each.finished]
        failures = Counter(str(each.failure) for each in instances if not each.finished)
        parts = {"sat": sum(decided), "unsat": decided.count(False), **failures}
        return ", ".join(f"{amount} {word}" for word, amount in parts.items() if amount)
    return ", ".join([*dict.fromkeys(map(answer, cell.finished)), *filter(None, [cell.failure])])


def _time(cell: Cell, key: str) -> str:
    if (median := cell.median(key) or 0) < math.inf:
        return duration(median)
    limits = [run["time_limit"] for run in cell.runs if run["status"] == "timeout"]
    return f"> {duration(min(limits), exact=True)}" if cell.failure == "timeout" and not cell.finished else "–"


def _spread(cell: Cell, key: str) -> str:
    """The fastest and the slowest."""
    least, *others = cell.samples(key)
    if not others or least == math.inf:
        return ""
    return f"{duration(least)} – {cell.failure if others[-1] == math.inf else duration(others[-1])}"


def _without_empty_columns(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    filled = {heading for row in rows for heading, text in row.items() if text}
    return [{heading: text for heading, text in row.items() if heading in filled} for row in rows]
