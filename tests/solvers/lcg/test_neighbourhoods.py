"""Large neighbourhood search and repair. They may find solutions, and must never change what is proved."""

import random
from dataclasses import replace

import numpy as np
import pytest

from cp_queens import Lcg, load_model, solve
from cp_queens.harness.verify.planning_models import routes_model, shop_model, tour_model
from cp_queens.modelling.oracle import brute_force, fault
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.progress import Incumbent, Proposal
from cp_queens.solvers.lcg.lns.repair import repair
from cp_queens.solvers.lcg.lns.search import NeighbourhoodSearch
from tests import plans

MODELS = {
    "job shop": lambda: plans.job_shop(6, 5),
    "flexible shop": lambda: plans.flexible_shop(5, 3),
    "project": lambda: plans.project(15),
    "tour": lambda: plans.tour(12),
    "routes": lambda: plans.routes(9),
    "knapsack": lambda: load_model("knapsack"),
    "golomb": lambda: load_model("golomb", 6),
}


def search_for(model):
    return NeighbourhoodSearch(model, Lcg().learner(model, "solve", Deadline()).engine, ())


def first_row(slices):
    return next(rows[-1] for rows in slices if rows)


@pytest.mark.parametrize("name", MODELS)
def test_each_neighbourhood_has_its_size_and_holds_the_solution(name):
    model = MODELS[name]()
    base = solve(model, solver="lcg", patience=0).solution
    for number in range(len(search_for(model)._neighbourhoods)):
        search = search_for(model)
        each, engine = search._neighbourhoods[number], search.engine
        each.parts.adopt(base.flat)
        is_free = np.zeros(each.parts.count, dtype=bool)
        is_free[each.kind(each.parts.centre(), 3)] = True
        kept = each.parts.kept(is_free)
        assert is_free.sum() == 3 and len(kept.atoms) and not is_free[kept.parts].any()
        engine.ask_for_better([*kept.atoms, *engine.fixing(dict(enumerate(base.flat)))])
        assert tuple(first_row(engine.slices())[:-1]) == base.flat


@pytest.mark.parametrize("name", ["job shop", "flexible shop", "tour", "routes"])
def test_neighbourhoods_improve_a_poor_solution(name):
    search = search_for(model := MODELS[name]())
    engine, poor = search.engine, solve(model, solver="backtrack", patience=0)
    best = [first := Incumbent(poor.objective, poor.solution.flat)]
    engine.ask_for_better([])
    engine.limit_cost(first.cost - 1)
    for rows in search.turn(10**7, lambda: best[-1]):
        best.extend(Incumbent(row[-1], row[:-1]) for row in rows)
    assert best[-1].cost < first.cost
    assert not any(fault(model, model.solution(each.values)) for each in best)


def test_a_repaired_schedule_is_late_by_no_more_than_the_closed_time():
    model = plans.job_shop(8, 6)
    plan = solve(model, solver="tabu")
    model.add((model["start"] < 46) | (model["start"] > 50))
    assert fault(model, plan.solution)
    row = first_row(repair(search_for(model)._structure, plan.solution.flat, np.zeros(0, dtype=int), 10**8))
    assert not fault(model, model.solution(row[:-1]))
    assert row[-1] <= plan.objective + 5


def test_a_repaired_tour_keeps_most_arcs():
    model = plans.tour(40)
    plan = solve(model, solver="pyvrp").solution.flat
    x = model["following"]
    model.add((x[3] != plan[3]) | (x[20] != plan[20]))
    row = first_row(repair(search_for(model)._structure, plan, np.zeros(0, dtype=int), 10**8))
    assert not fault(model, model.solution(row[:-1]))
    assert 0 < sum(old != new for old, new in zip(plan, row)) <= 15


@pytest.mark.parametrize("kind", [shop_model, tour_model, routes_model])
def test_the_optimum_is_that_of_brute_force_whatever_is_proposed(kind):
    """A proposal is a solution of the structure alone. In the checking mode, even a tiny model meets neighbourhoods."""
    chance, counts = random.Random(2), {"neighbourhoods": 0, "repairs": 0}
    for case in filter(lambda case: case.small, (kind(chance) for _ in range(60))):
        model, deadline = case.build(), Deadline()
        structure = replace(case, constraints=case.constraints[:1], objective=None).build()
        if plan := solve(structure, solver="backtrack", seed=chance.randrange(99)).solution:
            deadline.progress.shared_proposal = Proposal(dict(enumerate(plan.flat)))
        result = solve(model, solver="lcg:check=true", time_limit=deadline)
        assert result.complete
        assert result.objective == min((each[model.cost] for each in brute_force(model)), default=None)
        counts = {name: number + result.stats.get(name, 0) for name, number in counts.items()}
    assert all(counts.values())


def test_neighbourhoods_can_be_switched_off():
    model = plans.job_shop(4, 4)
    with_them, without = (solve(model, solver=Lcg(check=True, neighbourhoods=flag)) for flag in (True, False))
    assert with_them.objective == without.objective
    assert with_them.stats["neighbourhoods"] and "neighbourhoods" not in without.stats
