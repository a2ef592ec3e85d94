"""`sample`, `estimate`, and `explain` and `effect` on models with too many solutions to list."""

import math
from collections import Counter

import pytest

from cp_queens import InputError, LimitError, Model, Sum, effect, estimate, explain, load_model, queens, sample
from cp_queens.modelling.oracle import brute_force
from cp_queens.questions.count import estimate as estimating
from cp_queens.questions.explain import usage
from cp_queens.solvers.auto.solver import Auto
from cp_queens.solvers.limits import LayerLimitError


def unequal_branches():
    """With `s == 0` there are 32 solutions, and with each other value of `s` there is one."""
    model = Model()
    s, x = model.int_var("s", range(6)), model.bool_vars("x", 5)
    model.add((s > 0).implies(x.sum() == 0))
    return model


def half_of(n):
    model = Model()
    x = model.bool_vars("x", n)
    model.add(x.sum() == n // 2)
    return model


def is_uniform(drawn, outcomes):
    """Pearson's test at the level of 0.1%, by the approximation of Wilson and Hilferty."""
    times, expected, freedom = Counter(drawn), len(drawn) / len(outcomes), len(outcomes) - 1
    statistic = sum((times[each] - expected) ** 2 / expected for each in outcomes)
    most = freedom * (1 - 2 / (9 * freedom) + 3.09 * math.sqrt(2 / (9 * freedom))) ** 3
    return times.keys() == outcomes and statistic < most


@pytest.mark.parametrize("solver", ["auto", "backtrack"])
@pytest.mark.parametrize("over", [None, ["s"], ["x"]])
def test_samples_are_uniform(over, solver):
    model = unequal_branches()
    outcomes = {each.project(over or ["s", "x"]).flat for each in brute_force(model)}
    assert is_uniform([each.flat for each in sample(model, 4000, seed=1, over=over, solver=solver)], outcomes)


def test_the_test_of_uniformity_notices_a_bias():
    assert not is_uniform([0] * 560 + [1] * 440, {0, 1})


def test_samples_are_independent_across_parts():
    model = Model()
    a, b = model.int_vars("a", 2, range(3)), model.int_vars("b", 2, range(2))
    model.add(a[0] < a[1], b[0] <= b[1])
    model.bool_var("free")
    assert is_uniform([each.flat for each in sample(model, 3000, seed=2)], {each.flat for each in brute_force(model)})


def test_a_seed_repeats_and_no_seed_does_not():
    model = half_of(100)
    assert sample(model, 3, seed=5) == sample(model, 3, seed=5) != sample(model, 3, seed=6)
    assert sample(model, 3) != sample(model, 3)


def test_samples_of_best_solutions_and_of_none():
    model = half_of(8)
    model.maximize(model["x"][:3].sum())
    assert {each["x"][:3] for each in sample(model, 30, optimal=True)} == {(1, 1, 1)}
    assert sample(queens(3), 5) == sample(queens(4), 0) == []


def test_sample_never_falls_back_to_a_biased_draw():
    with pytest.raises(LimitError, match="limit of 20 MB"):
        sample(queens(20), solver="diagram:memory=20")
    with pytest.raises(TimeoutError):
        sample(queens(25), time_limit=0.2)
    with pytest.raises(LimitError, match="cannot draw uniformly"):
        sample(queens(8), solver="local")
    with pytest.raises(InputError, match="0 or more"):
        sample(queens(8), -1)


@pytest.fixture
def never_exact(monkeypatch):
    monkeypatch.setattr(estimating._Inquiry, "_exact", lambda self, builder: None)
    monkeypatch.setattr(estimating, "USUAL_WIDTH", 64)


def test_an_estimate_is_exact_where_it_can_be():
    guess = estimate(half_of(200))
    assert guess.exact and guess.mean == guess.low == guess.high == math.comb(200, 100)
    assert (estimate(queens(3)).high, estimate(queens(3)).exact) == (0, True)


def test_most_intervals_hold_the_count(never_exact):
    guesses = [estimate(queens(9), seed=seed) for seed in range(20)]
    assert not any(guess.exact for guess in guesses) and len({guess.mean for guess in guesses}) > 10
    assert sum(guess.low <= 352 <= guess.high < 600 for guess in guesses) >= 18
    assert estimate(queens(9), seed=3).mean == guesses[3].mean


def test_an_estimate_beyond_floating_point(never_exact, monkeypatch):
    monkeypatch.setattr(estimating, "RUNS", 8)
    model = queens(9)
    model.int_vars("wide", 30, range(10**15))
    guess = estimate(model)
    assert 100 * 10**450 < guess.low <= guess.mean <= guess.high < 1000 * 10**450


def test_a_sum_of_large_numbers_needs_no_table(never_exact):
    model, weights = Model(), [10**9 + 3**i for i in range(18)] * 2
    model.add(2 * model.bool_vars("x", 36).dot(weights) < sum(weights) + 1)
    assert 2**34.8 < estimate(model).mean < 2**35.2


def test_without_a_run_that_reaches_a_solution_there_is_no_interval(never_exact, monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.diagram.beam.Beam.run", lambda *_: -math.inf)
    guess = estimate(queens(8))
    assert (guess.mean, guess.low, guess.high, guess.exact, guess.complete) == (1, 1, math.inf, False, False)
    assert (estimate(queens(3)).mean, estimate(queens(3)).exact) == (0, True)


def test_explain_and_effect_count_by_a_diagram():
    model = half_of(80)
    model.add(model["x"][0] + model["x"][1] == 2)
    found = explain(model)
    assert (found.count, found.complete) == (math.comb(78, 38), True)
    assert found.values["x[5]"] == {0: math.comb(77, 38), 1: math.comb(77, 37)}
    assert (found.forced, found.impossible) == (("x[0] = 1", "x[1] = 1"), ("x[0] = 0", "x[1] = 0"))
    report = effect(model, model["x"][5] == 1)
    assert (report.verdict, report.before, report.after) == ("restricts", math.comb(78, 38), math.comb(77, 37))
    assert effect(model, Sum(model["x"][2:]) >= 38).verdict == "implied"


@pytest.mark.parametrize("model", [queens(7), load_model("queens_boolean", 5), load_model("australia")])
def test_a_diagram_and_a_list_explain_alike(model):
    one, other = (explain(model, solver=solver) for solver in ("diagram", "sat"))
    assert (one.count, one.usage, one.values) == (other.count, other.usage, other.values)


def test_a_long_list_counts_each_solution_once(monkeypatch):
    whole = explain(queens(7), solver="sat")
    monkeypatch.setattr(usage, "FIRST_LISTED", 3)
    found = explain(queens(7), solver="sat")
    assert (found.count, found.usage, found.complete) == (40, whole.usage, True)


@pytest.mark.parametrize("has_board", [True, False])
def test_where_no_diagram_fits_solving_settles_what_is_forced(monkeypatch, has_board):
    def too_wide(*_):
        raise LayerLimitError("too wide")

    model = queens(8)
    model.add(model["q"][0] == 3, model["q"][1] == 1)
    model.board = model.board if has_board else None
    whole = explain(model)
    monkeypatch.setattr(Auto, "diagram", too_wide)
    monkeypatch.setattr(usage, "FIRST_LISTED", 0)
    found = explain(model)
    assert found.settled and not found.complete and 0 < found.count <= whole.count
    assert (found.forced, found.impossible) == (whole.forced, whole.impossible) and whole.forced and whole.impossible


def test_impossible_values_of_a_wide_domain_are_ranges():
    model = Model()
    model.add(model.int_var("x", range(1000)).isin([1, 500, 502]))
    assert explain(model).impossible == ("x = 0", "x = 2..499", "x = 501", "x = 503..999")


def test_the_commands(cli):
    assert cli("sample", 6, "-k", 3, "--seed", 1, "--json").json["solutions"] == [
        {"q": list(each["q"])} for each in sample(queens(6), 3, seed=1)
    ]
    assert cli("sample", 3).code == 0 and cli("sample", 25, "--time-limit", 0.1).code == 3
    assert cli("count", 8, "--estimate").out == "exactly 92\n"
    assert "does not go with --unique" in cli("count", 8, "--estimate", "--unique").err
    assert "needs --estimate" in cli("count", 8, "--seed", 1).err


def test_the_command_never_prints_an_estimate_as_a_count(cli, never_exact):
    assert cli("count", 10, "--estimate").out.startswith("about ")
    assert {"count", "mean"} & cli("count", 10, "--estimate", "--json").json.keys() == {"mean"}
