import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.system import needs

PROGRAM = [sys.executable, "-m", "cp_queens"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("solve 8 --solver backtrack --format pairs", "[(1,1), (2,5), (3,8), (4,6), (5,3), (6,7), (7,2), (8,4)]"),
        ("solve 4 --all --format leetcode", '[[".Q..","...Q","Q...","..Q."],["..Q.","Q...","...Q",".Q.."]]'),
        ("solve 1 --format leetcode", '[["Q"]]'),
        ("solve 3 --all --format leetcode", "[]"),
        ("solve 4 --format matrix", "0 1 0 0\n0 0 0 1\n1 0 0 0\n0 0 1 0"),
        ("solve 4 --all --format fen", "1Q2/3Q/Q3/2Q1\n2Q1/Q3/3Q/1Q2"),
        ("solve 4 --limit 1 --format squares", "b4 d3 a2 c1"),
        ("solve 4 --block b4", ". # Q .\nQ . . .\n. . . Q\n. Q . ."),
        ("solve 3", "There is no solution."),
        ("solve 4 --model golomb", "Objective: 6 (optimal)\nmark = [0, 1, 4, 6]"),
        ("count 8 --unique", "12"),
        ("count 8 --place b4 --place d5", "2"),
        ("count 8 --where q[0]<q[7]", "46"),
        ("count 12 --model symmetric --param degrees=90", "8"),
        ("count 4 --model domination --optimal", "12"),
    ],
)
def test_answers(cli, arguments, expected):
    assert cli(*arguments.split())[:2] == (0, expected + "\n")


def test_drawings(cli):
    mermaid = cli("solve", 4, "--format", "mermaid").out
    assert mermaid.startswith("block-beta\n  columns 4\n") and "class b4,d3,a2,c1 queen" in mermaid
    titles = ElementTree.fromstring(cli("solve", 4, "--all", "--format", "svg").out).findall(".//{*}title")
    assert [title.text for title in titles] == "b4 d3 a2 c1 c4 a3 d2 b1".split()  # noqa: SIM905
    assert sorted(json.loads(cli("solve", 500).out)) == list(range(500))


def test_json(cli):
    assert (
        cli("count", 8, "--solver", "sat", "--json").json.items()
        >= {"solver": "sat", "count": 92, "complete": True}.items()
    )
    solved = cli("solve", 4, "--json").json
    assert (solved["status"], solved["solution"], solved["objective"]) == ("solved", {"q": [1, 3, 0, 2]}, None)
    assert [cli("solve", n, "--all", "--json").json["count"] for n in (3, 5)] == [0, 10]
    compared = cli("compare", "3..4", "--json").json
    assert compared["agree"] is True
    assert [(run["n"], run["count"]) for run in compared["runs"]] == [(3, 0)] * 3 + [(4, 2)] * 3
    assert [solver["name"] for solver in cli("solvers", "--json").json["solvers"]][:3] == ["cpsat", "sat", "backtrack"]
    assert "toroidal" in [model["name"] for model in cli("models", "--json").json["models"]]
    assert cli("verify", "--models", 3, "--json").json["failure"] is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        *((f"{command} {n}", "whole number from 1") for command in ("solve", "compare") for n in (0, -3, 2.5, "abc")),
        ("count", "give a size"),
        ("compare 9..4", "smaller size first"),
        ("count 99999999999", "limit"),
        ("count 8 --solver magic", "cpsat, sat, backtrack"),
        ("count 8 --solver sat:colour=red", "engine, amo"),
        ("count 8 --solver sat:engine=kissat404", "cadical195"),
        ("count 8 --solver sat:implied=maybe", "true, false"),
        ("count 8 --solver cpsat:colour=red", "SatParameters"),
        ("count 8 --solver cpsat:search_branching=up", "FIXED_SEARCH"),
        ("count 8 --colour", "--unique"),
        ("count 8 --time-limit -1", "time limit"),
        ("count 8 --time-limit nan", "time limit"),
        ("count 8 --place i9", "off the board"),
        ("count 8 --where __import__('os')", "unknown name"),
        ("count 8 --over z", "it has q"),
        ("count 3 --model langford --place a1", "no board"),
        ("count 3 --model langford --unique", "board"),
        ("count 4 --model golomb", "--optimal"),
        ("count 4 --model missing.py", "cannot read"),
        ("solve 8 --format png", "leetcode"),
        ("solve 5000 --format matrix", "at most 1000"),
        ("solve 5000 --solver sat", "local"),
        ("solve 8 --all --solver local", "cannot list"),
    ],
)
def test_bad_input_gets_one_message(cli, arguments, words):
    outcome = cli(*arguments.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert words in outcome.err


@pytest.mark.parametrize("arguments", ["count 25", "compare 25", "solve 25 --all", "solve 40 --solver backtrack"])
def test_a_cut_off_is_marked(cli, arguments):
    outcome = cli(*arguments.split(), "--time-limit", 0.2)
    assert outcome.code == 3 and "incomplete" in (outcome.out + outcome.err).lower()


def test_marking_a_model_and_a_solver(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(
        "from cp_queens import *\n"
        "def build(n):\n"
        "    model = Model('[red]\\x1b[2J')\n"
        "    q = model.int_vars('q', n, range(n))\n"
        "    model.add(AllDifferent(q), AllDifferent(q + range(n)))\n"
        "    model.board = Board.of_columns(q)\n"
        "    return model\n"
    )
    outcome = cli("compare", "4..5", "--model", "mine.py", "--against", "queens")
    assert outcome.code == 1 and "breaks AllDifferent(q[i] - i)" in outcome.out and "Q . . .\n" in outcome.out
    assert "[red]" in outcome.out and "\x1b" not in outcome.out
    (tmp_path / "lazy.py").write_text("def solutions(model, deadline):\n    yield [1, 3, 0, 2]\n")
    (tmp_path / "broken.py").write_text(
        "class B:\n    name = 'b'\n    def solutions(self, m, d):\n        return 1 / 0\n"
    )
    assert cli("compare", 4, "--solver", "lazy.py", "--solver", "sat").code == 1
    for command in ("compare", "count"):
        crashed = cli(command, 4, "--solver", "broken.py")
        assert crashed.code == 4 and "broken.py, line 4" in crashed.err


def test_an_error_in_a_predicate_shows_its_line(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from cp_queens import *\n"
        "def build(n):\n"
        "    model = queens(n)\n"
        "    return model.given(Predicate(lambda a, b: a // 0, model['q'][:2]))\n"
    )
    outcome = cli("compare", 4, "--model", tmp_path / "mine.py")
    assert outcome.code == 2 and "mine.py, line 4: ZeroDivisionError" in outcome.err


@needs("openpty")
@pytest.mark.parametrize(("environment", "fancy"), [({}, True), ({"NO_COLOR": "1"}, False), ({"LC_ALL": "C"}, False)])
def test_only_a_willing_terminal_gets_colour(environment, fancy):
    ours, theirs = os.openpty()
    settings = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **environment}
    subprocess.run([*PROGRAM, "solve", "4"], stdout=theirs, env=settings, check=True)
    text = os.read(ours, 65536).decode()
    os.close(ours), os.close(theirs)
    assert ("♛" in text, "\x1b[" in text, " a  b  c  d" in text, text.isascii()) == (fancy, fancy, fancy, not fancy)
