import importlib
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import pytest

from cp_queens import ModelError, bench, compare, count, load_model
from cp_queens.inputs.own_modules import module_files
from cp_queens.runtime.processes.confinement import obstacle

RULES = """
from cp_queens import AllDifferent
def rules(q):
    return [AllDifferent(q + [k * row for row in range(len(q))]) for k in {slopes}]
"""
MODEL = """
import importlib, sys
from pathlib import Path
from cp_queens import Board, Model
{top}
def build(n):
    {inner}
    model = Model()
    q = model.int_vars("q", n, range(n))
    model.board = Board.of_columns(q)
    model.add(rules(q))
    return model
"""
WAYS_TO_IMPORT = {
    "module": ("rules.py", "from rules import rules", "pass"),
    "in build": ("rules.py", "", "from rules import rules"),
    "dotted in build": ("parts/rules.py", "", "import parts.rules; rules = parts.rules.rules"),
    "package": ("parts/__init__.py", "from parts import rules", "pass"),
    "folder": ("parts/rules.py", "import parts.rules; rules = parts.rules.rules", "pass"),
    "by name": ("rules.py", "", "rules = importlib.import_module('rules').rules"),
    "by path": ("lib/rules.py", "sys.path.insert(0, str(Path(__file__).parent / 'lib'))", "from rules import rules"),
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "model.py"


def queens_and_rooks(folder, way="module"):
    file, top, inner = WAYS_TO_IMPORT[way]
    model = MODEL.format(top=top, inner=inner)
    return [
        write(folder / name, {"model.py": model, file: RULES.format(slopes=slopes)})
        for name, slopes in (("ref", (0, 1, -1)), ("other", (0,)))
    ]


def counted(path, **options):
    return count(load_model(path, 5), **{"solver": "backtrack", **options}).count


@pytest.mark.parametrize("way", WAYS_TO_IMPORT)
def test_two_models_never_share_a_module(tmp_path, way):
    before = sys.path.copy()
    ref, other = queens_and_rooks(tmp_path, way)
    assert [counted(path) for path in (ref, other, ref)] == [10, 120, 10]
    assert sys.path == before and not {"rules", "parts"} & sys.modules.keys()
    assert module_files(ref) == {ref.parent / WAYS_TO_IMPORT[way][0]}


def test_compare_and_mark_see_the_difference(tmp_path, cli):
    ref, other = queens_and_rooks(tmp_path)
    outcome = cli("compare", 5, "--model", other, "--against", ref, "--solver", "backtrack")
    assert outcome.code == 1 and "120" in outcome.out and f"{other} has a solution" in " ".join(outcome.out.split())
    options = ["--unconfined"] if obstacle() else []
    assert "under-constrained" in cli("mark", other.parent, "--against", ref, "--sizes", 5, *options).out


def test_threads_load_models_at_the_same_time(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        models = threads.map(lambda path: load_model(path, 5), [*queens_and_rooks(tmp_path), "costas"] * 40)
        sizes = [len(model.constraints) for model in models]
    assert sizes == [3, 1, sizes[2]] * 40


def test_a_missing_module_is_not_taken_from_another_model(tmp_path):
    ref, other = queens_and_rooks(tmp_path)
    (other.parent / "rules.py").unlink()
    load_model(ref, 5)
    with pytest.raises(ModelError, match="No module named 'rules'"):
        load_model(other, 5)
    command = [sys.executable, "-m", "cp_queens", "count", "5", "--model", other]
    assert "No module named 'rules'" in subprocess.run(command, cwd=ref.parent, capture_output=True, text=True).stderr


def test_the_callers_module_is_shared_only_with_the_model_beside_it(tmp_path, monkeypatch):
    ref, other = queens_and_rooks(tmp_path)
    monkeypatch.syspath_prepend(ref.parent)
    monkeypatch.setitem(sys.modules, "rules", None)
    del sys.modules["rules"]
    mine = importlib.import_module("rules")
    assert counted(other) == 120 and sys.modules["rules"] is mine
    mine.rules = lambda q: []
    assert counted(ref) == 5**5


def test_a_model_that_loads_another_keeps_its_own_modules(tmp_path):
    ref, other = queens_and_rooks(tmp_path)
    inner = f"assert len(__import__('cp_queens').load_model({str(other)!r}, n).constraints) == 1"
    ref.write_text(MODEL.format(top="import rules", inner=f"{inner}; rules = importlib.import_module('rules').rules"))
    assert counted(ref) == 10


def test_an_edit_is_seen_at_once_and_errors_use_plain_names(tmp_path):
    ref, _ = queens_and_rooks(tmp_path)
    assert counted(ref) == 10
    (ref.parent / "rules.py").write_text(RULES.format(slopes="(0, 0, -0)"))
    assert counted(ref) == 120
    (ref.parent / "rules.py").write_text("")
    with pytest.raises(ModelError, match="cannot import name 'rules' from 'rules'"):
        counted(ref)


LATE = """
from cp_queens import Model, Predicate
def small(value):
    import checks
    return checks.small(value)
def build(n):
    model = Model()
    model.add(Predicate(small, [model.int_vars("x", 2, range(n))[0]]))
    return model
"""
CHECKS = {
    "checks/__init__.py": "from .sizes import small",
    "checks/sizes.py": "import functools, checks, limits\n@functools.cache\ndef small(v):\n    return v < limits.MOST",
    "limits.py": "MOST = 2",
}


def test_a_predicate_imports_its_own_modules_when_it_runs(tmp_path):
    path = write(tmp_path, {"model.py": LATE, **CHECKS})
    assert module_files(path) == {tmp_path / name for name in CHECKS}
    assert counted(path) == 10
    assert compare(load_model(path, 5), solvers=["sat", "backtrack"]).agree


def test_bench_measures_again_after_an_edit_two_modules_away(tmp_path):
    path = write(tmp_path / "model", {"model.py": LATE, **CHECKS})

    def measured():
        (run,) = bench(5, models=path, solvers="backtrack", repeats=1, output=tmp_path / "results")
        return run["count"], run["seconds"]

    assert (first := measured())[0] == 10 and measured() == first
    (path.parent / "limits.py").write_text("MOST = 3")
    assert measured()[0] == 15


def test_a_library_is_not_replaced_by_a_file_with_its_name(tmp_path):
    ref, _ = queens_and_rooks(tmp_path)
    write(ref.parent, dict.fromkeys(["pathlib.py", "cp_queens.py"], "raise SystemExit"))
    assert counted(ref) == 10


def test_a_worker_without_the_folder_imports_its_own_copy(tmp_path):
    path = write(tmp_path / "here", {"model.py": LATE, **CHECKS})
    packed = cloudpickle.dumps(load_model(path, 5))
    path.parent.rename(tmp_path / "there")
    code = (
        "import pickle, sys, cp_queens.inputs.own_modules; from cp_queens import count;"
        "print(count(pickle.load(sys.stdin.buffer), solver='backtrack').count)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], input=packed, cwd=tmp_path / "there").strip() == b"10"
