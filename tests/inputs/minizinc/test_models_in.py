import json
import shutil
from itertools import permutations

import pytest

from cp_queens import InputError, count, export, load_model, solutions, solve
from cp_queens.inputs.gallery import Definition, gallery
from cp_queens.inputs.minizinc.dzn import read_dzn

pytestmark = pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")

ROOKS = """include "globals.mzn";
int: n; set of int: banned;
array[1..n] of var 1..n: q;
var 1..2: spare;  % it is not output, so it must not double the count
constraint alldifferent(q) /\\ not (q[1] in banned) /\\ (spare = 1 \\/ q[1] > 0);
output [show(q)];
"""
SIZES = {"knight": 6, "domination": 3, "golomb": 3, "magic_square": 3, "peaceable": 3, "toroidal": 5, "symmetric": 5}
SIZES |= {"superqueens": 10, "one_cycle": 10}


@pytest.fixture
def rooks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my rooks.mzn").write_text(ROOKS)
    (tmp_path / "3.dzn").write_text("% n = 9;\nn = 3; /* ; */ banned = {1}\n")
    return "--model", "my rooks.mzn", "--data", "3.dzn"


def test_only_the_output_variables_tell_solutions_apart(rooks):
    model = load_model("my rooks.mzn", data="3.dzn")
    wanted = [{"q": q} for q in permutations([1, 2, 3]) if q[0] != 1]
    for solver in ("sat", "backtrack"):
        assert sorted((each.as_json() for each in solutions(model, solver=solver)), key=str) == wanted
    assert count(model, over=["q", "spare"], solver="sat").count == 8


def test_n_and_parameters_win_over_the_data(cli, rooks):
    assert cli("count", 4, *rooks, "--param", "banned=[1,2]", "--where", "q[0] != 4", "--solver", "sat").out == "6\n"


def test_check_needs_only_the_output_variables(cli, rooks, tmp_path):
    listed = "".join(f"q = {list(q)};\n----------\n" for q in permutations([1, 2, 3]) if q[0] != 1) + "==========\n"
    verdict = cli("check", "-", *rooks, "--all", "--solver", "sat", "--json", stdin=listed)
    assert (verdict.code, verdict.json["total"]) == (0, 4)
    assert "breaks line 5: alldifferent(q)" in cli("check", "-", *rooks, "--solver", "sat", stdin="q = [2, 2, 3]").out


def test_a_certificate_and_a_checkpoint_notice_a_changed_file(cli, rooks, tmp_path):
    counting = "count", *rooks, "--checkpoint", "count.db", "--workers", 1, "--solver", "sat"
    assert cli(*counting).out == "4\n"
    assert cli("certify", *rooks, "-o", "proof").code == 0
    assert "valid: exactly 4" in cli("certify", *rooks, "--check", "proof").out
    (tmp_path / "3.dzn").write_text("n = 3; banned = {};")
    assert "different model" in cli(*counting).err
    assert "rejected" in cli("certify", *rooks, "--check", "proof").out


def test_globals_stay_whole_and_count_from_their_own_indices(tmp_path):
    (tmp_path / "model.mzn").write_text("""include "globals.mzn";
        array[3..6] of var 3..6: next; array[3..6] of var 3..6: back; var 0..9: fixed; var 0..3: start;
        constraint circuit(next) /\\ inverse(next, back) /\\ fixed = 7 /\\ not table([next[3], start], [|4, 0|]);
        constraint disjunctive_strict([start, 0], [0, 2]);""")
    model = load_model(tmp_path / "model.mzn")
    assert {"Circuit", "Inverse", "NoOverlap"} <= {type(each).__name__ for each in model.constraints}
    found = list(solutions(model, solver="sat"))
    assert len(found) == 6 * 3 - 2 and {(each["fixed"], each["start"]) for each in found} == {(7, 0), (7, 2), (7, 3)}


