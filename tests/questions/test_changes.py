"""Soft constraints, ranks, `repair`, `what_if` and `effect`, against brute force on random models.

Set CP_QUEENS_MODELS to try more models on each solver.
"""

import os
import pickle
import random
from dataclasses import replace
from itertools import combinations, islice, product

import pytest

from cp_queens import (
    AllDifferent,
    Board,
    InputError,
    Model,
    ModelError,
    bench,
    check,
    compare,
    count,
    effect,
    explain,
    export,
    load_model,
    queens,
    repair,
    solve,
    what_if,
)
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force

MODELS = int(os.environ.get("CP_QUEENS_MODELS", 12))
SOLVERS = ["auto", "backtrack", "compiled", "cpsat", "sat", "mip", "asp", "smt"]


def samples():
    """An empty model, all its assignments, and five constraints: random ones, their negations, and comparisons."""
    chance = random.Random(1)
    for case in islice((case for case in random_models(7) if case.small and case.domains), MODELS):
        whole = replace(case, wishes=()).build()
        model = whole.without_objective().keeping([])
        x = [each for each in model.variables if not each.labels] or [0]
        rules = [*whole.constraints, *(~each for each in whole.constraints)]
        rules += [sum(chance.choices(x, k=2)) + 0 * whole.constraints[0] != 1 for _ in range(3)] if rules else []
        if rules:
            yield chance, model, list(brute_force(model)), chance.choices(rules, k=5), chance.choice(x) + 0 * rules[0]


@pytest.mark.parametrize("solver", SOLVERS)
def test_penalties_and_ranks(solver):
    for chance, model, rows, (hard, *soft), term in samples():
        weights, form = [chance.randrange(4) for _ in soft], chance.randrange(4)
        if form:  # the objective comes first, and must still see all the wishes
            objectives = [[term], [term, model.penalty], [term - model.penalty]][form - 1]
            (model.minimize if form == 2 else model.maximize)(*objectives)
        model.add(hard)
        for i, (wish, weight) in enumerate(zip(soft, weights)):
            model.add(wish, weight=weight, name=f"wish {i % 3}")
        pairs = [(sum(w for c, w in zip(soft, weights) if not row[c]), row[term]) for row in rows if row[hard]]
        expected = [
            min((p for p, _ in pairs), default=None),
            min(pairs, key=lambda pair: (pair[0], -pair[1]), default=None),
            min(((t, p) for p, t in pairs), default=None),
            max((t - p for p, t in pairs), default=None),
        ][form]
        result = solve(model, solver=solver)
        assert (result.objective, result.bound, result.complete) == (expected, expected, True)
        if result:
            costs = [(f"wish {i % 3}", w) for i, (c, w) in enumerate(zip(soft, weights)) if not result.solution[c]]
            assert result.broken == {name: sum(w for other, w in costs if other == name) for name, _ in costs}


