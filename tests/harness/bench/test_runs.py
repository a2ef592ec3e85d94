import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import pandas
import psutil
import pytest

from cp_queens import InputError, Model, Predicate, Sat, bench, count, generate, queens, solutions
from cp_queens.harness.bench.journal import read_records
from cp_queens.harness.bench.measure import Improvement
from cp_queens.harness.bench.runs import MAX_HISTORY, _progress
from cp_queens.modelling.errors import NotInstalledError
from tests.system import DIED, OWN_TERMINAL, die, hold_the_interpreter, stop

pytestmark = pytest.mark.processes


def failing_from(size, fail, name="faulty"):
    """A solver that is right on small boards, and calls `fail` on the others."""

    def find(model, deadline):
        if len(model.variables) >= size:
            yield from fail() or ()
        yield from solutions(model, solver="backtrack")

    return SimpleNamespace(name=name, solutions=find)


def column(records, key):
    return [record[key] for record in records]


@pytest.fixture(autouse=True)
def without_figures(monkeypatch):
    monkeypatch.setattr("cp_queens.api.write_report", lambda *arguments: None)


def test_a_grid_with_interleaved_repeats():
    order = []
    results = bench(
        [6, 5],
        models=["queens", "toroidal"],
        solvers=["sat", "backtrack"],
        repeats=2,
        progress=lambda record, _: order.append((record["n"], record["model"], record["repeat"], record["solver"])),
    )
    assert order[:5] == [
        (5, "queens", 0, "sat"),
        (5, "queens", 0, "backtrack"),
        (5, "toroidal", 0, "backtrack"),
        (5, "toroidal", 0, "sat"),
        (5, "queens", 1, "backtrack"),
    ]
    frame = pandas.DataFrame(results)
    assert results.agree and len(frame) == 16
    assert frame.groupby(["model", "n"])["count"].mean().tolist() == [10, 4, 10, 0]
    assert (frame[frame.solver == "backtrack"].groupby(["model", "n"]).nodes.nunique() == 1).all()
    assert (frame[frame.solver == "sat"].clauses > 0).all() and (frame.peak_memory_mb > 0).all()
    assert frame.seconds.tolist() == (frame.translation_seconds + frame.search_seconds).tolist()


def test_each_run_has_a_process_of_its_own():
    def find(model, deadline):
        deadline.stats.tally(nodes=os.getpid(), conflicts=int(os.environ["OMP_NUM_THREADS"]))
        return solutions(model, solver="backtrack")

    results = bench(5, solvers=SimpleNamespace(name="mine", solutions=find))
    assert len({os.getpid(), *column(results, "nodes")}) == 4
    assert column(results, "conflicts") == [1, 1, 1]


def test_failures_are_results():
    def hog():
        ballast = b"x" * 400 * 2**20
        hold_the_interpreter()
        return ballast

    solvers = [
        failing_from(6, die, "killed"),
        failing_from(6, lambda: 1 / 0, "raises"),
        failing_from(6, hog, "hog"),
        "local",
    ]
    results = bench(6, solvers=solvers, memory_limit=300)
    assert column(results, "status") == ["crashed", "crashed", "out of memory", "refused"]
    assert DIED in results[0]["error"] and "ZeroDivisionError" in results[1]["error"]
    assert results.agree is None and set(column(results, "count")) == {None}


def test_a_solver_that_holds_the_interpreter_is_killed_and_skips_larger_sizes():
    stuck = failing_from(6, hold_the_interpreter)
    results = bench([5, 6, 7], solvers=stuck, time_limit=2, repeats=2)
    assert column(results, "status") == ["finished", "finished", "timeout", "skipped"]
    assert results[2]["seconds"] is None


def test_one_finished_instance_keeps_a_configuration_going():
    def find(model, deadline):
        if len(model.constraints) == len(queens(5).constraints) and len(model.variables) == 5:
            deadline.stop()
        return []

    boards = [generate(5, blocked=0), *(generate(n, blocked=n * n - 1, seed=0) for n in (5, 6))]
    results = bench(boards=boards, solvers=SimpleNamespace(name="mine", solutions=find), repeats=1)
    assert column(results, "status") == ["timeout", "finished", "finished"]


