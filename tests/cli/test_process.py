"""What shows only when a command has a process of its own: its streams, its signals and its child processes."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.system import CTRL_C, OWN_TERMINAL, needs, needs_device

pytestmark = pytest.mark.processes

PROGRAM = [sys.executable, "-m", "cp_queens"]


def run(*arguments, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*PROGRAM, *map(str, arguments)], encoding="utf-8", **streams)


def write(path, *lines):
    path.write_text("\n".join(lines) + "\n")
    return path


# Streams


@pytest.mark.parametrize("command", ["count 5 --json", "solve 5 --all --json", "solve 5 --format leetcode"])
def test_what_a_model_or_solver_prints_goes_to_standard_error(tmp_path, command):
    model = write(
        tmp_path / "model.py",
        "import os, cp_queens",
        "print('top')",
        "def build(n):",
        "    os.write(1, b'native')",
        "    return cp_queens.queens(n)",
    )
    solver = write(
        tmp_path / "solver.py",
        "import cp_queens",
        "def solutions(model, deadline):",
        "    for each in cp_queens.solutions(model, solver='backtrack'):",
        "        print('found')",
        "        yield each",
    )
    done = run(*command.split(), "--model", model, "--solver", solver)
    assert json.loads(done.stdout) and all(word in done.stderr for word in ("top", "native", "found"))


def test_a_solvers_log_goes_to_standard_error():
    done = run("solve", 5, "--solver", "cpsat:log_search_progress=true", "--json")
    assert json.loads(done.stdout)["status"] == "solved" and "CP-SAT" in done.stderr


@needs_device("/dev/stdout")
def test_standard_output_can_be_named_as_a_file():
    assert "p cnf" in run("export", 4, "--to", "dimacs", "-o", "/dev/stdout").stdout


def without_a_reader(*arguments, also_errors=False):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer) as pipe:
        done = run(*arguments, stdout=pipe, stderr=pipe if also_errors else subprocess.PIPE)
    return done.returncode, done.stderr


def test_a_closed_pipe_keeps_the_exit_code(tmp_path):
    wrong = write(tmp_path / "wrong.txt", *["[0, 1, 2, 3]"] * 300)
    assert without_a_reader("check", wrong) == (1, "")
    assert without_a_reader("check", write(tmp_path / "right.txt", "[1, 3, 0, 2]")) == (0, "")
    assert without_a_reader("count", 0, also_errors=True) == (2, None)


def test_a_closed_pipe_ends_a_long_command():
    assert without_a_reader("solve", 20, "--all", "--solver", "sat") == (0, "")
    assert without_a_reader("compare", "4..30", "--solver", "backtrack") == (3, "")


@needs_device("/dev/full")
@pytest.mark.parametrize("command", ["count 6", "solve 9 --all", "--help"])
def test_a_full_disk_is_named(command):
    with open("/dev/full", "w") as full:
        done = run(*command.split(), stdout=full)
    assert (done.returncode, done.stderr) == (2, "error: cannot write to standard output: No space left on device\n")


# Time limits


def test_loading_a_library_does_not_end_a_count_with_workers():
    done = run("count", 18, "--solver", "cpsat", "--time-limit", 0.5, "--workers", 2, "--json")
    assert (done.returncode, json.loads(done.stdout)["complete"], done.stderr) == (3, False, "")


@needs("SIGURG")
def test_a_model_file_that_sleeps_is_stopped(tmp_path):
    done = run("solve", 4, "--time-limit", 0, "--model", write(tmp_path / "m.py", "import time", "time.sleep(1000)"))
    assert done.returncode == 3 and "m.py was still running" in done.stderr


@pytest.mark.parametrize("command", ["compare", "solve"])
def test_a_solvers_program_is_stopped(tmp_path, command):
    solver = write(
        tmp_path / "outside.py",
        "import subprocess, sys",
        "def solutions(model, deadline):",
        "    program = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(200)'])",
        "    print(program.pid)",
        "    deadline.stop()",
        "    yield program.wait()",
    )
    with subprocess.Popen(
        [*PROGRAM, command, "16", "--solver", solver, "--time-limit", "1000"], stderr=subprocess.PIPE
    ) as process:
        pid = int(process.stderr.readline())
        assert process.wait() == 3
        with suppress(psutil.NoSuchProcess):
            program = psutil.Process(pid)
            for _ in range(600):
                if program.status() == psutil.STATUS_ZOMBIE or not psutil.wait_procs([program], 0.05)[1]:
                    return
            program.kill()
            pytest.fail("the program outlived the command")


def test_compare_stops_a_solvers_program_before_the_next_run(tmp_path):
    solver = write(
        tmp_path / "outside.py",
        "import subprocess, sys",
        "started = []",
        "def solutions(model, deadline):",
        "    for program in started:",
        "        print('ended', program.wait() != 0)",
        "    started.append(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(100)']))",
        "    deadline.stop()",
        "    return []",
    )
    assert run("compare", "4..5", "--solver", solver).stderr == "ended True\n"


# Ctrl-C


def interrupted(prelude, *arguments, start="from cp_queens.cli.main import main; main()"):
    """Run a command after some code that arranges for `ctrl_c()` to be called. It goes to the whole group."""
    script = (
        "import os, signal, sys\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"def ctrl_c(): {CTRL_C}\n{prelude}\n{start}"
    )
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, **OWN_TERMINAL)
    assert (done.returncode, done.stderr) == (130, "")
    return done.stdout


@pytest.mark.parametrize(
    "start",
    ["from cp_queens.cli.main import main; main()", "import runpy; runpy.run_module('cp_queens', {}, '__main__')"],
)
@pytest.mark.parametrize("library", ["numpy", "typer", "pysat.card"])
def test_ctrl_c_during_an_import(start, library):
    prelude = f"sys.addaudithook(lambda event, details: event == 'import' and details[0] == {library!r} and ctrl_c())"
    interrupted(prelude, "solve", "8", "--solver", "sat", start=start)


def after_the_first_call(module, owner, method):
    return f"""
from {module} import {owner} as Owner
original = Owner.{method}
def once(*arguments, **options):
    Owner.{method} = original
    result = original(*arguments, **options)
    ctrl_c()
    return result
Owner.{method} = once
"""


@pytest.mark.parametrize(
    ("arguments", "moment"),
    [
        ("count 20 --solver sat --workers 2", ("cp_queens.runtime.processes.workers", "Worker", "__init__")),
        ("count 20 --solver sat --workers 2", ("cp_queens.questions.count.tally", "Tally", "_collect")),
        ("count 22 --workers 2", ("cp_queens.questions.count.tally", "Tally", "_collect")),
        ("compare 14", ("cp_queens.harness.compare.ledger", "Ledger", "record")),
        ("solve 16 --all", ("cp_queens.questions.session", "Session", "checked")),
    ],
)
def test_ctrl_c_prints_what_was_found(arguments, moment):
    document = json.loads(interrupted(after_the_first_call(*moment), *arguments.split(), "--json"))
    assert document.get("complete") is False or document["agree"] is None
