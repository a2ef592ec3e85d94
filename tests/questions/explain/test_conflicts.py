"""Conflicts in models that are large enough for excerpts, and the culprits of their members."""

import random
from itertools import chain, islice, product

import pytest

from cp_queens import AllDifferent, Constraint, Model, Sum, explain, what_if
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force
from cp_queens.questions.explain import conflicts
from cp_queens.questions.explain.excerpts import Excerpt, binding, can_be_restated, neighbourhoods, variables_in
from cp_queens.questions.results import Interrupted
from cp_queens.questions.session import Session
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.registry import as_solver

ROWS = list(product(range(3), repeat=5))


def random_rule(chance, x):
    a, b, c = chance.sample(list(x), 3)
    k = chance.randrange(3)
    return chance.choice([a < b, a != b, a != k, a + b >= c + k, AllDifferent([a, b, c]), (a == k) | (b // c == 1)])


def clashing_model(seed, idle, axes=True):
    """Named groups and single rules on `x` that have no solution. The idle variables have rules that always can hold.

    Returns the model, and the rules on `x` that are given.
    """
    chance, model = random.Random(seed), Model()
    x = model.int_vars("x", {"item": list("abcde")} if axes else 5, range(3))
    y = model.int_vars("y", idle, range(2))
    loose = [y[i] <= y[i + 1] for i in range(idle - 1)]
    given = [random_rule(chance, x) for _ in range(chance.choice([0, 0, 1, 2]))]
    if not has_solution(model, given):
        given = []
    model.add(given)
    model.rule_count = len(given)
    model.add(x[0] == 1, y[0] == 1, weight=2)
    while has_solution(model, model.constraints):
        name = chance.choice([None, *"ABCDE"])
        if name and chance.random() < 0.4:
            model.add(chance.sample(loose, chance.randint(1, len(loose))), name=name)
        model.add(random_rule(chance, x), name=name)
    if chance.random() < 0.3:  # the last constraint is then far from the conflict
        model.add(y[0] <= y[1])
    return model, given


def has_solution(model, constraints):
    x = list(model["x"])
    on_x = [each for each in constraints if each.scope[0].declaration.name == "x"]
    return any(all(each.evaluate(dict(zip(x, row))) for each in on_x) for row in ROWS)


def assert_minimal(model, given, units):
    assert not has_solution(model, [*given, *chain(*units)])
    assert all(has_solution(model, [*given, *chain(*units[:i], *units[i + 1 :])]) for i in range(len(units)))


def assert_minimal_with_culprits(model, given, conflict):
    assert_minimal(model, given, [member.constraints for member in conflict])
    assert all(set(member.culprits) <= set(member.constraints) for member in conflict)
    assert_minimal(model, given, [[each] for member in conflict for each in member.culprits])


@pytest.fixture
def patient(monkeypatch):
    """A slow machine must not cut off a step that the test expects to finish."""
    for name in "NEARBY_SECONDS", "CULPRIT_CORE_SECONDS", "CULPRIT_SHRINK_SECONDS":
        monkeypatch.setattr(conflicts, name, 600.0)


@pytest.mark.parametrize(("solver", "idle"), [("auto", 150), ("auto", 3), ("sat", 150), ("backtrack", 3)])
def test_conflicts_and_culprits_are_minimal(patient, solver, idle):
    for seed in range(40):
        model, given = clashing_model(seed, idle, axes=seed % 3 > 0)
        explanation = explain(model, solver=solver)
        assert (explanation.satisfiable, explanation.complete, explanation.rules_conflict) == (False, True, False)
        if model.has_named_axes:  # then no rule is taken as given
            assert_minimal_with_culprits(model, [], explanation.conflict)
        else:
            assert_minimal(model, given, [member.constraints for member in explanation.conflict])


@pytest.mark.parametrize("idle", [3, 150])
def test_what_if_names_culprits(patient, idle):
    for seed in range(25):
        model, _ = clashing_model(seed, idle)
        unnamed = [each for each in model.constraints if model.name_of(each) is None]
        with what_if(model) as session:
            for _ in range(2):
                assert_minimal_with_culprits(model, unnamed, session.solve().conflict)


def test_rules_that_conflict_alone_are_found_behind_a_nearby_conflict(patient):
    for seed in range(15):
        model, _ = clashing_model(seed, 150, axes=False)
        model.rule_count = len(model.constraints)
        if seed % 3:
            model.add(model["y"][7] == 0, model["y"][7] == 1, name="later")
        explanation = explain(model)
        assert explanation.rules_conflict and "later" not in explanation.conflict
        assert_minimal(model, [], [member.constraints for member in explanation.conflict])


def test_without_named_axes_there_are_no_culprits():
    model, given = clashing_model(1, 150, axes=False)
    conflict = explain(model).conflict
    assert_minimal(model, given, [member.constraints for member in conflict])
    with what_if(model) as session:
        assert {member.culprits for member in (*conflict, *session.solve().conflict)} == {()}


def busy_teacher():
    """Three of the courses have one teacher, and only two slots are left to them."""
    model = Model()
    x = model.bool_vars("x", {"course": [f"c{i}" for i in range(30)], "slot": [f"s{i}" for i in range(5)]})
    model.add([x[c].sum() == 1 for c in range(30)], name="once")
    model.add([x[c : c + 3, s].sum() <= 1 for c in range(0, 30, 3) for s in range(5)], name="teacher")
    model.add([~x[c, s] for c in range(3, 6) for s in range(3)], name="away")
    return model


def culprit_counts(explanation):
    return {member.text: len(member.culprits) for member in explanation.conflict}


def test_a_nearby_conflict_needs_no_search_of_the_whole_model(patient, monkeypatch):
    monkeypatch.delattr(Session, "one_solution")
    assert culprit_counts(explain(busy_teacher())) == {"once": 3, "teacher": 2, "away": 9}


def test_culprits_that_are_cut_off_leave_the_conflict_complete(monkeypatch):
    monkeypatch.setattr(conflicts, "CULPRIT_CORE_SECONDS", 0.0)
    explanation = explain(busy_teacher())
    assert (explanation.complete, culprit_counts(explanation)) == (True, {"once": 30, "teacher": 50, "away": 9})


def test_the_time_limit_ends_the_search_for_culprits(monkeypatch):
    briefly = conflicts._briefly

    def expiring(session, seconds):
        if seconds == conflicts.CULPRIT_CORE_SECONDS:
            session.deadline.stop()
        return briefly(session, seconds)

    monkeypatch.setattr(conflicts, "_briefly", expiring)
    explanation = explain(busy_teacher(), time_limit=600)
    assert (explanation.complete, culprit_counts(explanation)) == (False, {"once": 30, "teacher": 50, "away": 9})


@pytest.mark.parametrize("error", [KeyboardInterrupt, TimeoutError])
def test_a_stop_at_any_question_leaves_a_true_answer(patient, monkeypatch, error):
    (model, given), ask = clashing_model(4, 150), conflicts._suspects_in_core
    left, deadline = 0, Deadline()

    def stopping(*arguments):
        nonlocal left
        if (left := left - 1) == -1:
            if error is TimeoutError:
                deadline.stop()
            raise error
        return ask(*arguments)

    monkeypatch.setattr(conflicts, "_suspects_in_core", stopping)
    for questions in range(1000):
        left, deadline = questions, Deadline()
        try:
            explanation = explain(model, time_limit=deadline)
        except Interrupted as stop:
            explanation = stop.result
        assert explanation.complete == (left >= 0)
        if explanation.conflict:
            assert not has_solution(model, [*given, *chain(*(each.culprits for each in explanation.conflict))])
        if explanation.complete:
            break
    assert questions > 3


def test_a_large_model_with_solutions_is_still_counted():
    model = Model()
    x = model.bool_vars("x", 120)
    model.add(x[i] <= x[i + 1] for i in range(119))
    explanation = explain(model)
    assert (explanation.satisfiable, explanation.count) == (True, 121)


def test_a_users_class_keeps_its_own_variables():
    class Below(Constraint):
        def __init__(self, a, b):
            self.terms, self.a, self.b = [a, b], a, b

        def holds(self, values):
            return values[0] < values[1]

        def decompose(self):
            return [self.a < self.b]

    model = Model()
    x = model.int_vars("x", 120, range(3))
    model.add(x[5] < x[6], name="spare")
    model.add(~~Below(x[0], x[1]), name="up")
    model.add(x[1] < x[0], name="down")
    assert explain(model).conflict == ("up", "down")


def test_an_excerpt_has_the_same_solutions():
    for case in islice((case for case in random_models(5) if case.small), 300):
        model = case.build().without_objective()
        if not can_be_restated(model.constraints):
            continue
        excerpt = Excerpt(model.variables)
        excerpt.model.add(list(map(excerpt.restated, binding(model.constraints))))
        places = [excerpt._twins[x].index for x in model.variables]
        expected = sorted(solution.flat for solution in brute_force(model))
        for found in brute_force(excerpt.model), Session(as_solver("sat")).found(excerpt.model):
            assert sorted(tuple(each.flat[place] for place in places) for each in found) == expected, case.source


def test_neighbourhoods_grow_and_stay_within_their_limit():
    x = Model().bool_vars("x", 200)
    links = [Sum(x[i : i + 3]) <= 2 for i in range(198)]
    found = list(neighbourhoods(links, {x[100]}, 50, lambda: None))
    assert [len(variables_in(each)) for each in found] == [8, 24, 50]
    assert all(len(each) == len(variables_in(each)) - 2 for each in found)
