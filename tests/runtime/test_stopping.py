"""Time limits and Ctrl-C. The models never finish, so a solver that fails to stop hangs until pytest's timeout."""

import itertools
import subprocess
import sys
import threading

import pytest

from cp_queens import Backtrack, Constraint, Model, Predicate, count, load_model, queens, solutions, solve

pytestmark = pytest.mark.processes

SOLVERS = ["cpsat", "sat", "backtrack", "compiled", "auto"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_time_limits(solver):
    result = count(queens(25), solver=solver, time_limit=0.3)
    assert not result.complete and result.count < 2207893435808352
    with pytest.raises(TimeoutError):
        list(solutions(queens(25), solver=solver, time_limit=0.2))
    assert count(queens(6), solver=solver, time_limit=100).count == 4


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_best_solution_so_far_is_kept(solver):
    limits = (0.5 * 2**doublings for doublings in itertools.count())  # a busy machine needs longer for a first one
    best = next(filter(None, (solve(load_model("peaceable", 12), solver=solver, time_limit=each) for each in limits)))
    assert (best.status, best.complete) == ("solved", False)


def endless(*arguments):
    while True:
        pass


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_endless_predicate_meets_the_time_limit(solver):
    model = queens(4)
    model.add(Predicate(endless, [model["q"][0]]))
    assert solve(model, solver=solver, time_limit=0.1).status == "unknown"
    assert not count(model, solver=solver, time_limit=0.1, workers=2).complete
    with pytest.raises(TimeoutError):
        next(solutions(model, solver=solver, time_limit=0.1))


def test_an_endless_hook_meets_the_time_limit():
    class Stuck(Constraint):
        def holds(self, values):
            return True

        def propagate(self, domains):
            endless()

    model = queens(4)
    assert solve(model.given(Stuck(model["q"])), solver="backtrack", time_limit=0.1).status == "unknown"
    assert solve(model, solver=Backtrack(order=endless), time_limit=0.1).status == "unknown"
    assert solve(model, solver=Backtrack(values=endless), time_limit=0.1).status == "unknown"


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
import signal, threading
from cp_queens import Backtrack, Constraint, count, queens, solutions
from cp_queens.runtime.deadline import Deadline
signal.signal(signal.SIGINT, signal.default_int_handler)
class Pressing(Deadline):
    checks = 0
    def check(self):
        if threading.current_thread() is threading.main_thread() and self.stopwatch.spent["translation"]:
            self.checks += 1
            if self.checks == 50:  # by now the search is under way
                signal.raise_signal(signal.SIGINT)
for solver in {SOLVERS[:4]} * 2:
    assert count(queens(8), solver=solver).count == 92
    try:
        count(queens(25), solver=solver, time_limit=Pressing())
    except KeyboardInterrupt as stop:
        print(stop.result.complete)
left_open = solutions(queens(20), solver="cpsat")
next(left_open)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "False\n" * 8, "")


def test_ctrl_c_that_an_import_wraps_in_another_error_is_not_lost():
    class Importing:
        name = "importing"

        def solutions(self, model, deadline):
            raise ImportError("initialization failed") from KeyboardInterrupt()

    with pytest.raises(KeyboardInterrupt):
        count(queens(8), solver=Importing())


def test_a_ctrl_c_that_lands_in_a_finaliser_is_not_lost():
    script = """
import signal
from cp_queens import Backtrack, Constraint, count, queens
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
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("False\n", "")
