"""`tabu` and `pyvrp`, alone and as members of the default."""

import random
from dataclasses import replace

import pytest

from cp_queens import LimitError, PyVrp, Tabu, count, load_model, queens, solve
from cp_queens.harness.verify.planning_models import routes_model, shop_model, tour_model
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.auto import table
from cp_queens.solvers.auto.members import Member
from cp_queens.solvers.auto.question import Question
from cp_queens.solvers.auto.scheduler import Candidate, Scheduler
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.auto.worker_member import WorkerMember
from tests import plans

SMALL = {
    "job shop": ("tabu", lambda seed: plans.job_shop(5, 4, seed), "tabu"),
    "flexible shop": ("tabu", lambda seed: plans.flexible_shop(4, 3, seed), "tabu"),
    "project": ("tabu", lambda seed: plans.project(12, seed), "serial"),
    "tour": ("pyvrp", lambda seed: plans.tour(11, seed), "or-opt"),
    "one-way tour": ("pyvrp", lambda seed: plans.tour(11, seed, is_symmetric=False), "or-opt"),
    "tour by the library": ("pyvrp:or_opt=false", lambda seed: plans.tour(8, seed), "pyvrp"),
    "routes": ("pyvrp", lambda seed: plans.routes(7, seed), "pyvrp"),
}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("problem", SMALL)
def test_a_specialist_finds_the_optimum_of_a_small_instance_and_claims_nothing(problem, seed):
    solver, build, engine = SMALL[problem]
    result = solve(model := build(seed), solver=solver)
    assert result.objective == solve(model, solver="cpsat").objective
    assert (result.status, result.bound, result.stats["engine"]) == ("solved", None, engine)


@pytest.mark.parametrize(("solver", "kind"), [("tabu", shop_model), ("pyvrp", tour_model), ("pyvrp", routes_model)])
def test_on_a_near_miss_a_specialist_gives_a_true_solution_or_none(solver, kind):
    chance, outcomes = random.Random(1), set()
    for case in filter(lambda case: case.small, (kind(chance) for _ in range(80))):
        model = case.build()
        try:
            result = solve(model, solver=solver)
        except LimitError:
            outcomes.add("refused")
        else:
            outcomes.add(result.status)
            assert result.solution is None or result.solution.flat in {each.flat for each in brute_force(model)}
    assert {"solved", "unknown"} <= outcomes <= {"solved", "unknown", "refused"}


@pytest.mark.parametrize(
    ("solver", "model", "missing"),
    [
        ("tabu", "tsp", "no NoOverlap or Cumulative"),
        ("tabu", "knapsack", "no NoOverlap or Cumulative"),
        ("pyvrp", "jobshop", "no Routes, and no Circuit"),
    ],
)
def test_a_specialist_says_what_is_missing(solver, model, missing):
    with pytest.raises(LimitError, match=missing):
        solve(load_model(model), solver=solver)


@pytest.mark.parametrize("solver", [Tabu(), PyVrp()])
def test_a_specialist_needs_an_objective_and_cannot_count(solver):
    with pytest.raises(LimitError, match="no objective"):
        solve(queens(6), solver=solver)
    with pytest.raises(LimitError):
        count(queens(6), solver=solver)


@pytest.mark.parametrize(("solver", "model"), [(Tabu(), plans.job_shop(6, 5)), (PyVrp(), plans.routes(9))])
def test_one_seed_gives_one_solution(solver, model):
    first, second = (solve(model, solver=replace(solver, seed=7)).solution for _ in range(2))
    assert first.flat == second.flat


def with_a_closed_time(model, last):
    """No task starts at a time from 1 to `last`. The plans of `tabu` break that rule."""
    model.add((model["start"] < 1) | (model["start"] > last))
    return model


def test_a_plan_that_breaks_a_rule_is_only_a_proposal():
    deadline = Deadline()
    result = solve(with_a_closed_time(plans.job_shop(4, 4), 30), solver="tabu", time_limit=deadline)
    assert (result.status, result.solution) == ("unknown", None)
    assert len(deadline.progress.proposal.values) == 16


@pytest.mark.processes
@pytest.mark.parametrize(
    ("build", "finder"), [(lambda: plans.job_shop(20, 15), "tabu"), (lambda: plans.tour(150), "pyvrp")]
)
def test_the_default_gives_a_large_structure_to_its_specialist(build, finder):
    model = build()
    good = solve(model, solver=finder, patience=0.1).history[0][1] * 0.9
    assert solve(model, target=good).found_by == finder


@pytest.mark.processes
@pytest.mark.parametrize("in_workers", [False, True])
def test_lcg_is_told_of_the_proposals_of_a_specialist(monkeypatch, in_workers):
    rows = [table.Row("tabu", is_trusted=False), table.Row("lcg")]
    monkeypatch.setitem(table.TABLE, "solve", [table.Stage(rows, in_workers=in_workers)])
    told, deadline = {}, Deadline()

    def tell_proposal(member, proposal):
        told[member.label] = len(proposal.values)
        deadline.stop()

    monkeypatch.setattr(WorkerMember if in_workers else Member, "tell_proposal", tell_proposal)
    solve(with_a_closed_time(plans.job_shop(20, 20), 20), time_limit=deadline)
    assert told["lcg"] == 400


@pytest.mark.parametrize(("seconds", "starts"), [(None, True), (3600, True), (15, False)])
def test_a_member_starts_only_if_its_translation_can_pay_back(seconds, starts):
    model = plans.project(200)
    situation = Situation(model, Deadline(seconds))
    scheduler = Scheduler(Question("solve", model), situation, [])
    scheduler._stage = stage = next(each for each in table.SOLVE if each.in_workers)
    rows = [row for row in stage.rows if row.when(situation) and row.solver in ("sat", "mip", "cpsat")]
    due = {row.solver: scheduler._is_due(Candidate(row, row.make_solver(situation))) for row in rows}
    assert due == {"cpsat": True, "sat": starts, "mip": starts}
