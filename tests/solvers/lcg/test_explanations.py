"""Each propagator's explanations, in the checking mode: the right ones pass, and one that lacks an atom is caught."""

import pkgutil
import random
from collections import Counter
from importlib import import_module

import pytest

from cp_queens import AllDifferent, Circuit, Cumulative, Inverse, Lcg, Model, count, queens, verify
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled import propagators
from cp_queens.solvers.lcg import checking
from cp_queens.solvers.lcg.checking import Checker, WrongExplanationError
from tests.solvers.dice import FAR, MAKERS, NEAR, PLACES, Dice

EXPLAINING = [
    each.name
    for each in pkgutil.iter_modules(propagators.__path__)
    if hasattr(import_module(f"{propagators.__name__}.{each.name}"), "refute")
]


def permutation_model(make, seed):
    chance, model, n = random.Random(seed), Model(), 4 + seed % 2
    model.add(make([model.int_var(f"x{i}", chance.sample(range(-(seed % 3 == 0), n), 4)) for i in range(n)]))
    return model


def dice_model(make, seed):
    dice = Dice(seed, [NEAR, PLACES, FAR][seed % 3])
    dice.model.add(make(dice))
    return dice.model


MORE_MAKERS = {
    "equal": lambda d: d.posed(d.choice(d.xs) + d.choice([1, -1]) * d.choice(d.xs) == d.choice([0, 1, 2])),
    "precedence": lambda d: d.posed(d.xs[0] + d.choice([0, 1, 2]) <= d.xs[1]),
    "optional": lambda d: Cumulative(d.terms(3), d.small(3), d.small(3), 3, present=[x > 0 for x in d.xs[:3]]),
}
PERMUTATIONS = {"circuit": Circuit, "inverse": lambda x: Inverse(x, x[::-1]), "matching": AllDifferent}
MODELS = {name: (dice_model, make) for name, make in (MAKERS | MORE_MAKERS).items()}
MODELS |= {name: (permutation_model, make) for name, make in PERMUTATIONS.items()}
MODEL_FOR = {"unequal": "linear", "member": "linear"}


def listed(model, seed):
    solver = Lcg(check=True, simplify=seed % 4 == 0, search=["free", "model", "activity"][seed // 3 % 3])
    return sorted(map(tuple, solver.solutions(model, Deadline())))


@pytest.mark.parametrize("are_wide", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_the_solutions_are_those_of_brute_force(name, are_wide, monkeypatch):
    if are_wide:
        monkeypatch.setattr("cp_queens.solvers.lcg.layout.MAX_VALUE_ATOMS", 0)
    build, make = MODELS[name]
    counts = set()
    for seed in range(18):
        model = build(make, seed)
        found = listed(model, seed)
        assert found == sorted(each.flat for each in brute_force(model)), (seed, model.constraints)
        counts.add(len(found))
    assert len(counts) > 1


@pytest.mark.parametrize("name", EXPLAINING)
def test_an_explanation_that_lacks_one_atom_is_caught(name, monkeypatch):
    check = Checker.check

    def check_with_one_less(self, engine, propagator, statement, reasons):
        is_its_own = engine.layout.explainers[propagator].refute.__module__.endswith(f".{name}")
        check(self, engine, propagator, statement, reasons[1:] if is_its_own else reasons)

    monkeypatch.setattr(Checker, "check", check_with_one_less)
    build, make = MODELS[MODEL_FOR.get(name, name)]
    with pytest.raises(WrongExplanationError, match=f"^{name} explains .* the constraint holds for"):
        for seed in range(300):
            listed(build(make, seed), seed)


def test_an_explanation_with_an_atom_that_is_not_true_is_caught(monkeypatch):
    check = Checker.check
    monkeypatch.setattr(Checker, "check", lambda self, *given: check(self, *given[:3], [checking.FALSE]))
    with pytest.raises(WrongExplanationError, match="is not true"):
        listed(queens(4), 0)


def test_a_sample_catches_a_missing_atom_among_too_many_assignments(monkeypatch):
    check = Checker.check
    monkeypatch.setattr(Checker, "check", lambda self, *given: check(self, *given[:3], given[3][1:]))
    monkeypatch.setattr(checking, "MAX_ASSIGNMENTS", 0)
    with pytest.raises(WrongExplanationError):
        listed(queens(6), 0)


def test_both_counts_are_reported(verify_in_process):
    tally = Counter()
    result = count(queens(7), solver=Lcg().checked(tally))
    assert result.count == 40
    assert tally["checked_on_sample"] == result.stats["checked_on_sample"] > 0
    verified = verify(models=15, solvers="lcg")
    assert verified and verified.checked_in_full > 0
