"""The stored formats that came after the first release. Never write these samples again."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from cp_queens import bench, certify, count, load_model, queens

SAMPLES = Path(__file__).parent / "samples" / "later"


@pytest.mark.parametrize("solver", ["compiled", "compiled:engine=shift", "sat"])
@pytest.mark.parametrize(("n", "answer"), [(9, 352), (10, 724)])
def test_a_checkpoint_of_format_2_resumes(n, answer, solver, tmp_path):
    result = count(queens(n), solver=solver, checkpoint=shutil.copy(SAMPLES / f"queens-{n}.sqlite", tmp_path))
    assert (result.count, result.stats["resumed"]) == (answer, (result.stats["cubes"] + 1) // 2)


def test_a_certificate_with_encoding_2_is_valid():
    result = certify(load_model("golomb", 3), check=SAMPLES / "golomb-3", optimal=True)
    assert (result.valid, result.count) == (True, 1)


def test_runs_of_format_2_are_reused(tmp_path):
    path = Path(shutil.copy(SAMPLES / "study" / "results.jsonl", tmp_path))
    stored = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    runs = bench(4, task="solve", models="golomb", solvers=["sat", "cpsat"], repeats=1, output=tmp_path)
    assert list(runs) == [run | {"data": None, "best_known": None} for run in stored]


def test_runs_of_format_3_are_reused_and_get_their_data_file_and_its_best_known_value(tmp_path, monkeypatch):
    stored = json.loads((SAMPLES / "results-3.jsonl").read_text(encoding="utf-8"))
    monkeypatch.chdir(tmp_path)
    Path("study").mkdir()
    shutil.copy(SAMPLES / "results-3.jsonl", "study/results.jsonl")
    Path("four.json").write_text('{"n": 4}')
    (run,) = bench(
        models="golomb", data="four.json", solvers="backtrack", repeats=1, best={"four.json": 6}, output="study"
    )
    assert stored["format"] == 3 and run == stored | {"data": "four.json", "best_known": 6}


def test_a_study_of_format_1_is_repeated(tmp_path):
    runs = bench(again=shutil.copytree(SAMPLES / "study", tmp_path / "study"))
    assert [(run["solver"], run["objective"]) for run in runs] == [("sat", 6), ("cpsat", 6)]


def test_a_study_of_format_2_is_repeated_and_its_checksums_are_read(tmp_path):
    folder = shutil.copytree(SAMPLES / "study-2", tmp_path / "study")
    runs = bench(again=folder)
    assert [run["objective"] for run in (*runs, *runs.first_runs)] == [137, 137]
    assert bench(4, solvers="backtrack", repeats=1, output=folder).agree


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="its pickles hold the bytecode of Python 3.11")
def test_a_study_whose_code_names_files_that_have_moved_is_repeated(tmp_path):
    (run,) = bench(again=shutil.copytree(SAMPLES / "study-with-code", tmp_path / "study"))
    assert (run["solver"], run["count"]) == ("mine", 2)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="its pickles hold the bytecode of Python 3.11")
def test_a_study_that_holds_a_model_of_an_earlier_release_is_repeated(tmp_path):
    runs = bench(again=shutil.copytree(SAMPLES / "study-with-model", tmp_path / "study"))
    assert [run["count"] for run in (*runs, *runs.first_runs)] == [2, 2]
