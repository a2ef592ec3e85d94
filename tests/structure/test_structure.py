"""What is found in a model. It depends on the constraints alone."""

from itertools import combinations

import numpy as np
import pytest

from cp_queens import Circuit, Cumulative, Element, LimitError, Max, Model, NoOverlap, Sum, load_model
from cp_queens.structure.routing import find_routing
from cp_queens.structure.schedule import Schedule
from tests import plans

TIMES = [3, 2, 4]


def never():
    return None


def three_tasks():
    model = Model()
    return model, model.int_vars("x", 3, range(20))


def described(schedule):
    """For each start: the duration and the number of resources of each mode, and the gap after each predecessor."""
    return {
        str(task.start): (
            [(mode.duration, len(mode.demands)) for mode in task.modes],
            {str(first.start): gap for first, gap in task.gaps.items()},
        )
        for task in schedule.tasks
    }


@pytest.mark.parametrize("form", ["global", "cumulative", "pairs", "negated pairs"])
def test_each_way_to_write_a_machine_gives_the_same_schedule(form):
    model, x = three_tasks()
    pairs = list(combinations(zip(x, TIMES), 2))
    machine = {
        "global": NoOverlap(x, TIMES),
        "cumulative": Cumulative(x, TIMES, 2, 3),
        "pairs": [(a + d <= b) | (a - b >= e) for (a, d), (b, e) in pairs],
        "negated pairs": [~((a + d > b) & (b + e > a)) for (a, d), (b, e) in pairs],
    }
    model.add(machine[form], x[0] + 5 <= x[1])
    model.minimize((x + TIMES).max())
    schedule = Schedule(model, never)
    assert schedule.has_makespan and not schedule.shared_resources
    assert described(schedule) == {"x[0]": ([(3, 1)], {}), "x[1]": ([(2, 1)], {"x[0]": 2}), "x[2]": ([(4, 1)], {})}


def test_ends_and_the_makespan_may_be_variables():
    model, x = three_tasks()
    end, last = model.int_vars("end", 3, range(30)), model.int_var("last", range(30))
    model.add(NoOverlap(x, TIMES), end == x + TIMES, end <= last, end[2] <= x[0])
    model.maximize(100 - last)
    schedule = Schedule(model, never)
    assert schedule.has_makespan
    assert described(schedule)["last"] == ([(0, 0)], {"x[0]": 0, "x[1]": 0, "x[2]": 0})
    starts = {"x[0]": 4, "x[1]": 7, "x[2]": 0, "last": 9}
    plan = schedule.values([starts[str(task.start)] for task in schedule.tasks], [0] * 4)
    assert schedule.definitions.completed(plan) == (4, 7, 0, 7, 9, 4, 9)


def test_a_choice_of_machines_gives_modes():
    schedule = Schedule(load_model("flexible_jobshop"), never)
    assert described(schedule)["job0[0]"] == ([(3, 1), (1, 1), (5, 1)], {})


@pytest.mark.parametrize("objective", [Sum, lambda x: -Max(x), lambda x: Max(x) * x[0], lambda x: Max(x) - x[0]])
def test_other_objectives_are_no_makespan(objective):
    model, x = three_tasks()
    model.add(NoOverlap(x, TIMES))
    model.minimize(objective(x))
    assert not Schedule(model, never).has_makespan


def test_a_resource_inside_another_constraint_is_not_found():
    model, x = three_tasks()
    model.add(NoOverlap(x, TIMES) | (x[0] == 0))
    with pytest.raises(LimitError, match="no NoOverlap or Cumulative"):
        Schedule(model, never)


def test_a_tour_is_found_through_offsets_and_defined_variables():
    table, model = plans.distances(5, is_symmetric=False), Model()
    following, legs = model.int_vars("following", 5, range(1, 6)), model.int_vars("legs", 5, range(500))
    total = model.int_var("total", range(5000))
    model.add(Circuit(following - 1), total == legs.sum(), following[0] != 3, following[1] > 3)
    model.add(leg == Element(row, x - 1) for leg, row, x in zip(legs, table, following))
    model.minimize(2 * total)
    routing = find_routing(model, never)
    assert (routing.distances == 2 * np.array(table)).all()
    assert [row.nonzero()[0].tolist() for row in routing.is_allowed[:3]] == [[1, 3, 4], [3, 4], [0, 1, 3, 4]]
    assert routing.routes(routing.definitions.completed(routing.values([[4, 2, 1, 3]]))) == [[4, 2, 1, 3]]


def test_routes_are_found_with_their_limits():
    model = load_model("vrp")
    model.add(~model["drives"][1, 2])
    routing = find_routing(model, never)
    assert (routing.vehicles, routing.capacity, routing.demands) == (3, 9, [0, 4, 3, 2, 4, 3])
    assert not routing.is_allowed[1, 2] and routing.is_allowed[2, 1]


def test_a_tour_needs_a_cost_of_arcs():
    model = Model()
    x = model.int_vars("x", 4, range(4))
    model.add(Circuit(x))
    with pytest.raises(LimitError, match="no objective"):
        find_routing(model, never)
    model.minimize(x[0] * x[1])
    with pytest.raises(LimitError, match="no sum over the arcs"):
        find_routing(model, never)
