"""Each submission has a process of its own, so whatever it does costs one row."""

import csv
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from benchmarks.marking import COLUMNS, KINDS, MODEL, RULES, write_class
from cp_queens import InputError, mark, queens

RIGHT = MODEL.format(COLUMNS + RULES)
STARTS_A_PROGRAM = """import os, subprocess, sys
program = subprocess.Popen([sys.executable, "-Sc", "import signal; signal.pause()"], start_new_session=True)
with open({pipe!r}, "w") as file:
    print(program.pid, os.getpid(), file=file)
"""
WAITS = "import signal; signal.pause()"


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "class").mkdir()
    (path / "right.py").write_text(RIGHT)
    return path


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_every_verdict_in_one_sheet(tmp_path, cli):
    verdicts, sheet = write_class(tmp_path / "class", KINDS), tmp_path / "marks.csv"
    outcome = cli("mark", tmp_path / "class", "--against", "queens", "--sizes", "4..5", "-o", sheet, "--json")
    assert outcome.code == 0 and outcome.json == {"complete": True, "marks": rows(sheet)}
    assert [list(row) for row in rows(sheet)] == [["file", "verdict", "detail"]] * len(KINDS)
    assert [(row["file"], row["verdict"]) for row in rows(sheet)] == list(verdicts.items())


def test_a_submission_that_misbehaves_costs_one_row(folder, tmp_path, capfd):
    files = {
        "asks.py": ("input('N? ')", "line 1: EOFError"),
        "exits.py": ("import sys\nsys.exit(0)", "exits.py, line 2: SystemExit"),
        "leaves.py": (STARTS_A_PROGRAM.format(pipe=str(tmp_path / "pids")) + "os._exit(0)", "exit code 0"),
        "killed.py": ("import os; os.kill(os.getpid(), 9)", "signal 9"),
        "interrupts.py": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        "syntax.py": ("def build(n)\n", "syntax.py, line 1: SyntaxError"),
        "recurses.py": ("def build(n): return build(n)", "At N = 4, recurses.py, line 1: RecursionError"),
        "grows.py": ("hoard = b'x' * 160_000_000\n" + WAITS, "memory limit of 150 MB"),
        "empty.py": ("", "must define a function"),
        "prints.py": ("import os; print('x' * 10**6); os.write(1, b'out'); os.write(2, b'err')\n" + RIGHT, "exactly"),
        "patches.py": ("import cp_queens; cp_queens.AllDifferent = None", "must define"),
        "student/borrows.PY": ("from own import build", "exactly"),
        "student/own.py": (RIGHT, "exactly"),
    }
    (folder / "student").mkdir()
    for name, (source, _) in files.items():
        (folder / name).write_text(source)
    before = set(psutil.Process().children(recursive=True))
    marks = {each.file: each for each in mark(folder, "queens", sizes=4, memory_limit=150, time_limit=200)}

    assert marks.pop("right.py").verdict == "correct" and marks.keys() == files.keys()
    for name, (_, words) in files.items():
        assert words in marks[name].detail and marks[name].verdict == ("correct" if words == "exactly" else "error")
    assert capfd.readouterr() == ("", "") and not list(folder.rglob("__pycache__"))
    assert set(psutil.Process().children(recursive=True)) <= before
    assert not any(psutil.pid_exists(int(pid)) for pid in (tmp_path / "pids").read_text().split())


def test_an_endless_loop_times_out(tmp_path):
    (tmp_path / "loops.py").write_text("import signal\nsignal.signal(15, signal.SIG_IGN)\n" + WAITS)
    (row,) = mark(tmp_path, queens(1), time_limit=1)
    assert row.verdict == "timeout" and "time limit of 1 s" in row.detail


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command(tmp_path, number):
    (folder := tmp_path / "class").mkdir()
    os.mkfifo(pipe := tmp_path / "pids")
    (folder / "waits.py").write_text(STARTS_A_PROGRAM.format(pipe=str(pipe)) + WAITS)
    arguments = ["mark", folder, "--against", "queens", "--sizes", "4", "-o", tmp_path / "marks.csv", "--json"]
    with subprocess.Popen([sys.executable, "-m", "cp_queens", *arguments], stdout=subprocess.PIPE) as command:
        started = [psutil.Process(int(pid)) for pid in pipe.read_text().split()]
        command.send_signal(number)
        printed = command.stdout.read()
    assert psutil.wait_procs(started, timeout=60)[1] == [] and not (tmp_path / "marks.csv").exists()
    if number == signal.SIGINT:
        assert command.returncode == 130 and json.loads(printed) == {"complete": False, "marks": []}


def test_data_and_parameters_reach_both_models(tmp_path, cli):
    (folder := tmp_path / "class").mkdir()
    source = (
        MODEL.format("model += model.int_var('x', range(top)) != {}").replace("(n):", "({}):").replace("(n)", "(0)")
    )
    (folder / "reference.py").write_text(source.format("top=3, gap=0", "gap"))
    (folder / "general.py").write_text(source.format("gap, top", "gap"))
    (folder / "=fixed.py").write_text(source.format("top", 0))
    (folder / "essay.docx").write_text("")
    (data := tmp_path / "data.json").write_text('{"top": 5}')
    sheet = folder / "marks.csv"
    outcome = cli("mark", folder, "--against", folder / "reference.py", "--data", data, "--param", "gap=4", "-o", sheet)
    assert [(row["file"], row["verdict"]) for row in rows(sheet)] == [("'=fixed.py", "both"), ("general.py", "correct")]
    assert "2 submissions: 1 correct, 1 both." in outcome.out and "1 file got no row: essay.docx" in outcome.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folder": "missing"}, "there is no folder"),
        ({"folder": "class/right.py"}, "is not a folder"),
        ({"folder": "empty"}, "no .py file"),
        ({"against": "nonsense"}, "unknown model"),
        ({"against": 8}, "against must be"),
        ({"against": "australia"}, "has no size N"),
        ({"against": queens(4), "sizes": [4, 5]}, "one size"),
        ({"sizes": None}, "needs sizes"),
        ({"sizes": []}, "empty"),
        ({"sizes": "4..8"}, "whole number"),
        ({"sizes": 40, "time_limit": 0.01}, "reference model passes the time limit"),
        ({"time_limit": 0}, "time limit"),
        ({"memory_limit": 1}, "memory limit"),
        ({"workers": 0}, "workers"),
        ({"output": "class/right.py"}, "Python file"),
        ({"output": "missing/marks.csv"}, "does not exist"),
    ],
)
def test_bad_input_is_refused_before_any_submission_runs(folder, monkeypatch, options, message):
    monkeypatch.chdir(folder.parent)
    (folder.parent / "empty").mkdir()
    with pytest.raises(InputError, match=message):
        mark(**{"folder": folder, "against": "queens", "sizes": 4, **options})


def test_the_help_says_whose_rights_a_submission_has(cli):
    assert "with your rights" in " ".join(cli("mark", "--help").out.split())