def test_a_sweep_skips_nothing_and_gives_every_solver_the_same_boards():
    options = {"generate": "blocked", "params": {"blocked": "2..6:4"}, "instances": 2, "workers": 2}
    results = bench(6, solvers=["sat", "backtrack"], seed=7, **options)
    assert len(results) == 8 and set(column(results, "workers")) == {2}
    for record in results:
        board = generate(6, kind="blocked", seed=record["seed"], blocked=record["value"])
        assert record["count"] == count(board.model(), solver="backtrack").count
    hopeless = bench([20, 21], solvers="backtrack", time_limit=0.01, **options)
    assert column(hopeless, "status") == ["timeout"] * 8


def test_a_wrong_answer_is_a_disagreement_as_soon_as_it_comes():
    told = []
    extra = failing_from(6, lambda: [list(range(6))])
    results = bench(6, solvers=extra, repeats=2, progress=lambda _, disagreement: told.append(disagreement))
    assert results.agree is False
    assert told == ["queens, N = 6: faulty says 5; the published count is 4", None]
    assert column(bench(6, task="solve", solvers=extra), "status") == ["wrong"]


def test_an_error_in_the_model_is_bad_input():
    def broken(n):
        model = queens(n)
        return model.given(Predicate(lambda value: 1 / 0, [model["q"][0]]))

    with pytest.raises(InputError, match="ZeroDivisionError"):
        bench(5, models=broken, solvers="backtrack")


def test_a_finished_model_is_not_a_function_of_n():
    with pytest.raises(InputError, match="function of n"):
        bench(5, models=queens(5))


def test_a_stopped_benchmark_resumes(tmp_path):
    def stop(record, _):
        if record["n"] == 6:
            raise KeyboardInterrupt

    options = {"solvers": "backtrack", "repeats": 2, "output": tmp_path}
    with pytest.raises(KeyboardInterrupt) as stopped:
        bench([5, 6], progress=stop, **options)
    before = stopped.value.result
    assert len(before) == 3 and before.agree is None
    after = bench([5, 6], **options)
    assert after[:3] == before and len(after) == 4
    assert read_records(tmp_path / "results.jsonl") == after


def test_a_changed_model_or_encoding_is_run_again(tmp_path):
    def counts(amo, **options):
        results = bench(5, solvers=Sat(amo=amo), repeats=1, output=tmp_path, **options)
        return results[0]["count"], len(read_records(tmp_path / "results.jsonl"))

    def pairs(first):
        return lambda xs, new: [[-a, -b] for i, a in enumerate(xs) for b in xs[i + 1 :] if first or len(xs) > 3]

    assert counts(pairs(True)) == counts(pairs(True)) == (10, 1)
    assert counts(pairs(True), where=["q[0] == 0"]) == (2, 2)
    assert read_records(tmp_path / "results.jsonl")[-1]["params"] == "where=q[0] == 0"
    assert counts(pairs(False))[1] == 3


def test_shortcuts_are_those_that_were_really_used():
    solvers = ["compiled:symmetry=true|false", "compiled:engine=general,pairs=true|false"]
    assert column(bench(6, solvers=solvers, repeats=1), "shortcuts") == [
        "shift engine, symmetry ×8",
        "shift engine",
        "pairs engine",
        "none",
    ]
    assert column(bench(6, solvers="compiled", repeats=1, block=["a2"]), "shortcuts") == ["shift engine"]


def test_a_script_needs_no_main_guard_and_a_model_may_import_its_neighbours(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models" / "rules.py").write_text("def even(value):\n    return value % 2 == 0\n")
    (tmp_path / "models" / "mine.py").write_text(
        "from cp_queens import Predicate, queens\nfrom rules import even\n"
        "def build(n):\n    model = queens(n)\n    return model.given(Predicate(even, [model['q'][0]]))\n"
    )
    (tmp_path / "script.py").write_text(
        "from itertools import combinations\nfrom cp_queens import Sat, bench\n"
        "def mine(literals, new):\n    print('noise')\n    return [[-a, -b] for a, b in combinations(literals, 2)]\n"
        "print([run['count'] for run in bench(5, models='models/mine.py', solvers=Sat(amo=mine), repeats=1)])\n"
    )
    printed = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed) == [6]


