import csv
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cp_queens.questions.bench.journal import read_records
from cp_queens.questions.bench.schedule import Benchmark
from cp_queens.views.bench import figures
from cp_queens.views.bench.report import write_report
from cp_queens.views.bench.table import result_rows
from cp_queens.views.durations import duration

STORED = read_records(Path(__file__).parent.parent / "release" / "samples" / "results-v1.jsonl")
FINISHED, TIMED_OUT = (next(r for r in STORED if r["status"] == status) for status in ("finished", "timeout"))


def report(records, folder):
    write_report(Benchmark(records), folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_page_stands_alone_and_users_text_stays_text(tmp_path):
    hostile = "=<script>$\\frac$\x1b&"
    (tmp_path / "cactus.svg").write_text("from an earlier grid")
    page = report([record | {"solver": hostile, "model": hostile} for record in STORED], tmp_path)
    assert "<script" not in page and not re.search(r'(src|href)="(?!#)', page)
    assert {path.name for path in tmp_path.glob("*.svg")} == {"time.svg", "translation.svg", "encoding.svg"}
    assert page.count("<svg") == 3 and STORED[0]["versions"] in page
    assert "<script>$\\frac$" in "".join(ElementTree.parse(tmp_path / "time.svg").getroot().itertext())
    with (tmp_path / "results.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["status"] for row in rows] == [record["status"] for record in STORED]
    assert rows[0]["solver"] == f"'{hostile}"


def test_a_time_out_is_drawn_apart_from_the_line_and_left_out_of_the_fit():
    records = [FINISHED | {"n": n, "seconds": 1e-6 * 3**n} for n in (5, 6, 7)] + [TIMED_OUT | {"n": 8}]
    figure, _ = figures.time_against_size(records)
    line, *others = figure.axes[0].lines
    assert str(line.get_ydata()[-1]) == "nan"
    assert [mark.get_xydata().tolist() for mark in others if mark.get_gid()] == [[[8, TIMED_OUT["time_limit"]]]]
    assert [text.get_text() for text in figure.legends[0].texts][:2] == ["sat (×3.00 per N)", "timed out"]
    assert result_rows(records)[-1]["time"].startswith(">")


def test_a_sweep_shows_undecided_boards_as_undecided(tmp_path):
    outcomes = [FINISHED, FINISHED, FINISHED | {"satisfiable": False, "count": 0}, TIMED_OUT]
    shared = {"n": 6, "board": "blocked", "parameter": "blocked", "published": None, "workers": 2}
    records = [
        record | shared | {"seed": seed, "value": value, "params": f"blocked={value}"}
        for value in (1, 2)
        for seed, record in enumerate(outcomes)
    ]
    share = figures.sweep(records)[0].axes[0]
    assert list(share.lines[0].get_ydata()) == [0.5, 0.5]
    assert share.collections[0].get_paths()[0].vertices[:, 1].max() == 0.75
    page = report(records, tmp_path)
    assert "2 sat, 1 unsat, 1 timeout" in page and "2 runs at once" in page
    assert "(6 of 8)" in (tmp_path / "cactus.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("status", ["timeout", "crashed"])
def test_a_report_without_any_answer(tmp_path, status):
    assert "No run gave an answer" in report([TIMED_OUT | {"status": status}], tmp_path)


def test_board_files_are_named_without_their_common_folder():
    records = [FINISHED | {"board": name} for name in ("sets/easy/a.txt", "sets/empty/a.txt")]
    assert [row["board"] for row in result_rows(records)] == ["easy/a.txt", "empty/a.txt"]


def test_each_way_of_failing_is_counted_apart():
    records = [TIMED_OUT | {"seed": seed, "status": s} for seed, s in enumerate(["timeout", "gave up", "timeout"])]
    assert result_rows(records)[0]["answer"] == "2 timeout, 1 gave up"


def test_durations():
    times = [0, 0.00002, 0.01234, 0.9999, 61.26, 1234.4]
    assert list(map(duration, times)) == ["0.000 ms", "0.020 ms", "12.3 ms", "1.00 s", "61.3 s", "1,234 s"]
