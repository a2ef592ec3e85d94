import ctypes
import shlex
import subprocess
import sys
import threading

import psutil
import pytest

from cp_queens import InputError, compare, load_model, verify
from cp_queens.harness.verify import child
from cp_queens.harness.verify.cases import Case, Tree
from cp_queens.harness.verify.random_models import random_models
from cp_queens.solvers.registry import as_solver
from cp_queens.solvers.sat.sums import Sums
from tests.system import DIED, OWN_TERMINAL, die, stop


class Honest:
    """Each subclass has one fault."""

    name = "mine"

    def solutions(self, model, deadline):
        return as_solver("backtrack").solutions(model, deadline)


def has_remainder(model):
    return "%" in str(model.constraints)


class Loses(Honest):
    def solutions(self, model, deadline):
        return list(super().solutions(model, deadline))[has_remainder(model) :]


class Repeats(Honest):
    def solutions(self, model, deadline):
        return [each for each in super().solutions(model, deadline) for _ in range(2)]


class Miscounts(Honest):
    def count(self, model, deadline):
        return 1


class StopsEarly(Honest):
    def improve(self, model, deadline):
        return list(self.solutions(model.without_objective(), deadline))[:1]


class Refutes(Honest):
    def solve(self, model, deadline):
        return None


class ForgetsToProject(Honest):
    def project(self, model, names, deadline):
        return self.solutions(model, deadline)


class LosesOnLargerModels(Honest):
    def solutions(self, model, deadline):
        return super().solutions(model, deadline) if len(model.variables) < 9 else []


class Aborts(Honest):
    def solutions(self, model, deadline):
        if model.constraints:
            die()
        return super().solutions(model, deadline)


class Hangs(Honest):
    def solutions(self, model, deadline):
        if sys.platform == "win32":  # native code that keeps the GIL
            ctypes.PyDLL("kernel32").Sleep(-1)
        else:
            ctypes.PyDLL(None).pause()


def children():
    return set(psutil.Process().children(recursive=True))


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        (Loses, "it misses"),
        (Repeats, "it repeats"),
        (Miscounts, "it counts 1 solutions"),
        (StopsEarly, "the optimum, but a solution has"),
        (Refutes, "it finds no solution"),
        (ForgetsToProject, " over ['"),
    ],
)
def test_each_kind_of_fault_is_found_and_shrunk(solver, message, verify_in_process):
    failure = verify(solvers=[solver]).failure
    assert failure.solver == "mine" and message in failure.message
    assert failure.source.count("model.add") <= 1 and failure.source.count("_var(") <= 3


@pytest.mark.parametrize("others", [[], ["backtrack"]])
def test_a_fault_on_mid_sized_models_is_found(others, verify_in_process, monkeypatch):
    monkeypatch.setattr("cp_queens.harness.verify.trials.Trials.shrink", lambda self, case: [])
    failure = verify(solvers=[*others, LosesOnLargerModels], models=25).failure
    assert failure.solver == "mine" and "it misses" in failure.message


def test_a_fault_in_an_encoding_is_shrunk_to_a_model_file(verify_in_process, monkeypatch, tmp_path):
    at_most = Sums.at_most
    # With this fault, an optimisation can go on for ever.
    cases = (case for case in random_models(0) if case.small and not case.objective)
    monkeypatch.setattr("cp_queens.harness.verify.verification.random_models", lambda seed: cases)
    with monkeypatch.context() as patch:
        patch.setattr(Sums, "at_most", lambda self, a, b, bound, when: at_most(self, a, b, bound + (bound == 3), when))
        failure = verify(solvers=["sat"]).failure
        (tmp_path / "failure.py").write_text(failure.source)
        assert failure.source.count("model.add") <= 1
        assert compare(load_model(tmp_path / "failure.py"), optimal=False).agree is False
    assert compare(load_model(tmp_path / "failure.py"), optimal=False).agree


def test_local_search_is_tried_where_it_applies(verify_in_process, monkeypatch):
    assert verify(solvers=["local:steps=2000"], models=75)
    monkeypatch.setattr("cp_queens.solvers.local.solver.Local.solve", lambda self, model, _: [0] * len(model.variables))
    assert "=300 gave" in verify(solvers=["local:steps=300"], models=75).failure.message


