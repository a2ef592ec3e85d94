"""The default solver's members, each in its own process."""

import subprocess
import threading
from itertools import islice

import psutil
import pytest

from cp_queens import Backtrack, InputError, Predicate, load_model, queens, solve
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force
from cp_queens.questions.solve import objective_bound
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes import tree
from cp_queens.solvers.auto import table, worker_member
from cp_queens.solvers.auto.scheduler import Scheduler
from cp_queens.solvers.auto.table import Row, Stage
from cp_queens.solvers.contract import GaveUp
from tests.runtime.processes import have_ended, running, wait_until
from tests.system import press_ctrl_c

pytestmark = pytest.mark.processes

FAULTY = """
import os, time
from cp_queens import Backtrack

class Dies(Backtrack):
    def improve(self, model, deadline):
        os.abort()

class Lies(Backtrack):
    def improve(self, model, deadline):
        deadline.progress.bound = 0
        yield [0] * len(model.variables)

class GivesUpEarly(Backtrack):
    def improve(self, model, deadline):
        deadline.progress.bound = 1000
        time.sleep(0.2)
        yield next(super().improve(model, deadline))

class Bounds(Backtrack):
    def improve(self, model, deadline):
        for bound in 9, 8:
            deadline.progress.bound = bound
            time.sleep(0.2)
        os._exit(1)

class Spins(Backtrack):
    def improve(self, model, deadline):
        while True:
            pass
"""


def row(solver, **settings):
    return Row(lambda situation: solver, **settings)


@pytest.fixture
def cast(monkeypatch, tmp_path):
    """`cast(Lies=True)` makes that the only faulty worker, as a trusted one, beside the given solvers."""
    (tmp_path / "faulty_members.py").write_text(FAULTY)
    monkeypatch.syspath_prepend(tmp_path)

    def choose(*sound, first=(), last=table.SOLVE[-3:], copies=1, **trusted):
        module = __import__("faulty_members")
        rows = [row(getattr(module, name)(), is_trusted=flag) for name, flag in trusted.items()] * copies
        rows += [row(each, joins_after=0.5, runs_on=True) for each in sound]
        workers = Stage(rows, when=lambda it: bool(it.packed), in_workers=True)
        monkeypatch.setitem(table.TABLE, "solve", [*first, workers, *last])

    return choose


@pytest.fixture
def each_turn(monkeypatch):
    """`each_turn(watch)` calls `watch` with the running members whenever workers have been given their turns."""
    share_time = Scheduler._share_time

    def install(watch):
        def watched(scheduler):
            share_time(scheduler)
            if scheduler._workers:
                watch(scheduler._running)

        monkeypatch.setattr(Scheduler, "_share_time", watched)

    return install


def children():
    return set(psutil.Process().children(recursive=True))


@pytest.mark.parametrize("faulty", [{"Dies": True}, {"Lies": True}, {"GivesUpEarly": False}, {"Spins": True}])
def test_a_faulty_member_does_not_change_the_answer(cast, faulty):
    cast(Backtrack(inference="arc"), **faulty)
    before, result = children(), solve(load_model("golomb", 5), workers=1)
    assert (result.status, result.objective, result.proved_by) == ("optimal", 11, "backtrack:inference=arc")
    assert children() <= before


def test_the_solvers_take_turns_here_if_every_member_is_lost(cast):
    cast(Dies=True)
    assert solve(load_model("golomb", 5)).objective == 11


def test_with_one_worker_each_member_runs_and_the_others_wait(cast, each_turn):
    cast(Spins=True, copies=3)
    turns = []

    def watch(members):
        turns.append([each for each in members if not each.is_paused])
        if len({each for turn in turns for each in turn}) == 3:
            raise KeyboardInterrupt

    each_turn(watch)
    with pytest.raises(KeyboardInterrupt):
        solve(load_model("golomb", 5), workers=1)
    assert set(map(len, turns)) == {1}


def test_a_model_that_fits_in_memory_only_once_gets_one_member(cast, each_turn, monkeypatch):
    cast(Backtrack(), Backtrack(inference="arc"))
    monkeypatch.setattr(worker_member, "free_megabytes", lambda: 1)
    counts = set()
    each_turn(lambda members: counts.add(len(members)))
    assert solve(load_model("golomb", 5)).objective == 11 and counts == {1}


def test_the_first_search_goes_on_beside_the_workers_and_takes_one_of_the_given_cores(cast, each_turn):
    begun, turns = [], []

    class Patient(Backtrack):
        def improve(self, model, deadline):
            begun.append(threading.current_thread())
            while len(turns) < 3:
                deadline.check()
            yield from super().improve(model, deadline)

    first = Stage([row(Patient(order="smallest"))], seconds=lambda it: 0.01, keeps_work=table.always)
    cast(Patient(order="smallest"), first=[first], Spins=True, copies=2)
    each_turn(lambda members: turns.append([each.in_worker for each in members if not each.is_paused]))
    before, result = children(), solve(load_model("golomb", 5), workers=2)
    assert (result.status, result.objective, result.proved_by) == ("optimal", 11, "backtrack:order=smallest")
    assert all(sorted(turn) == [False, True] for turn in turns)
    assert len(begun) == 1 and not begun[0].is_alive() and children() <= before


