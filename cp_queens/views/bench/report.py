"""Writes a benchmark's CSV, its LaTeX table, its figures, and one HTML page that needs no other file."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from html import escape
from pathlib import Path

from cp_queens.puzzles.writing import csv_text
from cp_queens.questions.bench.folder import CSV, FIGURE_FILES, LATEX, REPORT, output_folder
from cp_queens.questions.bench.home import without_home
from cp_queens.questions.bench.records import Fields
from cp_queens.questions.bench.schedule import Benchmark
from cp_queens.questions.bench.summary import DOUBTED
from cp_queens.views.bench import names, notes, table
from cp_queens.views.bench.latex import latex_table
from cp_queens.views.bench.overview import Entry, Overview, heading_lines
from cp_queens.views.bench.table import COUNTERS, SPREADS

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
.overview th, .overview td { padding-inline: .28rem; font-size: 11.5px; }
.overview small { font-size: 9.5px; }
.word { text-align: left; }
tr.first td { border-top: 1px solid #ccc; }
small { display: block; color: #666; font-size: 10.5px; }
.fastest { font-weight: bold; }
.fastest small { font-weight: normal; }
.wrong { color: #b00020; font-weight: bold; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .25rem 1.2rem; }
dt { font-weight: bold; }
dd { margin: 0; }
"""


def write_report(results: Benchmark, folder: Path) -> None:
    from cp_queens.views.bench.figures import draw_figures

    shared = Benchmark(map(without_home, results))
    shared.first_runs = list(map(without_home, results.first_runs))
    figures = draw_figures(shared.judged)
    files: dict[str, str | None] = dict.fromkeys(FIGURE_FILES)  # a figure of an earlier grid is deleted
    files |= {f"{name}.svg": svg for name, (svg, _) in figures.items()}
    files |= {CSV: _csv(shared), LATEX: latex_table(shared.judged), REPORT: _page(shared, figures.values())}
    output_folder(folder).write(files)


def _csv(results: Benchmark) -> str:
    """The last column marks the runs that finished, and that the cross-check found wrong or disputed."""
    keys = [field.name for field in fields(Fields)]
    checks = (run["status"] if run["status"] in DOUBTED else None for run in results.judged)
    rows = ([*(record[key] for key in keys), check] for record, check in zip(results, checks))
    return csv_text([[*keys, "cross_check"], *rows])


def _page(results: Benchmark, figures: Iterable[tuple[str, str]]) -> str:
    records, wrong = results.judged, results.disagreements
    title, overview = escape(names.title(records)), Overview.of(records)
    started = [record for record in records if record["status"] not in ("skipped", "refused", "not installed")]
    not_effort = ["answer", "best", "bound", "fastest", "memory", *SPREADS, *SPREADS.values()]
    effort = table.result_rows(started, leave_out=not_effort) if started else []
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{STYLE}</style>\n<h1>{title}</h1>",
        f'<p class="{"wrong" if wrong else "verdict"}">{escape(table.verdict(results))}</p>',
        *(f'<p class="wrong">{escape(text)}</p>' for text in wrong),
        _table(table.configuration_rows(records)),
        _terms(notes.glossary(records)),
        *(f'<p class="note">{escape(text)}</p>' for text in table.problems(records)),
        *(
            f"<figure>{svg[svg.index('<svg') :]}<figcaption><b>Figure {number}.</b> {escape(caption)}</figcaption>"
            "</figure>"
            for number, (svg, caption) in enumerate(figures, 1)
        ),
        f'<h2>Overview</h2>\n<p class="note">{escape(overview.caption)}</p>',
        f'<div class="overview">{_overview_table(overview)}</div>',
        "<h2>Time and memory</h2>",
        '<p class="note">Medians, with the fastest and slowest below them. A run without an answer counts as '
        "slowest. Memory is the highest peak, and includes Python and the solver's libraries.</p>",
        _table(table.result_rows(records, leave_out=COUNTERS)),
        "<h2>Size and effort</h2>",
        '<p class="note">Medians. Each solver counts nodes in its own way, and a blank is a number that it does '
        "not report.</p>",
        _table(effort) if effort else "<p>No solver started.</p>",
        "<h2>Method</h2>",
        _terms(notes.method(records)),
        "</html>\n",
    ]
    return "\n".join(parts)


def _terms(meanings: dict[str, str]) -> str:
    lines = (f"<dt>{escape(term)}</dt><dd>{escape(text)}</dd>" for term, text in meanings.items() if text)
    return "\n".join(["<dl>", *lines, "</dl>"])


def _cell(tag: str, text: str, below: str | None = None, **classes: bool) -> str:
    chosen = " ".join(name for name, applies in classes.items() if applies)
    attribute, small = f' class="{chosen}"' * bool(chosen), f"<small>{escape(below)}</small>" if below else ""
    return f"<{tag}{attribute}>{escape(text)}{small}</{tag}>"


def _framed(headings: Iterable[str], rows: Iterable[tuple[bool, Iterable[str]]]) -> str:
    """Each row says whether it starts a group."""
    lines = (("<tr class=first>" if is_first else "<tr>") + "".join(cells) + "</tr>" for is_first, cells in rows)
    return "\n".join(
        [f'<div class="wide"><table>\n<thead><tr>{"".join(headings)}</tr></thead>', *lines, "</table></div>"]
    )


def _overview_table(overview: Overview) -> str:
    def cells(name: str, entries: Sequence[Entry]) -> list[str]:
        others = (_cell("td", each.text, each.below, fastest=each.is_fastest, wrong=each.is_wrong) for each in entries)
        return [_cell("td", name, word=True), *others]

    headings = (f"<th>{'<br>'.join(map(escape, heading_lines(each)))}</th>" for each in overview.headings)
    rows = enumerate([*overview.rows, *overview.totals])
    return _framed(
        [_cell("th", "instance", word=True), *headings],
        ((place == len(overview.rows), cells(*row)) for place, row in rows),
    )


def _table(rows: list[dict[str, str]]) -> str:
    headings = [heading for heading in rows[0] if heading not in ("fastest", *SPREADS.values())]
    instance = headings[: headings.index("solver")]

    def cell(heading: str, row: dict[str, str]) -> str:
        is_fastest = heading in ("solver", "time") and bool(row.get("fastest"))
        is_wrong = heading == "answer" and any(word in row[heading] for word in DOUBTED)
        below = row.get(SPREADS.get(heading, ""))
        return _cell("td", row[heading], below, word=heading in table.WORDS, fastest=is_fastest, wrong=is_wrong)

    lines = []
    for previous, row in zip([{}, *rows], rows):
        same = all(previous.get(heading) == row[heading] for heading in instance)
        texts = row | dict.fromkeys(instance, "") if same else row
        lines.append((not same, [cell(heading, texts) for heading in headings]))
    return _framed((_cell("th", each.removesuffix("="), word=each in table.WORDS) for each in headings), lines)
