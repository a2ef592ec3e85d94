"""The reference search's listener, and its heuristics for ties and for values."""

import random
from itertools import product

import pytest

from cp_queens import Backtrack, Model, count, queens, solutions, solve
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.backtrack.listener import Listener

INFERENCES = ["scan", "marks", "forward", "arc"]


class Log(Listener):
    def __init__(self):
        self.events = []

    def started(self, state):
        self.events.append("started")

    def tried(self, variable, value):
        self.events.append(f"{variable}={value}")

    def removed(self, variable, value, constraint, cause):
        self.events.append(f"{constraint} takes {value} from {variable} after {cause}")

    def accepted(self):
        self.events.append("accepted")

    def rejected(self, constraint):
        self.events.append(f"rejected by {constraint}")

    def solved(self):
        self.events.append("solved")

    def exhausted(self, variable):
        self.events.append(f"exhausted {variable}")

    @property
    def choices(self):
        return [event for event in self.events if "=" in event and " " not in event]


def listen(model, **options):
    log = Log()
    search = Backtrack(**options).prepare(model, Deadline(), log)
    list(search.solutions())
    return log, search


def test_the_listener_hears_each_step_in_order():
    model = Model()
    x, y = model.int_var("x", [0, 1]), model.int_var("y", [0, 1])
    model.add(x < y)
    assert listen(model)[0].events == [
        *("started", "accepted"),
        *("x=0", "x < y takes 0 from y after x", "accepted", "y=1", "accepted", "solved", "exhausted y"),
        *("x=1", "x < y takes 0 from y after x", "x < y takes 1 from y after x", "rejected by x < y"),
        "exhausted x",
    ]


@pytest.mark.parametrize("inference", INFERENCES)
def test_listening_does_not_change_the_search(inference):
    log, search = listen(queens(6), inference=inference)
    unheard = count(queens(6), solver=Backtrack(inference=inference)).stats
    assert unheard == {
        "nodes": search.state.nodes,
        "backtracks": search.state.backtracks,
        "checks": search.state.checks,
    }
    assert (log.events.count("accepted"), log.events.count("solved")) == (search.state.nodes, 4)


def star():
    model = Model()
    a, b, hub, c = (model.int_var(name, range(3)) for name in ("a", "b", "hub", "c"))
    model.add(a != hub, b != hub, c != hub, b != c)
    return model


def test_degree_prefers_the_most_unassigned_neighbours():
    # Once the hub has a value, a has no neighbour left, and b has one.
    assert listen(star(), ties="degree")[0].choices[:2] == ["hub=0", "b=1"]
    assert listen(star())[0].choices[0] == "a=0"


def test_degree_only_breaks_ties_between_the_smallest_domains():
    model = star()
    model.add(model["a"] > 0, model["c"] > 0)
    assert listen(model, order="smallest")[0].choices[0] == "a=1"
    assert listen(model, order="smallest", ties="degree")[0].choices[0] == "c=1"


def test_the_least_constraining_value_comes_first_and_its_probes_are_not_heard():
    model = Model()
    x, y = model.int_var("x", range(4)), model.int_var("y", range(4))
    model.add(y < x)
    log, _ = listen(model, values="least_constraining")
    assert [choice for choice in log.choices if choice[0] == "x"] == ["x=3", "x=2", "x=1", "x=0"]
    assert sorted(log.events) == sorted(listen(model)[0].events)


def test_the_heuristics_shorten_the_way_to_one_solution():
    solvers = "backtrack", "backtrack:order=smallest", "backtrack:order=smallest,values=least_constraining"
    plain, by_variable, by_both = (solve(queens(14), solver=solver).stats["nodes"] for solver in solvers)
    assert by_variable < plain and by_both < plain


@pytest.mark.parametrize(("inference", "order"), list(product(INFERENCES, ["input", "smallest"])))
@pytest.mark.filterwarnings("ignore:order=smallest does nothing")
def test_the_heuristics_keep_the_solutions(inference, order):
    solver = Backtrack(inference=inference, order=order, ties="degree", values="least_constraining")
    for seed in range(25):
        model = random_model(random.Random(seed)).build().without_objective()
        found = sorted(each.flat for each in solutions(model, solver=solver))
        assert found == [each.flat for each in brute_force(model)], seed
