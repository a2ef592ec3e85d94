"""An output folder repeats its study by itself."""

import json
import os
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from cp_queens import InputError, Sat, bench, generate, queens
from cp_queens.harness.bench.archive import _decoded, _encoded

MODEL = """
from pathlib import Path
from cp_queens import Predicate, queens
from again_rules import allowed

def build(n, *, row):
    model, banned = queens(n), 1
    Path("settings.ini").exists() and Path("settings.ini").read_text()
    return model.given(Predicate(allowed, [model["q"][row]]), model["q"][0] != banned)
"""
SOLVER = """
import cp_queens
def solutions(model, deadline):
    return cp_queens.solutions(model, solver="backtrack")
"""


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    monkeypatch.setattr("cp_queens.api.write_report", lambda *arguments: None)


def outcomes(runs):
    return [[run[key] for key in ("model", "board", "params", "solver", "solver_seed", "count")] for run in runs]


def test_a_moved_folder_repeats_without_the_originals_and_keeps_the_first_results(tmp_path, monkeypatch, cli):
    files = {"work/models/mine.py": MODEL, "work/models/again_rules.py": "def allowed(v):\n    return v != 2\n"}
    files |= {"work/settings.ini": "password=1", "work/unused.txt": ""}
    files |= {"far/row.json": '{"row": 1}', "far/board.txt": "#....\n" + ".....\n" * 4, "far/solver.py": SOLVER}
    for name, text in files.items():
        (tmp_path / "old" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "old" / name).write_text(text)
    monkeypatch.chdir(tmp_path / "old" / "work")
    inputs = ["--model", "models/mine.py", "--data", "../far/row.json", "--board", tmp_path / "old/far/board.txt"]
    options = ["--board", "-", "--solver", "../far/solver.py", "--repeats", 1, "--json", "-o", "out"]
    first = cli("bench", *inputs, *options, stdin="......\n" * 6).json

    monkeypatch.chdir(tmp_path)
    moved = shutil.move("old/work/out", tmp_path / "moved")
    shutil.rmtree("old")
    before = {path: path.read_bytes() for path in moved.rglob("*") if path.is_file()}
    copied = {path.relative_to(moved / "study-files").as_posix() for path in before if "study-files" in path.parts}
    assert copied == files.keys() - {"work/settings.ini", "work/unused.txt"}

    program = "import cp_queens.api as api, cp_queens.cli.main as cli; api.write_report = lambda *_: None; cli.main()"
    command = [sys.executable, "-c", program, "bench", "--again", "moved", "--json"]
    second = subprocess.run(command, capture_output=True, text=True, check=True)
    assert outcomes(json.loads(second.stdout)["runs"]) == outcomes(first["runs"])
    assert first["agree"] and "runs the code in that folder" in second.stderr
    assert all(path.read_bytes() == content for path, content in before.items())
    assert (moved / "again-1" / "study-files" / "work" / "models" / "again_rules.py").exists()


def test_functions_repeat_and_another_answer_than_the_first_time_is_a_disagreement(tmp_path, monkeypatch):
    def build(n):
        model = queens(n)
        return model.given(model["q"][0] >= int(os.environ["LEAST"]))

    monkeypatch.setenv("LEAST", "1")
    bench(5, models=build, solvers="backtrack", repeats=1, output=tmp_path)
    monkeypatch.setenv("LEAST", "2")
    again = bench(again=tmp_path)
    assert again.disagreements == ["build, N = 5: backtrack says 6; backtrack (the first time) says 8"]
    assert [run["status"] for run in again.judged] == ["disputed"]
    with pytest.raises(InputError, match="holds the first results"):
        bench(again=tmp_path, output=tmp_path / ".")
    with pytest.raises(InputError, match="leave out repeats"):
        bench(again=tmp_path, repeats=2)


def test_values_come_back_as_they_were():
    plain = [None, 1.5, "é", {"dict": (1, [2])}, range(1, 9, 2), generate(5, seed=1)]
    assert "pickle" not in json.dumps(_encoded(plain)) and _encoded(Sat(amo="ladder")) == "sat:amo=ladder"
    everything = [*plain, {1: 2}, Fraction(1, 3), float("inf")]
    assert _decoded(json.loads(json.dumps(_encoded(everything), allow_nan=False))) == everything


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (None, "has no study.json"),
        ("{", "not JSON"),
        ("[]", "not a file of the kind"),
        ('{"kind": "cp-queens study", "format": 4}', "has format version 4"),
        ('{"kind": "cp-queens study", "format": 1}', "is damaged"),
    ],
)
def test_a_folder_without_a_sound_study_is_refused(tmp_path, text, message):
    if text:
        (tmp_path / "study.json").write_text(text)
    with pytest.raises(InputError, match=message):
        bench(again=tmp_path)


def test_a_users_own_study_json_is_not_overwritten(tmp_path):
    (tmp_path / "study.json").write_text('{"mine": 1}')
    with pytest.raises(InputError, match="choose another folder"):
        bench(4, output=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ['{"mine": 1}']
