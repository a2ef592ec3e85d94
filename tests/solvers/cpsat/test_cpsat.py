"""The faults of OR-Tools that the translation and the options must keep away."""

import warnings

import pytest

from cp_queens import Count, CpSat, Element, InputError, Model, compare, count, queens, solve


def test_an_optimum_that_presolve_misses():
    model = Model()
    x, y, b = model.int_var("x", [-5, -1]), model.int_var("y", [-5, -1, 7]), model.bool_var("b")
    model.add(x - b * b != y)
    model.maximize(-3 * y - 2 * b)
    assert (solve(model, solver="cpsat").objective, count(model, solver="cpsat", optimal=True).count) == (15, 1)


def test_a_model_on_which_presolve_aborts():
    model = Model()
    x, y, b = model.int_var("x", [-6, -1]), model.int_var("y", [-7, -5]), model.bool_var("b")
    model.add(Element([x, 1], b) >= 2 * y)
    model.maximize((y + b) // -2)
    assert solve(model, solver="cpsat").objective == 3


@pytest.mark.parametrize("name", ["instantiate_all_variables", "use_exact_lp_reason"])
def test_values_that_give_wrong_answers_are_refused(name):
    for value in ("false", "0"):
        with pytest.raises(InputError, match="wrong answers"):
            count(queens(4), solver=f"cpsat:{name}={value}")
    assert count(queens(4), solver=f"cpsat:{name}=true").count == 2


def test_presolve_warns_once_and_is_declared():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert compare(queens(4), solvers=[solver := CpSat(cp_model_presolve=True)]).agree
    assert sum("wrong answer" in str(each.message) for each in caught) == 1
    assert "presolve" in solver.shortcuts("solve", {}) and "presolve" not in CpSat().shortcuts("solve", {})


def test_options_are_keywords_too():
    assert CpSat(num_workers=1) == CpSat({"num_workers": 1}) != CpSat()


def test_counts_and_costs_share_one_literal_for_each_value():
    model = Model()
    x = model.int_vars("x", 3, range(4))
    model.add(Count(x, 1) == 1, Count(x, 1) + Count(x, 2) <= 2, (x[0] == 1) | (x[1] != 2))
    model.minimize(Element([5, 3, 4, 9], x[0]))
    result = solve(model, solver="cpsat")
    assert (result.objective, result.stats["variables"]) == (3, 3 + 3 * 4)
