"""`verify` finds the faults that only a hint, a gap, a time limit or another process shows."""

import time
from itertools import islice

import pytest

from cp_queens import Solver, load_model, verify
from cp_queens.harness.verify import state
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force


class Honest(Solver):
    name = "mine"

    def solutions(self, model, deadline):
        return brute_force(model)


class Boasts(Honest):
    """Its optimum is right, but on the way it reports the cost of each solution as a bound."""

    def improve(self, model, deadline):
        for each in super().improve(model, deadline):
            deadline.progress.bound = each[model.cost]
            yield each
        deadline.progress.bound = None


class TrustsTheHint(Honest):
    def solve(self, model, deadline):
        return next(brute_force(model.given(x == value for x, value in model.hint.items())), None)


class HidesTheCut(Honest):
    """Under a time limit, it takes its first solution for the best."""

    def improve(self, model, deadline):
        time.sleep(0 if deadline.is_limited else 0.02)
        return islice(super().improve(model, deadline), 1 if deadline.is_limited else None)


class ForgetsTheState(Honest):
    """It sees a predicate as a new process would."""

    def solutions(self, model, deadline):
        before = state.read()
        state.change(0)
        found = list(brute_force(model))
        state.change(before)
        return found


@pytest.fixture
def small_models(monkeypatch, verify_in_process):
    cases = (case for case in random_models(0) if case.small)
    monkeypatch.setattr("cp_queens.harness.verify.verification.random_models", lambda seed: cases)
    monkeypatch.setattr("cp_queens.harness.verify.trials.Trials.shrink", lambda self, case: [])


@pytest.mark.parametrize(
    ("solver", "message"),
    [(Boasts, "it reports the bound"), (TrustsTheHint, "with hint={"), (HidesTheCut, "with time_limit=")],
)
def test_a_false_claim_is_found(solver, message, small_models):
    assert message in verify(solvers=[solver]).failure.message


def test_a_predicate_that_reads_changed_state_is_tried_and_printed_as_a_model_file(small_models, tmp_path):
    (tmp_path / "failure.py").write_text(verify(solvers=[ForgetsTheState]).failure.source)
    state.change(0)
    assert "Predicate" in str(load_model(tmp_path / "failure.py").constraints) and state.read() != 0
