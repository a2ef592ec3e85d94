"""A model means the same in every process, even if its code reads what only the calling process has."""

import decimal
import importlib
import pickle
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import pytest

from cp_queens import AllDifferent, Constraint, Model, Predicate, bench, count, mark, queens, solve
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force
from cp_queens.questions.count import splitting
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.portable import portable

SETTINGS = """
from cp_queens import Constraint
LIMIT = 3
class Small(Constraint):
    def holds(self, values):
        return values[0] <= LIMIT
class Decomposed(Small):
    def decompose(self):
        return [self.terms[0] <= LIMIT]
def late(value):
    import changed_settings
    return value <= changed_settings.LIMIT
"""
RULES = {
    "predicate": lambda settings, x: Predicate(lambda v: v <= settings.LIMIT, [x]),
    "holds": lambda settings, x: settings.Small([x]),
    "decompose": lambda settings, x: settings.Decomposed([x]),
    "import": lambda settings, x: Predicate(settings.late, [x]),
}


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """A module whose file says 3, and whose attribute the script has set to 8."""
    (tmp_path / "changed_settings.py").write_text(SETTINGS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(splitting, "SOLO_SECONDS", 0)
    module = importlib.import_module("changed_settings")
    module.LIMIT = 8
    yield module
    del sys.modules["changed_settings"]


def pair(rule, settings):
    """It has 9 * 2 solutions."""
    model = Model()
    x, _ = model.int_var("x", range(10)), model.bool_var("free")
    return model.given(RULES[rule](settings, x))


@pytest.mark.parametrize("rule", RULES)
def test_the_portfolio_proves_the_true_optimum(settings, rule):
    (model := pair(rule, settings)).maximize(model["x"])
    result = solve(model, solver="auto:eager=true")
    assert (result.status, result.objective, result.bound) == ("optimal", 8, 8)


def test_twelve_queens_on_two_workers(settings):
    model = queens(12)
    assert count(model.given(RULES["predicate"](settings, model["q"][0])), solver="sat", workers=2).count == 11729


@pytest.mark.parametrize(("solver", "over"), [("sat", None), ("backtrack", None), ("compiled", "x")])
def test_a_count_with_workers_and_its_checkpoint(settings, solver, over, tmp_path):
    model, options = pair("holds", settings), {"over": over, "checkpoint": tmp_path / "count.db"}
    result = count(model, solver=solver, workers=2, **options)
    assert result.count == count(model, **options).count == (9 if over else 18)
    assert ("workers" in result.stats) == (solver == "backtrack")


def test_an_executor_gets_data_or_nothing(settings):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert count(pair("import", settings), solver="sat", executor=executor).count == 18
        with pytest.warns(UserWarning, match="this process only"):
            assert count(pair("import", settings), solver="backtrack", executor=executor).count == 18


@pytest.mark.parametrize("rule", ["holds", "import"])
def test_a_benchmark_counts_right_and_reuses_no_stale_run(settings, rule, tmp_path):
    def counts():
        runs = bench(1, models=build, solvers=["sat", "backtrack"], repeats=1, output=tmp_path / "out")
        return [run["count"] for run in runs]

    def build(n):
        return pair(rule, settings)

    assert counts() == [18, 18]
    settings.LIMIT = 5
    assert counts() == [12, 12]


def test_each_instance_of_a_benchmark_keeps_the_state_that_its_build_set(settings):
    def build(n, limit):
        settings.LIMIT = limit
        return pair("holds", settings)

    runs = bench(1, models=build, params={"limit": [2, 6]}, solvers="backtrack", repeats=2)
    assert [run["count"] for run in runs] == [6, 6, 14, 14]


def test_code_that_is_too_large_for_a_table_stays_in_this_process(settings):
    model = queens(8)
    model.add(Predicate(lambda *q: settings.late(q[0] + q[1]), model["q"]))
    expected = count(model, solver="backtrack").count
    assert portable(model, model, Deadline()).data is None
    assert count(model, solver="compiled", over="q", workers=2).count == expected > 0


def test_the_state_of_a_library_and_a_lock_need_not_travel():
    model, lock = Model(), threading.Lock()
    x = model.int_var("x", range(10))
    model.add(Predicate(lambda v: not lock.locked() and v <= decimal.getcontext().prec, [x]))
    model.maximize(x)
    with decimal.localcontext(prec=4):
        assert solve(model, solver="auto:eager=true").objective == 4


class Named(AllDifferent):
    pass


class Always(Constraint):
    def holds(self, values):
        return True

    def decompose(self):
        return []


def as_data(model):
    packed = portable(model, model, Deadline()).data
    assert not any(word in packed for word in (b"Predicate", b"cloudpickle", __name__.encode()))
    return pickle.loads(packed)


def judged(model):
    return [(each.flat, model.objective_in(each)) for each in brute_force(model)]


def test_undefined_terms_soft_constraints_and_subclasses_keep_their_meaning():
    model = Model()
    x, y = model.int_vars("x", 2, range(-1, 3))
    model.add(Named([x, y]), ~Always([x // y]) | Predicate(lambda a, b: a != b, [y // x, Always([x % y])]))
    model.add(Predicate(lambda v: v > 0, [x]), weight=2, name="positive")
    assert judged(as_data(model)) == judged(model) != []


def test_random_models_keep_their_solutions_and_objectives():
    cases = (case for case in random_models(3) if case.small and "Predicate" in case.source)
    for case in islice(cases, 25):
        model = case.build()
        assert judged(as_data(model)) == judged(model), case.source


def test_no_documented_dask_command_is_open_to_other_machines():
    page = Path(__file__).parents[2].joinpath("docs", "scaling.md").read_text(encoding="utf-8")
    commands = [line for line in page.splitlines() if line.startswith("dask ")]
    assert all("--dashboard-address 127.0.0.1" in line for line in commands)
    assert [("--host 127.0.0.1" in line, "tls" in line) for line in commands] == 2 * [(True, False)] + 2 * [
        (False, True)
    ]


def test_a_reference_means_the_same_in_the_process_that_marks(settings, tmp_path):
    (folder := tmp_path / "class").mkdir()
    start = "from cp_queens import *\ndef build():\n m = Model(); x = m.int_var('x', range(10)); m.bool_var('free')\n"
    (folder / "lax.py").write_text(start + " return m.given(x <= 3)")
    settings.LIMIT = 2
    (row,) = mark(folder, pair("holds", settings), confined=False)
    assert row.verdict == "under-constrained" and "Small([x])" in row.detail
