"""Each propagator against brute force: with holes, repeated variables, constants and values out of range."""

import random

import pytest

from cp_queens import (
    AllDifferent,
    Circuit,
    Compiled,
    Inverse,
    Model,
)
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from tests.solvers.dice import FAR, MAKERS, NEAR, PLACES, Dice


@pytest.fixture(params=["bitsets", "wide", "both"], autouse=True)
def domains(request, monkeypatch):
    if request.param != "bitsets":
        monkeypatch.setattr("cp_queens.solvers.compiled.engine.layout.MAX_BITSET", 1 if request.param == "wide" else 5)


def count_agreed(model, seed):
    order, values = [("input", "input"), ("smallest", "descending"), ("lowest", "split"), ("dom_wdeg", "input")][
        seed % 4
    ]
    deadline = Deadline()
    found = sorted(map(tuple, Compiled(pairs=False, order=order, values=values).solutions(model, deadline)))
    assert found == sorted(each.flat for each in brute_force(model)), (seed, model.constraints)
    assert deadline.stats["engine"] == "general"
    return len(found)


@pytest.mark.parametrize("name", MAKERS)
def test_the_solutions_are_those_of_brute_force(name):
    counts = []
    for seed in range(30):
        dice = Dice(seed, [NEAR, PLACES, FAR][seed % 3])
        dice.model.add(MAKERS[name](dice))
        counts.append(count_agreed(dice.model, seed))
    assert len(set(counts)) > 3


@pytest.mark.parametrize(
    "make", [Circuit, lambda x: Inverse(x, x[::-1]), lambda x: Inverse(x[:2], x[2:]), AllDifferent]
)
def test_permutations(make):
    counts = []
    for seed in range(16):
        chance, model, n = random.Random(seed), Model(), 4 + seed // 12
        model.add(make([model.int_var(f"x{i}", chance.sample(range(-(seed % 2), n), 4)) for i in range(n)]))
        counts.append(count_agreed(model, seed))
    assert any(counts)
