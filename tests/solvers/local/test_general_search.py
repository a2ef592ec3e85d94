"""Weighted min-conflicts on any model."""

import random
from itertools import islice, pairwise

import pytest

from cp_queens import (
    AllDifferent,
    AllEqual,
    Circuit,
    Constraint,
    Cumulative,
    GlobalCardinality,
    Increasing,
    Inverse,
    LexLessEq,
    LimitError,
    Model,
    NoOverlap,
    Predicate,
    Regular,
    Sum,
    Table,
    count,
    load_model,
    queens,
    solve,
)
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.local.search import MinConflicts
from cp_queens.solvers.local.state import Assignment


def small_models(number):
    return [case.build() for case in islice(random_models(3), number) if case.small]


def test_it_finds_what_brute_force_finds_and_claims_no_more():
    for model in small_models(60):
        known, result = list(brute_force(model)), solve(model, solver="local:steps=3000")
        assert result.status == ("solved" if known else "unknown")
        if known and model.objective is not None:
            assert result.solution[model.cost] == min(each[model.cost] for each in known)
            assert not result.complete and result.bound is None


def test_moves_and_their_undoing_agree_with_a_fresh_evaluation():
    def summary(state):
        return state.conflicts, [(cell.value, cell.distance, cell in state.violated) for cell in state.cells.values()]

    chance = random.Random(0)
    for model in small_models(100):
        values = {x: chance.choice(x.domain) for x in model.variables}
        state = Assignment(values, model.constraints, lambda: None)
        for _ in range(10):
            move = {x: chance.choice(x.domain) for x in chance.choices(model.variables, k=2)}
            changes = state.make(move)
            if chance.random() < 0.5:
                state.undo(changes)
            else:
                values |= move
            assert summary(state) == summary(Assignment(values, model.constraints, lambda: None))
            assert (state.conflicts == 0) == all(each.evaluate(values) for each in model.constraints)


@pytest.mark.parametrize(
    ("build", "values", "degree"),
    [
        (lambda x: x[0] <= x[1], [7, 2], 5),
        (lambda x: x[0] < x[1], [7, 2], 6),
        (lambda x: x[0] == x[1], [2, 7], 5),
        (lambda x: ~(x[0] >= x[1]), [7, 2], 6),
        (lambda x: (x[0] < 3) | (x[1] > 4), [7, 2], 3),
        (lambda x: ~((x[0] > 3) | (x[1] < 4)), [7, 2], 6),
        (lambda x: (x[0] > 5).implies(x[1] == 9), [7, 2], 2),
        (lambda x: x[0] // x[1] == 9, [7, 0], 1),
        (AllDifferent, [1, 1, 1, 2, 2], 3),
        (lambda x: AllDifferent(x, except_=1), [1, 1, 1, 2, 2], 1),
        (AllEqual, [1, 1, 1, 2, 3], 2),
        (Circuit, [1, 0, 3, 2, 4], 3),
        (lambda x: GlobalCardinality(x, {1: range(2), 2: 2}), [1, 1, 1, 1], 5),
        (lambda x: Increasing(x, strict=True), [3, 1, 1], 4),
        (lambda x: Inverse(x[:2], x[2:]), [0, 1, 1, 0], 4),
        (lambda x: LexLessEq(x[:2], x[2:]), [1, 5, 1, 2], 3),
        (lambda x: NoOverlap(x, [5, 5]), [0, 2], 3),
        (lambda x: Cumulative(x, [5, 5], [2, 3], 3), [0, 2], 6),
        (lambda x: Table(x, [(0, 0, 0), (1, 2, 2)]), [1, 1, 1], 2),
        (lambda x: Regular(x, [("a", 0, "a")], "a", ["a"]), [1, 0, 1], 2),
        (lambda x: Predicate(lambda a, b: a < b, x), [7, 2], 1),
    ],
)
def test_degrees_of_violation(build, values, degree):
    x = Model().int_vars("x", len(values), range(10))
    assert Assignment(dict(zip(x, values)), [build(x)], lambda: None).conflicts == degree


@pytest.mark.parametrize("kind", [AllDifferent, Circuit])
def test_moves_keep_a_permutation_or_a_circuit(kind):
    model = Model()
    model.add(kind(x := model.int_vars("x", 7, range(7))))
    model.hint = dict(zip(x, [3, 0, 6, 5, 1, 2, 4]))
    search = MinConflicts(model, 0, Deadline())
    kept = {move[x[0]] for move in search.moves.of(x[0]) if search.score(move) == (0, 0)}
    assert kept >= {1, 2, 4, 5, 6}


@pytest.mark.parametrize(
    ("name", "best"), [("australia", None), ("colouring", 4), ("knapsack", 24), ("tsp", 19), ("jobshop", 11)]
)
def test_the_gallery(name, best):
    result = solve(load_model(name), solver="local:steps=5000")
    assert (result.status, result.objective, result.stats["engine"]) == ("solved", best, "general")


def test_it_ends_by_itself_with_strict_improvements_and_says_what_it_cannot_prove():
    result = solve(load_model("knapsack"), solver="local")
    assert all(a < b for (_, a), (_, b) in pairwise(result.history))
    assert "cannot prove that this one is the best" in result.stats["gave_up"]
    assert "no solution" in solve(load_model("queens_pairwise", 3), solver="local").stats["gave_up"]


def test_seeds_hints_and_limits():
    model = load_model("queens_pairwise", 8)
    boards = [solve(model, solver="local", seed=seed).solution for seed in range(4)]
    assert len(set(boards)) > 1 and solve(model, solver="local:seed=3").solution == boards[3]
    assert solve(model, solver="local:steps=0", hint=boards[2]).solution == boards[2]
    assert solve(model, solver="local:steps=0").status == "unknown"
    assert solve(load_model("golomb", 12), solver="local", time_limit=0.05).complete is False


def test_a_seed_steers_a_search_with_an_objective():
    found = [solve(load_model("tsp"), solver="local:steps=50", seed=seed).solution for seed in [*range(8), 0]]
    assert len(set(found)) > 1 and found[0] == found[-1]


def test_a_users_constraint_needs_no_table():
    class Falling(Constraint):
        def holds(self, values):
            values.reverse()
            return values[0] < values[-1]

    model = Model()
    x = model.int_vars("x", 30, range(1000))
    model.add(Falling(x), Predicate(lambda *values: sum(values) % 7 == 3, x))
    assert solve(model, solver="local").status == "solved"


def test_wide_domains_and_deep_expressions():
    model = Model()
    x, y = model.int_vars("x", 2, range(-(10**15), 10**15))
    model.add(x + y == 123_456_789_012, y < -(10**9))
    assert solve(model, solver="local").status == "solved"
    model = Model()
    deep = x = model.int_var("x", range(5))
    for _ in range(3000):
        deep = abs(deep + 1)
    model.add(deep == 3003, x + model.int_var("y", range(5)) == 7)
    assert solve(model, solver="local").solution.flat == (3, 4)


def test_what_it_refuses():
    with pytest.raises(LimitError, match="cannot count"):
        count(queens(8), solver="local")
    model = Model()
    model.add(Sum(model.int_vars("x", 300_000, range(3))[:2]) == 3)
    with pytest.raises(LimitError, match="limit is 250,000"):
        solve(model, solver="local")