@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_no_run_outlives_its_benchmark(tmp_path, how):
    (tmp_path / "endless.py").write_text(
        "import os, time\ndef solutions(model, deadline):\n    if len(model.variables) == 8:\n"
        "        print(os.getpid())\n        time.sleep(1000)\n    yield from ()\n"
    )
    command = [sys.executable, "-m", "cp_queens", "bench", "8", "--solver", tmp_path / "endless.py"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, **OWN_TERMINAL) as process:
        run = psutil.Process(int(process.stderr.readline()))
        code = stop(process, how)
        process.stderr.read()  # it ends only when the worker, which shares the pipe, has gone too
    assert process.returncode == code and not psutil.wait_procs([run], timeout=60)[1]


def test_each_repeat_has_another_recorded_seed_unless_the_user_chose_one():
    class Lucky:
        name, seed = "lucky", None

        def with_seed(self, seed):
            (twin := Lucky()).seed = seed
            return twin

        def solutions(self, model, deadline):
            deadline.stats.tally(nodes=self.seed)
            if self.seed == 0:
                deadline.stop()
            return solutions(model, solver="backtrack")

    results = bench(5, task="solve", solvers=[Lucky(), "sat", "sat:seed=7", "backtrack"])
    assert column(results, "solver_seed") == [0, 1, 2, 0, 1, 2, 7, 7, 7, None, None, None]
    assert column(results[:3], "nodes") == [0, 1, 2]
    assert column(results[:3], "status") == ["timeout", "finished", "finished"]


def test_a_run_that_is_cut_off_keeps_its_best_objective_its_bound_and_its_history():
    def build():
        model = Model()
        model.maximize(model.int_var("x", range(10)))
        return model

    def improve(model, deadline):
        if len(model.variables) == 1:
            deadline.progress.bound = -9
            yield from ([2], [5])
            time.sleep(1000)

    solvers = [SimpleNamespace(name="late", solutions=None, improve=improve), "backtrack"]
    results = bench(models=build, task="solve", solvers=solvers, repeats=1, time_limit=1)
    late, finished = ([run[key] for key in ("status", "objective", "best", "bound", "maximizing")] for run in results)
    assert (late, finished) == (["timeout", None, 5, 9, True], ["finished", 9, 9, 9, True])
    assert [value for _, value in results[0]["history"]] == [2, 5] and not results.disagreements


def test_what_a_killed_run_reported_is_kept_and_a_long_history_is_thinned():
    progress = _progress([Improvement(i / 1000, 5000 - i, 7) for i in range(3000)])
    assert (progress["best"], progress["bound"], len(progress["history"])) == (2001, 7, MAX_HISTORY)
    assert (progress["history"][0], progress["history"][-1]) == ([0, 5000], [2.999, 2001])


def test_a_program_that_a_solver_starts_is_stopped_even_in_a_session_of_its_own(tmp_path):
    def start():
        program = subprocess.Popen([sys.executable, "-Sc", "import time; time.sleep(1000)"], **OWN_TERMINAL)
        (tmp_path / "pid").write_text(str(program.pid))

    assert column(bench(6, solvers=failing_from(6, start), repeats=1), "count") == [4]
    with suppress(psutil.NoSuchProcess):
        psutil.Process(int((tmp_path / "pid").read_text())).wait(60)


def test_a_solver_that_is_not_installed_is_a_result_and_is_tried_again(tmp_path):
    def needs_a_file():
        if not (tmp_path / "library").exists():
            raise NotInstalledError("install the library")

    def statuses():
        return column(bench(5, solvers=failing_from(4, needs_a_file), repeats=2, output=tmp_path), "status")

    assert statuses() == ["not installed"]
    (tmp_path / "library").touch()
    assert statuses() == ["finished", "finished"]
