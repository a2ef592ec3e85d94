"""The diagram against brute force, and against formulas where nobody could list the solutions."""

import math
import random
import tracemalloc
from collections import Counter
from itertools import islice

import numpy as np
import pytest

from cp_queens import (
    AllDifferent,
    Diagram,
    Element,
    LimitError,
    Max,
    Model,
    Regular,
    Sum,
    Table,
    compare,
    count,
    queens,
    solutions,
    solve,
    translate,
    verify,
)
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.diagram import automata, network, sweep


def latin(n):
    model = Model()
    x = model.int_vars("x", (n, n), range(n))
    model.add([AllDifferent(x[i]), AllDifferent(x[:, i])] for i in range(n))
    return model


def no_two_ones(n):
    model = Model()
    model.add(Regular(model.bool_vars("x", n), [(0, 0, 0), (0, 1, 1), (1, 0, 0)], 0, [0, 1]))
    return model


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def require_right(model, solver):
    wanted = sorted(each.flat for each in brute_force(model))
    diagram = solver.diagram(model, None, Deadline())
    assert sum(solver.count(model, Deadline())) == diagram.count == len(wanted)
    if wanted:
        assert sorted(diagram.solutions(range(diagram.count))) == wanted
        for name in model.declarations:
            others = [each for each in model.declarations if each != name]
            kept = {model.solution(row).project(others).flat for row in wanted}
            assert sum(solver.count_over(model, others, Deadline())) == len(kept)
        assert diagram.uses() == {x.index: Counter(row[x.index] for row in wanted) for x in model.variables}


def test_verify_finds_no_fault(verify_in_process):
    assert verify(solvers=["diagram"], models=60, seed=3, vary_options=True).failure is None


@pytest.mark.parametrize("simplify", [True, False])
def test_helpers_and_wide_sums_on_random_models(monkeypatch, simplify):
    """With these limits, even a tiny model gets helpers for its terms, and no tables for its sums."""
    monkeypatch.setattr(network, "FEW_VALUES", 1)
    monkeypatch.setattr(automata, "MAX_SUM_CELLS", 4)
    monkeypatch.setattr(sweep, "SLICE", 3)
    tried = 0
    for case in islice((each for each in random_models(7) if each.small), 150):
        try:
            require_right(case.build().without_objective(), Diagram(simplify=simplify, is_checked=True))
            tried += 1
        except LimitError as error:
            assert "limit" in str(error)
    assert tried > 130


@pytest.mark.parametrize("seed", range(60))
def test_symmetry_keeps_the_total_of_a_nearly_symmetric_matrix(seed):
    chance, model = random.Random(seed), Model()
    x = model.int_vars("x", chance.choice([(3, 4), (4, 3)]), range(chance.choice([2, 2, 3])))
    lines = [*x, *(x[:, column] for column in range(x.shape[1]))]
    rules = [lambda line: line.sum() == 2, lambda line: line.sum() <= 2, lambda line: (line == 1).sum() == 1]
    rule, other = chance.choices([*rules, lambda line: AllDifferent(line, except_=0)], k=2)
    model.add((other if chance.random() < 0.15 else rule)(line) for line in lines)
    model.add(chance.choice([[], [], x[0, 0] <= x[2, 1], x[1, 1] != 1, x[0, 1] + x[1, 2] + x[2, 0] >= 1, x.sum() >= 4]))
    assert count(model, solver=Diagram(is_checked=True)).count == count(model, solver="compiled").count


def test_symmetry_is_declared_and_can_be_switched_off():
    with_it, without = (count(latin(5), solver=Diagram(symmetry=flag)) for flag in (True, False))
    assert with_it.count == without.count == 161_280
    assert Diagram().shortcuts("count", with_it.stats) == ["symmetry"] and "symmetry" not in without.stats
    assert with_it.stats["states"] < without.stats["states"] / 10


@pytest.mark.parametrize("solver", ["diagram", "auto"])
def test_counts_that_nobody_could_list(solver):
    rooks, free = Model(), Model()
    rooks.add(AllDifferent(rooks.int_vars("x", 25, range(25))))
    free.bool_vars("x", 200)
    free.int_var("wide", range(10**15))
    answers = {rooks: math.factorial(25), free: 2**200 * 10**15, no_two_ones(300): fibonacci(302)}
    for model, answer in (*answers.items(), (latin(7), 61_479_419_904_000)):
        result = count(model, solver=solver)
        assert (result.count, result.complete, result.solver) == (answer, True, "diagram")


def test_uses_and_ranks_beyond_one_word():
    diagram = Diagram().diagram(no_two_ones(200), None, Deadline())
    assert diagram.uses()[0] == {0: fibonacci(201), 1: fibonacci(200)}
    assert diagram.solutions([0, diagram.count - 1]) == [(0,) * 200, (1, 0) * 100]


