"""Each submission has a process of its own, so whatever it does costs one row."""

import csv
import json
import os
import pickle
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import asdict
from functools import partial
from glob import glob

import psutil
import pytest

import cp_queens
from benchmarks.marking import COLUMNS, KINDS, MODEL, RULES, write_class
from cp_queens import InputError, queens
from cp_queens.runtime.processes.confinement import obstacle
from cp_queens.runtime.processes.jobs import Job, Jobs
from cp_queens.runtime.processes.workers import Worker
from cp_queens.runtime.shortage import ShortageError
from tests.system import OWN_TERMINAL, press_ctrl_c

pytestmark = pytest.mark.processes

RIGHT = MODEL.format(COLUMNS + RULES)
WAITS = "import time; time.sleep(1000)"
STARTS_A_PROGRAM = f"""import os, subprocess, sys
subprocess.Popen([sys.executable, "-Sc", {WAITS!r}, __file__], start_new_session=True)
"""
CONFINED = obstacle() is None
OPTIONS = [] if CONFINED else ["--unconfined"]
mark = partial(cp_queens.mark, confined=CONFINED)


def programs_of(path):
    """Those that the submission has started."""
    return [each for each in psutil.process_iter(["cmdline"]) if (each.info["cmdline"] or [""])[-1] == str(path)]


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
    outcome = cli("mark", tmp_path / "class", "--against", "queens", "--sizes", "4..5", "-o", sheet, "--json", *OPTIONS)
    assert outcome.code == 0 and outcome.json == {"complete": True, "marks": rows(sheet)}
    assert [list(row) for row in rows(sheet)] == [["file", "verdict", "detail"]] * len(KINDS)
    assert [(row["file"], row["verdict"]) for row in rows(sheet)] == list(verdicts.items())


def test_a_submission_that_misbehaves_costs_one_row(folder, tmp_path, capfd):
    files = {
        "asks.py": ("input('N? ')", "line 1: EOFError"),
        "exits.py": ("import sys\nsys.exit(0)", "exits.py, line 2: SystemExit"),
        "leaves.py": (STARTS_A_PROGRAM + "os._exit(0)", "exit code 0"),
        "killed.py": ("import os; os.kill(os.getpid(), 9)", " 9"),
        "interrupts.py": ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        "syntax.py": ("def build(n)\n", "syntax.py, line 1: SyntaxError"),
        "recurses.py": ("def build(n): return build(n)", "At N = 4, recurses.py, line 1: RecursionError"),
        "grows.py": ("hoard = b'x' * 160_000_000\n" + WAITS, "memory limit of 150 MB"),
        "empty.py": ("", "must define a function"),
        "prints.py": ("import os; print('x' * 10**6); os.write(1, b'out'); os.write(2, b'err')\n" + RIGHT, "exactly"),
        "patches.py": ("import cp_queens; cp_queens.AllDifferent = None", "must define"),
        "student/borrows.PY": ("from own import *\n" + RIGHT, "exactly"),
        "student/own.py": ("", "must define"),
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
    assert programs_of(folder / "leaves.py") == []


def test_an_endless_loop_times_out(tmp_path):
    (tmp_path / "loops.py").write_text("import signal\nsignal.signal(15, signal.SIG_IGN)\n" + WAITS)
    (row,) = mark(tmp_path, queens(1), time_limit=1)
    assert row.verdict == "timeout" and "time limit of 1 s" in row.detail


@pytest.mark.parametrize("stop", [press_ctrl_c, subprocess.Popen.kill])
def test_no_process_outlives_the_command_and_ctrl_c_saves_the_rows(folder, tmp_path, stop):
    (folder / "waits.py").write_text(STARTS_A_PROGRAM + "open(os.environ['TMPDIR'] + '/started', 'w')\n" + WAITS)
    (sheet := tmp_path / "marks.csv").write_text("earlier marks")
    arguments = ["mark", folder, "--against", "queens", "--sizes=4", "--workers=1", "--time-limit=200", "-o", sheet]
    pipes = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "env": {**os.environ, "TMPDIR": str(tmp_path)},
        **OWN_TERMINAL,
    }
    with subprocess.Popen([sys.executable, "-m", "cp_queens", *arguments, "--json", *OPTIONS], **pipes) as command:
        while not glob("*/*/started", root_dir=tmp_path):
            assert command.poll() is None
            time.sleep(0.05)
        started = psutil.Process(command.pid).children(recursive=True)
        stop(command)
        printed, said = command.communicate()
    assert psutil.wait_procs(started, timeout=60)[1] == [] and sheet.read_text() == "earlier marks"
    if stop is press_ctrl_c:
        (row,) = rows(saved := tmp_path / "marks-unfinished-1.csv")
        assert (row["file"], row["verdict"]) == ("right.py", "correct") and str(saved) in said.decode()
        assert command.returncode == 130 and json.loads(printed) == {"complete": False, "marks": [row]}