def test_a_kept_cpsat_stops_with_the_run(each_turn, monkeypatch):
    monkeypatch.setattr(table, "KEPT_SEARCH_SECONDS", 0.2)
    deadline, threads, places = Deadline(), set(threading.enumerate()), []

    def watch(members):
        places.extend(each.in_worker for each in members if each.label == "cpsat")
        deadline.stop()

    each_turn(watch)
    assert not solve(load_model("golomb", 13), time_limit=deadline).complete and places == [False]
    wait_until(lambda: not any("search" in each.name for each in set(threading.enumerate()) - threads))


def test_all_members_together_agree_with_brute_force(monkeypatch):
    monkeypatch.setattr(worker_member, "_spare", spare := [])
    try:
        for model in [case.build() for case in islice(random_models(2), 25) if case.small]:
            costs = [0 if model.cost is None else each[model.cost] for each in brute_force(model)]
            result = solve(model, solver="auto:eager=true")
            assert result.complete and bool(result) == bool(costs)
            assert not (costs and model.cost is not None) or result.solution[model.cost] == min(costs)
            assert "presolve=true" not in (result.proved_by or "")
    finally:
        for worker in spare:
            worker.close()


def test_an_error_in_a_predicate_reaches_the_caller_and_a_lock_stays_here(cast):
    cast(Backtrack())
    model, lock = queens(5), threading.Lock()
    with pytest.raises(ZeroDivisionError):
        solve(model.given(Predicate(lambda v: 1 / (v - v), [model["q"][0]])))
    assert solve(model.given(Predicate(lambda v: not lock.locked() and v == 3, [model["q"][0]]))).solution["q"][0] == 3


def test_a_gap_ends_the_search_with_a_solution_that_is_not_called_optimal(cli):
    result = solve(load_model("golomb", 11), gap=0.8)
    assert (result.status, result.within_gap, result.proved_by) == ("solved", True, None) and result.found_by
    assert 0 < result.objective - result.bound <= 0.8 * result.objective
    assert solve(load_model("golomb", 5), gap=0).status == "optimal"
    outcome = cli("solve", 11, "--model", "golomb", "--gap", 0.8, "--workers", 1, "--json")
    assert (outcome.code, outcome.json["status"]) == (0, "solved")


@pytest.mark.parametrize("options", [{"gap": -1}, {"gap": "1%"}, {"workers": 0}, {"workers": 2, "solver": "sat"}])
def test_bad_options(options):
    with pytest.raises(InputError, match=r"gap|workers"):
        solve(queens(4), **options)


@pytest.mark.parametrize(("members_start", "bound"), [(True, 9), (False, 7)])
def test_a_bound_never_gets_worse(cast, members_start, bound):
    """The first search proves 7. A member proves 9 and leaves. The last solver, here, starts from nothing."""

    class First(Backtrack):
        def improve(self, model, deadline):
            deadline.progress.bound = 7
            raise GaveUp
            yield

    class Last(Backtrack):
        def improve(self, model, deadline):
            for each in super().improve(model, Deadline()):
                deadline.progress.bound = 0
                yield each

    class Watched(Deadline):
        def check(self):
            if len(children()) > len(before):
                while_members_run.append(self.progress.bound)

    stages = {"first": [Stage([row(First())])], "last": [Stage([row(Last(inference="arc"))])]}
    cast(Bounds=True, **stages) if members_start else cast(**stages)
    model, deadline, before, while_members_run, afterwards = load_model("golomb", 5), Watched(), children(), [], []
    solve(model, time_limit=deadline, on_solution=lambda _: afterwards.append(objective_bound(model, deadline, 99)))
    assert while_members_run == sorted(while_members_run) and set(while_members_run) <= {7, 9}
    assert len(afterwards) > 1 and set(afterwards) == {bound}


def test_la21_keeps_the_bound_of_its_first_search_when_the_members_start(published_data, each_turn):
    deadline, first = Deadline(), []

    def stop(members):
        first.append(deadline.progress.bound)
        if len(first) == 2:
            deadline.stop()

    each_turn(stop)
    result = solve(load_model("jobshop", data=published_data / "instances" / "la21"), time_limit=deadline)
    assert 717 <= first[0] <= result.bound <= 1046


def test_a_deadline_that_is_used_again_carries_no_bound_to_the_next_model():
    deadline = Deadline()
    solve(load_model("golomb", 6), time_limit=deadline)
    deadline.progress.bound = 17
    assert solve(load_model("golomb", 4), time_limit=deadline, gap=0).objective == 6


@pytest.mark.parametrize("stop", [press_ctrl_c, subprocess.Popen.kill], ids=["Ctrl-C", "kill"])
def test_no_member_outlives_the_command(stop):
    script = "import sys; sys.argv[1:] = 'solve 14 --model golomb'.split()\nfrom cp_queens.cli.main import main; main()"
    with running(script) as process:
        wait_until(lambda: len(tree.descendants(process.pid)) >= 6)
        started = tree.descendants(process.pid)
        stop(process)
        printed, errors = process.communicate()
    wait_until(lambda: have_ended(started))
    if stop is press_ctrl_c:
        assert process.returncode == 130 and "not proved best" in printed and "Traceback" not in errors
    else:
        assert errors == ""