def test_terms_over_many_variables():
    model = Model()
    x, i = model.int_vars("x", 8, range(3)), model.int_var("i", range(8))
    model.add(Element(x, i) + Max(x[:7]) >= 3, Sum(x[1:] != x[:-1]) <= 3, (x.sum() % 3 == 1) | (x[0] * x[1:].sum() > 9))
    model.add(~Table(x, [[2] * 8, [1, 1, 2, 2, 2, 2, 2, 1]]))
    assert count(model, solver="diagram").count == count(model, solver="compiled").count > 100


@pytest.mark.parametrize("solver", ["diagram", "auto"])
def test_over_optimal_and_unique(solver):
    model = Model()
    x, y = model.bool_vars("x", 60), model.int_vars("y", 3, range(5))
    model.add(x[:4].sum() <= y[0], y[0] + y[1] <= 1, y[2] != y[1])
    assert count(model, solver=solver, over="x").count == 5 * 2**56
    model.minimize(y.sum() - 2 * x[0])
    assert count(model, solver=solver, optimal=True).count == 2**56
    assert count(queens(7), solver=solver, unique=True).count == 6


def test_a_negated_inequality_with_an_undefined_side_decides_no_variable():
    model = Model()
    x, divisor = model.int_var("x", [0, 4]), model.bool_var("divisor")
    model.add(~(x + 1 != 1 // divisor))
    assert count(model, solver="diagram").count == 3
    assert count(model, solver="diagram", over="divisor").count == 2


def test_a_variable_that_an_equation_decides_need_not_come_last():
    model = Model()
    x, pairs = model.bool_vars("x", 100), model.int_vars("pairs", 99, range(3))
    model.add(pairs == x[1:] + x[:-1], pairs[1:] * pairs[:-1] <= 2)
    assert count(model, solver="diagram", over="x").count == count(model, solver="diagram").count > 10**25


def test_it_solves_lists_and_is_compared_by_sets():
    assert solve(queens(3), solver="diagram").status == "unsatisfiable"
    assert len({each.flat for each in solutions(queens(7), solver="diagram")}) == 40
    report = compare(queens(6), solvers=["diagram", "backtrack"])
    assert report.agree and not report.only_counts


@pytest.mark.parametrize("keeps_arcs", [False, True])
def test_it_refuses_within_its_memory(keeps_arcs):
    solver, model = Diagram(memory=30), queens(16)
    count(queens(5), solver=solver)
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="limit of 30 MB"):
            solver.diagram(model, None, Deadline()) if keeps_arcs else count(model, solver=solver)
        assert tracemalloc.get_traced_memory()[1] < 30 * 2**20
    finally:
        tracemalloc.stop()


def test_two_wide_terms_in_one_constraint_are_refused():
    model = Model()
    x, y = model.int_var("x", [0, 5]), model.int_var("y", range(20_000))
    model.add((x + y) // 2 <= 3000)
    with pytest.raises(LimitError, match="limit of 20,000,000 arcs"):
        count(model, solver="diagram:simplify=false")


def test_it_stops_within_a_layer(monkeypatch):
    deadline, calls, expand = Deadline(), [], sweep.expand

    def stopping(step, states, arcs, *rest):
        calls.append(arcs.size)
        if arcs.size > sweep.SLICE // 2:
            deadline.stop()
        return expand(step, states, arcs, *rest)

    stopping.compile = expand.compile
    monkeypatch.setattr(sweep, "expand", stopping)
    result = count(queens(20), solver="diagram", time_limit=deadline)
    assert (result.complete, result.count) == (False, 0)
    assert max(calls) <= sweep.SLICE and sum(size > sweep.SLICE // 2 for size in calls) == 1


def test_the_default_lists_where_there_are_few_solutions_and_wide_layers():
    model = Model()
    x = model.int_vars("x", 12, range(12))
    model.add(AllDifferent(x), AllDifferent((x + np.arange(12)) % 13), AllDifferent((x - np.arange(12)) % 13))
    result = count(model)
    assert result.solver != "diagram" and result.count == count(model, solver="compiled").count


def test_a_checkpoint_holds_a_large_count(tmp_path):
    for resumed in 0, 1:
        result = count(no_two_ones(100), checkpoint=tmp_path / "count.db")
        assert (result.count, result.stats["resumed"]) == (fibonacci(102), resumed)


def test_translate_shows_states_that_merge(cli):
    model = Model("<two>")
    model.add(model.bool_vars("x<y", 3).sum() == 2)
    found = translate(model, solvers="diagram")
    assert [layer.ways for layer in found.diagram] == [(1, 1), (2, 1), (3,)]
    assert "x<y[1]  2 1" in str(found) and "x&lt;y[1]" in found._repr_svg_()
    assert cli("translate", 4, "--format", "svg").out.count("<ellipse") == 16
    assert "at most 40 layers" in cli("translate", 9, "--format", "svg").err