@pytest.mark.parametrize("solver", SOLVERS)
def test_the_size_of_a_repair(solver):
    for _, model, rows, rules, _ in samples():
        for name, rule in zip("aabcd", rules):
            model.add(rule, name=name)
        broken = [{name for name, rule in zip("aabcd", rules) if not row[rule]} for row in rows]
        options, fix = [each for each in broken if "d" not in each], repair(model, keep=["d"], solver=solver)
        assert (fix.complete, bool(fix)) == (True, bool(options))
        if fix:
            assert len(fix.dropped) == min(map(len, options))
            assert set(fix.dropped) == broken[rows.index(fix.solution)]


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_session_in_any_order(solver):
    for chance, model, rows, (a, b, wish, *asked), term in samples():
        model.add(a, name="a")
        model.add(b, name="b")
        if is_ranked := chance.random() < 0.4:
            model.add(wish, name="wish", weight=2)
            model.minimize(term, model.penalty)
        with what_if(model, solver=solver) as session:
            for _ in range(4):
                extra, without = (
                    chance.sample(asked, chance.randrange(3)),
                    chance.sample(["a", "b", "wish"][: 2 + is_ranked], chance.randrange(2)),
                )
                rules = [*extra, *(rule for name, rule in {"a": a, "b": b}.items() if name not in without)]
                left, answer = [row for row in rows if all(row[rules])], session.solve(*extra, without=without)
                assert answer.complete and (answer.solution in left if left else not answer)
                if left and is_ranked:
                    assert answer.objective == min(
                        (row[term], 2 * (not row[wish] and "wish" not in without)) for row in left
                    )
                if not left:
                    units = [[*member.constraints] for member in answer.conflict]
                    assert {rule for unit in units for rule in unit} <= set(rules)
                    assert not any(all(all(row[unit]) for unit in units) for row in rows)
                    for fewer in combinations(units, len(units) - 1):
                        assert any(all(all(row[unit]) for unit in fewer) for row in rows)


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_verdict(solver):
    chance, verdicts = random.Random(2), set()
    texts = ["q[0] {} q[2]", "q[0] {} 1", "q[1] + q[2] {} 2", "q[0] + q[2] {} 2", "abs(q[0] - q[2]) {} 1"]
    moves = [
        lambda r, c, t=t: (t[0] * (c if t[2] else r), t[1] * (r if t[2] else c))
        for t in product((1, -1), (1, -1), (0, 1))
    ]
    for _ in range(max(MODELS, 25)):
        model = Model()
        q = model.int_vars("q", 3, range(3))
        old, new = (eval(chance.choice(texts).format(chance.choice(["<=", "!=", ">"])), {"q": q}) for _ in range(2))
        model.add(chance.choice([[], [old], [AllDifferent(q)], [old, AllDifferent(q)]]))
        model.board = Board.of_columns(q)
        boards = {frozenset((r - 1, c - 1) for r, c in enumerate(row["q"])): row for row in brute_force(model)}
        real = [move for move in moves if {frozenset(move(*s) for s in board) for board in boards} == set(boards)]
        lost = [board for board, row in boards.items() if not row[new]]
        gone = [board for board in lost if all(frozenset(move(*s) for s in board) in lost for move in real)]
        expected = (
            "implied"
            if not lost
            else "contradicts"
            if len(lost) == len(boards)
            else "restricts"
            if gone
            else "breaks symmetry"
        )
        report = effect(model, new, solver=solver)
        assert (report.verdict, report.before, report.after) == (expected, len(boards), len(boards) - len(lost))
        assert report.witness in ([boards[board] for board in gone or lost] or [None])
        verdicts.add(expected)
    assert len(verdicts) == 4


def test_effect_on_queens(cli):
    q = (model := queens(8))["q"]
    report = effect(model, q[0] < q[7])
    assert (report.verdict, report.before, report.after) == ("breaks symmetry", 92, 46)
    assert "breaks symmetry" in report._repr_html_()
    printed = cli("effect", 8, "--where", "q[0] == 0", "--json").json
    assert (printed["verdict"], printed["after"], printed["witness"]["q"][0] != 0) == ("restricts", 4, True)
    assert effect(model, q[0] < q[7], time_limit=0).verdict == "unknown"


def test_effect_with_given_symmetries_and_an_objective():
    model = Model()
    x = model.int_vars("x", 3, range(3))
    model.add(AllDifferent(x))
    swap, turn = (
        lambda values, order=order: {"x": [values["x"][i] for i in order]} for order in ([1, 0, 2], [1, 2, 0])
    )
    assert effect(model, x[0] == 0, symmetries=[swap]).verdict == "restricts"
    assert effect(model, x[0] == 0, x[1] == 1, symmetries=[swap, turn]).verdict == "breaks symmetry"
    with pytest.raises(InputError, match="is no solution"):
        effect(model, x[0] >= 0, symmetries=[lambda values: {"x": [0, 0, 0]}])
    model.maximize(x[2])
    report = effect(model, x[2] < 2)
    assert (report.verdict, report.before, report.after, report.witness[x[2]]) == ("restricts", 2, 1, 2)
    assert effect(model, x[0] < x[1], symmetries=[swap]).verdict == "breaks symmetry"


