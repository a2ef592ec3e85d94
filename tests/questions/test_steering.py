"""Hints, `on_solution`, bounds, histories and `branch`."""

import pytest

from cp_queens import ModelError, export, load_model, queens, solutions, solve

SOLVERS = ["cpsat", "sat", "backtrack", "auto"]
BOARD = (5, 2, 0, 7, 3, 1, 6, 4)


def stop(solution):
    raise KeyboardInterrupt


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_hint_is_tried_first_and_never_changes_the_answer(solver):
    model = queens(8)
    for hint in ({"q": BOARD}, model.solution(BOARD), {f"q[{i}]": v for i, v in enumerate(BOARD)}):
        assert solve(model, solver=solver, hint=hint).solution["q"] == BOARD
    assert solve(model, solver=solver, hint={model["q"][0]: 3}).solution["q"][0] == 3
    assert solve(model, solver=solver, hint={"q": [0, 0, 99, None, 0, 0, 0, 0]}).status == "solved"
    assert solve(load_model("golomb", 4), solver=solver, hint={"mark": [0, 1, 3, 16]}).objective == 6


@pytest.mark.parametrize("hint", [{"r": 1}, {"q": [1, 2]}, {"q[0]": 1.5}, [1, 2], {queens(8)["q"][0]: 1}])
def test_a_hint_that_is_not_understood_is_refused(hint):
    with pytest.raises(ModelError):
        solve(queens(8), hint=hint)


@pytest.mark.parametrize("solver", SOLVERS)
def test_each_improvement_is_reported(solver):
    model, seen = queens(6), []
    model.maximize(objective := 3 * model["q"][0] - model["q"][1])
    result = solve(model, solver=solver, on_solution=seen.append)
    seconds, values = zip(*result.history)
    assert list(values) == [each[objective] for each in seen] == sorted(set(values))
    assert list(seconds) == sorted(seconds) and result.bound == result.objective == values[-1] == 10


@pytest.mark.parametrize("solver", ["cpsat", "sat", "backtrack"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_run_that_is_cut_short_has_a_true_bound(solver, sign):
    model = load_model("golomb", 7)
    (model.minimize if sign > 0 else model.maximize)(sign * model.objective + 100)
    with pytest.raises(KeyboardInterrupt) as caught:
        solve(model, solver=solver, on_solution=stop)
    result = caught.value.result
    assert sign * (result.bound - 100) <= 25 <= sign * (result.objective - 100) and result.status == "solved"


def test_an_improvement_is_reported_before_the_search_goes_on():
    with pytest.raises(KeyboardInterrupt) as caught:
        solve(load_model("jobshop"), solver="sat", on_solution=stop)
    assert caught.value.result.bound < solve(load_model("jobshop"), solver="sat").objective


def test_without_an_objective_there_is_no_bound():
    seen = []
    result = solve(queens(4), on_solution=seen.append)
    assert (result.bound, result.history, seen) == (None, (), [result.solution])


def test_branch_steers_and_keeps_the_solutions():
    model = queens(6)
    model.branch(model["q"][:3], values="descending")
    model.branch(model["q"][3:], order="smallest", values="split")
    assert set(solutions(model, solver="cpsat")) == set(solutions(queens(6)))
    assert solve(model, solver="cpsat:search_branching=fixed_search").solution["q"][0] == 4
    assert "int_search([q[0], q[1], q[2]], input_order, indomain_max)" in export(model, to="minizinc")
    for variables, options in ((model["q"] + 1, {}), (model["q"], {"order": "random"}), (queens(4)["q"], {})):
        with pytest.raises(ModelError):
            model.branch(variables, **options)
