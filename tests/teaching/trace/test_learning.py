"""A trace of `sat`, against brute force and against the rules of unit propagation and resolution."""

import random

import pytest

from cp_queens import Model, count, load_model, queens, solve, trace
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force

BOTH = ["sat", "sat:learning=false"]


def negated(literal):
    return literal.translate(str.maketrans("=≠", "≠="))


def path(run, step):
    return [step] if step.parent is None else [*path(run, run.steps[step.parent]), step]


@pytest.mark.parametrize("solver", BOTH)
def test_the_values_left_at_the_solutions_are_the_solutions(solver):
    for seed in range(30):
        model = random_model(random.Random(seed)).build().without_objective()
        (run,) = trace(model, solvers=solver).runs
        found = []
        for step in (step for step in run.steps if step.kind == "solution"):
            gone = {(each.variable, each.value) for node in path(run, step) for each in node.removals}
            found.append(tuple(v for x in model.variables for v in x.domain if (x.name, v) not in gone))
        assert run.complete and sorted(found) == sorted(each.flat for each in brute_force(model)), seed


@pytest.mark.parametrize("solver", BOTH)
def test_each_implied_literal_is_the_last_of_its_clause_and_each_conflict_is_false(solver):
    (run,) = trace(queens(6), solvers=solver).runs
    assert run.last.solutions == count(queens(6), solver="sat").count and run.last.dead_ends > 10
    for leaf in (step for step in run.steps if step.kind in ("dead end", "solution")):
        true = set()
        for step in path(run, leaf):
            true |= {step.literal} if step.action in ("decide", "flip") else set()
            for each in step.implications:
                assert {negated(other) for other in each.clause if other != each.literal} <= true
                true.add(each.literal)
        assert set(map(negated, leaf.clause)) <= true and not true & set(map(negated, true))


def test_a_learnt_clause_follows_by_resolution_and_the_backjump_asserts_it():
    (run,) = trace(queens(6), solvers="sat").runs
    learnt = [i for i, step in enumerate(run.steps) if step.action == "learn"]
    assert len(learnt) == run.last.learnt > 10
    for conflict, step, jump in (run.steps[i - 1 : i + 2] for i in learnt):
        clause = set(conflict.clause)
        for each in step.implications:
            assert each.literal in each.clause and negated(each.literal) in clause
            clause = (clause | set(each.clause)) - {each.literal, negated(each.literal)}
            assert clause == set(each.resolvent)
        assert clause == set(step.clause)
        assert jump.level < conflict.level and jump.implications[0].literal == step.literal


def test_the_text_is_in_the_models_terms_and_names_the_solver():
    learning, plain = (str(trace(load_model("australia"), solvers=solver, limit=2)) for solver in BOTH)
    assert all("not PySAT" in text and "Decide WA=red" in text and "NT≠red" in text for text in (learning, plain))
    assert "Backjump" in learning and "Backjump" not in plain and "flip the last decision" in plain


@pytest.mark.parametrize("solver", BOTH)
def test_an_objective_improves_to_the_optimum(solver):
    model = load_model("golomb", 4)
    (run,) = trace(model, solvers=solver).runs
    found = [step.objective for step in run.steps if step.kind == "solution"]
    assert (
        run.complete and found == sorted(set(found), reverse=True) and found[-1] == solve(model, solver="sat").objective
    )


def test_the_clauses_of_a_domain_or_a_definition_are_not_blamed_on_the_best_solution():
    model = Model()
    x = model.int_var("x", range(4))
    model.add(x >= model.int_var("y", range(4)) + 2)
    model.minimize(x)
    assert "From the domain of x" in str(trace(model, solvers="sat", limit=1))
    text = str(trace(load_model("jobshop"), solvers="sat", max_steps=1))
    assert "From the definition of the objective" in text and "the need" not in text
