"""An output folder loses no file of the user's, and shows nothing private."""

import base64
import json
import os
import re
import shutil
import stat
from os import environ
from pathlib import Path

import pytest

from cp_queens import InputError, bench, certify, queens
from cp_queens.harness.bench.archive import _decoded, _encoded
from cp_queens.harness.bench.records import without_home
from cp_queens.inputs.result_folder import CHECKSUMS

QUICK = {"solvers": "backtrack", "repeats": 1}


@pytest.fixture(autouse=True)
def one_quick_figure(monkeypatch):
    monkeypatch.setattr("cp_queens.views.bench.figures.draw_figures", lambda runs: {"time": (f"<svg {len(runs)}", "")})


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    bench([4, 5], **QUICK, output=(folder := tmp_path_factory.mktemp("original")))
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "results")


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def set_home(monkeypatch, folder):
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(folder))


def assert_refused(folder, message):
    before = contents(folder)
    with pytest.raises(InputError, match=message):
        bench(6, **QUICK, output=folder)
    assert contents(folder) == before


def test_a_folder_with_the_users_own_table_and_figure_is_refused(tmp_path):
    for name in ("table.tex", "cactus.svg"):
        (tmp_path / name).write_text("mine")
    assert_refused(tmp_path, "table.tex is not from cp-queens")


@pytest.mark.parametrize("name", ["cactus.svg", "time.svg", "table.tex", "results.csv", "report.html", "study.json"])
def test_a_file_that_the_user_added_or_edited_is_not_lost(folder, name):
    with (folder / name).open("a") as file:
        file.write("\n")
    assert_refused(folder, f"{name} (is not from|has changed)")


def test_a_folder_without_checksums_resumes_and_keeps_what_is_replaced(folder):
    (folder / CHECKSUMS).unlink()
    with (folder / "table.tex").open("a") as file:
        file.write("% my edit")
    (folder / "cactus.svg").write_text("<svg>mine</svg>")
    assert_refused(folder, "cactus.svg is not from")
    (folder / "cactus.svg").rename(folder / "mine.svg")
    before = contents(folder)
    bench(4, **QUICK, output=folder)
    assert set(before.values()) <= set(contents(folder).values())
    assert "my edit" not in (folder / "table.tex").read_text()


def test_an_edited_certificate_is_not_replaced(tmp_path):
    certify(queens(4), output=tmp_path)
    assert certify(queens(5), output=tmp_path).count == 10
    (tmp_path / "formula.cnf").write_text("mine")
    with pytest.raises(InputError, match="cnf has changed"):
        certify(queens(4), output=tmp_path)


def test_copies_are_as_private_as_their_originals_and_the_home_folder_is_not_named(tmp_path, monkeypatch):
    home, output = tmp_path / "alice", tmp_path / "out"
    (home / "closed").mkdir(parents=True)
    texts = {"model.py": "import rules\ndef build(n, k):\n    return rules.queens(n)", "closed/a.json": '{"k": 1}'}
    texts |= {"rules.py": "from cp_queens import queens", "bad.py": "def solutions(*_):\n    raise OSError(__file__)"}
    for name, text in texts.items():
        (home / name).write_text(text)
    for name, mode in {"": 0o755, "closed": 0o700, "model.py": 0o644, "rules.py": 0o600}.items():
        (home / name).chmod(mode)
    set_home(monkeypatch, home)
    monkeypatch.chdir(tmp_path)
    options = {"models": home / "model.py", "data": home / "closed/a.json", "solvers": ["backtrack", home / "bad.py"]}
    runs = bench(4, **options, repeats=1, output=output)
    assert runs[0]["board"] == str(home / "closed/a.json") and "alice" in runs[1]["error"]
    assert "alice" not in str(contents(output))
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (output / "study-files").rglob("*.*")}
    if os.name == "posix":  # on Windows, a new file gets the permissions of its folder
        assert (modes["model.py"], modes["rules.py"], modes["a.json"]) == (0o644, 0o600, 0o600)
    assert bench(4, **options, repeats=1, output=output)[0] == runs[0]
    set_home(monkeypatch, tmp_path / "bob")
    again = bench(again=output)
    assert again[0]["count"] == 2 and len(again.first_runs) == 2


def test_the_home_folder_is_hidden_in_each_spelling(tmp_path, monkeypatch):
    set_home(monkeypatch, home := tmp_path / "Alice")
    spellings = [str(home), home.as_posix(), repr(str(home))[1:-1], os.path.normcase(home)]
    assert without_home({"error": " ".join(spellings)}) == {"error": "~ ~ ~ ~"}


def test_a_study_far_from_its_files_is_stored_in_a_way_that_every_system_reads(tmp_path, monkeypatch):
    """Under Wine, the working folder is on another drive than the temporary files."""
    monkeypatch.chdir(Path(__file__).parent)
    (model := tmp_path / "model.py").write_text("from cp_queens import queens as build")
    bench(5, models=model, **QUICK, output=(output := tmp_path / "out"))
    assert not any(b"\\" in (output / name).read_bytes() for name in ("study.json", CHECKSUMS))
    model.unlink()
    assert bench(again=output)[0]["count"] == 10


def test_a_stored_function_holds_neither_the_home_folder_nor_the_environment(monkeypatch):
    set_home(monkeypatch, Path(__file__).parent)
    monkeypatch.setenv("TOKEN", "hidden-value")
    stored = _encoded(lambda: environ["TOKEN"])
    home = re.escape(os.fsencode(Path(__file__).parent))
    assert not re.search(b"hidden-value|" + home, base64.b64decode(stored["pickle"]))
    assert _decoded(json.loads(json.dumps(stored)))() == "hidden-value"
