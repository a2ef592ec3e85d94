"""No output replaces a file that the user's code has read, and an answer that goes nowhere is an error."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from tests.system import needs

START = """\
import sqlite3, subprocess, sys
import numpy as np
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from cp_queens import Constraint, count, queens
"""
EXPORT = ("export", 4, "--to", "minizinc", "--model", "mine.py", "-o")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("size.txt").write_text("4")


@pytest.mark.parametrize(
    "code",
    [
        *(
            f"def build(n): return queens(int({reading}))"
            for reading in (
                "Path('size.txt').read_text()",
                "np.loadtxt('size.txt')",
                "ThreadPoolExecutor().submit(Path('size.txt').read_text).result()",
                "subprocess.check_output([sys.executable, '-c', 'print(4)', 'size.txt'])",
            )
        ),
        "N = int(Path('size.txt').read_text())\ndef build(n): return queens(N)",
        "class Small(Constraint):\n def holds(self, v): return v[0] < int(Path('size.txt').read_text())\n"
        "def build(n): m = queens(n); m.add(Small([m['q'][0]])); return m",
    ],
)
def test_a_file_that_a_model_reads_is_not_replaced(cli, code):
    Path("mine.py").write_text(START + code)
    done = cli(*EXPORT, "size.txt")
    assert (done.code, Path("size.txt").read_text()) == (2, "4") and "it is an input" in done.err


@pytest.mark.parametrize("command", ["trace 4 -o", "count 4 --checkpoint"])
def test_no_command_changes_a_database_that_a_model_reads(cli, command):
    with closing(sqlite3.connect("data.html")) as database:
        database.execute("create table sizes (n)")
    before = Path("data.html").read_bytes()
    Path("mine.py").write_text(START + "def build(n): sqlite3.connect('data.html').close(); return queens(n)")
    done = cli(*command.split(), "data.html", "--model", "mine.py")
    assert (done.code, Path("data.html").read_bytes()) == (2, before) and "it is an input" in done.err


def test_the_file_that_read_opens_is_not_replaced(cli):
    Path("other.txt").write_text("other")
    Path("mine.py").write_text(
        START + "build = queens\ndef read(path): return {'n': int(Path('size.txt').read_text())}"
    )
    assert (cli(*EXPORT, "size.txt", "--data", "other.txt").code, Path("size.txt").read_text()) == (2, "4")


def test_a_file_that_a_model_only_writes_is_no_input(cli):
    Path("mine.py").write_text(START + "def build(n): Path('size.txt').write_text('log'); return queens(n)")
    assert cli(*EXPORT, "size.txt").code == 0 and "solve" in Path("size.txt").read_text()


def test_a_model_may_count_with_one_checkpoint_twice(cli):
    counting = "count(queens(4), solver='backtrack', checkpoint='count.db').count"
    Path("mine.py").write_text(START + f"def build(n): return queens({counting} + {counting})")
    assert cli(*EXPORT, "out.mzn").code == 0


def test_a_file_that_a_models_own_module_reads_later_is_not_replaced(cli):
    rule = "class Small(Constraint):\n def holds(self, v): return v[0] < int(Path('size.txt').read_text())"
    Path("rules.py").write_text(START + rule)
    build = "from rules import Small\ndef build(n): m = queens(n); m.add(Small([m['q'][0]])); return m"
    Path("mine.py").write_text(START + build)
    assert "it is an input" in cli(*EXPORT, "size.txt").err and Path("size.txt").read_text() == "4"


@needs("fork")
@pytest.mark.parametrize(
    ("command", "code"), [("count 6", 2), ("--version", 2), ("export 4 --to minizinc -o queens.mzn", 0)]
)
def test_an_answer_for_a_closed_stream_is_an_error(command, code):
    program = [sys.executable, "-m", "cp_queens", *command.split()]
    done = subprocess.run(program, stderr=subprocess.PIPE, text=True, preexec_fn=partial(os.close, 1))
    assert (done.returncode, done.stderr) == (
        code,
        "error: cannot write to standard output: it is closed\n" if code else "",
    )
