"""What `mip`, `asp` and `smt` answer. `test_meaning.py` has the cases that all solvers share."""

import itertools
import random
import sys

import pytest

from cp_queens import (
    AllDifferent,
    Circuit,
    Cumulative,
    Element,
    InputError,
    LimitError,
    Max,
    Min,
    Model,
    NoOverlap,
    NValues,
    Regular,
    Table,
    count,
    load_model,
    queens,
    solutions,
    solve,
)
from cp_queens.harness.verify.random_models import random_model, tiny_model
from cp_queens.modelling.oracle import brute_force
from cp_queens.solvers.asp import rules
from cp_queens.solvers.driver import terms, writer

SOLVERS = ["mip", "asp", "smt"]
CONFIGURATIONS = [*SOLVERS, "mip:engine=scip", "asp:strategy=usc"]


def assert_exact(model, solver):
    """All solutions if they are few, and the optimum."""
    expected = list(brute_force(model))
    if len(expected) <= 40:
        found = [each.flat for each in solutions(model, solver=solver, optimal=False)]
        assert sorted(found) == [each.flat for each in expected]
    result = solve(model, solver=solver)
    assert result.complete and bool(result) == bool(expected)
    if expected and model.objective is not None:
        assert result.objective == model.objective_in(min(expected, key=lambda each: each[model.cost]))


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("held", ["as it suits", "as numbers"])
def test_random_models(solver, held, monkeypatch):
    if held == "as numbers":  # small models then take the ways that are meant for wide domains
        monkeypatch.setattr(terms, "MAX_VALUES", 1)
        monkeypatch.setattr(rules, "MAX_ORDER", 4)
    chance = random.Random(held)
    for kind in [random_model, tiny_model] * 12:
        assert_exact(kind(chance).build(), solver)


GLOBALS = {
    "circuit": lambda x: [Circuit(x)],
    "circuit of sums": lambda x: [Circuit([x[0] + x[1], x[2], x[3] - 1, x[1]])],
    "tasks": lambda x: [Cumulative([x[0], x[1] + 1, x[2], x[3] - 1], [2, 3, 2, 2], [2, 1, 2, 3], 3)],
    "machine": lambda x: [NoOverlap(x, [1, 2, 1, 1])],
    "automaton": lambda x: [Regular(x, [(0, 1, 0), (0, 1, 1), (0, 2, 1), (1, 3, 0), (1, 0, 1)], 0, [1])],
    "differences": lambda x: [AllDifferent(x), AllDifferent(x[1:] - x[:-1])],
    "one may repeat": lambda x: [AllDifferent(x, except_=0), x.sum() == 3],
    "table": lambda x: [Table([x[0], x[1] + x[2], x[3]], [(0, 1, 2), (3, 6, 3), (1, 9, 1), (0, 5, 0)])],
}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", GLOBALS)
def test_global_constraints_and_objectives(solver, name):
    model = Model()
    x = model.int_vars("x", 4, range(4))
    model.add(GLOBALS[name](x))
    model.minimize(2 * Max(x[0] + 1, x[1]) - Min(x[2], x[3] + 2) - Element([5, 0, 5, 2], x[3]))
    assert_exact(model, solver)


@pytest.mark.parametrize("solver", CONFIGURATIONS)
def test_the_optimum_with_its_history(solver):
    for name in ("jobshop", "knapsack", "tsp", "rcpsp", "colouring"):
        model, seen = load_model(name), []
        result = solve(model, solver=solver, on_solution=seen.append)
        assert result.status == "optimal" and result.bound == result.objective == solve(model).objective
        values = [value for _, value in result.history]
        assert values == sorted(set(values), reverse=not model.maximizing) == [each[model.objective] for each in seen]


@pytest.mark.parametrize("solver", CONFIGURATIONS)
def test_a_hint_is_tried_first_and_never_changes_the_answer(solver):
    board = (4, 2, 0, 6, 1, 7, 5, 3)
    assert solve(queens(8), solver=solver, hint={"q": board}).solution["q"] == board
    assert solve(queens(8), solver=solver, hint={"q[0]": 7}, seed=1).solution["q"][0] == 7
    assert solve(queens(8), solver=solver, hint={"q": [0] * 8})
    result = solve(load_model("knapsack"), solver=solver, hint={"take": [1, 0, 0, 0, 0, 0]})
    assert (result.history[0][1], result.objective) == (4, 24)


@pytest.mark.parametrize("solver", SOLVERS)
def test_seeds(solver):
    boards = [solve(queens(7), solver=solver, seed=seed).solution for seed in range(8)]
    assert len(set(boards)) > 3 and solve(queens(7), solver=solver, seed=5).solution == boards[5]


@pytest.mark.parametrize("solver", SOLVERS)
def test_projection_does_not_walk_through_hidden_variables(solver):
    model = Model()
    model.bool_vars("noise", 60)
    model.add(AllDifferent(model.int_vars("q", 3, range(3))))
    assert sorted(s["q"] for s in solutions(model, solver=solver, over=["q"])) == [*itertools.permutations(range(3))]
    assert [count(model, solver=solver, over=over).count for over in (["q[:1]"], [])] == [3, 1]


def test_workers():
    assert count(queens(7), solver="asp", workers=2).count == 40


