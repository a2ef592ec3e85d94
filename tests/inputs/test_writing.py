"""No output overwrites an input, and no failure costs the old file."""

import os
import shutil
import stat
from pathlib import Path

import pytest

from cp_queens import InputError, count, load_model, trace
from cp_queens.inputs.minizinc.includes import included_files
from cp_queens.inputs.writing import csv_text, replace_files, write_file
from tests.system import needs, needs_symlinks

FILES = {
    "model.py": "import rules, empty\ndef build(n, k=0):\n    return rules.queens(n)\ndef later():\n    import lazy\n",
    "rules.py": "from cp_queens import queens\n",
    "empty.py": "",
    "lazy.py": "x = 1\n",
    "data.json": '{"k": 1}',
    "board.txt": "#...\n....\n....\n....\n",
    "k.mzn": 'include "part.mzn";\nsolve satisfy;\n',
    "part.mzn": "var 1..3: x;\n",
    "solver.py": "from cp_queens import Backtrack\nsolver = Backtrack()\n",
    "class/one.py": "from cp_queens import queens as build\n",
    "class/essay.txt": "my essay",
}
MODEL = ["4", "--model", "model.py", "--data", "data.json", "--board", "board.txt"]
MARK = ["mark", "class", "--against", "model.py", "--data", "data.json", "--sizes", "4", "--unconfined"]
needs_minizinc = pytest.mark.skipif(not shutil.which("minizinc"), reason="needs MiniZinc")


@pytest.fixture(autouse=True)
def work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("class").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.mark.parametrize("link", [None, pytest.param(os.symlink, marks=needs_symlinks), os.link])
@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((["export", *MODEL, "--to", "dimacs"], name) for name in ("model.py", "lazy.py", "data.json", "board.txt")),
        *((["trace", *MODEL, "--solver", "solver.py"], name) for name in ("rules.py", "solver.py")),
        *((MARK, name) for name in ("model.py", "rules.py", "data.json", "class/one.py", "class/essay.txt")),
        pytest.param(["export", "--model", "k.mzn", "--to", "minizinc"], "k.mzn", marks=needs_minizinc),
        pytest.param(["export", "--model", "k.mzn", "--to", "minizinc"], "part.mzn", marks=needs_minizinc),
    ],
)
def test_an_input_is_refused_as_the_output_before_the_work(cli, monkeypatch, command, name, link):
    for work in ("questions.export.export", "api.trace", "teaching.mark.marking.outcomes"):
        monkeypatch.setattr(f"cp_queens.{work}", None)
    if link:
        link(name, "out")
    outcome = cli(*command, "-o", "out" if link else f"class/../{name}")
    assert outcome.code == 2 and ("cannot write" in outcome.err or "is a Python file" in outcome.err)
    assert Path(name).read_text() == FILES[name]


def test_functions_refuse_too():
    model = load_model("model.py", 4)
    with pytest.raises(InputError, match="is an input"):
        trace(model).save("rules.py")
    with pytest.raises(InputError, match="is an input"):
        count(model, checkpoint="empty.py")


def test_an_earlier_commands_input_can_be_an_output(cli):
    assert cli("count", "--board", "board.txt").code == cli("generate", 5, "-o", "board.txt").code == 0
    assert Path("board.txt").read_text() != FILES["board.txt"]


def test_a_write_that_fails_half_way_leaves_every_old_file_whole():
    resource = pytest.importorskip("resource")
    before, limits = sorted(os.listdir()), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write board"):
            replace_files({Path("data.json"): b"new", Path("board.txt"): b"x" * 2000})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert sorted(os.listdir()) == before and all(Path(name).read_text() == text for name, text in FILES.items())


@needs_symlinks
def test_a_replaced_file_keeps_its_permissions_and_its_link():
    Path("board.txt").chmod(0o640)
    os.symlink("board.txt", "link")
    write_file(Path("link"), "new")
    assert Path("link").is_symlink() and Path("board.txt").read_text() == "new"
    assert stat.S_IMODE(os.stat("board.txt").st_mode) == 0o640


@needs("mkfifo")
def test_a_pipe_and_an_open_descriptor_are_written_in_place():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe, open("log", "a") as log:
        print("old", file=log, flush=True)
        for path in ("pipe", f"/dev/fd/{log.fileno()}"):
            write_file(Path(path), "new")
        assert (pipe.read(), Path("log").read_text()) == ("new", "old\nnew")


def test_an_include_in_a_comment_or_a_string_is_none():
    Path("k.mzn").write_text('% a; include "data.json";\n/* include "lazy.py" */ s = "5%"; include % b\n "part.mzn";')
    assert included_files(Path("k.mzn")) == {Path("part.mzn")}


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        *((start + "1", f"'{start}1") for start in ["=", "+", "-", "@", " =", "＝"]),
        ("a;=1", "a;'=1"),
        ("\t=1\r\n=2", "\\t=1\\r\\n=2"),
        ("q[0] = -1", "q[0] = -1"),
        ("caf\udce9.py", "caf\\udce9.py"),
        (-1, "-1"),
    ],
)
def test_cells_stay_text(cell, text):
    assert csv_text([[cell]]) == f"{text}\n"
