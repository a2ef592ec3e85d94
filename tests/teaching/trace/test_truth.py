"""Every step of every kind of replay is true. `test_drawn_reasons.py` checks in a browser that the page draws it."""

import re
from collections import Counter
from itertools import combinations

import pytest

from cp_queens import load_model, queens, trace
from tests.replays import PICTURED, SOLVERS, pictured, replays, small_models
from tests.teaching.trace.truth import Truth

ARC = "backtrack:inference=arc"


def checked(models, solver, max_steps):
    return sum((Truth(replay).check() for model in models for replay in replays(model, solver, max_steps)), Counter())


@pytest.mark.parametrize("solver", SOLVERS)
def test_on_random_models(solver):
    assert checked(small_models(seed=SOLVERS.index(solver), count=40), solver, 25)["brute force"] > 20


@pytest.mark.parametrize("solver", [each for each in SOLVERS if not re.search("marks|split|learning", each)])
def test_on_the_pictured_models(solver):
    models = (pictured(name) for name in PICTURED if solver != "sat" or name not in ("sudoku", "jobshop", "send_more"))
    assert checked(models, solver, 8)["brute force"] > 20


def test_min_conflicts_blames_exactly_the_pairs_of_tasks_that_overlap():
    model, starts, pairs = load_model("jobshop"), {}, 0
    machines = [each for each in model.constraints if hasattr(each, "durations")]
    for step in trace(model, solvers="local", max_steps=100).runs[0].steps:
        starts |= step.changes
        overlapping = [
            (a.name, b.name)
            for machine in machines
            for (a, a_lasts), (b, b_lasts) in combinations(zip(machine.starts, machine.durations), 2)
            if starts[a.name] < starts[b.name] + b_lasts.value and starts[b.name] < starts[a.name] + a_lasts.value
        ]
        assert [clash.variables for clash in step.clashes if "machine" in clash.constraint] == overlapping
        pairs += len(overlapping)
    assert pairs > 20


def test_a_replay_of_the_best_solutions_speaks_of_the_optimum():
    text = str(trace(load_model("jobshop"), optimal=True, max_steps=1))
    assert "An earlier search proved that the optimum is 11." in text
    assert "the need to reach the optimum (11) removes 10..22 from start[0, 2]" in text


def test_a_replay_says_that_arc_consistency_replaces_forward_checking():
    replaced, asked = trace(load_model("jobshop"), solvers=["backtrack", ARC], max_steps=1).narrators
    assert replaced.title == "Arc consistency in place of forward checking" and "splits domains" in replaced.about
    assert (asked.title, asked.about) == ("Arc consistency", "")


@pytest.mark.parametrize("solver", [ARC, "local", "sat"])
@pytest.mark.parametrize("name", ["queens", "queens_boolean"])
def test_a_square_has_one_name(name, solver):
    """Only a choice, or an emptied square, gives its variable too, in brackets."""
    text = trace(load_model(name, 5), solvers=solver, max_steps=30).text(revisions=True)
    bare = re.sub(r"(?<=[a-e][1-5]) \([qx]\[.*?\)", "", text)
    assert "rank" not in text.lower() and not re.search(r"[qx]\[[\d, ]+\]( = |=|≠)\d|¬x", bare)


def test_a_program_still_gets_literals_in_the_models_variables():
    (narrator,) = trace(queens(4), solvers="sat", max_steps=1).narrators
    step = narrator.run.steps[1]
    assert narrator.facts(step)["literal"] == "q[0]=0" and narrator.sentence(step).startswith("Decide a4,")


def test_named_axes_go_by_their_labels():
    text = str(trace(pictured("ward"), limit=1))
    assert "AllDifferent(row Ann of x) removes" in text and "AllDifferent(column 3 of x) removes" in text
