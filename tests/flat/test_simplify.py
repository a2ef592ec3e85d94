"""Each pass keeps the solutions. Brute force, with the plain meanings, says what those are."""

import random
from functools import cache
from itertools import islice, product

import pytest

from cp_queens import (
    AllDifferent,
    Cumulative,
    Element,
    LexChain,
    Max,
    Model,
    NoOverlap,
    Sum,
    Table,
    count,
    load_model,
    solve,
)
from cp_queens.flat.bounds import Bounds
from cp_queens.flat.form import Scopes, lower
from cp_queens.flat.lowering import Lowering
from cp_queens.flat.model import FlatModel
from cp_queens.flat.simplify import cliques, implied, merging, narrowing, normal_form, polarity, sums
from cp_queens.flat.simplify.polarity import Direction
from cp_queens.harness.verify.random_models import random_models
from cp_queens.harness.verify.structured_models import conflicts_model, equalities_model, schedule_model
from cp_queens.modelling.expressions import Evaluation
from cp_queens.modelling.globals import GLOBALS
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.registry import as_solver

SOLVERS = ["cpsat", "sat", "compiled", "lcg", "mip", "asp", "smt"]


def no_check():
    pass


def is_global(constraint):
    return type(constraint) in GLOBALS and constraint.decompose() is not None


@cache
def cases(kind, number):
    """Models, each with its solutions."""
    chance = random.Random(0)
    stream = (kind(chance) for _ in range(number)) if kind else (case for case in random_models(5) if case.small)
    models = [case.build() for case in islice((case for case in stream if case.state is None), number)]
    return [(model, solutions_of(model.variables, model.without_objective().constraints)) for model in models]


def solutions_of(variables, constraints, domains=None):
    rows = product(*(domains[x] if domains else x.domain for x in variables))
    return {row for row in rows if all(each.evaluate(dict(zip(variables, row))) for each in constraints)}


def lowered(model):
    return lower(model, Lowering({x: x.domain for x in model.variables}, Bounds(), is_global, no_check), Scopes())


def in_normal_form(model):
    return normal_form.normalise(lowered(model), no_check)


def texts(form):
    return [str(constraint) for _, constraint in form.constraints]


PASSES = {
    "normal form": (in_normal_form, [(None, 150), (conflicts_model, 20)]),
    "narrowing": (lambda model: narrowing.narrow(in_normal_form(model), no_check), [(None, 150), (schedule_model, 20)]),
    "merging": (lambda model: merging.merge(in_normal_form(model), no_check), [(equalities_model, 100)]),
    "cliques": (lambda model: cliques.join_cliques(in_normal_form(model), no_check), [(conflicts_model, 20)]),
}


def check_pass(name):
    """Returns how many models the pass changed."""
    run, kinds = PASSES[name]
    changed = 0
    for model, expected in (each for kind in kinds for each in cases(*kind)):
        before, form = lowered(model) if name == "normal form" else in_normal_form(model), run(model)
        constraints = [constraint for _, constraint in (*form.constraints, *form.equations())]
        assert solutions_of(model.variables, constraints, form.domains) == expected
        changed += (texts(form), list(form.domains.values())) != (texts(before), list(before.domains.values()))
    return changed


def check_implied_bound():
    """Returns for how many models it is higher than the plain bounds say."""
    raised = 0
    for model, expected in cases(schedule_model, 60):
        flat = FlatModel(model, is_global, no_check, simplify=True)
        assert all(flat.least_cost <= model.solution(row)[model.cost] for row in expected)
        raised += bool(expected) and flat.least_cost > flat.bounds[flat.cost][0]
    return raised


class Relaxed(Evaluation):
    """One helper takes a value that its direction allows."""

    def __init__(self, assignment, node, value):
        super().__init__(assignment)
        self[node] = value