def ten_nurses():
    model = Model()
    works = model.bool_vars("works", (10, 14))
    for nurse, days in enumerate(works):
        model.add(days.sum() <= 8, name=f"contract {nurse}")
        for day in range(9):
            model.add(days[day : day + 6].sum() <= 5, name=f"rest {nurse} {day}")
    for day, nurses in enumerate(works.T):
        model.add(nurses.sum() >= 6, name=f"cover {day}")
    model.minimize(works.sum())
    return model


def test_a_conflict_that_needs_counting():
    found, fix = explain(ten_nurses(), time_limit=60), repair(ten_nurses(), time_limit=60)
    assert (found.complete, len(found.conflict), fix.complete, len(fix.dropped)) == (True, 24, True, 1)
    assert fix.dropped[0] in fix._repr_html_()


def wishes(n=4):
    model = queens(n)
    model.add(model["q"][0] == 0, name="corner", weight=3)
    model.maximize(model["q"][1])
    return model


def test_ranks_reach_the_other_tools(tmp_path):
    model = pickle.loads(pickle.dumps(wishes()))
    assert {run.objective for run in compare(model, solvers=["sat", "cpsat", "backtrack"]).runs} == {(3, 3)}
    assert (count(model, optimal=True).count, explain(model).count) == (1, 1)
    assert check([1, 3, 0, 2], model).boards[0].broken == {"corner": 3}
    assert "minimize" in export(model, to="minizinc")
    for _ in range(2):  # the second time, the records come from the file
        records = bench([4], models=[wishes], task="solve", solvers=["sat", "backtrack"], repeats=1, output=tmp_path)
        assert ({record["objective"] for record in records}, list(records.disagreements)) == ({(3, 3)}, [])


def test_the_penalty_follows_the_soft_constraints():
    model = Model()
    x = model.int_var("x", range(5))
    model.add(model.penalty <= 2)
    model.add(x == 1, x < 2, weight=2, name="low")
    model.maximize(x - 0 * model.penalty, -model.penalty)
    assert (solve(model).objective, solve(model.without("low")).objective) == ((1, 0), (4, 0))
    with what_if(model) as session:
        assert [session.solve(without=names).objective for names in (["low"], [])] == [(4, 0), (1, 0)]


def test_a_constraint_in_two_groups_stays_until_both_are_dropped():
    model = Model()
    rule = model.bool_var("b")
    for name in "xy":
        model.add(rule, name=name)
    assert [count(model.without(names)).count for names in ("x", "y", ["x", "y"])] == [1, 1, 2]


def test_bad_names_and_weights(cli):
    model = load_model("roster")
    with pytest.raises(ModelError, match="nearest names are 'rest'"):
        model.without("rests")
    for weight in (-1, 0.5, "3", True):
        with pytest.raises(InputError, match="whole number"):
            model.add(model["shift"][0, 0] == "off", weight=weight)
    assert cli("repair", 4, "--keep", "nothing").code == 2


def test_the_commands(cli):
    fix = cli("repair", 4, "--where", "q[0] == 0", "--json").json
    assert (fix["dropped"], fix["complete"]) == (["q[0] == 0"], True)
    assert cli("solve", "--model", "jobshop", "--without", "machine 1", "--json").json["objective"] < 11
    assert (
        "nurse 0 wants day 1 off (costs 1)"
        in cli("solve", "--model", "roster", "--param", "days_off=[[0,1,1]]", "--where", "shift[0,1] == 'day'").out
    )


def test_two_models_are_compared_rank_by_rank():
    def ranked(top):
        model = Model()
        x, y = model.int_var("x", [1, 2]), model.int_var("y", range(top))
        model.minimize(x, y)
        return model

    assert compare(ranked(3), against=ranked(9), solvers=["sat"]).agree
    assert compare(ranked(3), against=(other := ranked(9)).given(other["y"] > 0), solvers=["sat"]).agree is False


@pytest.mark.parametrize("solver", SOLVERS)
def test_an_undefined_term_can_take_the_objective_below_its_interval(solver):
    model = Model()
    x = model.int_var("x", [-1, 0, 1])
    holds_if_defined = 0 // x == 0
    for objectives, optimum in [([holds_if_defined], 0), ([0 * x, holds_if_defined], (0, 0))]:
        model.minimize(*objectives)
        assert solve(model, solver=solver, hint={"x": 1}).objective == optimum
