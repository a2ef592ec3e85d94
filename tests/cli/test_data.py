"""Models without N, their data, and `show`."""

import json
import pickle

import pytest

from cp_queens import InputError, check, draw, load_model, solve
from cp_queens.harness.bench.journal import read_records
from cp_queens.inputs import data

BAG = """\
from cp_queens import Model

def build(weights, capacity: int, title: str = "bag"):
    model = Model(title)
    take = model.bool_vars("take", len(weights))
    model.add(weights @ take <= capacity, model.int_var("load", range(99)) == weights @ take)
    return model

def show(solution):
    return f"<b>{solution.get('take')}"
"""


@pytest.fixture
def bag(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bag.py").write_text(BAG)
    (tmp_path / "bag.json").write_text('{"weights": [1, 2, 3], "capacity": 3}')
    return "--model", "bag.py", "--data", "bag.json"


@pytest.mark.parametrize(
    "command",
    [
        "solve",
        "count",
        "compare --against bag.py",
        "explain",
        "export --to dimacs",
        "trace",
        "translate",
        "certify -o c",
    ],
)
def test_every_command_takes_data_and_no_size(cli, bag, command):
    outcome = cli(*command.split(), *bag)
    assert outcome.code == 0 and outcome.out and "N =" not in outcome.out + outcome.err
    refused = cli(*command.split(), 4, *bag)
    assert refused.code == 2 and "has no size N" in refused.err


def test_typed_values_win_over_the_file(cli, bag):
    assert cli("count", *bag).out == "5\n"
    assert cli("count", *bag, "--param", "weights=[4,1]").out == "2\n"
    assert cli("compare", *bag, "--param", "title=007").out.startswith("007\n")
    assert cli("count", "--model", "australia", "--param", "colours=[red,green,blue,'pink']").out == "768\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"weights": [1]}', "needs a value for 'capacity'"),
        (
            '{"weights": [1], "capacity": 1, "colour": 1}',
            "no parameter 'colour'; its parameters are: weights, capacity",
        ),
        ('{"capacity": 1, "capacity": 2}', "'capacity' is given twice"),
        ('{\n"capacity": }', "bag.json, line 2"),
        ('{"capacity": NaN}', "NaN"),
        ("[1, 2]", "one JSON object"),
        pytest.param("[" * 5000, "nest too deeply", id="deep"),
        pytest.param(" " * 10_001, "larger than the limit", id="large"),
    ],
)
def test_bad_data_files(cli, bag, tmp_path, monkeypatch, text, cause):
    monkeypatch.setattr(data, "MAX_BYTES", 10_000)
    (tmp_path / "bag.json").write_text(text)
    outcome = cli("count", *bag)
    assert outcome.code == 2 and cause in outcome.err and outcome.err.count("\n") == 1


def test_a_parameter_named_data_is_the_models_own(cli, tmp_path):
    (path := tmp_path / "own.py").write_text("from cp_queens import Model\nbuild = lambda n, data: Model(data)")
    assert load_model(path, 1, data="mine.json").name == "mine.json"
    assert cli("compare", 1, "--model", path, "--param", "data=mine").out.startswith("mine, N = 1")


def test_n_may_be_a_default_or_a_key(cli):
    sizes = [load_model("knight"), load_model("knight", data={"n": 4}), load_model("knight", 5, data={"n": 4})]
    assert [len(model.variables) for model in sizes] == [36, 16, 25]
    assert "give a size N" in cli("count", "--model", "golomb").err


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("knapsack", {"values": [1], "weights": [1]}, "needs a value for 'capacity'"),
        ("knapsack", {"values": [1, 2], "weights": [1], "capacity": 1}, "2 values, but 1 weights"),
        ("knapsack", {"values": [1.5], "weights": [1], "capacity": 1}, r"values\[0\] must be a whole number"),
        ("colouring", {"nodes": 2, "edges": [[0, -1]]}, "from 0 to 1"),
        ("colouring", {"nodes": 2, "edges": [0, 1]}, "must be a list"),
        ("tsp", {"distances": [[0, 1, 2], [1, 0, 2]]}, "square"),
        ("jobshop", {"machines": [[0, 1], [1, 0]], "durations": [[1, 2]]}, "one row for each job"),
        ("rcpsp", {"durations": [1], "demands": [[1]], "capacities": [1], "precedences": [[0, -1]]}, "from 0 to 0"),
        ("nonogram", {"rows": [[-1]], "columns": [[1]]}, "negative"),
        ("roster", {"dislike": [[[0, 0, 0]] * 7] * 6}, "a number for off"),
        ("sudoku", {"givens": 10**80}, "must be text"),
    ],
)
def test_wrong_data_for_the_gallery(name, values, cause):
    with pytest.raises(InputError, match=cause):
        load_model(name, data=values)


