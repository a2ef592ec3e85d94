"""Every complete solver, in every configuration, gives exactly the plain meaning."""

import itertools
import random
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from cp_queens import (
    AllDifferent,
    Constraint,
    LexLessEq,
    LimitError,
    Max,
    Model,
    ModelError,
    Predicate,
    Sum,
    Table,
    count,
    queens,
    solutions,
    solve,
    verify,
)
from cp_queens.modelling.oracle import brute_force
from cp_queens.solvers.sat import choice, sums, terms

COMPLETE = ["cpsat", "sat", "backtrack", "compiled"]
VARIANTS = [
    *(f"sat:amo={amo}" for amo in ("pairwise", "sequential", "ladder", "bitwise", "totalizer")),
    *(f"sat:engine={name}" for name in ("cadical153", "glucose3", "glucose4", "glucose42", "minisat22")),
    *([] if sys.platform == "win32" else ["sat:engine=cadical300"]),
    "sat:implied=false,order=lex",
    *(f"backtrack:inference={inference}" for inference in ("scan", "marks", "arc")),
    "backtrack:inference=arc,order=smallest,ties=degree,values=least_constraining",
    "compiled:order=input,engine=general",
    "auto",
    *("mip", "mip:engine=scip", "asp", "smt"),
]

CASES = {
    "implied sum": (
        {"p": bool, **dict.fromkeys("xyz", range(3))},
        lambda p, x, y, z: p.implies(3 * x + 4 * y + 5 * z == 12),
        28,
    ),
    "unused variable": ({"x": range(3), "y": range(4)}, lambda x, y: x == 2, 4),
    "floor": ({"x": range(-5, 6)}, lambda x: x // 3 == -1, [-3, -2, -1]),
    "modulo": ({"x": range(-5, 6)}, lambda x: x % 3 == 2, [-4, -1, 2, 5]),
    "guarded division": ({"y": range(-2, 3)}, lambda y: (y == 0) | (6 // y == 3), [0, 2]),
    "negated division": ({"y": range(-2, 3)}, lambda y: ~(6 // y == 3), [-2, -1, 0, 1]),
    "unequal division": ({"y": range(-2, 3)}, lambda y: 6 // y != 3, [-2, -1, 1]),
    "numpy on the left": ({"x": range(8)}, lambda x: np.int64(1) == x % 3, [1, 4, 7]),
    "repeated term": (dict.fromkeys("xy", range(4)), lambda x, y: AllDifferent([x, y, x]), 0),
    "cardinalities": (dict.fromkeys("abcdef", bool), lambda *v: [sum(v[:3]) == 1, sum(v[3:]) == 2], 9),
    "no variables": ({}, lambda: Sum([]) == 0, 1),
    "binary floor": (dict.fromkeys("xy", range(-4, 5)), lambda x, y: x // y == x % y - 1, 12),
}


@pytest.mark.parametrize("solver", COMPLETE + VARIANTS)
def test_models_that_trip_modelling_layers(solver):
    for name, (domains, constraints, answer) in CASES.items():
        model = Model()
        model.add(constraints(*(model.bool_var(x) if d is bool else model.int_var(x, d) for x, d in domains.items())))
        found = sorted(solution.flat for solution in solutions(model, solver=solver))
        assert found == [solution.flat for solution in brute_force(model)], name
        assert answer == (len(found) if isinstance(answer, int) else [value for (value,) in found]), name
        assert count(model, solver=solver).count == len(found), name


@pytest.mark.parametrize("solver", COMPLETE + VARIANTS)
def test_queens(solver):
    for n in range(1, 8):
        expected = [
            p
            for p in itertools.permutations(range(n))
            if all(abs(p[i] - p[j]) != j - i for i, j in itertools.combinations(range(n), 2))
        ]
        assert sorted(solution["q"] for solution in solutions(queens(n), solver=solver)) == expected


@pytest.mark.parametrize("solver", [*COMPLETE, "auto"])
def test_random_models(solver, verify_in_process):
    result = verify(seed=1, models=80 if solver in COMPLETE else 25, solvers=[solver])
    assert (result.failure, result.complete) == (None, True)


@pytest.mark.parametrize("solver", ["sat", "backtrack", "compiled"])
def test_random_models_with_random_options(solver, verify_in_process):
    result = verify(seed=4, models=120, solvers=[solver], vary_options=True)
    assert (result.failure, result.complete) == (None, True)


def test_the_binary_encodings_on_random_models(monkeypatch, verify_in_process):
    for limit in ("MAX_DIRECT", "MAX_ORDER", "PAIRWISE_UP_TO"):
        monkeypatch.setattr(choice, limit, 3)
    monkeypatch.setattr(terms, "MAX_PAIRS", 4)
    monkeypatch.setattr(sums, "MAX_TOTALIZER_CLAUSES", -1000)
    assert verify(seed=2, models=120, solvers=["sat"]).failure is None


def test_the_compiled_solver_with_wide_domains_on_random_models(monkeypatch, verify_in_process):
    monkeypatch.setattr("cp_queens.solvers.compiled.engine.layout.MAX_BITSET", 1)
    assert verify(seed=3, models=150, solvers=["compiled:pairs=false"]).failure is None


@pytest.mark.parametrize("solver", COMPLETE)
class TestEachSolver:
    def test_a_sum_of_100_booleans(self, solver):
        model = Model()
        model.add(model.bool_vars("x", 100).sum() == 98)
        assert count(model, solver=solver).count == 4950

    def test_20_weighted_integers(self, solver):
        model, chance = Model(), random.Random(0)
        weights = [chance.randint(1000, 9000) for _ in range(20)]
        model.add((weights * model.int_vars("x", 20, range(10))).sum() >= 9 * sum(weights) - 2500)
        cheap = [w for w in weights if w <= 2500]
        expected = sum(np.dot(cheap, cuts) <= 2500 for cuts in itertools.product(range(4), repeat=len(cheap)))
        result = count(model, solver=solver)
        assert result.count == expected
        assert result.stats.get("nodes", 0) < 1000 and result.stats.get("clauses", 0) < 20_000

    def test_a_sum_of_10000_terms(self, solver):
        model = Model()
        model.add(sum(model.bool_vars("x", 10_000)) == 3)
        assert sum(solve(model, solver=solver).solution["x"]) == 3

    def test_huge_numbers_are_right_or_refused(self, solver):
        model = Model()
        x, y = model.int_var("x", [-(2**40), 3, 2**40]), model.int_var("y", [1, 2**24, 2**40])
        model.add(x * y * 2**10 % (2**64 + 1) > 2**63)
        if solver == "cpsat":
            with pytest.raises(LimitError, match="overflow"):
                count(model, solver=solver)
        else:
            assert set(solutions(model, solver=solver)) == set(brute_force(model))

    def test_domains_wider_than_a_word(self, solver):
        model = Model()
        x, y, z = (model.int_var(name, range(-70, 70)) for name in "xyz")
        model.add(x * y == 66, x + y + z == 3, ~Table([x, y, z], [(6, 11, -14)]))
        expected = {(a, 66 // a, 3 - a - 66 // a) for a in range(-70, 70) if a and 66 % a == 0 and a + 66 // a > -67}
        assert {s.flat for s in solutions(model, solver=solver)} == expected - {(6, 11, -14)}

    def test_projection_does_not_walk_through_hidden_variables(self, solver):
        model = Model()
        model.bool_vars("noise", 60)
        model.add(AllDifferent(model.int_vars("q", 3, range(3))))
        assert sorted(s["q"] for s in solutions(model, solver=solver, over=["q"])) == [
            *itertools.permutations(range(3))
        ]

    def test_optimal_solutions(self, solver):
        model = queens(6)
        model.maximize(abs(model["q"][0] - model["q"][5]))
        result = solve(model, solver=solver, seed=1)
        assert (result.status, result.objective) == ("optimal", 3)
        assert [count(model, solver=solver, optimal=flag).count for flag in (True, False)] == [2, 4]
        with pytest.raises(ModelError, match="optimal"):
            count(model, solver=solver)

    def test_a_predicates_exception_reaches_the_caller(self, solver):
        model = queens(5)
        model.add(Predicate(lambda a, b: 1 // (a - a), model["q"][:2]))
        with pytest.raises(ZeroDivisionError):
            count(model, solver=solver)

    def test_users_constraints(self, solver):
        class Spread(Constraint):
            def __init__(self, terms):
                self.terms = terms

            def holds(self, values):
                return max(values) - min(values) > 2

        class Decomposed(Spread):
            def decompose(self):
                return [Max(self.terms) + Max(-term for term in self.terms) > 2]

        class NearlyDifferent(AllDifferent):
            def holds(self, values):
                return len(set(values)) >= len(values) - 1

        for kind, negated in itertools.product([Spread, Decomposed, NearlyDifferent], [False, True]):
            model = Model()
            x = model.int_vars("x", 3, range(-1, 4))
            constraint = kind([x[0], x[1] + 1, 4 // x[2]])
            model.add(~constraint if negated else constraint)
            assert set(solutions(model, solver=solver)) == set(brute_force(model))


@pytest.mark.parametrize("solver", [*COMPLETE, "local", "auto"])
def test_seeds(solver):
    boards = [solve(queens(8), solver=solver, seed=seed).solution for seed in range(50)]
    assert len(set(boards)) >= 20
    assert solve(queens(8), solver=solver, seed=7).solution == boards[7]


@pytest.mark.parametrize("solver", ["cpsat", "sat"])
def test_a_table_that_is_too_large_names_decompose(solver):
    model = Model()
    model.add(Predicate(lambda *values: sum(values) == 3, model.int_vars("x", 8, range(8))))
    with pytest.raises(LimitError, match=r"decompose\(\)") as caught:
        solve(model, solver=solver)
    assert "sat" not in str(caught.value).partition("Try")[2]


@pytest.mark.parametrize("solver", COMPLETE)
def test_lexicographic_order_of_long_lists(solver):
    model = Model()
    a, b = model.bool_vars("a", 600), model.bool_vars("b", 600)
    model.add(LexLessEq(a, b), a[0], ~b[-1])
    found = solve(model, solver=solver)
    assert found.solution["a"] <= found.solution["b"] and found.stats.get("clauses", 0) < 20 * 600


def test_the_engine_that_can_crash_on_windows_is_refused_there(monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.sat.engine.sys", SimpleNamespace(platform="win32"))
    with pytest.raises(LimitError, match="cadical300 can crash on Windows"):
        list(solutions(queens(4), solver="sat:engine=cadical300"))
