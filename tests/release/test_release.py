"""What release 0.1.0 offered and stored keeps working. That release wrote the samples: never write them again."""

import functools
import inspect
import json
import shutil
from pathlib import Path

import pytest
import typer

import cp_queens
from cp_queens import bench, certify, count, load_model, queens, solve
from cp_queens.cli.main import app

SAMPLES = Path(__file__).parent / "samples"


def stored(name):
    return json.loads((SAMPLES / name).read_text(encoding="utf-8"))


def model_of(sample):
    name, n = sample.split("-")
    return load_model(SAMPLES / "own.py" if name == "own" else name, int(n))


@pytest.mark.parametrize(("name", "parameters"), stored("names.json").items())
def test_every_released_call_is_still_accepted(name, parameters):
    thing = functools.reduce(getattr, name.split("."), cp_queens)
    if parameters is None:
        return
    signature = inspect.signature(thing)
    for with_defaults in (True, False):
        given = [(key, kind) for key, kind, has_default in parameters if with_defaults or not has_default]
        only_by_place = [key for key, kind in given if kind == "POSITIONAL_ONLY"]
        either = [key for key, kind in given if kind == "POSITIONAL_OR_KEYWORD"]
        keywords = {key: key for key, kind in given if kind == "KEYWORD_ONLY"}
        by_place = signature.bind(*only_by_place, *either, **keywords)
        by_name = signature.bind(*only_by_place, **{key: key for key in either}, **keywords)
        assert by_place.arguments == by_name.arguments


def test_every_released_flag_is_still_there():
    commands = typer.main.get_command(app).commands
    for name, flags in stored("flags.json").items():
        assert set(flags) <= {flag for each in commands[name].params for flag in (*each.opts, *each.secondary_opts)}


@pytest.mark.parametrize(
    ("sample", "answer"), [("queens-9", 352), ("langford-4", 1), ("peaceable-3", 17), ("own-4", 18), ("regions-5", 14)]
)
def test_a_half_finished_checkpoint_resumes(sample, answer, tmp_path):
    path = shutil.copy(SAMPLES / "checkpoints" / f"{sample}.sqlite", tmp_path)
    result = count(model_of(sample), solver="sat", checkpoint=path, optimal=False)
    assert (result.count, result.stats["resumed"]) == (answer, (result.stats["cubes"] + 1) // 2)


def test_the_halves_engine_keeps_the_work_in_a_checkpoint_of_format_1(tmp_path):
    path = shutil.copy(SAMPLES / "checkpoints" / "queens-9.sqlite", tmp_path)
    result = count(queens(9), solver="compiled:engine=halves", checkpoint=path)
    assert (result.count, result.stats["resumed"]) == (352, (result.stats["cubes"] + 1) // 2)


@pytest.mark.parametrize("folder", sorted((SAMPLES / "certificates").iterdir()), ids=lambda folder: folder.name)
def test_a_certificate_is_valid(folder):
    result = certify(model_of(folder.name), check=folder, optimal=True)
    assert (result.valid, result.count) == (True, stored(folder / "certificate.json")["count"])


def test_stored_runs_are_reused(tmp_path):
    path = Path(shutil.copy(SAMPLES / "results.jsonl", tmp_path))
    before = path.read_text(encoding="utf-8")
    models, solvers = ["queens", "toroidal", "langford", "regions"], ["sat:amo=ladder", "backtrack", "cpsat"]
    runs = bench([4, 5], models=models, solvers=solvers, repeats=1, output=tmp_path)
    assert sorted(run["seconds"] for run in runs) == sorted(json.loads(run)["seconds"] for run in before.splitlines())
    assert path.read_text(encoding="utf-8") == before


@pytest.mark.parametrize(("sample", "nodes"), stored("nodes.json").items())
def test_the_reference_visits_as_many_nodes(sample, nodes):
    model = model_of(sample)
    ask = count if model.objective is None else solve
    assert {options: ask(model, solver=f"backtrack:{options}").stats["nodes"] for options in nodes} == nodes
