"""What is particular to each solver."""

import random

import pytest

from cp_queens import (
    AllDifferent,
    Cumulative,
    Element,
    InputError,
    LexLessEq,
    LimitError,
    Model,
    NoOverlap,
    Sat,
    Sum,
    Table,
    count,
    queens,
    solutions,
    solve,
)
from cp_queens.modelling.oracle import brute_force


def blocked(n, squares):
    model = queens(n)
    model.add(~model.board.at(*square) for square in squares)
    return model


def test_the_ladder():
    stats = {
        rung: count(queens(8), solver=f"backtrack:inference={rung}").stats
        for rung in ("scan", "marks", "forward", "arc")
    }
    assert stats["scan"]["nodes"] == stats["marks"]["nodes"] == 2057
    assert stats["scan"]["backtracks"] == 2057 - 1 - 92
    assert stats["marks"]["nodes"] > stats["forward"]["nodes"] > stats["arc"]["nodes"]
    assert stats["scan"]["checks"] > stats["marks"]["checks"]


@pytest.mark.parametrize("solver", ["backtrack", "compiled:order=input", "sat:order=lex", "auto"])
def test_lexicographic_order(solver):
    boards = [solution["q"] for solution in solutions(queens(10), solver=solver)]
    assert boards == sorted(set(boards)) and len(boards) == 724


def test_sat_has_one_variable_for_each_open_square():
    assert [count(queens(n), solver="sat:amo=pairwise").stats["variables"] for n in (1, 2, 8)] == [1, 4, 64]
    assert count(blocked(8, [(0, 0), (3, 4)]), solver="sat").stats["variables"] == 62
    with_implied, without = (count(queens(8), solver=Sat(implied=flag)).stats["clauses"] for flag in (True, False))
    assert with_implied == without + 8


@pytest.mark.parametrize("solver", ["sat", "cpsat", "cpsat:num_workers=4"])
def test_enumeration_that_splits_loses_and_repeats_nothing(solver):
    boards = [solution["q"] for solution in solutions(queens(11), solver=solver)]
    assert len(boards) == len(set(boards)) == 2680


def test_cpsats_own_limits_do_not_look_like_answers():
    assert not count(queens(10), solver="cpsat:max_number_of_conflicts=5").complete
    with pytest.raises(InputError, match="cannot be set"):
        count(queens(8), solver="cpsat:keep_all_feasible_solutions_in_presolve=false")


@pytest.mark.parametrize("solver", ["sat", "cpsat", "auto"])
def test_wide_domains(solver):
    model = Model()
    x, y = model.int_var("x", range(10**6)), model.int_var("y", range(2, 10**6))
    model.add(x * y == 1009 * 1013, x <= y, x > 1)
    assert [solution.flat for solution in solutions(model, solver=solver)] == [(1009, 1013)]


@pytest.mark.parametrize("solver", ["sat", "sat:amo=pairwise", "cpsat", "backtrack", "compiled"])
def test_too_large_names_the_limit_and_another_solver(solver):
    with pytest.raises(LimitError, match=r"limit.*Try.*local"):
        solve(queens(400 if "amo" in solver else 5000), solver=solver)


@pytest.mark.parametrize("solver", ["sat:order=lex", "auto"])
def test_a_huge_domain_is_listed_lazily_and_in_order(solver):
    model = Model()
    model.add(model.int_var("x", range(10**9)) % 3 == 1)
    assert [solution["x"] for solution in solutions(model, solver=solver, limit=300)] == list(range(1, 900, 3))


@pytest.mark.parametrize("solver", ["sat", "cpsat"])
def test_a_wide_variable_is_split_in_stretches(solver):
    model = Model()
    model.add(model.int_var("x", range(2500)) != 7)
    assert sorted(solution["x"] for solution in solutions(model, solver=solver)) == [*range(7), *range(8, 2500)]


def tables_and_clauses(seed):
    chance, model = random.Random(seed), Model()
    xs = [
        model.int_var(f"x{i}", chance.sample(range(-3, 6), chance.randint(2, 3))) for i in range(chance.randint(3, 6))
    ]
    for _ in range(chance.randint(1, 2)):
        table = Table(xs, [[chance.choice(x.domain) for x in xs] for _ in range(30)])
        model.add(~table if chance.random() < 0.7 else table)
    model.add(chance.choice([~LexLessEq(xs[:3], xs[-3:]), LexLessEq(xs[:3], xs[-3:]), Sum(xs) > 2]))
    return model


@pytest.mark.parametrize("seed", [60, 105, 177, 444, 877, 929])
@pytest.mark.filterwarnings("ignore:with cp_model_presolve")
def test_cpsat_keeps_the_solutions_that_its_presolve_would_lose(seed):
    model = tables_and_clauses(seed)
    assert set(solutions(model, solver="cpsat:cp_model_presolve=true")) == set(brute_force(model))
    for solution in brute_force(model):  # each is the one optimum of some objective
        model.maximize(Sum(x == value for x, value in zip(model.variables, solution.flat)))
        assert solve(model, solver="cpsat").solution == solution


def test_cpsat_does_not_step_through_a_wide_helper():
    model = Model()
    x, b = model.int_var("x", [1, 4]), model.bool_var("b")
    y, z, w = model.int_var("y", [-2, 0, 4, 5]), model.int_var("z", [-2, 2, 4, 5]), model.int_var("w", [-3, 1, 4, 5])
    wide = (b + 7 * w + 100003 * x - 13 * z + 100003 * y) // y
    model.add((100003 * x + 2 * b - 13 * y) // w > -133338, ~AllDifferent([Element([x, b, y, z, w], y), wide, x]))
    assert set(solutions(model, solver="cpsat")) == set(brute_force(model))


@pytest.mark.parametrize("relation", [lambda x, b: x > b, lambda x, b: x < b, lambda x, b: x > 2 * b])
def test_cpsat_takes_a_duration_that_only_our_bounds_show_not_to_be_negative(relation):
    model = Model()
    x, b, start = model.int_var("x", [2, 3]), model.bool_var("b"), model.int_vars("start", 2, range(3))
    amount = relation(x, b) - 1
    model.add(NoOverlap(start, [2, amount]), Cumulative(start, [1, amount + 1], [amount, 1], amount + 1))
    assert set(solutions(model, solver="cpsat")) == set(brute_force(model))