def check_directions():
    """A helper that is not exact must neither make a solution nor lower its cost. Returns how many there were."""
    relaxed = 0
    for model, expected in cases(None, 150):
        flat = FlatModel(model, is_global, no_check, simplify=True, once=True)
        for node in (node for node in flat.definitions if flat.direction(node) is not Direction.BOTH):
            relaxed += 1
            extreme = flat.bounds[node][flat.direction(node) is Direction.AT_LEAST]
            for row in product(*flat.domains.values()):
                values = Relaxed(dict(zip(model.variables, row)), node, extreme)
                if all(holds_at_the_top(posted.constraint, values) for posted in flat.constraints):
                    assert row in expected
                    assert flat.cost is None or values[flat.cost] >= model.solution(row)[model.cost]
    return relaxed


def holds_at_the_top(constraint, values):
    """A constraint at the top level is posted as it is, even where a nested copy of it has a helper."""
    if type(constraint).__name__ == "Not":
        return not constraint.operands[0].value_in(values)
    return constraint.value_in(values)


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_keeps_the_solutions(name):
    assert check_pass(name) >= 10


def test_the_implied_bound_is_no_higher_than_the_optimum():
    assert check_implied_bound() >= 5


def test_a_helper_in_one_direction_keeps_the_answers():
    assert check_directions() >= 20


def one_too_high(original):
    return lambda *arguments: ((term, low + 1, high) for term, low, high in original(*arguments))


@pytest.mark.parametrize(
    ("owner", "name", "broken", "check"),
    [
        (sums, "_span", lambda f: lambda *given: (f(*given)[0] + 1, f(*given)[1]), lambda: check_pass("normal form")),
        (narrowing, "projections", one_too_high, lambda: check_pass("narrowing")),
        (merging, "_common", lambda f: lambda a, b: a, lambda: check_pass("merging")),
        (cliques.ConflictGraph, "is_covered", lambda f: lambda *given: True, lambda: check_pass("cliques")),
        (implied, "_together", lambda f: lambda a, b: f(a, b)._replace(head=max(a.head, b.head)), check_implied_bound),
        (polarity, "OPPOSITE", lambda table: {each: each for each in table}, check_directions),
    ],
)
def test_a_pass_that_is_broken_on_purpose_is_caught(monkeypatch, owner, name, broken, check):
    monkeypatch.setattr(owner, name, broken(getattr(owner, name)))
    with pytest.raises(AssertionError):
        check()


def flat_of(model):
    return FlatModel(model, is_global, no_check, simplify=True)


def posted(model):
    return [str(each.constraint) for each in flat_of(model).constraints]


def test_one_comparison_in_many_spellings_is_one_constraint():
    model = Model()
    x, y = model.int_var("x", range(9)), model.int_var("y", range(9))
    model.add(y > x, 2 * x < 2 * y, ~(x >= y), x + 1 - y <= 0, x + y - x >= 0)
    assert posted(model) == ["x - y <= -1"]
    assert list(flat_of(model).domains.values()) == [range(8), range(1, 9)]


def test_a_subexpression_that_was_built_twice_is_defined_once():
    model = Model()
    x, y, z = model.int_vars("x", 3, range(-4, 5))
    model.add(abs(x - y) != z, abs(y - x) + x * y >= 1, y * x != 2 * z)
    kinds = [type(node).__name__ for node in flat_of(model).definitions]
    assert (kinds.count("Abs"), kinds.count("Product")) == (1, 1)


def test_propagation_goes_through_tables_elements_and_all_different():
    model = Model()
    x, y, z, w = model.int_vars("x", 4, range(4))
    model.add(Table([x, y], [(0, 1), (3, 2), (7, 0)]), Element([9, 9, 1, 9], y) + w <= 3, AllDifferent([x, y, z]))
    assert [list(values) for values in flat_of(model).domains.values()] == [[3], [2], [0, 1], [0, 1, 2]]
    assert posted(model) == []


def test_a_long_chain_of_equal_variables_has_one_representative():
    model = Model()
    x = model.int_vars("x", 1500, range(4000))
    model.add(x[:-1] + 1 == x[1:], x[-1] * x[0] != 3000)
    flat = flat_of(model)
    assert flat.domains[x[0]] == range(2501) and str(flat.constraints[-1].constraint) == "x[1499] == x[0] + 1499"
    assert list(flat.constraints[0].constraint.scope) == [x[0]]


