"""The general engine's search, and the sizes that it takes."""

import functools
import itertools
import random

import pytest

from cp_queens import (
    AllDifferent,
    Circuit,
    Compiled,
    Element,
    Min,
    Model,
    NoOverlap,
    Sum,
    count,
    load_model,
    queens,
    solutions,
    solve,
)
from cp_queens.modelling.oracle import brute_force
from cp_queens.solvers.compiled import pairs, run

OPTIONS = [
    "compiled",
    "compiled:pairs=false",
    "compiled:order=input",
    "compiled:order=smallest,values=descending",
    "compiled:order=lowest,values=split",
    "compiled:order=dom_wdeg",
    "compiled:order=dom_wdeg,restarts=false",
]


@pytest.fixture
def short_slices(monkeypatch):
    monkeypatch.setattr(run, "WORK_PER_SLICE", 50)
    monkeypatch.setattr(run, "SHORTEST_RUN", 1)
    monkeypatch.setattr(pairs, "STEPS_PER_SLICE", 2)


def random_model(seed):
    """With an even seed, every constraint is between two variables."""
    chance, model = random.Random(seed), Model()
    x, y = model.int_vars("x", 2, range(4)), model.int_vars("y", 3, [-1, 0, 2])
    variables = list(model.variables)
    for _ in range(4):
        a, b, c = chance.sample(variables, 3)
        model.add(chance.choice([a != b, abs(a - b) != 2, a <= b + 1]) if seed % 2 == 0 else a + b != 2 * c)
    model.add(AllDifferent([x[0], x[0] + 1, x[1], y[0] + chance.randint(0, 2)]))
    if seed % 3 == 1:
        model.branch([y[2], x[1]], order="lowest", values="descending")
    return model


@pytest.mark.parametrize("solver", OPTIONS)
def test_projection_cubes_and_optimum(solver, short_slices):
    for seed in range(12):
        model = random_model(seed)
        expected = list(brute_force(model))
        assert sorted(s.flat for s in solutions(model, solver=solver)) == sorted(s.flat for s in expected)
        assert count(model, solver=solver, workers=2).count == len(expected)
        assert sorted(s["y"] for s in solutions(model, solver=solver, over=["y"])) == sorted({s["y"] for s in expected})
        assert bool(solve(model, solver=solver, seed=seed)) == bool(expected)
        model.maximize(Sum(x * (i % 3 - 1) for i, x in enumerate(model.variables)) + model["x"][0] * model["y"][1])
        result = solve(model, solver=solver, hint={"x": [seed % 4, 1]})
        assert result.objective == result.bound == max((s[model.objective] for s in expected), default=None)


@pytest.mark.parametrize("solver", ["compiled", "compiled:pairs=false", "compiled:order=dom_wdeg"])
def test_restarts_prove_and_find(solver, short_slices):
    assert solve(load_model("langford", 6), solver=solver).status == "unsatisfiable"
    result = solve(load_model("golomb", 6), solver=solver)
    assert result.objective == 17 and result.stats["restarts"] > 0
    assert solve(load_model("golomb", 6), solver="compiled:restarts=false").stats["restarts"] == 0


def test_the_solvers_own_options_win_over_the_phases():
    model = Model()
    x = model.int_vars("x", 3, range(3))
    model.add(AllDifferent(x))
    model.branch([x[2], x[0]], values="descending")
    assert solve(model, solver="compiled").solution["x"] == (1, 0, 2)
    assert solve(model, solver=Compiled(values="input")).solution["x"] == (1, 2, 0)
    assert [s["x"] for s in solutions(model, solver=Compiled(order="input"))] == list(itertools.permutations(range(3)))


def test_a_hint_is_tried_first_and_a_wrong_one_does_no_harm():
    assert solve(queens(6), solver="compiled", hint={"q": [3, 0, 4, 1, 5, 2]}).solution["q"] == (3, 0, 4, 1, 5, 2)
    assert solve(queens(6), solver="compiled", hint={"q": [0] * 6}).status == "solved"


@pytest.mark.parametrize("solver", ["compiled", "compiled:pairs=false"])
def test_seeds(solver):
    boards = [solve(queens(10), solver=solver, seed=seed).solution["q"] for seed in (0, 0, 1, 2, 3)]
    assert boards[0] == boards[1] and len(set(boards)) > 2


@pytest.mark.parametrize("n", [8, 20])
def test_pairs_are_declared_and_can_be_switched_off(n):
    model = load_model("queens_pairwise", n)
    model.add(model["q"][row] == 2 * row + 1 for row in range(n // 2 - 2))
    on, off = (count(model, solver=Compiled(pairs=flag)) for flag in (True, False))
    assert on.count == off.count == count(model, solver="backtrack").count
    assert on.stats["pairs"] and not off.stats["pairs"]


def test_large_models_do_not_fall_back():
    chain = Model()
    bits = chain.int_vars("bit", 2000, range(2))
    chain.add(functools.reduce(lambda state, bit: Element([0, 1, 2, 0, 1, 2], 2 * state + bit), bits, 0) == 2)
    tour = Model()
    tour.add(Circuit(tour.int_vars("next", 150, range(150))))
    for model in queens(200), chain, tour:
        result = solve(model, solver="compiled")
        assert (result.status, result.stats["engine"]) == ("solved", "general")
    assert solve(chain, solver="compiled").stats["propagations"] < 20 * 2000


def test_wide_domains():
    model = Model()
    x, y = model.int_var("x", range(10**12)), model.int_var("y", range(7, 10**12, 1000))
    z = model.int_var("z", [-(10**9), 5, 10**9])
    model.add(x + y == 10**9 + 7, x % 3 == 1, y < 5000, z * 2 > x)
    assert sorted(s.flat for s in solutions(model, solver="compiled:values=split")) == [
        (10**9 - 3000, 3007, 10**9),
        (10**9, 7, 10**9),
    ]


def test_a_wide_objective_is_not_improved_one_step_at_a_time():
    model = Model()
    x, y = model.int_vars("x", 2, range(10**12))
    model.add(x + 2 * y <= 3 * 10**11 + 2)
    model.maximize(Min(x, y))
    result = solve(model, solver="compiled")
    assert (result.status, result.objective) == ("optimal", 10**11)


def test_a_propagation_that_takes_long_can_be_stopped():
    model = Model()
    x, y = model.int_vars("x", 2, range(10**15))
    model.add(x < y, y < x)
    assert solve(model, solver="compiled:simplify=false", time_limit=0.05).status == "unknown"


@pytest.mark.parametrize(
    "rule", [lambda x, y, z: x * y * z == 2**93, lambda x, y, z: 2**33 * x + y == z + 2**64, lambda x, y, z: x < y + z]
)
@pytest.mark.parametrize("large", [2**31, 2**63])
def test_large_numbers_never_overflow(rule, large):
    model = Model()
    model.add(rule(*model.int_vars("x", 3, [0, 1, large])))
    result = count(model, solver="compiled:pairs=false")
    assert result.count == len(list(brute_force(model)))
    assert result.stats["engine"] == "reference" or large < 2**60


def test_tasks_that_cannot_fit_are_refuted_without_search():
    model = Model()
    model.add(NoOverlap(model.int_vars("start", 12, range(33)), [3] * 12))
    result = solve(model, solver="compiled")
    assert (result.status, result.stats["nodes"]) == ("unsatisfiable", 0)


def test_a_run_that_is_cut_short_has_a_bound():
    result = solve(load_model("golomb", 14), solver="compiled", time_limit=0.3)
    assert 91 <= result.bound <= 127 and not result.complete
