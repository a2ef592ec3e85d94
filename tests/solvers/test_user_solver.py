from types import SimpleNamespace

import pytest

from cp_queens import (
    LimitError,
    Model,
    Predicate,
    SolverError,
    check,
    compare,
    count,
    explain,
    load_model,
    queens,
    solutions,
    solve,
)


def yielding(*answers, complete=True):
    return SimpleNamespace(name="mine", complete=complete, solutions=lambda model, deadline: answers)


@pytest.mark.parametrize("time_limit", [None, 1000])
def test_an_incomplete_solver_proves_nothing(time_limit):
    nothing = {"solver": yielding(complete=False), "time_limit": time_limit}
    for seed in (None, 1):
        result = solve(queens(8), seed=seed, **nothing)
        assert (result.status, result.complete) == ("unknown", False)
    with pytest.raises(TimeoutError, match="not a complete solver"):
        list(solutions(queens(8), **nothing))
    for question in (count, explain):
        with pytest.raises(LimitError):
            question(queens(8), **nothing)


def test_an_incomplete_solver_cannot_confirm_that_a_file_has_every_solution():
    model = load_model("toroidal", 5)
    assert check("[0, 2, 4, 1, 3]", model, all=True, solver=yielding(complete=False)).ok is None


def test_what_an_incomplete_solver_finds_is_kept():
    one = yielding([1, 3, 0, 2], complete=False)
    assert solve(queens(4), solver=one).status == solve(queens(4), solver=one, seed=0).status == "solved"
    best = solve(load_model("golomb", 3), solver=yielding([0, 1, 4], complete=False))
    assert (best.status, best.objective, best.complete) == ("solved", 4, False)
    report = compare(queens(4), solvers=[one, "backtrack"])
    assert (report.agree, [(run.count, run.complete) for run in report.runs]) == (None, [(1, False), (2, True)])


def test_a_solver_file_can_say_that_it_is_incomplete(cli, tmp_path):
    (tmp_path / "lazy.py").write_text("complete = False\ndef solutions(model, deadline):\n    return []")
    for every in ([], ["--all"]):
        outcome = cli("solve", 8, "--solver", tmp_path / "lazy.py", "--json", *every)
        assert (outcome.code, outcome.json["status"]) == (3, "unknown")


def test_a_dict_may_name_arrays_or_single_variables():
    model = Model()
    q, grid, x = model.int_vars("q", 2, range(4)), model.int_vars("g", (1, 2), range(4)), model.int_var("x", range(4))
    by_variable = dict(zip(model.variables, [0, 1, 2, 3, 1]))
    for answer in (
        by_variable,
        {variable.name: value for variable, value in by_variable.items()},
        {"q": [0, 1], "g": [[2, 3]], "x": 1},
        {"q[0]": 0, q[1]: 1, "g": [[2, 3]], x: 1},
    ):
        assert solve(model, solver=yielding(answer)).solution.flat == (0, 1, 2, 3, 1)
    with pytest.raises(SolverError, match="does not assign every variable"):
        solve(model, solver=yielding({"q": [0, 1], grid[0, 0].name: 2, "x": 1}))


@pytest.mark.parametrize("solver", ["cpsat", "sat"])
def test_a_table_that_is_too_large_is_not_sent_to_another_solver_that_needs_it(solver):
    model = queens(12)
    with pytest.raises(LimitError, match=r"decompose\(\)") as refused:
        solve(model.given(Predicate(max, model["q"])), solver=solver)
    assert str(refused.value).endswith("Try backtrack, compiled, local (for one solution)")


@pytest.mark.parametrize("answer", [None, False, 2.5, "92", -1])
def test_a_count_that_is_no_whole_number_is_refused(answer):
    solver = SimpleNamespace(name="mine", solutions=lambda model, deadline: [], count=lambda model, deadline: answer)
    with pytest.raises(SolverError, match="must be a whole number"):
        count(queens(4), solver=solver)
