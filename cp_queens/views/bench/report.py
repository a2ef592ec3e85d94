"""Writes a benchmark's CSV, its LaTeX table, its figures, and one HTML page that needs no other file."""

from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from cp_queens.harness.bench.folder import CSV, FIGURE_FILES, LATEX, QUALITY_LATEX, REPORT, output_folder
from cp_queens.harness.bench.quality import MEASURES, contests, needs_quality
from cp_queens.harness.bench.records import Fields, Record, without_home
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.harness.bench.summary import DOUBTED
from cp_queens.inputs.writing import csv_text
from cp_queens.views.bench import names, notes, quality, table
from cp_queens.views.bench.latex import latex_quality, latex_table
from cp_queens.views.bench.overview import Entry, Matrix, Overview, heading_lines
from cp_queens.views.bench.table import COUNTERS, SPREADS
from cp_queens.views.templates import render


class Cell(NamedTuple):
    text: str
    below: str | None
    classes: str


class Grid(NamedTuple):
    headings: list[Cell]
    rows: list[tuple[bool, list[Cell]]]
    """Each row says whether it starts a group."""


def write_report(results: Benchmark, folder: Path) -> None:
    from cp_queens.views.bench.figures import draw_figures

    shared = Benchmark(map(without_home, results))
    shared.first_runs = list(map(without_home, results.first_runs))
    figures = draw_figures(shared.judged)
    files: dict[str, str | None] = dict.fromkeys(FIGURE_FILES)  # a figure of an earlier grid is deleted
    files |= {f"{name}.svg": svg for name, (svg, _) in figures.items()}
    files |= {CSV: _csv(shared), LATEX: latex_table(shared.judged), REPORT: _page(shared, figures.values())}
    files[QUALITY_LATEX] = latex_quality(shared.judged) if needs_quality(shared.judged) else None
    output_folder(folder).write(files)


def _csv(results: Benchmark) -> str:
    """The last column marks the runs that finished, and that the cross-check found wrong or disputed."""
    keys = [field.name for field in fields(Fields)]
    judged = results.judged
    measures = {id(run): contest.measures(run) for contest in contests(judged) for run in contest.runs}
    rows: list[list[object]] = [[*keys, *MEASURES, "cross_check"]]
    for record, run in zip(results, judged):
        check = run["status"] if run["status"] in DOUBTED else None
        rows.append([*(record[key] for key in keys), *map(measures.get(id(run), {}).get, MEASURES), check])
    return csv_text(rows)


def _page(results: Benchmark, figures: Iterable[tuple[str, str]]) -> str:
    records, overview = results.judged, Overview.of(results.judged)
    started = [record for record in records if record["status"] not in ("skipped", "refused", "not installed")]
    not_effort = ["answer", "best", "bound", "fastest", "memory", *SPREADS, *SPREADS.values()]
    return render(
        "bench/report.html",
        title=names.title(records),
        verdict=table.verdict(results),
        wrong=results.disagreements,
        quality=_quality(records) if needs_quality(records) else None,
        configurations=_table(table.configuration_rows(records)),
        glossary=notes.glossary(records),
        problems=table.problems(records),
        figures=figures,
        overview_caption=overview.caption,
        overview=_matrix_table(overview),
        times=_table(table.result_rows(records, leave_out=COUNTERS)),
        effort=started and _table(table.result_rows(started, leave_out=not_effort)),
        method=notes.method(records),
    )


def _quality(records: Sequence[Record]) -> dict[str, object]:
    matrices = [quality.matrix(records, measure) for measure in quality.MEASURES]
    return {
        "ranking": _table(quality.ranking_rows(records)),
        "glossary": quality.GLOSSARY,
        "remarks": quality.remarks(records),
        "tables": [(matrix.caption, _matrix_table(matrix)) for matrix in matrices],
    }


def _cell(text: str, below: str | None = None, **classes: bool) -> Cell:
    return Cell(text, below, " ".join(name for name, applies in classes.items() if applies))


def _matrix_table(matrix: Matrix) -> Grid:
    def cells(name: str, entries: Sequence[Entry]) -> list[Cell]:
        others = (_cell(each.text, each.below, fastest=each.is_winner, wrong=each.is_wrong) for each in entries)
        return [_cell(name, word=True), *others]

    headings = (_cell("\n".join(heading_lines(each))) for each in matrix.headings)
    rows = enumerate([*matrix.rows, *matrix.totals])
    return Grid(
        [_cell("instance", word=True), *headings],
        [(place == len(matrix.rows), cells(*row)) for place, row in rows],
    )


def _table(rows: list[dict[str, str]]) -> Grid:
    headings = [heading for heading in rows[0] if heading not in ("fastest", *SPREADS.values())]
    instance = headings[: headings.index("solver")]

    def cell(heading: str, row: dict[str, str]) -> Cell:
        is_fastest = heading in ("solver", "time") and bool(row.get("fastest"))
        is_wrong = heading == "answer" and any(word in row[heading] for word in DOUBTED)
        below = row.get(SPREADS.get(heading, ""))
        return _cell(row[heading], below, word=heading in table.WORDS, fastest=is_fastest, wrong=is_wrong)

    lines = []
    for previous, row in zip([{}, *rows], rows):
        same = all(previous.get(heading) == row[heading] for heading in instance)
        texts = row | dict.fromkeys(instance, "") if same else row
        lines.append((not same, [cell(heading, texts) for heading in headings]))
    return Grid([_cell(each.removesuffix("="), word=each in table.WORDS) for each in headings], lines)
