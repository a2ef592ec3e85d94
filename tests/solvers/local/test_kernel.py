"""The compiled form of local search."""

import pytest

from cp_queens import AllDifferent, Model, queens, solve


@pytest.mark.parametrize("n", [1, 4, 5, 6, 7, 20, 100, 20_000])
def test_queens(n):
    results = [solve(queens(n), solver="local", seed=seed) for seed in range(5)]
    assert {(result.status, result.stats["engine"]) for result in results} == {("solved", "kernel")}


def latin_square():
    model = Model()
    grid = model.int_vars("x", (6, 6), range(7))
    model.add(AllDifferent(line) for line in [*grid, *grid.T, [*grid.diagonal(), 3]])
    return model


def test_with_domains_and_without_a_permutation():
    model = queens(500)
    model.add(~model.board.at(row, column) for row in range(5) for column in range(0, 500, 2))
    model.add(model.board.at(499 - i, 3 * i) for i in range(20))
    assert solve(model, solver="local").status == "solved"
    assert solve(latin_square(), solver="local").status == "solved"


def test_it_gives_up_after_its_steps():
    assert solve(queens(3), solver="local:steps=1000").status == "unknown"


@pytest.mark.parametrize("model", [queens(30), latin_square()])
def test_it_starts_from_the_hint(model):
    known = solve(model, solver="local", seed=5).solution
    assert solve(model, solver="local").solution != known
    assert solve(model, solver="local", hint=known).solution == known


def test_a_wrong_hint_is_repaired():
    model = queens(30)
    model.add(model["q"][7] > 20)
    assert solve(model, solver="local", hint={"q": [None, 29, *[0] * 28]}).status == "solved"


def test_numbers_that_are_too_large_go_to_the_general_search():
    model = Model()
    x = model.int_vars("x", 3, range(3))
    model.add(AllDifferent(x), AllDifferent([x[0] * 2**50, x[1] + 1]))
    result = solve(model, solver="local")
    assert (result.status, result.stats["engine"]) == ("solved", "general")
