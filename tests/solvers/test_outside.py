"""The solvers that run an outside program. Small scripts stand in for programs that misbehave."""

import json
import random
import shutil
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from cp_queens import InputError, LimitError, Model, SolverError, Sum, count, load_model, queens, solutions, solve
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.errors import NotInstalledError
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.dimacs.solver import Dimacs
from cp_queens.solvers.minizinc.solver import MiniZinc

needs_minizinc = pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")
needs_cadical = pytest.mark.skipif(not shutil.which("cadical"), reason="CaDiCaL is not installed")
both = pytest.mark.parametrize(
    "solver",
    [pytest.param("minizinc:solver=gecode", marks=needs_minizinc), pytest.param("dimacs", marks=needs_cadical)],
)


def script(folder, code):
    (path := folder / "a b.py").write_text(f"#!{sys.executable}\nimport os, sys\n{code}\n")
    path.chmod(0o755)
    return path


def sat_program(folder, code):
    return Dimacs(command=f'"{sys.executable}" -S "{script(folder, code)}"')


def flatzinc_program(folder, code):
    configuration = {"id": "a.b", "name": "b", "version": "1", "executable": str(script(folder, code))}
    (folder / "b.msc").write_text(json.dumps(configuration))
    return MiniZinc(solver=str(folder / "b.msc"))


def one_digit():
    model = Model()
    model.add(model.int_var("x", range(3)) != 1)
    return model


@both
def test_random_models(solver):
    for seed in range(4):
        model = random_model(random.Random(seed)).build()
        wanted = list(brute_force(model))
        if len(wanted) < 60:
            found = solutions(model, solver=solver, optimal=False)
            assert sorted(each.flat for each in found) == [each.flat for each in wanted]


@both
def test_counting_projecting_and_refuting(solver):
    counted = count(queens(6), solver=solver)
    assert (counted.count, counted.complete) == (4, True) and counted.translation_seconds > 0
    assert solve(queens(3), solver=solver).status == "unsatisfiable"
    model = queens(4)
    model.int_vars("spare", 12, range(10))
    assert count(model, solver=solver, over="q").count == 2


@both
def test_optimising(solver):
    result = solve(load_model("knapsack"), solver=solver)
    values = [value for _, value in result.history]
    assert result.status == "optimal" and values == sorted(set(values))
    assert result.objective == result.bound == solve(load_model("knapsack"), solver="backtrack").objective


@needs_minizinc
def test_a_negated_sum_of_conditions():
    """MiniZinc 2.6 flattens this wrongly with half reification."""
    model = Model()
    x, y = model.int_var("x", [2]), model.int_var("y", [-6, 2])
    model.add(~(Sum([x >= y, y <= -1]) > 1))
    assert [each["y"] for each in solutions(model, solver="minizinc")] == [2]


@needs_minizinc
@pytest.mark.parametrize("weights", [(3, 0), (2, 2), (2, -4)])
@pytest.mark.parametrize("value", [1, 2])
def test_a_nested_inequation_whose_weights_have_a_common_factor(weights, value):
    """Gecode 6.2 loses solutions of this, or gives wrong ones. MiniZinc turns the negated `==` into `!=`."""
    model = Model()
    b, flags, one = model.bool_vars("b", 2), model.bool_vars("flags", 2), model.int_var("one", [1])
    total = weights[0] * b[0] + weights[1] * b[1] + one
    model.add(flags[0] == (total != value + 1), flags[1] == ~((total == value + 1) & (one == 1)))
    assert set(solutions(model, solver="minizinc")) == set(brute_force(model))


@needs_minizinc
def test_numbers_that_gecode_would_lose_are_refused():
    model = Model()
    x = model.int_var("x", range(100_000))
    model.add(x * x > 2**32)
    with pytest.raises(LimitError, match="31 bits"):
        solve(model, solver="minizinc")


@pytest.mark.parametrize(
    "solver", ["dimacs:command=no-such-program", pytest.param("minizinc:solver=nothing", marks=needs_minizinc)]
)
def test_a_missing_program(solver):
    with pytest.raises(NotInstalledError, match="install"):
        solve(queens(4), solver=solver)