def test_sudoku_gets_its_digits_as_text(cli):
    givens = "003020600900305001001806400008102900700000008006708200002609500800203009005010300"
    options = "--model", "sudoku", "--param", f"givens={givens}"
    assert cli("solve", *options).out.startswith("4 8 3 | 9 2 1 | 6 5 7\n")
    answer = cli("solve", *options, "--json").out
    assert cli("check", "-", *options, stdin=answer).code == 0
    assert cli("check", "-", "--model", "sudoku", stdin=answer).code == 1


def test_show_is_used_unless_over_drops_what_it_needs(cli, bag):
    assert cli("solve", *bag, "--limit", 1).out == "<b>(0, 0, 0)\n"
    assert cli("solve", *bag, "--limit", 1, "--over", "take").out == "<b>(0, 0, 0)\n"
    assert cli("solve", *bag, "--limit", 1, "--over", "load") == (0, "load = 0\n", "")
    assert "<b>" not in cli("solve", *bag, "--json").out


def test_show_survives_pickling_and_stays_text(bag):
    model = pickle.loads(pickle.dumps(load_model("bag.py", data="bag.json", capacity=0)))
    solution = pickle.loads(pickle.dumps(solve(model).solution))
    assert draw(solution) == "<b>(0, 0, 0)" and "&lt;b&gt;(0" in solution._repr_html_()
    assert check(solution, model)


def test_an_error_in_show_loses_no_answer(cli, bag, tmp_path):
    (tmp_path / "bag.py").write_text(BAG.replace("solution.get('take')", "1 // 0"))
    outcome = cli("solve", *bag, "--all")
    assert outcome.out.count("take = ") == 5
    assert "bag.py, line 10: ZeroDivisionError" in outcome.err and outcome.err.count("\n") == 1


def test_bench_without_a_size(cli, bag, tmp_path):
    outcome = cli("bench", *bag, "--param", "weights=[1,1]", "--solver", "backtrack", "--repeats", 1, "-o", "out")
    (record,) = read_records(tmp_path / "out" / "results.jsonl")
    assert (record["format"], record["n"], record["board"], record["count"]) == (4, 0, "bag.json", 4)
    assert "N =" not in outcome.out + (tmp_path / "out" / "report.html").read_text()


def test_a_warning_is_one_plain_line(cli, tmp_path):
    source = "import warnings\nfrom cp_queens import Model\ndef build(n):\n    warnings.warn('old')\n    return Model()"
    (path := tmp_path / "two.py").write_text(source)
    (line,) = cli("compare", "1..3", "--model", path, "--solver", "backtrack").err.splitlines()
    assert line.startswith("warning: ") and line.endswith("old")
    (line,) = cli("count", 4, "--solver", "cpsat:cp_model_presolve=true").err.splitlines()
    assert line.startswith("warning: with cp_model_presolve")


def test_solve_reports_its_bound_and_history(cli):
    answer = cli("solve", "--model", "knapsack", "--json")
    assert answer.json["bound"] == answer.json["objective"] == answer.json["history"][-1][1]
    assert cli("check", "-", "--model", "knapsack", "--optimal", stdin=json.dumps(answer.json)).code == 0
    assert cli("check", "-", 3, "--all", stdin=cli("solve", 3, "--json").out).code == 0
