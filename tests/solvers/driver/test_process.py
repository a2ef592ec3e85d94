"""The library's process is stopped when it must be, and a run that is cut short keeps what it has."""

import itertools
import subprocess
import sys

import psutil
import pytest

from cp_queens import SolverError, count, load_model, queens, solutions, solve
from cp_queens.runtime.deadline import Deadline
from tests.system import CTRL_C, DIED, OWN_TERMINAL


def engines():
    return {child for child in psutil.Process().children() if "channel import main" in " ".join(child.cmdline())}


class Until(Deadline):
    """It ends the run once a condition holds."""

    def __init__(self, condition):
        super().__init__()
        self.condition = condition

    def check(self):
        if self.condition(self):
            self.stop()
        super().check()


@pytest.mark.parametrize("solver", ["mip", "mip:engine=scip", "asp", "smt"])
def test_a_search_that_is_cut_short_keeps_its_best_solution_and_bound(solver, monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.smt.solver.BUDGET_FACTOR", 1)
    seen = []
    limit = Until(lambda deadline: len(seen) > 1)
    result = solve(load_model("peaceable", 9), solver=solver, time_limit=limit, on_solution=seen.append)
    assert (result.status, result.complete, result.solution) == ("solved", False, seen[-1])
    assert result.objective <= 12 <= result.bound <= 81


def test_the_bound_of_highs_is_read_while_it_runs():
    limit = Until(lambda deadline: (deadline.progress.bound or -49) > -49)
    result = solve(load_model("peaceable", 7), solver="mip", time_limit=limit)
    assert not result.complete and 7 <= result.bound < 49


@pytest.mark.parametrize("solver", ["asp", "smt"])
def test_a_time_limit(solver):
    assert not count(queens(25), solver=solver, time_limit=0.1).complete
    assert count(queens(6), solver=solver).count == 4


def test_a_process_is_used_again_unless_it_is_left_in_a_search():
    assert solve(queens(4), solver="asp")
    before = engines()
    assert solve(queens(5), solver="asp") and engines() == before
    stream = solutions(queens(20), solver="asp")
    assert len(set(itertools.islice(stream, 200))) == 200
    stream.close()
    assert len(before - engines()) == 1


def test_a_process_that_dies_is_an_error_and_no_answer():
    stream = solutions(queens(20), solver="asp")
    next(stream)
    for engine in engines():
        engine.kill()
    with pytest.raises(SolverError, match=f"its process {DIED}"):
        list(stream)
    assert count(queens(6), solver="asp").count == 4


def test_ctrl_c_stops_highs_and_leaves_the_process_healthy():
    script = f"""
import signal, psutil
from cp_queens import count, load_model, queens, solve
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    solve(load_model("peaceable", 12), solver="mip", on_solution=lambda best: {CTRL_C})
except KeyboardInterrupt as stop:
    print(stop.result.status, psutil.Process().children())
print(count(queens(5), solver="mip").count)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, **OWN_TERMINAL)
    assert (done.returncode, done.stdout, done.stderr) == (0, "solved []\n10\n", "")