@pytest.mark.parametrize("solver", SOLVERS)
def test_wide_domains_with_steps_and_holes(solver):
    model = Model()
    x, y = model.int_var("x", range(-30_000, 30_000, 7)), model.int_var("y", range(20_000))
    model.add(y != 19_993, y > 19_980, x + y == 1000)
    expected = [(1000 - y, y) for y in range(19_999, 19_980, -1) if (31_000 - y) % 7 == 0 and y != 19_993]
    assert sorted(each.flat for each in solutions(model, solver=solver)) == expected
    assert solve(model, solver=solver, hint={"y": expected[1][1]}).solution.flat == expected[1]


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_long_chain_needs_no_deep_recursion(solver):
    model = Model()
    b = model.bool_vars("b", 3)
    chain = b[0]
    for i in range(600):
        chain = ~(chain & b[1 + i % 2])
    model.add(chain)
    assert_exact(model, solver)


def large(weight):
    model = Model()
    x, y = model.int_var("x", range(4)), model.int_var("y", range(4))
    model.add(weight * x + (weight + 1) * y == 3 * weight + 1)
    return model


@pytest.mark.parametrize(
    ("solver", "safe", "unsafe"), [("mip", 300_000, 10**7), ("asp", 10**8, 2**30), ("smt", 10**40, 0)]
)
def test_large_numbers_are_right_or_refused(solver, safe, unsafe):
    assert [each.flat for each in solutions(large(safe), solver=solver)] == [(2, 1)]
    if unsafe:
        with pytest.raises(LimitError, match=r"(floating point|32 bits).*limit.*Try"):
            solve(large(unsafe), solver=f"{solver}:simplify=false")
        assert solve(large(unsafe), solver=solver).solution.flat == (2, 1)  # simplifying solves it


def test_an_unsafe_big_m_is_refused():
    model = Model()
    model.add(NoOverlap(model.int_vars("start", 2, range(-900_000, 900_000)), [1, 1]))
    with pytest.raises(LimitError, match="big M would be 1,800,000"):
        solve(model, solver="mip")


@pytest.mark.parametrize("solver", SOLVERS)
def test_too_large(solver, monkeypatch):
    with pytest.raises(LimitError, match="limit"):
        solve(queens(5000), solver=solver)
    monkeypatch.setattr(writer, "MAX_SIZE", 100)
    with pytest.raises(LimitError, match="limit of 100 terms"):
        solve(queens(8), solver=solver)


@pytest.mark.parametrize(("solver", "library"), [("asp", "clingo"), ("smt", "z3")])
def test_a_missing_extra(solver, library, monkeypatch, cli):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(InputError, match=rf"pip install '\.\[{solver}\]'"):
        solve(queens(4), solver=solver)
    assert f"\n{solver}: " in cli("solvers").out
    assert cli("translate", 4, "--solver", solver).code == 0


def test_smt_puts_off_a_hard_target_and_still_proves_the_optimum(monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.bisection.FIRST_BUDGET", 1)
    monkeypatch.setattr("cp_queens.solvers.smt.solver.BUDGET_FACTOR", 1)
    result = solve(load_model("peaceable", 5), solver="smt")
    assert (result.objective, result.complete) == (4, True)
    assert count(queens(8), solver="smt").count == 92


def test_a_model_on_which_the_presolve_of_highs_loses_solutions():
    model = Model()
    model.bool_var("a")
    x, y, z = model.int_var("x", [-5, -3, -2]), model.int_var("y", [-3, -2]), model.int_var("z", [-2])
    model.bool_var("b")
    u, v = model.int_var("u", [-6, -2]), model.int_var("v", [-2])
    model.bool_var("c")
    model.add(Min([v, x]).isin([-3, -4, -3]), NoOverlap([u // x, v], [0 // z, y + 5]), u == -6)
    assert sorted(each.flat for each in solutions(model, solver="mip")) == sorted(
        each.flat for each in brute_force(model)
    )


def test_a_model_on_which_the_preprocessing_of_clingo_loses_solutions():
    model = Model()
    x, y, z = model.int_var("x", [-6, -3, 5]), model.int_var("y", [-7, 5]), model.int_var("z", [-6, -5, 5])
    model.add(~(~(model.int_var("five", [5]) != 5) ^ (x < 2)), NValues([y, z]) + 5 % y + x > -4)
    assert sorted(each.flat for each in solutions(model, solver="asp")) == sorted(
        each.flat for each in brute_force(model)
    )


def test_a_model_on_which_rounding_makes_highs_lose_a_solution():
    model = Model()
    a, b, c = model.int_var("a", [-3, 0]), model.int_var("b", [-4, -3]), model.int_var("c", [0, 1])
    wide = model.int_var("wide", range(-70000, -50833))
    model.add(wide - (-100 * a + b + c) == -51219)
    expected = [(*row, -51219 - 100 * row[0] + row[1] + row[2]) for row in itertools.product([-3, 0], [-4, -3], [0, 1])]
    assert sorted(each.flat for each in solutions(model, solver="mip")) == expected


def test_an_error_in_the_presolve_of_highs_costs_no_answer():
    model = Model()
    x, y, z = model.int_var("x", [3, 4]), model.int_var("y", [-7, -4, -3, 3]), model.int_var("z", [4])
    model.add(model.int_var("wide", range(19770)) - (64 * x + y + z) == 18759)
    assert count(model, solver="mip").count == 8
