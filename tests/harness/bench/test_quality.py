import csv
import json
import shutil
import subprocess

import pytest

from cp_queens import InputError, Model, Solver, bench
from cp_queens.harness.bench.best_known import best_known_of, read_best_known
from cp_queens.harness.bench.quality import needs_quality, primal_gap
from cp_queens.harness.bench.records import new_record
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.views.bench import figures, quality
from cp_queens.views.bench.latex import latex_quality
from cp_queens.views.bench.report import write_report

CONDITIONS = {"time_limit": 10.0, "memory_limit_mb": 100.0, "workers": 1, "date": "", "hardware": "", "versions": ""}


def run(solver, *history, data="ta21", **others):
    """A run that reached the time limit, after these improvements."""
    fields = {"task": "solve", "model": "shop", "n": 0, "board": data, "data": data, "solver": solver, "repeat": 0}
    fields |= {"status": "timeout", "maximizing": False}
    if history:
        fields |= {"history": list(history), "best": history[-1][1]}
    return new_record(**CONDITIONS | fields | others)


def proof(solver, value, **others):
    times = {"seconds": 2.0, "translation_seconds": 1.0, "search_seconds": 1.0}
    return run(solver, (1, value), status="finished", satisfiable=True, objective=value, bound=value, **times, **others)


def measured(*runs):
    return [(each["gap"], each["first_seconds"], each["primal_integral"]) for each in Benchmark(runs).quality]


@pytest.mark.parametrize(
    ("value", "best", "gap"), [(0, 0, 0), (125, 100, 0.2), (-80, -100, 0.2), (3, -3, 1), (3, 0, 1)]
)
def test_the_primal_gap(value, best, gap):
    assert primal_gap(value, best) == gap


@pytest.mark.parametrize(
    ("maximizing", "known", "values", "gap", "integral"),
    [
        (False, 100, (200, 125), 0.25, 1 + 4 * 0.5 + 5 * 0.2),
        (True, -100, (-200, -125), 0.25, 1 + 4 * 0.5 + 5 * 0.2),
        (True, 100, (50, 80), 0.2, 1 + 4 * 0.5 + 5 * 0.2),
        (False, -100, (7, -80), 0.2, 1 + 4 + 5 * 0.2),
        (False, 0, (9, 2), 2, 10),
        (False, 0, (9, 0), 0, 5),
        (False, 125, (200, 100), -0.2, 1 + 4 * 0.5),
        (False, None, (200, 100), 0, 1 + 4 * 0.5),
        ((False, True), 100, ((200, 1), (125, 7)), 0.25, 1 + 4 * 0.5 + 5 * 0.2),
    ],
)
def test_the_measures_of_a_run(maximizing, known, values, gap, integral):
    (found,) = measured(run("a", *zip((1, 5), values), maximizing=maximizing, best_known=known))
    assert found == pytest.approx((gap, 1, integral))


def test_a_run_that_ends_early_keeps_its_gap_and_one_without_a_solution_has_none():
    runs = run("a", (2, 100)), run("b", (1, 200), status="gave up"), run("c", status="refused")
    assert measured(*runs) == [(0, 2, 2), (1, 1, 5.5), (None, None, 10)]


def test_a_wrong_run_is_no_reference():
    assert measured(run("a", (2, 100)), run("b", (1, 50), status="wrong")) == [(0, 2, 2), (None, None, 10)]


def test_quality_is_shown_only_where_times_do_not_tell_all():
    assert not needs_quality([proof("a", 5)]) and not needs_quality([run("a")])
    assert needs_quality([proof("a", 5, best_known=5)]) and needs_quality([proof("a", 5), run("b")])
    assert not Benchmark([run("a", status="finished", satisfiable=False), run("b")]).ranking


def study():
    """The specialist is the best where it runs, and refuses the other instance."""
    return Benchmark(
        [
            run("special", (1, 80), best_known=100, status="gave up"),
            *(run("slow", (4, value), best_known=100, repeat=k) for k, value in enumerate((110, 400, 120))),
            run("quick", (1, 150), best_known=100),
            run("special", data="ta41", status="refused", error="no schedule"),
            run("slow", (2, 50), data="ta41"),
            run("quick", (1, 55), data="ta41"),
        ]
    )


def test_the_ranking_puts_solutions_before_gaps():
    ranks = [(each["solver"], each["with_solution"], each["best_on"], each["mean_gap"]) for each in study().ranking]
    assert ranks == [("slow", 2, 1, 0.1), ("quick", 2, 0, 0.3), ("special", 1, 1, -0.2)]


