import random
from itertools import combinations

import pytest

from cp_queens import Model, load_model, queens, trace
from cp_queens.harness.verify.random_models import random_model


def attacks(columns):
    pairs = combinations(enumerate(columns), 2)
    return [(i, j) for (i, a), (j, b) in pairs if abs(a - b) in (0, j - i)]


@pytest.mark.parametrize("seed", range(3))
def test_a_queen_in_conflict_moves_to_a_square_with_the_fewest_attacks(seed):
    (run,) = trace(queens(6), solvers=f"local:seed={seed}").runs
    values = {}
    for step in run.steps:
        values |= step.changes
        columns = list(values.values())
        assert len(step.clashes) == len(attacks(columns))
        if step.variable:
            row, scores = list(values).index(step.variable), dict(step.scores)
            trials = ([*columns[:row], column, *columns[row + 1 :]] for column in range(6))
            assert list(scores.values()) == [sum(row in pair for pair in attacks(trial)) for trial in trials]
            assert scores[step.previous] > 0 and scores[step.value] == min(scores.values())
    assert run.last.kind == "solution" and not run.last.clashes


def test_a_step_is_a_solution_exactly_when_every_constraint_holds():
    for seed in range(30):
        model = random_model(random.Random(seed)).build().without_objective()
        values = {}
        for step in trace(model, solvers="local", max_steps=30).runs[0].steps:
            values |= step.changes
            assignment = {x: values[x.name] for x in model.variables}
            assert (step.kind == "solution") == all(each.evaluate(assignment) for each in model.constraints), seed


def test_giving_up_is_no_proof():
    replay = trace(queens(3), solvers="local")
    assert (replay.complete, replay.runs[0].ending) == (False, "gave up")
    assert "incomplete" in str(replay) and "cannot prove" in str(replay)


def test_the_text_gives_the_conflicts_of_each_label():
    assert "Conflicts for each value of SA: red has 1, green has 3, blue has 1." in str(
        trace(load_model("australia"), solvers="local")
    )


def test_a_boolean_that_is_the_objective_and_a_constraint_must_hold():
    model = Model()
    model.add(b := model.bool_var("b"))
    model.minimize(b)
    runs = trace(model, solvers=[f"local:seed={seed}" for seed in range(4)]).runs
    assert {step.objective for run in runs for step in run.steps if step.kind == "solution"} == {1}
