"""Inference one revision at a time, in `trace` and in `propagate`."""

import random

import pytest

from cp_queens import AllDifferent, Backtrack, Constraint, Model, load_model, propagate, queens, trace
from cp_queens.harness.verify.random_models import random_model


@pytest.fixture
def australia():
    model = load_model("australia")
    model.add(model["WA"] == "red", model["Q"] == "green")
    return model


def lost(revisions):
    return [(removal.variable, removal.value) for each in revisions for removal in each.removals]


def test_forward_checking_leaves_only_blue_for_nt_and_sa(australia):
    left = propagate(australia, inference="forward")
    assert left.consistent and left["NT"] == left["SA"] == ("blue",)
    text = str(trace(australia))
    assert "This leaves only blue for NT and SA." in text
    assert "WA != NT removes red from NT, because WA = red." in text


def test_arc_consistency_shows_the_revision_that_fails(australia):
    *before, last = steps = propagate(australia).steps
    assert not any(each.conflict for each in before) and last.emptied == "SA"
    assert str(steps).endswith("remove green from SA, because Q = green. SA has no value left, so this revision fails.")
    assert str(last) in trace(australia, solvers="backtrack:inference=arc").text(revisions=True)


def test_a_variable_that_loses_a_value_is_in_the_queue():
    model = queens(6)
    model.add(model.board.at("b6"), model.board.at("d5"))
    steps = propagate(model).steps
    assert len(lost(steps)) > 20 and steps[-1].queue == ()
    for each in steps:
        assert {removal.variable for removal in each.removals} <= set(each.queue)


@pytest.mark.parametrize("inference", ["scan", "forward", "arc"])
def test_trace_and_propagate_agree_and_the_revisions_explain_the_domains(inference):
    for seed in range(60):
        model = random_model(random.Random(seed)).build().without_objective()
        left = propagate(model, inference=inference)
        root = trace(model, solvers=Backtrack(inference=inference), max_steps=1).runs[0].steps[0]
        assert (root.conflict is None, lost([root])) == (left.consistent, lost(left.steps)), seed
        for x in model.variables if left.consistent else ():
            gone = [value for name, value in lost(left.steps) if name == x.name]
            assert sorted([*gone, *left[x]]) == sorted(x.labels or x.domain), seed


def test_the_givens_of_a_sudoku_are_not_steps():
    root, *steps = trace(load_model("sudoku"), limit=1).runs[0].steps
    assert (len(root.givens), len(steps)) == (30, 51)
    assert not {step.variable for step in steps} & dict(root.givens).keys()


def test_the_text_names_each_value_that_a_queen_removes():
    assert str(trace(queens(4))).splitlines()[3:5] == [
        "       - AllDifferent(q) removes a3, a2 and a1, because of the queen on a4.",
        "       - AllDifferent(q[i] - i) removes b3, c2 and d1, because of the queen on a4.",
    ]


def test_a_hall_set_is_named():
    model = Model()
    model.add(AllDifferent(model.int_vars("x", 3, [[1, 2], [1, 2], [1, 2, 3]])))
    words = "{1, 2} from x[2], because the Hall set x[0], x[1] uses up {1, 2}"
    assert words in str(propagate(model, alldifferent="matching").steps)
    assert words in str(trace(model, solvers="backtrack:alldifferent=matching"))
    assert lost(propagate(model).steps) == []


def test_a_backjump_names_its_conflict_set():
    model = load_model("australia")
    model.branch([model[name] for name in ("Q", "NSW", "V", "T", "SA", "WA", "NT")])
    replay = trace(model, solvers="backtrack:inference=scan,backjump=true")
    assert "Backjump: T had no part in the conflict, which depends on Q, NSW and V." in str(replay)
    assert replay.runs[0].last.solutions == 18


class Before(Constraint):
    def holds(self, values):
        return values[0] < values[1]

    def propagate(self, domains):
        domains[0].at_most(domains[1].max - 1)


def test_a_students_propagator_is_shown_with_only_what_it_removes():
    model = Model()
    model.add(Before(model.int_vars("x", 2, range(3))))
    assert lost(propagate(model).steps) == [("x[0]", 2)]
    assert "with its own propagate method: remove 2 from x[0]." in trace(model).text(revisions=True)


def test_a_students_heuristics_choose_the_steps():
    def last(variables, domains):
        return variables[-1]

    def falling(variable, domains):
        return sorted(domains[variable], reverse=True)

    replay = trace(queens(5), solvers=[Backtrack(order=last, values=falling), "backtrack"])
    assert [(step.variable, step.value) for step in replay.runs[0].steps[1:3]] == [("q[4]", 4), ("q[3]", 2)]
    assert "order=last, values=falling" in str(replay)
    assert replay.verdict.startswith("Forward checking (run 2) wins")


@pytest.mark.parametrize(
    ("solvers", "options", "words"),
    [
        (["backtrack", "backtrack:inference=scan"], {}, "Forward checking wins, with the fewest steps (27 against"),
        (["backtrack", "backtrack"], {}, "It is a tie"),
        (["backtrack", "backtrack:inference=scan"], {"max_steps": 30}, "no winner"),
        (["backtrack", "sat"], {}, "no winner"),
    ],
)
def test_only_runs_that_did_the_same_job_have_a_winner(solvers, options, words):
    assert words in trace(queens(4), solvers=solvers, **options).verdict