def test_propagation_that_would_take_years_stops_at_its_budget():
    model = Model()
    x, y, z = model.int_vars("x", 3, range(10**15))
    model.add(x < y, y < z, z < x)
    assert len(posted(model)) == 3


def test_pairs_become_a_clique():
    model = Model()
    a, b, c = (model.bool_var(name) for name in "abc")
    model.add(a + b <= 1, ~a | ~c, ~(b & c))
    assert posted(model) == ["a + b + c <= 1"]


@pytest.mark.parametrize("solver", ["cpsat", "sat", "compiled", "mip"])
def test_the_load_of_a_machine_bounds_the_makespan_before_any_search(solver):
    model = Model()
    start, durations = model.int_vars("start", 12, range(2, 80)), [3, 4, 5] * 4
    model.add(NoOverlap(start, durations))
    model.minimize(Max(start + durations) + 1)
    result = solve(model, solver=solver, time_limit=60)
    assert (result.status, result.objective) == ("optimal", 2 + 48 + 1)


def test_the_work_on_a_cumulative_and_the_quickest_machines_of_a_job_bound_the_end():
    model = Model()
    start, end = model.int_vars("start", 9, range(50)), model.int_var("end", range(60))
    model.add(Cumulative(start, 4, 2, 5), start + 4 <= end)
    model.minimize(end)
    assert flat_of(model).least_cost == 15  # 72 units of work, and 5 at a time
    job = [[(0, 7), (1, 5)], [(0, 3), (1, 4)], [(1, 6), (2, 9)]]
    assert flat_of(load_model("flexible_jobshop", jobs=[job])).least_cost == 5 + 3 + 6


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize("options", ["", ":simplify=false"])
def test_each_solver_has_the_option_and_the_same_answers(name, options):
    for model, expected in [*cases(equalities_model, 100)[:3], *cases(conflicts_model, 20)[:2]]:
        assert count(model.without_objective(), solver=name + options).count == len(expected)
    assert as_solver(name + options).label == name + options


@pytest.mark.parametrize("name", ["sat", "cpsat"])
def test_an_assumption_narrows_nothing_for_later_questions(name):
    model = Model()
    x, y, z = (model.int_var(each, range(6)) for each in "xyz")
    model.add(y == x + 1, (x < z) | (x == 4))
    session = as_solver(name).incremental(model)
    assert session.solve(Deadline(), [y >= 5, z <= 0]) == (4, 5, 0)
    assert session.solve(Deadline(), [y == 0]) is None and session.core == [0]
    assert session.solve(Deadline(), [~(x < z), Sum([y, z]) <= 4]) is None
    assert session.solve(Deadline(), [y + z <= 2]) == (0, 1, 1)


@pytest.mark.parametrize("name", SOLVERS)
def test_a_hint_may_name_a_merged_variable_or_a_value_that_was_removed(name):
    model = Model()
    x, y = model.int_var("x", range(6)), model.int_var("y", range(6))
    model.add(y == x + 2)
    assert solve(model, solver=name, hint={"y": 4}).solution[x] == 2
    assert solve(model, solver=name, hint={"y": 0})


def test_a_helper_for_a_sum_gets_the_limits_that_constraints_state():
    model = Model()
    x, y, z = model.int_vars("x", 3, range(10))
    model.add(x + 2 <= y, y - x <= 5)
    flat = FlatModel(model, lambda constraint: False, lambda: None, simplify=True)
    assert flat.span_in_solutions(y - x + 1) == (3, 6)
    assert flat.span_in_solutions(z - x) == flat.bounds[z - x]


@pytest.mark.parametrize("name", SOLVERS)
def test_a_constraint_that_is_also_part_of_another_is_not_stated_by_a_helper_of_one_direction(name):
    model = Model()
    x, y, z = model.int_var("x", [0, 3]), model.int_var("y", [1, 3, 4]), model.int_var("z", [-5, 1])
    model.add(~LexChain([[x, y], [y, z], [1, x]]), z <= x)
    model.maximize(4 * z - x)
    assert solve(model, solver=name).objective == 1