def test_the_table_of_gaps():
    table = quality.matrix(study(), quality.GAP)
    assert table.headings == ["reference", "slow", "quick", "special"]
    assert {name: [(entry.text, entry.below) for entry in row] for name, row in table.rows} == {
        "ta21": [("100", "best known"), ("20.0%", "110"), ("50.0%", "150"), ("-20.0%", "80")],
        "ta41": [("50", "best found"), ("0%", "50"), ("10.0%", "55"), ("refused", "")],
    }
    assert [[entry.is_winner for entry in row].index(True) for _, row in table.rows] == [3, 1]
    assert [quality.percent(share) for share in (0.00004, 0.005, 19.5)] == ["0.004%", "0.5%", "1,950.0%"]


def test_the_remarks_say_what_the_reference_is():
    missing, beaten = quality.remarks(study())
    assert "ta41" in missing and "ta21" not in missing
    assert beaten == "On ta21, special found 80, which beats the known 100."
    assert "best value of any run" in quality.remarks([run("a", (1, 5))])[0]
    assert "optimum 7 is worse than the known 5" in quality.remarks([proof("a", 7, best_known=5)])[1]


def test_the_area_under_a_curve_is_the_primal_integral():
    lines = figures.primal_gap_against_time(study())[0].axes[0].lines
    integrals = [each["mean_primal_integral"] for each in study().ranking]
    assert [10 * line.get_ydata().mean() for line in lines] == pytest.approx(integrals, abs=0.03)


def test_the_report_of_a_study_that_nobody_finishes(tmp_path):
    write_report(study(), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "No run proved an optimum, but 7 of 8 found a solution" in page and "shop on 2 data files" in page
    assert "board" not in page
    assert {path.stem for path in tmp_path.glob("*.svg")} == {"quality", "primal", "objective"}
    first, *_ = csv.DictReader((tmp_path / "results.csv").read_text(encoding="utf-8").splitlines())
    assert [first[key] for key in ("reference", "gap", "first_seconds", "primal_integral")] == [
        "100",
        "-0.2",
        "1",
        "1.0",
    ]
    assert r"\textbf{-20.0\%}" in (tmp_path / "quality.tex").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_tables_compile(tmp_path):
    text = rf"\documentclass{{article}}\begin{{document}}{latex_quality(study())}\end{{document}}"
    (tmp_path / "paper.tex").write_text(text, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"]
    assert subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0


def test_a_value_is_found_by_the_name_of_its_file():
    known = read_best_known({"1.dzn": 5.0, "hard\\1.dzn": 7.5, "2.dzn": None})
    files = ["easy/1.dzn", "sets\\hard\\1.dzn", "11.dzn", "2.dzn", None]
    assert [repr(best_known_of(file, known)) for file in files] == ["5", "7.5", "None", "None", "None"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a": "5"}', "value of a must be a number"),
        ('{"a": true}', "must be a number"),
        ('{"a": 1e999}', "must be a number"),
        ('{"a": 1, "a": 2}', "given twice"),
        ("[5]", "must hold one JSON object"),
        ("a,5", "not JSON"),
        ('{"a": 5}', "need --data"),
    ],
)
def test_a_bad_file_of_values_is_refused(tmp_path, text, message):
    (path := tmp_path / "best.json").write_text(text)
    with pytest.raises(InputError, match=message):
        bench(4, best=path)


@pytest.mark.processes
def test_the_values_are_kept_with_the_study_and_can_change_without_new_runs(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("cp_queens.views.bench.figures.draw_figures", lambda runs: {})
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets" / "four.json").write_text('{"n": 4}')
    (tmp_path / "sets" / "best.json").write_text('{"four.json": 8}')
    options = "--model", "golomb", "--data", "sets", "--solver", "backtrack", "--repeats", 1, "-o", "study"
    code, out, _ = cli("bench", *options, "--best", "sets/best.json")
    assert code == 0 and "-25.0%" in out and "backtrack found 6, which beats the known 8" in out
    runs = bench(
        models="golomb", data="sets/four.json", solvers="backtrack", repeats=1, output="study", best={"four.json": 5}
    )
    assert runs.quality[0]["gap"] == 0.2 and len((tmp_path / "study" / "results.jsonl").read_text().splitlines()) == 1
    again = json.loads(cli("bench", "--again", "study", "--json")[1])
    assert [each["gap"] for each in again["quality"]] == [again["ranking"][0]["mean_gap"]] == [0.2]


@pytest.mark.processes
def test_a_solver_that_finds_solutions_gets_every_size_and_every_repeat():
    class Stuck(Solver):
        name = "stuck"

        def improve(self, model, deadline):
            yield [0] * len(model.variables)
            while model.maximizing:  # the model of the warm-up minimises
                deadline.check()

        def with_seed(self, seed):
            return self

    def build(n):
        model = Model()
        model.maximize(model.bool_vars("x", n).sum())
        return model

    runs = bench([2, 3], task="solve", models=build, solvers=Stuck(), repeats=3, time_limit=0.2)
    assert [(each["status"], each["best"]) for each in runs] == [("timeout", 0)] * 6