def test_a_solver_that_took_no_model_is_not_verified(verify_in_process, monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.local.solver.MAX_VARIABLES", 0)
    monkeypatch.setattr("cp_queens.solvers.local.solver.fits", lambda model: False)
    result = verify(solvers=["local"], models=1)
    assert (result.failure, result.complete) == (None, False)


@pytest.fixture
def one_short_model(monkeypatch):
    """Each step of shrinking an abort or a hang starts a process."""
    case = Case({"b": None, "unused": None}, (Tree(("b",), True),))
    monkeypatch.setattr("cp_queens.harness.verify.verification.random_models", lambda seed: [case])


def test_an_abort_is_a_failure_like_any_other(one_short_model):
    before, failure = children(), verify(solvers=[Aborts]).failure
    assert f"it aborts the process, which {DIED}" in failure.message and children() <= before
    assert "model.add(b)" in failure.source and "unused" not in failure.source


def test_a_hang_in_native_code_is_a_failure(monkeypatch):
    monkeypatch.setattr("cp_queens.harness.verify.verification.random_models", lambda seed: [Case({"b": None}, ())])
    monkeypatch.setattr(child, "PATIENCE_SECONDS", 0.05)
    before, failure = children(), verify(solvers=[Hangs]).failure
    assert "it hangs" in failure.message and "bool_var" not in failure.source and children() <= before


def test_a_solver_file_may_import_its_neighbours_and_print(cli, tmp_path):
    (tmp_path / "neighbour_of_mine.py").write_text("def fail():\n    print('noise')\n    return 1 // 0\n")
    (tmp_path / "mine.py").write_text(
        "from neighbour_of_mine import fail\ndef solutions(model, deadline):\n    return fail()\n"
    )
    outcome = cli("verify", "--solver", tmp_path / "mine.py", "--json")
    assert outcome.code == 1 and "mine.py, line 3: ZeroDivisionError" in outcome.json["failure"]["message"]


def test_the_printed_failure_is_a_model_file_with_a_command_that_shows_it(
    cli, tmp_path, monkeypatch, verify_in_process
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "finds none.py").write_text("def solutions(model, deadline):\n    return []\n")
    outcome = cli("verify", "--solver", "finds none.py")
    (tmp_path / "failure.py").write_text(outcome.out)
    command = shlex.split(outcome.out.splitlines()[1].partition("run: cp-queens")[2])
    assert outcome.code == cli(*command).code == 1


def test_a_solver_that_cannot_be_pickled_runs_in_this_process():
    solver = Honest()
    solver.lock = threading.Lock()
    with pytest.warns(UserWarning, match="cannot be sent to another process"):
        assert verify(solvers=[solver], models=3).complete


def test_time_limits():
    result = verify(solvers=["backtrack"], models=3, time_limit=0)
    assert (result.failure, result.unanswered, result.complete) == (None, 3, False)
    with pytest.raises(InputError, match="time limit"):
        verify(time_limit=-1)


@pytest.mark.parametrize("how", ["Ctrl-C", "kill"])
def test_no_process_is_left_when_verify_is_stopped(how, tmp_path):
    (tmp_path / "stuck.py").write_text(
        "import threading\ndef solutions(model, deadline):\n    print('stuck')\n    threading.Event().wait()\n"
    )
    command = [sys.executable, "-m", "cp_queens", "verify", "--solver", tmp_path / "stuck.py"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **OWN_TERMINAL
    ) as process:
        assert process.stderr.readline() == "stuck\n"
        code = stop(process, how)
        assert process.stderr.read() == ""  # it ends only when the child, which shares it, has ended
    assert process.returncode == code


def test_varied_options_reach_a_fault_that_the_defaults_do_not(verify_in_process, monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.backtrack.backjumping.BackjumpingState._blame_of", lambda *_: 0)
    assert verify(solvers=["backtrack"], models=40)
    failure = verify(solvers=["backtrack:inference=arc"], models=200, vary_options=True).failure
    assert failure.solver.startswith("backtrack:inference=arc,") and "backjump=true" in failure.solver
