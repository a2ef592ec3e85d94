from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cp_queens import compare, count, load_model, queens, solve, verify
from cp_queens.solvers.cdcl.search import ClauseLearning, Learn, Satisfied

LITERALS = st.integers(1, 6).flatmap(lambda v: st.sampled_from([v, -v]))
FORMULAS = st.lists(st.lists(LITERALS, min_size=2, max_size=3), min_size=5, max_size=25)


def satisfying(clauses):
    every = (frozenset(each) for each in product(*((v, -v) for v in range(1, 7))))
    return {true for true in every if all(true.intersection(clause) for clause in clauses)}


@given(FORMULAS, st.booleans())
def test_it_finds_each_solution_once_and_learns_only_what_follows(clauses, learning):
    left = satisfying(clauses)
    for event in ClauseLearning(6, clauses, lambda true: tuple(-each for each in true), learning).events():
        if isinstance(event, Satisfied):
            left.remove(frozenset(event.literals))
        if isinstance(event, Learn):
            assert learning and all(true.intersection(event.clause) for true in left)
    assert not left


@pytest.mark.parametrize("solver", ["cdcl", "cdcl:learning=false", "cdcl:encoding=order", "cdcl:encoding=log"])
def test_it_agrees_with_the_reference(solver):
    assert compare(queens(6), solvers=[solver, "backtrack"]).agree
    assert solve(load_model("knapsack"), solver=solver).objective == solve(load_model("knapsack")).objective


def test_random_models(verify_in_process):
    assert verify(seed=1, models=25, solvers=["cdcl"], time_limit=1).failure is None


def test_the_counters():
    with_learning, without = (count(queens(6), solver=each).stats for each in ("cdcl", "cdcl:learning=false"))
    assert with_learning["learnt"] > 0 == without["learnt"] and without["conflicts"] > 0
