"""A reason is a claim: its constraint, with what is left for the variables that it names, forces the removal."""

from itertools import islice, product

import pytest

from cp_queens import load_model, trace
from cp_queens.harness.verify.random_models import random_models
from cp_queens.teaching.trace.revisions import MAX_BLAMED, Reviser


@pytest.fixture
def claims(monkeypatch):
    """Each removal, with its constraint and the values that its reason leaves open."""
    found, removed = [], Reviser.removed

    def noted(self, variable, value, constraint, cause):
        removed(self, variable, value, constraint, cause)
        reason = self.removals[-1].reason
        if constraint is not self.model.objective and len(reason.variables) < MAX_BLAMED:
            domains = {
                x: sorted(self.state.domains[x]) if x.name in reason.variables else x.domain for x in constraint.scope
            }
            found.append((constraint, domains | {variable: [value]}, reason))

    monkeypatch.setattr(Reviser, "removed", noted)
    return found


def assert_forced(claims):
    assert claims
    for constraint, domains, reason in claims:
        cases = (dict(zip(domains, values)) for values in product(*domains.values()))
        assert not any(map(constraint.evaluate, cases)), (constraint, domains, reason)


@pytest.mark.parametrize("options", ["inference=forward", "inference=arc", "inference=arc,alldifferent=matching"])
def test_on_random_models(claims, options):
    for case in islice((case for case in random_models(3) if case.small), 250):
        trace(case.build().without_objective(), solvers=f"backtrack:{options}", max_steps=30)
        if case.state is not None and claims:  # the next such model changes what this one's predicate reads
            assert_forced(claims)
            claims.clear()
    assert_forced(claims)


def test_on_a_job_shop(claims):
    trace(load_model("jobshop"), solvers="backtrack:inference=arc", max_steps=14)
    assert_forced([each for each in claims if "machine" in each[2].constraint])


def test_a_clue_is_no_hall_set():
    (run,) = trace(load_model("sudoku"), solvers="backtrack:inference=arc,alldifferent=matching").runs
    first = run.steps[0].removals[0].reason
    assert (first.detail, first.because) == (None, ", because x[0, 0] = 5")
