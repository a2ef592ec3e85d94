"""A user's subclass of one of our solvers behaves as its parent, but its own methods are never passed over."""

import pickle

import pytest

from cp_queens import (
    CpSat,
    InputError,
    Sat,
    bench,
    certify,
    count,
    explain,
    export,
    load_model,
    queens,
    solve,
    trace,
    translate,
)
from cp_queens.solvers.registry import SOLVERS, as_solver


class MyCpSat(CpSat):
    pass


class MySat(Sat):
    pass


def test_bench_sees_the_threads_of_a_subclass():
    assert as_solver(MyCpSat(num_workers=4)).threads == 4
    with pytest.raises(InputError, match="one thread"):
        bench([4], solvers=[MyCpSat(num_workers=4)])


def test_a_subclass_of_sat_exports_and_certifies(tmp_path):
    mine = pickle.loads(pickle.dumps(as_solver(MySat(amo="ladder"))))
    assert export(queens(5), to="dimacs", solver=mine) == export(queens(5), to="dimacs", solver="sat:amo=ladder")
    assert certify(queens(5), solver=mine, output=tmp_path / "proof").count == 10


@pytest.mark.parametrize("name", SOLVERS)
def test_a_subclass_declares_what_its_parent_does(name):
    parent, mine = SOLVERS[name](), as_solver(type("Mine", (SOLVERS[name],), {}))
    for attribute in ("label", "options", "threads", "complete", "translation", "delegates", "needs_tables"):
        assert getattr(mine, attribute) == getattr(parent, attribute)
    for method in ("solve", "count", "improve", "project", "cubes", "count_cubes", "for_counting", "incremental"):
        assert mine.defines(method) == parent.defines(method)


@pytest.mark.parametrize("name", ["sat", "backtrack"])
def test_a_subclass_is_traced_and_translated_as_its_parent(name):
    mine = as_solver(type("Mine", (SOLVERS[name],), {}))
    assert len(trace(queens(4), solvers=[mine]).runs[0].steps) == len(trace(queens(4), solvers=[name]).runs[0].steps)
    assert str(translate(queens(4), solvers=[mine])) == str(translate(queens(4), solvers=[name]))


@pytest.mark.parametrize("name", ["sat", "cpsat", "backtrack", "compiled", "auto", "cdcl"])
def test_no_question_passes_over_its_own_solutions(name):
    calls = []

    class Mine(SOLVERS[name]):
        def solutions(self, model, deadline):
            calls.append(model)
            return SOLVERS["backtrack"]().solutions(model, deadline)

    for ask, answer in [
        (lambda: count(queens(5), solver=Mine).count, 10),
        (lambda: count(queens(5), solver=Mine, unique=True).count, 2),
        (lambda: count(queens(5), solver=Mine, over="q[0]").count, 5),
        (lambda: solve(queens(5), solver=Mine).status, "solved"),
        (lambda: solve(queens(5), solver=Mine, seed=1).status, "solved"),
        (lambda: solve(load_model("golomb", 3), solver=Mine).objective, 3),
        (lambda: explain(queens(3), solver=Mine).complete, True),
    ]:
        calls.clear()
        assert ask() == answer and calls
    with pytest.raises(InputError, match="its own search"):
        trace(queens(4), solvers=[Mine()])
