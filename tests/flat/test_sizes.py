"""A model that is too large is refused before its translation, and one that fits never is."""

import random
import sys
from itertools import combinations, combinations_with_replacement

import pytest

from cp_queens import (
    Cumulative,
    LimitError,
    Model,
    NoOverlap,
    Regular,
    Sat,
    Sum,
    Table,
    certify,
    export,
    load_model,
    solve,
)
from cp_queens.flat.lowering import decomposition
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.driver import writer
from cp_queens.solvers.registry import as_solver
from cp_queens.solvers.sat import cnf
from cp_queens.solvers.sat.encoding import Encoding


def project(tasks, resources=2, longest=10, least_demand=0):
    chance = random.Random(0)
    return load_model(
        "rcpsp",
        durations=[chance.randint(1, longest) for _ in range(tasks)],
        demands=[[chance.randint(least_demand, 3) for _ in range(tasks)] for _ in range(resources)],
        capacities=[5] * resources,
        precedences=[(i, i + 1) for i in range(0, tasks - 1, 3)],
    )


def with_variables(count, values, constraints):
    model = Model()
    model.add(constraints(model.int_vars("x", count, range(values))))
    return model


def counter(terms, states):
    arcs = [(state, value, (2 * state + value) % states) for state in range(states) for value in (0, 1)]
    return Regular(terms, arcs, 0, [0])


@pytest.fixture
def no_work(monkeypatch):
    """A test fails if a large decomposition is built, or a clause or a statement is written."""

    def fail(*arguments):
        pytest.fail("the work began")

    def decompose_if_small(node, check):
        return fail() if len(node.operands) > 10 else decomposition(node, check)

    monkeypatch.setattr("cp_queens.flat.lowering.decomposition", decompose_if_small)
    monkeypatch.setattr(Encoding, "encode", fail)
    monkeypatch.setattr("cp_queens.solvers.driver.logic.Logic.require", fail)


@pytest.mark.parametrize("solver", ["sat", "sat:encoding=log", "cdcl", "dimacs"])
def test_a_project_of_300_tasks_is_refused_before_the_work(no_work, solver):
    with pytest.raises(LimitError, match="5,000,000 clauses") as refused:
        solve(project(300), solver=solver)
    assert "cpsat" in (advice := str(refused.value).partition("Try")[2]) and " sat" not in advice


def test_its_export_and_its_certificate_are_refused_too(no_work, tmp_path):
    model = project(300, resources=1, longest=1, least_demand=1).without_objective()
    with pytest.raises(LimitError, match="5,000,000 clauses"):
        export(model, to="dimacs")
    with pytest.raises(LimitError, match="5,000,000 clauses"):
        certify(model, output=tmp_path / "proof")


@pytest.mark.parametrize(
    ("language", "count", "values", "constraints"),
    [
        ("dimacs", 400, 2000, lambda x: NoOverlap(x, [3] * 400)),
        ("asp", 100, 2000, lambda x: NoOverlap(x, [3] * 100)),
        ("smtlib", 3000, 2000, lambda x: [Cumulative(part, [3] * 1000, [1] * 1000, 5) for part in x.reshape(3, 1000)]),
        ("lp", 800, 2000, lambda x: Cumulative(x, [3] * 800, [1] * 800, 5)),
        ("dimacs", 2000, 2, lambda x: [counter(part, 501) for part in x.reshape(4, 500)]),
        ("dimacs", 70, 50, lambda x: [a * b <= 1000 for a, b in combinations(x, 2)]),
    ],
)
def test_other_kinds_are_refused_before_the_work(no_work, language, count, values, constraints):
    with pytest.raises(LimitError, match="limit of 5,000,000"):
        export(with_variables(count, values, constraints), to=language)


def reserve_only_ahead(formula, clauses, reserve=cnf.Cnf.reserve):
    """Once clauses are being written, the sizes that the encoder reserves are rough."""
    if not formula.clauses and sys._getframe(1).f_code.co_name.startswith("_reserve"):
        reserve(formula, clauses)


def mixed(seed):
    """Every kind of piece on the same few variables, some of them narrowed, so that much is shared or decided."""
    chance, model = random.Random(seed), Model()
    values = chance.choice([3, 20, 60])
    lows = [chance.choice([0, 0, -5, values // 2, 2 * values]) for _ in range(6)]
    x = list(model.int_vars("x", 6, [range(low, low + values, chance.choice([1, 1, 1, 2])) for low in lows]))

    def numbers(low, high):
        return [chance.randint(low, high) for _ in range(4)]

    kinds = [
        lambda v: Cumulative(v, numbers(0, 3), numbers(0, 2), 2),
        lambda v: NoOverlap([*v[:3], chance.choice([v[3], v[3], 1])], numbers(0, 3)),
        lambda v: counter(v, 3),
        lambda v: Table(v[:3], [[chance.choice(each.domain) for each in v[:3]] for _ in range(20)]),
        lambda v: v[0] * v[1] != 7,
        lambda v: Sum(w * each for w, each in zip(numbers(-2, 3), v)) <= values,
        lambda v: (v[0] <= v[1]) | (v[2] != v[3]) | (v[0] + v[3] == values),
        lambda v: 0 * (v[0] < v[1]) + (v[2] > v[3]) <= 1,
        lambda v: v[0] <= v[0].domain[chance.choice([0, 1, -1])],
    ]
    favourite = kinds[seed % len(kinds)]
    for kind in [favourite] * 3 + chance.sample(kinds, seed % 2):
        model.add(kind(chance.sample(x, 4)))
    return model


@pytest.mark.parametrize(
    "name", ["sat", "sat:encoding=direct", "sat:encoding=order", "sat:encoding=log", "sat:simplify=false"]
)
def test_a_model_at_the_limit_on_clauses_fits(monkeypatch, name):
    for model in [project(5), *map(mixed, range(18))]:
        clauses = as_solver(name).encode(model, Deadline()).cnf.clauses
        with monkeypatch.context() as patch:
            patch.setattr(cnf.Cnf, "reserve", reserve_only_ahead)
            patch.setattr(cnf, "MAX_CLAUSES", len(clauses))
            assert as_solver(name).encode(model, Deadline()).cnf.clauses == clauses


@pytest.mark.parametrize("name", ["mip", "asp", "smt"])
def test_a_model_at_the_limit_on_terms_fits(monkeypatch, name):
    for model in [project(5), project(5, longest=9000), *map(mixed, range(18))]:
        size = as_solver(name).translate(model, Deadline())._size
        with monkeypatch.context() as patch:
            patch.setattr(writer, "MAX_SIZE", size)
            assert as_solver(name).translate(model, Deadline())._size == size


def test_wide_sums_and_tables_are_estimated(monkeypatch, no_work):
    monkeypatch.setattr(cnf, "MAX_CLAUSES", 5000)
    sums = with_variables(100, 1000, lambda x: x.sum() <= 50_000)
    table = with_variables(3, 20, lambda x: Table(x, combinations(range(20), 3)))
    table.add(Table(table["x"], combinations_with_replacement(range(20), 3)))
    for model in (sums, table):
        with pytest.raises(LimitError, match="5,000 clauses"):
            Sat().encode(model, Deadline())


def test_the_time_limit_is_checked_while_a_decomposition_is_built():
    built, deadline = [], Deadline(1000)

    class Watched(NoOverlap):
        def decompose(self):
            for part in super().decompose():
                built.append(part)
                if len(built) == 5:
                    deadline.stop()
                yield part

    with pytest.raises(TimeoutError):
        Sat().encode(with_variables(10, 40, lambda x: Watched(x, [2] * 10)), deadline)
    assert len(built) == 5
