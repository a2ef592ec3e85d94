"""The search of `lcg`. The checking mode has a brisk pace, so small models meet restarts, cores and forgetting."""

import random
from itertools import pairwise
from pathlib import Path

import pytest

from cp_queens import AllDifferent, AnyOf, Lcg, Model, Sum, count, queens, solutions, solve, what_if
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.progress import Incumbent
from cp_queens.solvers import jit
from cp_queens.solvers.bisection import OutOfBudget
from cp_queens.solvers.lcg import cores, state


def penalties(seed):
    """A small model whose objective is a weighted sum, and its solutions."""
    chance, model = random.Random(seed), Model()
    xs = [model.int_var(f"x{i}", range(chance.randint(-1, 0), chance.randint(2, 3))) for i in range(6)]
    model.add(rule(chance, xs) for _ in range(7))
    terms = [*xs, *(a == b for a, b in pairwise(xs))]
    model.minimize(Sum(chance.choice([-3, -1, 1, 1, 2, 7]) * term for term in terms))
    return model, list(brute_force(model))


def rule(chance, xs):
    a, b, c = chance.sample(list(xs), 3)
    return chance.choice([a != b, a + b >= 1, AnyOf([a == 1, b < c]), a + 2 * b - c <= 2, AllDifferent([a, b, c + 1])])


def pigeons(count):
    model = Model()
    sits = model.bool_vars("sits", (count, count - 1))
    model.add(sits.sum(axis=1) >= 1, sits.sum(axis=0) <= 1)
    return model


@pytest.mark.parametrize("options", ["", ",search=model,restarts=false", ",search=activity", ",cores=false"])
def test_the_optimum_and_each_bound_agree_with_brute_force(options):
    for seed in range(15):
        model, known = penalties(seed)
        result = solve(model, solver=f"lcg:check=true,simplify=false{options}")
        assert result.complete
        assert result.objective == min((each[model.cost] for each in known), default=None), seed


def test_cores_alone_reach_the_optimum_from_below():
    solved = 0
    for seed in range(25):
        model, known = penalties(seed)
        engine = Lcg(check=True).learner(model, "solve", Deadline()).engine
        search, best = cores.CoreSearch(engine, []), None
        for rows in search.turn(10**9):
            assert not known or search.bound <= min(each[model.cost] for each in known), seed
            if rows and (best := rows[0][-1]) == search.bound:
                break
        assert best == min((each[model.cost] for each in known), default=None), seed
        solved += bool(known)
    assert solved > 10


def test_a_session_agrees_with_brute_force_and_its_cores_have_no_solution():
    cores_seen = 0
    for seed in range(12):
        (model, known), chance = penalties(seed), random.Random(seed)
        session = Lcg(check=True).incremental(model)
        for question in range(8):
            if question == 4:
                session.add(added := rule(chance, model.variables))
                known = [each for each in known if each[added]]
            assumed = [
                chance.choice([rule(chance, model.variables), chance.choice(model.variables) == 1]) for _ in "abc"
            ]
            fitting = [each for each in known if all(each[one] for one in assumed)]
            if question % 2:
                rows = list(session.improve(Deadline(), model.cost, assumed))[-1:]
                assert [model.solution(row)[model.cost] for row in rows] == sorted(
                    each[model.cost] for each in fitting
                )[:1]
            else:
                rows = [row] if (row := session.solve(Deadline(), assumed)) else []
            assert bool(rows) == bool(fitting) and set(rows) <= {each.flat for each in fitting}
            if not rows:
                cores_seen += len(session.core) < 3
                assert not any(all(each[assumed[place]] for place in session.core) for each in known)
    assert cores_seen > 5


def test_a_session_keeps_its_clauses_when_the_model_grows():
    model = Model()
    sits, is_strict = model.bool_vars("sits", (7, 6)), model.bool_var("is_strict")
    model.add(sits.sum(axis=1) >= is_strict, sits.sum(axis=0) <= 1)
    session, first, second = Lcg().incremental(model), Deadline(), Deadline()
    with pytest.raises(OutOfBudget):
        session.solve(first, [is_strict], budget=5)
    assert session.solve(first, [is_strict]) is None
    assert session.solve(second, [sits[0].sum() + sits[1].sum() <= 3, is_strict]) is None
    assert session.core == [1]
    assert first.stats["conflicts"] > 100 > 2 > second.stats["conflicts"]


def test_what_if_uses_one_engine_for_solutions_and_conflicts():
    model = queens(6)
    with what_if(model, solver="lcg") as session:
        q = model.variables
        assert session.solve(q[0] == 1).solution.flat == (1, 3, 5, 0, 2, 4)
        assert [str(each) for each in session.solve(q[1] <= 5, q[0] == 0).conflict] == ["q[0] == 0"]


def test_the_learned_clauses_stay_bounded(monkeypatch):
    learner = Lcg(simplify=False).learner(pigeons(9), "solve", Deadline())
    learner.engine.ask(0)
    most = 0
    for _ in range(8):
        learner.engine.store[state.LEARNED_LIMIT] = 2000
        list(learner.engine.slices(400))
        most = max(most, learner.engine.store[state.CLAUSE_TOP])
    assert learner.engine.store[state.LEARNED] > 3000
    assert most < 4000


