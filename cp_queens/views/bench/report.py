"""Writes a benchmark's CSV, its figures, and one HTML page that needs no other file."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import fields
from html import escape
from pathlib import Path
from typing import Any

from cp_queens.modelling.notation import shorten
from cp_queens.questions.bench.journal import writing
from cp_queens.questions.bench.records import Fields, Record
from cp_queens.questions.bench.schedule import Benchmark
from cp_queens.questions.bench.summary import Cell
from cp_queens.views.bench import table
from cp_queens.views.bench.table import COUNTERS, SPREADS

REPORT, CSV = "report.html", "results.csv"

STYLE = """
body { font: 16px/1.5 Georgia, serif; color: #1a1a1a; background: #fff; max-width: 62rem; margin: 2rem auto;
       padding: 0 1rem; }
h1 { font-size: 1.7rem; line-height: 1.25; margin-bottom: .4rem; }
h2 { font-size: 1.2rem; margin: 2rem 0 .5rem; }
figure { margin: 2rem auto; max-width: 50rem; break-inside: avoid; }
figure svg { width: 100%; height: auto; }
figcaption, .note, dl { font-size: .9rem; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; border-block: 2px solid; font: 13px/1.35 system-ui, sans-serif;
        font-variant-numeric: tabular-nums; }
th { border-bottom: 1px solid; }
th, td { padding: .22rem .5rem; text-align: right; vertical-align: baseline; white-space: nowrap; }
.word { text-align: left; }
tr.first td { border-top: 1px solid #ccc; }
small { display: block; color: #666; font-size: 10.5px; }
.wrong { color: #b00020; font-weight: bold; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1.2rem; }
dt { font-weight: bold; }
dd { margin: 0; }
"""


def write_report(results: Benchmark, folder: Path) -> None:
    from cp_queens.views.bench.figures import FIGURES, draw_figures

    with writing(folder):
        _write_csv(results, folder / CSV)
        figures = draw_figures(results)
        for name in FIGURES.keys() - figures.keys():  # an earlier benchmark drew these, and this one does not
            (folder / f"{name}.svg").unlink(missing_ok=True)
        for name, (svg, _) in figures.items():
            (folder / f"{name}.svg").write_text(svg, encoding="utf-8", errors="replace")
        (folder / REPORT).write_text(_page(results, figures.values()), encoding="utf-8", errors="replace")


def _write_csv(records: Sequence[Record], path: Path) -> None:
    def cell(value: Any) -> Any:
        """A spreadsheet would run text that starts like a formula."""
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    keys = [field.name for field in fields(Fields)]
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        csv.writer(file).writerows([keys, *([cell(record[key]) for key in keys] for record in records)])


def _page(results: Benchmark, figures: Iterable[tuple[str, str]]) -> str:
    title = escape(_title(results))
    wrong, started = results.disagreements, [record for record in results if record["status"] != "skipped"]
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>",
        f'<p class="{"wrong" if wrong else "verdict"}">{escape(table.verdict(results))}</p>',
        *(f'<p class="wrong">{escape(text)}</p>' for text in wrong),
        _table(table.configuration_rows(results)),
        *(f'<p class="note">{escape(text)}</p>' for text in table.problems(results)),
        *(
            f"<figure>{svg[svg.index('<svg') :]}<figcaption><b>Figure {number}.</b> {escape(caption)}</figcaption>"
            "</figure>"
            for number, (svg, caption) in enumerate(figures, 1)
        ),
        "<h2>Time and memory</h2>",
        '<p class="note">Medians, with the fastest and slowest below them. A run without an answer counts as '
        "slowest. Memory is the highest peak, and includes Python and the solver's libraries.</p>",
        _table(table.result_rows(results, leave_out=COUNTERS)),
        "<h2>Size and effort</h2>",
        '<p class="note">Medians. Each solver counts nodes in its own way, and a blank is a number that it does '
        "not report.</p>",
        _table(table.result_rows(started, leave_out=["answer", "memory", *SPREADS, *SPREADS.values()])),
        "<h2>Method</h2>\n<dl>",
        *(f"<dt>{name}</dt><dd>{escape(text)}</dd>" for name, text in _method(results).items() if text),
        "</dl>\n</html>\n",
    ]
    return "\n".join(parts)


def _title(records: Sequence[Record]) -> str:
    first, sizes = records[0], sorted({record["n"] for record in records})
    task = "Counting the solutions of" if first["task"] == "count" else "Solving"
    span = f", N = {sizes[0]:,}" + (f" to {sizes[-1]:,}" if len(sizes) > 1 else "") if sizes[0] else ""
    files = {record["board"] for record in records if record["board"] and record["seed"] is None}
    noun = "data files" if all(name.lower().endswith(".json") for name in files) else "boards"
    boards = f" on {len(files)} {noun}" if len(files) > 1 else "".join(f" on {name}" for name in files)
    boards += "" if first["seed"] is None else f" on random {first['board']} boards"
    return f"{task} {_distinct(records, 'model', ', ')}{boards}{span}"


def _method(records: Sequence[Record]) -> dict[str, str]:
    seeds = [record["seed"] for record in records if record["seed"] is not None]
    workers, dates = max(record["workers"] for record in records), sorted(record["date"][:10] for record in records)
    repeats = max(record["repeat"] for record in records) + 1
    return {
        "Runs": "Each in a process of its own, on one thread, with fixed seeds, after a warm-up. Time is "
        "translation plus search, without imports, compilation and building the model.",
        "Instances": f"{len(Cell(records).instances):,}, the same for every solver"
        + (f"; random boards with seeds {min(seeds)} to {max(seeds)}" if seeds else ""),
        "Parameters": shorten(_distinct(records, "params"), 600),
        "Repeats": f"{repeats}, interleaved" if repeats > 1 else "1",
        "Workers": f"{workers} workers: up to {workers} runs at once, which can slow one another"
        if workers > 1
        else "1: one run at a time",
        "Limits": f"{_distinct(records, 'time_limit', ' or ')} s and "
        f"{_distinct(records, 'memory_limit_mb', ' or ')} MB for each run",
        "Hardware": _distinct(records, "hardware"),
        "Versions": _distinct(records, "versions"),
        "Date": " to ".join(dict.fromkeys([dates[0], dates[-1]])),
    }


def _distinct(records: Sequence[Record], key: str, between: str = "; ") -> str:
    values = dict.fromkeys(record[key] for record in records if record[key] is not None)
    return between.join(f"{value:g}" if isinstance(value, float) else str(value) for value in values)


def _table(rows: list[dict[str, str]]) -> str:
    headings = [heading for heading in rows[0] if heading not in SPREADS.values()]
    instance = headings[: headings.index("solver")]

    def cell(tag: str, heading: str, text: str, below: str | None = None) -> str:
        kind = ' class="word"' if heading in table.WORDS else ""
        return f"<{tag}{kind}>{escape(text)}{f'<small>{escape(below)}</small>' if below else ''}</{tag}>"

    lines = ["<thead><tr>" + "".join(cell("th", each, each.removesuffix("=")) for each in headings) + "</tr></thead>"]
    for previous, row in zip([{}, *rows], rows):
        same = all(previous.get(heading) == row[heading] for heading in instance)
        texts = row | dict.fromkeys(instance, "") if same else row
        cells = (cell("td", heading, texts[heading], row.get(SPREADS.get(heading, ""))) for heading in headings)
        lines.append(("<tr>" if same else '<tr class="first">') + "".join(cells) + "</tr>")
    return '<div class="wide"><table>\n' + "\n".join(lines) + "\n</table></div>"
