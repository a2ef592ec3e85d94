import json
import re

import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

from cp_queens import (
    AllDifferent,
    LimitError,
    Model,
    Sat,
    certify,
    count,
    export,
    load_model,
    queens,
    solutions,
    solve,
    translate,
    verify,
)
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import bisection
from cp_queens.solvers.sat.cnf import Cnf

each_encoding = pytest.mark.parametrize("encoding", ["auto", "direct", "order", "log"])


def mixed():
    model = Model()
    x, y, z = model.int_var("x", [-3, 0, 1, 6]), model.int_var("y", range(5)), model.int_var("z", range(1, 12, 2))
    model.add((x + 2 <= y) | (y + 3 <= x), y != z, x * y + z <= 9)
    return model


def kinds(model):
    encoding = Sat().encode(model, Deadline())
    return {x.name: encoding.integers[x].kind for x in model.variables}


@pytest.mark.parametrize("encoding", ["direct", "order", "log"])
def test_random_models(encoding, verify_in_process):
    assert verify(seed=5, models=40, solvers=[f"sat:encoding={encoding}"]).failure is None


def test_auto_chooses_from_the_use_and_the_size():
    model = Model()
    sizes = {"colour": 9, "both": 9, "start": 900, "wide_both": 900, "factor": 900, "huge": 10**6}
    colour, both, start, wide_both, factor, huge = (model.int_var(name, range(size)) for name, size in sizes.items())
    model.add(AllDifferent(colour, both, wide_both), both < start, start + 3 <= wide_both, factor * factor <= huge)
    assert list(kinds(model).values()) == ["direct", "direct", "order", "order", "log", "log"]


def test_auto_gives_up_the_order_encoding_before_the_formula_is_too_large(monkeypatch):
    model = load_model("jobshop", machines=[[0, 1], [1, 0]], durations=[[30, 20], [25, 10]])
    assert set(kinds(model).values()) == {"order"}
    monkeypatch.setattr("cp_queens.solvers.sat.choice.MAX_ORDER_CLAUSES", 300)
    assert set(kinds(model).values()) == {"order", "log"}
    assert solve(model, solver="sat").objective == 50


def test_an_encoding_that_is_asked_for_is_used_or_refused():
    model = Model()
    model.int_var("x", range(10**6))
    assert solve(model, solver="sat:encoding=log").stats["variables"] == 20
    with pytest.raises(LimitError, match="1,000,000 literals"):
        solve(model, solver="sat:encoding=order")
    sizes = [count(queens(8), solver=Sat(encoding=each)) for each in ("direct", "order", "log")]
    assert [(each.count, each.stats["variables"]) for each in sizes] == [(92, 64), (92, 56), (92, 24)]


def test_a_disjunction_costs_one_clause_for_each_value_of_each_side():
    model = Model()
    a, b = model.int_vars("start", 2, range(200))
    model.add((a + 7 <= b) | (b + 5 <= a))
    assert solve(model, solver="sat").stats["clauses"] <= 2 * 200 + 2 * 200


@each_encoding
def test_projection_and_cubes(encoding):
    model, sat = mixed(), Sat(encoding=encoding)
    truth = list(brute_force(model))
    assert sorted(each["y"] for each in solutions(model, solver=sat, over="y")) == sorted({s["y"] for s in truth})
    assert sum(count(cube.of(model), solver=sat).count for cube in sat.cubes(model, Deadline())) == len(truth)
    listed = [each.flat for each in solutions(model, solver=Sat(encoding=encoding, order="lex"))]
    assert listed == sorted(each.flat for each in truth)


@each_encoding
def test_the_comments_of_an_export_give_the_solutions(encoding):
    text = export(mixed(), to="dimacs", solver=Sat(encoding=encoding))
    meanings = [(int(n), x, int(value), 0) for n, x, value in re.findall(r"c (\d+) means (\w) = (\S+)", text)]
    adding = re.findall(r"c (\d+) adds (\d+) to (\w), which starts at (\S+)", text)
    meanings += [(int(n), x, int(amount), int(base)) for n, amount, x, base in adding]
    shown, found = [int(n) for n in re.search(r"c p show (.*) 0", text)[1].split()], []
    with Solver(bootstrap_with=CNF(from_string=text)) as solver:
        while solver.solve():
            true, values = set(solver.get_model()), {x: base for _, x, _, base in meanings}
            for n, x, amount, _ in meanings:
                values[x] += amount * (n in true)
            found.append((values["x"], values["y"], values["z"]))
            solver.add_clause([-n if n in true else n for n in shown])
    assert sorted(found) == sorted(each.flat for each in brute_force(mixed()))


@each_encoding
def test_a_certificate_names_its_encoding(encoding, tmp_path):
    certify(mixed(), output=tmp_path, solver=Sat(encoding=encoding))
    checked = certify(mixed(), check=tmp_path)
    assert checked.valid and checked.count == len(list(brute_force(mixed())))
    manifest = json.loads((tmp_path / "certificate.json").read_text())
    assert (manifest["encoding_version"], manifest["encoding"]) == (2, encoding)
    manifest["encoding"] = "order" if encoding == "log" else "log"
    (tmp_path / "certificate.json").write_text(json.dumps(manifest))
    assert certify(mixed(), check=tmp_path).valid is False


def test_translate_names_the_literals_of_each_encoding():
    text = str(translate(queens(4), solvers=[Sat(encoding=each) for each in ("direct", "order", "log")]))
    assert all(words in text for words in ["(q[0]=0)", "(q[0]≥1)", "(q[0] has +1)", "in the order encoding"])


def test_bisection_takes_few_steps_and_proves_its_bound():
    model = Model()
    x, y = model.int_vars("x", 2, range(3000))
    model.add(x + 1234 <= y)
    model.minimize(y)
    result = solve(model, solver="sat", hint={"x": [0, 2999]})
    assert (result.objective, result.bound, result.history[0][1]) == (1234, 1234, 2999) and len(result.history) <= 13


def test_a_run_that_is_cut_short_keeps_its_bound():
    model, deadline = load_model("golomb", 6), Deadline()
    bounds = [(deadline.progress.bound, row[-1]) for row in Sat().improve(model, deadline)]
    assert all(bound <= 17 <= best for bound, best in bounds) and deadline.progress.bound == 17


def test_questions_that_run_out_of_budget_do_not_change_the_optimum(monkeypatch):
    monkeypatch.setattr(bisection, "FIRST_BUDGET", 1)
    assert solve(load_model("golomb", 6), solver="sat").objective == 17


def test_a_seed_changes_the_search_and_not_the_answer():
    runs = [count(queens(8), solver=Sat().with_seed(seed)) for seed in (1, 1, 2, 3)]
    work = [(run.stats["conflicts"], run.stats["decisions"]) for run in runs]
    assert {run.count for run in runs} == {92} and work[0] == work[1] and len(set(work)) == 3


@pytest.mark.parametrize("amo", ["auto", "pairwise", "sequential", "ladder", "bitwise", "totalizer"])
def test_the_estimate_that_guards_the_clause_limit_is_close(amo):
    cnf = Cnf(amo, lambda: None)
    cnf.at_most_one([cnf.new() for _ in range(300)])
    assert cnf.amo_size(300) == pytest.approx(len(cnf.clauses), rel=0.1)
