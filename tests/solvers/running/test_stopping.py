"""Time limits and Ctrl-C. The models never finish, so a solver that fails to stop hangs until pytest's timeout."""

import itertools
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from cp_queens import Model, count, load_model, queens, solutions, solve

SOLVERS = ["cpsat", "sat", "backtrack", "compiled", "auto"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_time_limits(solver):
    result = count(queens(25), solver=solver, time_limit=0.3)
    assert not result.complete and result.count < 2207893435808352
    with pytest.raises(TimeoutError):
        list(solutions(queens(25), solver=solver, time_limit=0.2))
    best = solve(load_model("peaceable", 12), solver=solver, time_limit=1.5)
    assert (best.status, best.complete) == ("solved", False)
    assert count(queens(6), solver=solver, time_limit=100).count == 4


@pytest.mark.parametrize("solver", SOLVERS)
def test_pigeonhole_is_a_complete_zero_or_marked_incomplete(solver):
    model = Model()
    model.add(a != b for a, b in itertools.combinations(model.int_vars("x", 14, range(13)), 2))
    result = solve(model, solver=solver, time_limit=0.2)
    assert (result.status, result.complete) in {("unknown", False), ("unsatisfiable", True)}
    assert count(model, solver=solver, time_limit=0.2).count == 0


@pytest.mark.parametrize("solver", ["cpsat", "sat"])
def test_dropping_the_iterator_stops_the_solver(solver):
    before = set(threading.enumerate())
    stream = solutions(queens(20), solver=solver)
    next(stream)
    (search,) = set(threading.enumerate()) - before
    del stream
    search.join(30)
    assert not search.is_alive()


def test_ctrl_c_twice_on_each_solver_leaves_the_process_healthy():
    script = f"""
import os, signal, threading
from cp_queens import count, queens, solutions
signal.signal(signal.SIGINT, signal.default_int_handler)
for solver in {SOLVERS[:4]} * 2:
    assert count(queens(8), solver=solver).count == 92
    threading.Timer(0.4, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        count(queens(25), solver=solver)
    except KeyboardInterrupt as stop:
        print(stop.result.complete)
left_open = solutions(queens(20), solver="cpsat")
next(left_open)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "False\n" * 8, "")


@pytest.mark.parametrize(
    "arguments", ["count 20 --solver sat --workers 2", "count 22 --workers 2", "compare 14", "solve 16 --all"]
)
def test_ctrl_c_at_the_command_line(arguments):
    script = (
        "import os, signal, threading; from cp_queens.cli.main import main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        "threading.Timer(2, os.killpg, [0, signal.SIGINT]).start(); main()"
    )
    command = [sys.executable, "-c", script, *arguments.split(), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")
    document = json.loads(done.stdout)
    assert document.get("complete") is False or document["agree"] is None


def test_a_ctrl_c_that_lands_in_a_finaliser_is_not_lost():
    script = """
import signal
from cp_queens import count, queens
signal.signal(signal.SIGINT, signal.default_int_handler)
class Garbage:
    def __del__(self):
        raise KeyboardInterrupt
class Endless:
    name = "endless"
    def solutions(self, model, deadline):
        Garbage()
        while True:
            deadline.check()
try:
    count(queens(8), solver=Endless())
except KeyboardInterrupt as stop:
    print(stop.result.complete)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert (done.stdout, done.stderr) == ("False\n", "")


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    nowhere = {
        "NUMBA_CACHE_DIR": str(tmp_path / "file" / "cache"),
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
    }
    command = [sys.executable, "-m", "cp_queens", "count", "9", "--solver", "compiled"]
    assert subprocess.check_output(command, env={**os.environ, **nowhere}, text=True) == "352\n"
