"""A benchmark as rows of text, for the terminal and for the report. No wrong answer counts as an answer here."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from cp_queens.harness.bench.agreement import answer, judged
from cp_queens.harness.bench.records import INSTANCE, Record, grouped
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.harness.bench.summary import Cell, fastest, growth, needs_log_scale, virtual_best
from cp_queens.views.bench import names
from cp_queens.views.bench.names import varies
from cp_queens.views.durations import duration

COUNTERS = ("variables", "clauses", "constraints", "nodes", "conflicts")
SPREADS = {"time": "spread", "translation": "translation spread", "search": "search spread"}
WORDS = ("instance", "task", "model", "board", "data", "file", "options", "solver", "shortcuts")
"""The columns that are not numbers."""
VIRTUAL_BEST = "virtual best"


def by(records: Sequence[Record], key: str) -> dict[Any, Cell]:
    return {value: Cell(runs) for (value,), runs in grouped(records, key).items()}


def growth_text(runs: Sequence[Record], everything: Sequence[Record]) -> str | None:
    if names.is_mixed(everything) or not all(record["n"] for record in everything):
        return None
    per_doubling = needs_log_scale([record["n"] for record in everything])
    factor = growth({n: cell.seconds for n, cell in by(runs, "n").items()}, per_doubling)
    return None if factor is None else f"×{factor:#.3g}".rstrip(".") + f" per {'doubling' if per_doubling else 'N'}"


def result_rows(records: Sequence[Record], leave_out: Collection[str] = ()) -> list[dict[str, str]]:
    """One row for each configuration at each size, board file and point. Random boards share a row."""
    rows, naming = [], names.RowNames(records)
    for runs in names.rows(judged(records)):
        cells = by(runs, "solver")
        winners = fastest(cells) if varies(records, "solver") else ()
        for solver, cell in cells.items():
            row = naming.columns(runs[0]) | {"solver": solver, "answer": _outcome(cell)} | _measures(cell)
            row["fastest"] = "*" if solver in winners else ""
            rows.append({heading: text for heading, text in row.items() if heading not in leave_out})
    return _without_empty_columns(rows)


def _measures(cell: Cell) -> dict[str, str]:
    is_open = cell.seconds == math.inf
    row = {
        key: str(value) if is_open and (value := getattr(cell, key)) is not None else "" for key in ("best", "bound")
    }
    row |= {"time": _time(cell, "seconds"), "fastest": "", "spread": _spread(cell, "seconds")}
    for part in ("translation", "search"):
        row[part] = _time(cell, f"{part}_seconds") if cell.seconds < math.inf else ""
        row[f"{part} spread"] = row[part] and _spread(cell, f"{part}_seconds")
    peak = max((run["peak_memory_mb"] or 0) for run in cell.runs)
    row["memory"] = f"{peak:,.0f} MB" if peak else ""
    for counter in COUNTERS:
        amount = cell.median(counter) if counter in ("nodes", "conflicts") else cell.typical(counter)
        row[counter] = "" if amount is None or amount == math.inf else f"{amount:,.0f}"
    return row


def scores(records: Sequence[Record]) -> dict[str, dict[str, str]]:
    """The totals of each solver and, if there are several, of the virtual best."""
    cells = by(records, "solver")
    wins = Counter(name for runs in grouped(records, *INSTANCE).values() for name in fastest(by(runs, "solver")))
    firsts = {name: str(wins[name]) for name in cells} if len(cells) > 1 else {}
    cells |= {VIRTUAL_BEST: virtual_best(records)} if firsts else {}
    return {
        name: {
            "answered": f"{cell.answered} of {len(cell.instances)}",
            "fastest on": firsts.get(name, ""),
            "PAR2": duration(cell.par2),
        }
        for name, cell in cells.items()
    }


def configuration_rows(records: Sequence[Record]) -> list[dict[str, str]]:
    records, rows = judged(records), []
    apart = varies(records, "model") and not names.is_mixed(records)
    groups = grouped(records, "model") if apart else grouped(records)
    for group in groups.values():
        cells = by(group, "solver")
        for solver, score in scores(group).items():
            row = {"solver": f"{group[0]['model']} / {solver}" if apart else solver, **score}
            runs = cells[solver].runs if solver in cells else []
            used = "; ".join(dict.fromkeys(run["shortcuts"] for run in runs if run["shortcuts"]))
            rows.append(
                row | {"growth": growth_text(runs, records) or "", "shortcuts": used or ("not known" if runs else "")}
            )
    return _without_empty_columns(rows)


def problems(records: Sequence[Record]) -> list[str]:
    """Why runs crashed or were refused: once for each solver and message."""
    failed = [record for record in records if record["status"] in ("crashed", "refused", "not installed")]
    if not failed:
        return []
    texts, naming = [], names.RowNames(records)
    for (solver, status, error), runs in grouped(failed, "solver", "status", "error").items():
        others = len(grouped(runs, *INSTANCE)) - 1
        place = naming.text(runs[0])
        if others:
            place += f" and {others} more"
        event = {"crashed": f"crashed on {place}", "refused": f"refused {place}"}.get(status, "is not installed")
        texts.append(f"{solver} {event}: {error}")
    return texts


def verdict(results: Benchmark) -> str:
    if found := results.disagreements:
        return f"The answers disagree on {len(found)} instance{'s' if len(found) > 1 else ''}."
    others = ", ".join(f"{len(runs)} {status}" for (status,), runs in grouped(results, "status").items())
    if not Cell(results).finished:
        if found_some := sum(run["best"] is not None for run in results):
            return f"No run proved an optimum, but {found_some} of {len(results)} found a solution. Runs: {others}."
        return f"No run gave an answer{others and f' ({others})'}."
    mixed = varies(results, "hardware") or _has_two_versions(results)
    warning = " They were made on different hardware or versions, so their times may not compare." if mixed else ""
    first = ", or with those of the first time" if results.first_runs else ""
    return f"No disagreement among the answers{first}. Runs: {others}.{warning}"


def versions(records: Sequence[Record]) -> list[str]:
    return list(dict.fromkeys(each for (text,) in grouped(records, "versions") for each in text.split(", ")))


def _has_two_versions(records: Sequence[Record]) -> bool:
    libraries = [each.rpartition(" ")[0] for each in versions(records)]
    return len(set(libraries)) < len(libraries)


def _outcome(cell: Cell) -> str:
    if len(instances := cell.instances) > 1:
        decided = [each.finished[0]["satisfiable"] for each in instances if each.seconds < math.inf]
        failures = Counter(str(each.failure) for each in instances if each.seconds == math.inf)
        return _tally({"sat": sum(decided), "unsat": decided.count(False), **failures})
    if cell.is_doubted:
        claims = dict.fromkeys(answer(run) for run in cell.runs if run["satisfiable"] is not None)
        return f"{cell.failure}: {' or '.join(claims)}" if claims else str(cell.failure)
    failures = Counter(run["status"] for run in cell.runs if run["status"] != "finished")
    if not cell.finished:
        return _tally(failures) if len(failures) > 1 else str(cell.failure)
    some = f" (in {len(cell.finished)} of {len(cell.runs)} runs; {_tally(failures)})" if failures else ""
    return answer(cell.finished[0]) + some


def _tally(amounts: dict[str, int]) -> str:
    return ", ".join(f"{amount} {word}" for word, amount in amounts.items() if amount)


def _time(cell: Cell, key: str) -> str:
    if (median := cell.median(key) or 0) < math.inf:
        return duration(median)
    limits = [run["time_limit"] for run in cell.runs if run["status"] == "timeout"]
    is_most = cell.failure == "timeout" and 2 * len(limits) > len(cell.runs)
    return f"> {duration(min(limits), exact=True)}" if is_most else "–"


def _spread(cell: Cell, key: str) -> str:
    """The fastest and the slowest."""
    least, *others = cell.samples(key)
    if not others or least == math.inf:
        return ""
    return f"{duration(least)} – {cell.failure if others[-1] == math.inf else duration(others[-1])}"


def _without_empty_columns(rows: list[dict[str, str]]) -> list[dict[str, str]]:
    filled = {heading for row in rows for heading, text in row.items() if text}
    return [{heading: text for heading, text in row.items() if heading in filled} for row in rows]