def test_data_from_python_and_a_model_from_windows(tmp_path):
    (tmp_path / "rule.mzn").write_text("constraint pick != worst /\\ string_length(note) = 21;")
    text = 'include "rule.mzn"; % café\renum Fruit; Fruit: worst; string: note; int: lambda; var Fruit: pick;\r\n'
    (tmp_path / "model.MZN").write_bytes(text.encode("utf-16"))
    data = {"Fruit": ["fig", "lime", "pear"], "worst": "lime", "lambda": 0}
    model = load_model(tmp_path / "model.MZN", data=data, note='"; constraint false;%')
    assert sorted(each["pick"] for each in solutions(model, solver="sat")) == [1, 3]


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        ("var 1..3: x;\nconstraint x > y;", "", "model.mzn, line 2: type error: undefined identifier `y'"),
        ("array[1..2] of int: w;", "\n\nw = [1,\n 2 3];", "data.dzn, line 4: syntax error"),
        ("int: size; var 1..size: x;", "", "needs a value for 'size'"),
        ("\n", "", "model.mzn is empty"),
        ("var 1..3: x;", "sise = 3;", "has no parameter 'sise'"),
        ("var 0.0..1.0: share;", "", "'share' is a float variable"),
        ("predicate odd(var int: x); var 1..3: x; constraint odd(x);", "", "the constraint 'odd' is not supported"),
        ("var 1..3: x;", "x = 1;\nx = 2;", "data.dzn, line 2: 'x' is given twice"),
    ],
)
def test_one_clear_message(cli, tmp_path, monkeypatch, model, data, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.mzn").write_text(model)
    (tmp_path / "data.dzn").write_text(data)
    outcome = cli("solve", "--model", "model.mzn", "--data", "data.dzn")
    assert outcome.code == 2 and message in outcome.err and outcome.err.count("\n") == 1


def test_a_dzn_file_is_split_only_outside_comments_and_strings():
    values = read_dzn('a = -3; % b = 1;\rname = "x; \\" %y" /* ; */;\nrow = [1, % ;\n 2]', "data.dzn")
    assert {name: repr(value) for name, value in values.items()} == {
        "a": "-3",
        "name": '"x; \\" %y"',
        "row": "[1, % ; 2]",
    }
    with pytest.raises(InputError, match=r"data for a \.mzn model"):
        load_model("knapsack", data=values)


def test_a_model_that_flattening_refutes_has_no_solution(tmp_path):
    (tmp_path / "model.mzn").write_text("var 1..3: x;\nconstraint x > 4;")
    with pytest.warns(UserWarning, match="line 2: model inconsistency"):
        model = load_model(tmp_path / "model.mzn")
    assert [count(model, solver=solver).count for solver in ("sat", "backtrack")] == [0, 0]


def test_flattening_stops_at_the_time_limit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("cp_queens.cli.command.IMPORT_SECONDS", 0)
    (tmp_path / "slow.mzn").write_text("var 0..1: x; constraint forall(i, j, k in 1..9999 where i + j + k < 0)(x > i);")
    outcome = cli("solve", "--model", tmp_path / "slow.mzn", "--time-limit", 0.2)
    assert outcome.code == 3 and "still running at the time limit" in outcome.err


@pytest.mark.parametrize("name", gallery())
def test_the_gallery_survives_export_and_import(tmp_path, name):
    model = load_model(name, SIZES.get(name, 4) if Definition.load(name).size_parameter() else None)
    if name == "knight":  # only the tours that share twelve moves with one of them
        model.add(model["following"][:12] == solve(model, solver="cpsat").solution["following"][:12])
    (tmp_path / f"{name}.mzn").write_text(export(model, to="minizinc"), encoding="utf-8")

    def answer(model):
        if model.objective is not None:
            return solve(model, solver="cpsat").objective
        return sorted(solution.flat for solution in solutions(model, solver="cpsat"))

    assert answer(load_model(tmp_path / f"{name}.mzn")) == answer(model)


@pytest.mark.parametrize("number", range(11))
def test_published_models_give_gecodes_answers(published_data, number):
    folder = published_data / "minizinc"
    known = json.loads((folder / "answers.json").read_text())[number]
    model = load_model(folder / known["model"], data=known["data"] and folder / known["data"])
    for solver in ("cpsat", "sat", "compiled"):
        if "count" in known:
            assert count(model, solver=solver).count == known["count"], solver
        else:
            assert solve(model, solver=solver).objective == known["optimum"], solver
