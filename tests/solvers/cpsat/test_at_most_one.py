"""Sums of literals that CP-SAT gets as its own `at_most_one` or `exactly_one`."""

import operator
import random

import pytest

from cp_queens import CpSat, Model, Sum, solutions, solve
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline

RELATIONS = [operator.le, operator.lt, operator.ge, operator.gt, operator.eq, operator.ne]


def random_model(seed):
    """Its terms include fixed variables, and pairs that are one literal or its negation to CP-SAT."""
    chance, model = random.Random(seed), Model()
    b, x = model.bool_vars("b", 3), model.int_var("x", range(3))
    bit, fixed = model.int_var("bit", range(2)), model.int_var("fixed", [chance.randrange(2)])
    terms = [*b, ~b[0], b[0] == 1, b[1] | b[2], x == 1, x != 1, x + 1 == 2, x > 0, bit, fixed, x]
    for _ in range(chance.randint(1, 3)):
        total = Sum(chance.choice([1, 1, -1]) * term for term in chance.sample(terms, chance.randint(2, 4)))
        constraint = chance.choice(RELATIONS)(total, chance.randint(-1, 2))
        model.add(chance.choice([constraint, constraint, ~constraint, b[2].implies(constraint)]))
    return model, Sum(chance.randint(-3, 3) * term for term in terms)


def check(seed):
    model, cost = random_model(seed)
    expected = set(brute_force(model))
    assert set(solutions(model, solver="cpsat")) == expected
    model.minimize(cost)
    assert solve(model, solver="cpsat").objective == min((each[cost] for each in expected), default=None)


def test_solutions_and_optima_match_brute_force():
    for seed in range(200):
        check(seed)


@pytest.mark.parametrize(
    ("rule", "kind"),
    [
        (lambda b: b.sum() <= 1, "at_most_one"),
        (lambda b: b.sum() >= 2, "at_most_one"),
        (lambda b: b[0] <= b[1], "at_most_one"),
        (lambda b: b.sum() == 1, "exactly_one"),
        (lambda b: b.sum() <= 2, "linear"),
        (lambda b: b.sum() != 1, "linear"),
    ],
)
def test_the_form_that_cp_sat_gets(rule, kind):
    model = Model()
    model.add(rule(model.bool_vars("b", 3)))
    (constraint,) = CpSat().translate(model, Deadline()).model.proto.constraints
    assert str(constraint).startswith(kind)