@pytest.mark.parametrize("solver", ["dimacs:command=", "dimacs:command=a 'b", "dimacs:command=7", "minizinc:solver="])
def test_a_bad_option(solver):
    with pytest.raises(InputError, match=r"command|solver must"):
        solve(queens(4), solver=solver)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("pass", "gave no `s` line"),
        ("sys.exit('out of memory')", "exit code 1, and said 'out of memory'"),
        ("print('s UNSATISFIABLE'); sys.exit(3)", "exit code 3"),
        ("print('s UNSATISFIABLE'); sys.exit(10)", "exit code 10"),
        ("print('UNSAT')", "not in the SAT competition's format"),
        ("print('s SATISFIABLE\\ns UNSATISFIABLE')", "not in the SAT competition's format"),
        ("print('s SATISFIABLE\\nv 1 -2')", "no `v` lines that end with 0"),
        ("print('s SATISFIABLE\\nv 1 -1 0')", "has its opposite"),
        ("print('s SATISFIABLE\\nv 0')", "which breaks"),
    ],
)
def test_a_faulty_sat_program_gives_no_answer(tmp_path, code, message):
    with pytest.raises(SolverError, match=message):
        count(queens(4), solver=sat_program(tmp_path, code))


def test_a_sat_program_that_repeats_itself_or_gives_up(tmp_path):
    with pytest.raises(SolverError, match="again"):
        count(one_digit(), solver=sat_program(tmp_path, "print('s SATISFIABLE\\nv 0')"))
    assert solve(queens(4), solver=sat_program(tmp_path, "print('s UNKNOWN')")).status == "unknown"


@needs_minizinc
@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("print('x = 0;\\n----------', flush=True); os.kill(os.getpid(), 9)", "failed: .*exit code"),
        ("print('x = ?\\n----------\\n==========')", "failed: .*syntax error"),
        ("print('x = 1;\\n----------\\n==========')", "breaks x != 1"),
        ("print('==========')", "after 0 solutions"),
    ],
)
def test_a_faulty_flatzinc_program_gives_no_answer(tmp_path, code, message):
    with pytest.raises(SolverError, match=message):
        count(one_digit(), solver=flatzinc_program(tmp_path, code))


@needs_minizinc
def test_a_flatzinc_program_that_proves_nothing(tmp_path):
    code = "if not os.path.exists(mark := __file__ + '.ran'): os.mkdir(mark); print('x = 0;\\n----------')"
    counted = count(one_digit(), solver=flatzinc_program(tmp_path, code))
    assert (counted.count, counted.complete) == (1, False)


def test_no_shell_reads_the_command(tmp_path):
    path = script(tmp_path, "print('s UNSATISFIABLE' if sys.argv[1:-1] in ([], ['$HOME;', '*']) else sys.argv)")
    if sys.platform == "win32":  # Windows runs no script by its first line, but it runs a batch file
        commands = [tmp_path / "a b.bat", f'"{sys.executable}" "{path}" $HOME; *']
        commands[0].write_text(f'@"{sys.executable}" "{path}" %*')
    else:
        commands = [path, f'"{path}" $HOME; *']
    for command in commands:
        assert solve(queens(3), solver=f"dimacs:command={command}").status == "unsatisfiable"


@pytest.fixture
def endless(tmp_path):
    """A program with a child in another process group, and a function that waits for both and gives them."""
    code = """import subprocess, time
group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP} if sys.platform == "win32" else {"process_group": 0}
child = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(1000)"], **group)
os.mkdir(os.path.join(os.path.dirname(__file__), f"started {os.getpid()} {child.pid}"))
time.sleep(1000)"""

    def started():
        while not (folder := next(tmp_path.glob("started *"), None)):
            time.sleep(0.01)
        return [psutil.Process(int(pid)) for pid in folder.name.split()[1:]]

    return sat_program(tmp_path, code), started


def all_ended(processes):
    for _ in range(1000):
        _, processes = psutil.wait_procs(processes, timeout=0.02)
        try:
            if all(each.status() == psutil.STATUS_ZOMBIE for each in processes):
                return True
        except psutil.NoSuchProcess:
            continue
    return False


@pytest.mark.parametrize("how", ["time limit", "Ctrl-C"])
def test_the_whole_tree_stops(endless, how):
    (solver, started), processes, deadline = endless, [], Deadline(200)

    def stop():
        processes.extend(started())
        deadline.stop() if how == "time limit" else signal.raise_signal(signal.SIGINT)

    threading.Thread(target=stop, daemon=True).start()
    try:
        result = solve(queens(4), solver=solver, time_limit=deadline)
    except KeyboardInterrupt as interrupted:
        result = interrupted.result
    assert result.status == "unknown" and len(processes) == 2 and all_ended(processes)


def test_the_tree_stops_when_our_process_is_killed(endless):
    solver, started = endless
    with subprocess.Popen([sys.executable, "-m", "cp_queens", "solve", "4", "--solver", solver.label]) as ours:
        processes = started()
        ours.kill()
    assert all_ended(processes)
