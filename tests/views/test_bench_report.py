import csv
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cp_queens.harness.bench.agreement import judged
from cp_queens.harness.bench.folder import FIGURE_FILES
from cp_queens.harness.bench.journal import read_records
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.views.bench import figures
from cp_queens.views.bench.latex import escape, latex_table
from cp_queens.views.bench.names import title
from cp_queens.views.bench.notes import glossary
from cp_queens.views.bench.overview import Overview
from cp_queens.views.bench.report import write_report
from cp_queens.views.bench.table import configuration_rows, result_rows
from cp_queens.views.durations import duration

STORED = read_records(Path(__file__).parent.parent / "release" / "samples" / "results-v1.jsonl")
FINISHED, TIMED_OUT = (next(r for r in STORED if r["status"] == status) for status in ("finished", "timeout"))


def report(records, folder):
    write_report(Benchmark(records), folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_the_page_stands_alone_and_users_text_stays_text(tmp_path):
    hostile = "=<script>$\\frac$\x1b&"
    report([FINISHED | {"board": name} for name in "ab"], tmp_path)
    assert (tmp_path / "cactus.svg").exists()
    page = report([record | {"solver": hostile, "model": hostile} for record in STORED], tmp_path)
    assert "<script" not in page and not re.search(r'(src|href)="(?!#)', page)
    assert {path.name for path in tmp_path.glob("*.svg")} == {"time.svg", "translation.svg", "encoding.svg"}
    assert page.count("<svg") == 3 and STORED[0]["versions"] in page
    assert "<script>$\\frac$" in "".join(ElementTree.parse(tmp_path / "time.svg").getroot().itertext())
    with (tmp_path / "results.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["status"] for row in rows] == [record["status"] for record in STORED]
    assert rows[0]["solver"] == "'=<script>$\\frac$\\x1b&"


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
    records = [FINISHED | {"board": name} for name in ("sets/easy/a.txt", "sets\\empty\\a.txt")]
    assert [row["board"] for row in result_rows(records)] == ["easy/a.txt", "empty/a.txt"]


def test_each_way_of_failing_is_counted_apart():
    records = [TIMED_OUT | {"seed": seed, "status": s} for seed, s in enumerate(["timeout", "gave up", "timeout"])]
    assert result_rows(records)[0]["answer"] == "2 timeout, 1 gave up"


def test_durations():
    times = [0, 0.00002, 0.01234, 0.9999, 61.26, 1234.4]
    assert list(map(duration, times)) == ["0.000 ms", "0.020 ms", "12.3 ms", "1.00 s", "61.3 s", "1,234 s"]


def test_a_skipped_run_is_explained():
    assert glossary(STORED)["skipped"].startswith("not run, because the solver timed out")
    assert "timed out on every instance of a smaller size" in latex_table(STORED)


def test_a_cell_says_how_many_repeats_finished():
    (row,) = result_rows([FINISHED, *(TIMED_OUT | {"n": 6, "repeat": k, "at_least": 0} for k in (1, 2))])
    assert row["answer"] == "4 (in 1 of 3 runs; 2 timeout)" and row["time"].startswith(">")


def test_the_title_says_what_all_rows_share_and_a_row_says_the_rest():
    records = [FINISHED | {"params": f"data={name}, place=b4, where=q[0] < 3"} for name in "ab"]
    assert title(records) == "Counting the solutions of queens, N = 6, with place=b4, where=q[0] < 3"
    assert [row["options"] for row in result_rows(records)] == ["data=a", "data=b"]


@pytest.mark.parametrize("fault", [{"count": 5}, {"status": "crashed"}, {"status": "out of memory"}])
def test_a_wrong_count_or_a_crash_is_no_answer_and_moves_no_scale(fault):
    sound = [FINISHED | {"n": n, "seconds": 0.001 * n, "time_limit": 60.0} for n in (5, 6, 7)]
    records = judged([*sound[:2], sound[2] | fault, sound[1] | {"repeat": 1, "status": "crashed"}, sound[1]])
    axes = figures.time_against_size(records)[0].axes[0]
    assert str(axes.lines[0].get_ydata()[-1]) == "nan" and axes.get_ylim()[1] < 0.01 and axes.get_xlim()[1] > 7
    assert configuration_rows(records)[0]["answered"] == "2 of 3"


def study():
    """Two solvers on two different problems. One run has proved no optimum."""
    solved = FINISHED | {"task": "solve", "model": "shop", "n": 0, "board": "data/a_1.json", "count": None}
    solved |= {"data": "data/a_1.json", "published": None, "maximizing": False, "time_limit": 10.0}
    proved = {"objective": 5, "best": 5, "bound": 5, "history": [[0.5, 8], [1.0, 5]], "seconds": 2.0}
    cut = {"status": "timeout", "satisfiable": None, "seconds": None, "best": 7, "bound": 3, "history": [[0.1, 7]]}
    counts = [FINISHED | {"solver": "a", "seconds": 3.0}, FINISHED | {"solver": "b", "seconds": 1.0}]
    return [*counts, solved | proved | {"solver": "a"}, solved | cut | {"solver": "b"}]


def test_the_overview_says_who_wins_where(tmp_path):
    overview = Overview.of(study())
    assert overview.headings == ["a", "b", "virtual best"]
    assert {name: [(e.text, e.below, e.is_winner) for e in entries] for name, entries in overview.rows} == {
        "count queens, N = 6": [("3.00 s", "", False), ("1.00 s", "", True), ("1.00 s", "", False)],
        "solve shop, a_1": [("2.00 s", "", True), ("timeout", "best 7", False), ("2.00 s", "", False)],
    }
    assert [entry.text for entry in dict(overview.totals)["PAR2"]] == ["2.50 s", "10.5 s", "1.50 s"]
    assert [(row["best"], row["bound"]) for row in result_rows(study())][2:] == [("", ""), ("7", "3")]
    assert "Solving and counting 2 instances of queens, shop" in report(study(), tmp_path)
    assert {path.stem for path in tmp_path.glob("*.svg")} == {"winners", "cactus", "quality", "primal", "objective"}
    assert r"{solve shop, a\_1} & \textbf{2.00 s} &" in (tmp_path / "table.tex").read_text(encoding="utf-8")


def test_an_objective_line_ends_at_the_proof_or_at_the_limit():
    lines = figures.objective_against_time(study())[0].axes[0].lines
    assert lines[0].get_xydata().tolist() == [[0.5, 8], [1, 5], [2, 5]]
    assert lines[2].get_xydata().tolist() == [[0.1, 7], [10, 7]]


def cut_off(solver, sign, *outcomes):
    """Repeats that timed out, each with its best objective and its bound. With the sign -1 they maximise."""
    shared = study()[-1] | {"solver": solver, "maximizing": sign < 0}
    return [
        shared
        | {"repeat": repeat, "best": best and sign * best, "bound": sign * bound}
        | {"history": best and [[0.1, sign * 900], [1.0 + repeat, sign * best]]}
        for repeat, (best, bound) in enumerate(outcomes)
    ]


@pytest.mark.parametrize("sign", [1, -1])
def test_best_is_the_best_of_the_repeats_and_so_is_the_bound(sign):
    records = cut_off("a", sign, (748, 375), (615, 370)) + cut_off("b", sign, (613, 545), (None, 558))
    shown = [(int(row["best"]), int(row["bound"])) for row in result_rows(records)]
    assert shown == [(sign * 615, sign * 375), (sign * 613, sign * 558)]
    expected = [f"best {sign * best}" for best in (615, 613, 613)]
    assert [entry.below for entry in Overview.of(records).rows[0][1]] == expected
    assert re.findall(r"best -?\d+", latex_table(records)) == expected
    a, _, b, _, bound = figures.objective_against_time(records)[0].axes[0].lines
    assert [line.get_ydata()[-1] for line in (a, b, bound)] == [sign * 615, sign * 613, sign * 558]
    assert "median" in glossary(records)["time"]


@pytest.mark.parametrize("draw", [figures.translation_against_search, figures.encoding_sizes])
@pytest.mark.parametrize("sizes", [(0, 0), (5, 9)])
def test_bars_show_one_instance_and_name_it(draw, sizes):
    records = [
        FINISHED | {"n": n, "board": name, "seconds": size, "translation_seconds": size, "variables": size}
        for n, name, size in zip(sizes, ("small.json", "large.json"), (1, 100))
    ]
    figure, caption = draw(records)
    assert [bar.get_height() for bar in figure.axes[0].patches] == [100]
    assert "large.json" in figure.get_suptitle() and "large.json" in caption


def test_a_line_against_n_does_not_mix_the_points_of_a_sweep():
    swept = ({"parameter": "k", "value": k, "params": f"k={k}"} for k in (1, 3))
    records = [FINISHED | point | {"n": n, "seconds": n * point["value"]} for point in swept for n in (4, 5)]
    figure, _ = figures.time_against_size(records)
    assert list(figure.axes[0].lines[0].get_ydata()) == [12, 15] and "k=3" in figure.get_suptitle()


def test_the_folder_has_a_name_for_every_figure():
    assert {f"{name}.svg" for name in figures.FIGURES} == set(FIGURE_FILES)


def test_a_formula_inside_a_cell_is_guarded_and_a_negative_number_is_not(tmp_path):
    report([study()[-1] | {"error": "a;=1+1", "bound": -3}, FINISHED], tmp_path)
    row, _ = csv.DictReader((tmp_path / "results.csv").read_text(encoding="utf-8").splitlines())
    assert (row["error"], row["bound"]) == ("a;'=1+1", "-3")


def test_latex_prints_users_text_as_it_is():
    assert escape("\\x{1}_$%&#^~ a--b é♛\n") == (
        r"\textbackslash{}x\{1\}\_\$\%\&\#\textasciicircum{}\textasciitilde{} a-{}-b é(U+265B)(U+000A)"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_long_table_with_every_latin_character_compiles(tmp_path):
    texts = ["[" + "".join(map(chr, range(start, start + 8))) for start in range(0, 0x200, 8)]
    records = [run | {"model": text, "solver": f"*{run['solver']}&"} for text in texts for run in study()[2:]]
    (tmp_path / "table.tex").write_text(latex_table(records), encoding="utf-8")
    (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{table.tex}\end{document}")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    log = subprocess.run(
        command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    assert log.returncode == 0 and "Float too large" not in log.stdout, log.stdout