def test_unfinished_rows_never_replace_a_file(folder, tmp_path):
    def interrupt(row):
        raise KeyboardInterrupt

    for name in "marks.csv", "marks-unfinished-1.csv", "marks-unfinished-2.csv":
        with pytest.raises(KeyboardInterrupt) as stop:
            mark(folder, "queens", sizes=4, output=tmp_path / "marks.csv", progress=interrupt)
        assert stop.value.saved == tmp_path / name and rows(tmp_path / name) == list(map(asdict, stop.value.result))
        (tmp_path / name).write_text(name)
    assert [path.read_text() == path.name for path in tmp_path.glob("*.csv")] == [True] * 3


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
    outcome = cli(
        "mark", folder, "--against", folder / "reference.py", "--data", data, "--param", "gap=4", "-o", sheet, *OPTIONS
    )
    assert [(row["file"], row["verdict"]) for row in rows(sheet)] == [("'=fixed.py", "both"), ("general.py", "correct")]
    assert "2 submissions: 1 correct, 1 both." in outcome.out and "1 file got no row: essay.docx" in outcome.err


def test_a_parameter_can_be_a_function(tmp_path):
    source = MODEL.format("model += rule(model.int_var('x', range(3)))").replace("(n):", "(rule, n=0):")
    for name in "reference.py", "student.py":
        (tmp_path / name).write_text(source)
    (row,) = mark(tmp_path, tmp_path / "reference.py", params={"rule": lambda x: x != 1})
    assert row.verdict == "correct", row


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
        ({"confined": "no"}, "True or False"),
        ({"output": "class/right.py"}, "Python file"),
        ({"output": "missing/marks.csv"}, "does not exist"),
    ],
)
def test_bad_input_is_refused_before_any_submission_runs(folder, monkeypatch, options, message):
    monkeypatch.chdir(folder.parent)
    (folder.parent / "empty").mkdir()
    with pytest.raises(InputError, match=message):
        mark(**{"folder": folder, "against": "queens", "sizes": 4, **options})


def test_the_help_says_which_rights_a_submission_has(cli):
    assert "Each submission is confined" in (text := " ".join(cli("mark", "--help").out.split()))
    assert "--unconfined" in text


def test_a_job_runs_again_after_a_pause_and_waits_if_no_worker_can_start(monkeypatch):
    workers, pauses = [], iter([False, True])

    def start(*arguments, **options):
        if workers:
            raise ShortageError("no process can be started")
        workers.append(Worker(*arguments, **options))
        monkeypatch.setattr(workers[0].space, "was_paused", lambda: next(pauses, False))
        monkeypatch.setattr(workers[0], "send", lambda job, send=workers[0].send: sent.append(job.seconds) or send(job))
        return workers[0]

    monkeypatch.setattr("cp_queens.runtime.processes.jobs.Worker", start)
    sent, call = [], pickle.dumps(bool)
    with closing(Jobs(2)) as pool:
        outcomes = list(pool.run((tag, Job(("os:getpid",), call, tag, 500)) for tag in (100, 200)))
    assert [(tag, outcome.result) for tag, outcome in outcomes] == [(100, True), (200, True)]
    assert sent == [100, 100, 200]