@pytest.mark.parametrize("solver", ["lcg", "lcg:check=true", "lcg:search=activity,restarts=false"])
def test_lists_counts_and_projections(solver):
    assert count(queens(6), solver=solver).count == 4
    model, known = penalties(1)
    shown = [each.flat for each in solutions(model, solver=solver, optimal=False, over=["x2", "x4"])]
    assert sorted(shown) == sorted({(each["x2"], each["x4"]) for each in known})
    assert len(known) > len(shown) > 1


def test_a_split_count_takes_each_cube_as_assumptions():
    assert count(queens(9), solver="lcg", workers=2).count == 352


def test_a_wide_domain_costs_no_atom_for_each_value():
    model = Model()
    x, y = model.int_var("x", range(10**9)), model.int_var("y", range(10**9))
    model.add(3 * x + 5 * y == 10**9 + 1, x != 2, (x == 7) | (x > 10**8))
    model.maximize(y)
    assert solve(model, solver="lcg").objective == (10**9 + 1 - 21) // 5
    assert len(Lcg().learner(model, "solve", Deadline()).layout.owners) < 20


def test_numbers_too_large_for_atoms_go_without_learning_and_the_result_says_so():
    model = Model()
    x = model.int_var("x", [3, 2**40, 2**41])
    model.add(x > 3)
    result = count(model, solver="lcg")
    assert result.count == 2
    assert Lcg().shortcuts("count", result.stats) == ["fell back to compiled"]


def test_it_takes_a_better_solution_from_another_solver():
    model, known = penalties(1)
    best, deadline = min(known, key=lambda each: each[model.cost]), Deadline()
    deadline.progress.incumbent = Incumbent(best[model.cost], best.flat)
    assert list(Lcg().improve(model, deadline)) == []


def test_a_hint_is_followed_and_a_wrong_one_does_no_harm():
    model = queens(8)
    wanted = list(solutions(model))[40]
    assert solve(model, solver="lcg", hint=wanted).solution.flat == wanted.flat
    assert solve(model, solver="lcg", hint={"q": [0] * 8})


def test_where_it_may_not_compile_it_refuses_and_the_default_answers(monkeypatch, tmp_path):
    monkeypatch.setattr(jit, "_by_address", {})
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.setattr("cp_queens.solvers.auto.table.REFERENCE_VALUES", 0)
    with pytest.raises(LimitError, match="not compiled"):
        Lcg(may_compile=False).solve(queens(8), Deadline())
    assert solve(queens(8)).solver in ("sat", "cpsat")
    assert not jit._by_address


def test_the_default_answers_an_easy_question_with_no_second_process(monkeypatch):
    solve(queens(20), solver="lcg")
    monkeypatch.setattr("cp_queens.solvers.auto.table.REFERENCE_VALUES", 0)
    monkeypatch.setattr("cp_queens.solvers.auto.table.LEARNING_SECONDS", 60)
    assert solve(queens(20)).solver == "lcg"


def test_the_conflict_of_the_manual():
    page = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text("utf-8")
    exec(page.partition("### One conflict")[2].partition("```python")[2].partition("```")[0], names := {})
    learner = Lcg(search="model", simplify=False).learner(names["model"], "solve", Deadline())
    learner.engine.ask(0)
    start = learner.engine.store[state.CLAUSE_TOP]
    list(learner.engine.slices(1))
    learned = learner.engine.arrays[state.CLAUSES][start + state.ATOMS : learner.engine.store[state.CLAUSE_TOP]]
    assert learned.tolist() == [learner.atom_for(~names["b"]), learner.atom_for(names["y"] <= 4)]


def test_a_failure_before_any_decision_holds_for_every_later_cube():
    model = Model()
    x, y, free = model.int_var("x", [1]), model.int_var("y", [1]), model.int_var("free", range(3))
    model.add(AllDifferent([x, y]))
    learner = Lcg(simplify=False).learner(model, "count", Deadline())
    assert [sum(learner.counts([(free.index, value)])) for value in range(3)] == [0, 0, 0]


def test_bounds_that_move_in_small_steps_before_any_decision_take_no_memory():
    model = Model()
    x, y = model.int_var("x", range(10**7)), model.int_var("y", range(10**7))
    model.add(x < y, y < x)
    assert solve(model, solver="lcg:simplify=false").status == "unsatisfiable"


def test_bounds_that_move_in_small_steps_after_a_decision_end_the_search_without_a_claim(monkeypatch):
    monkeypatch.setattr("cp_queens.solvers.lcg.engine.MAX_STEPS", 250_000)
    model = Model()
    x, y, b = model.int_var("x", range(10**9)), model.int_var("y", range(10**9)), model.bool_var("b")
    model.add(b | (x < y), b | (y < x))
    model.minimize(b)
    assert solve(model, solver="lcg:simplify=false").status in ("solved", "unknown")
