"""`target` and `patience`. A scripted solver and a clock of our own make each stop exact."""

import json
import random

import pytest

from cp_queens import InputError, Model, Solver, load_model, queens, solve
from cp_queens.runtime import deadline as deadlines


class Clock:
    now = 1.0


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(deadlines, "perf_counter", lambda: clock.now)
    return (clock := Clock())


class Scripted(Solver):
    """A tuple is a solution, and a number is that many seconds of search. "compile" takes a minute."""

    name, complete = "scripted", False

    def __init__(self, *steps, clock=None, bound=None):
        self.steps, self.clock, self.bound = steps, clock, bound

    def improve(self, model, deadline):
        deadline.progress.bound = self.bound
        for step in self.steps:
            if isinstance(step, tuple):
                yield step
            elif step == "compile":
                with deadline.timing("loading"):
                    self.clock.now += 60
            else:
                self.clock.now += step
            deadline.check()


def one_number(sense="minimize"):
    model = Model()
    getattr(model, sense)(model.int_var("x", range(-10, 11)))
    return model


def two_ranks():
    model = Model()
    x = model.int_vars("x", 2, range(10))
    model.minimize(x[0], x[1])
    return model


@pytest.mark.parametrize(("sense", "sign"), [("minimize", 1), ("maximize", -1)])
@pytest.mark.parametrize(("target", "reached"), [(99, 9), (5, 5), (4.5, 0), (0, 0), (-1, -3)])
def test_a_target_stops_at_the_first_value_that_is_as_good(sense, sign, target, reached):
    solver = Scripted(*((sign * value,) for value in (9, 5, 0, -3, -8)))
    result = solve(one_number(sense), solver=solver, target=sign * target)
    assert (result.status, result.objective, result.stopped_by) == ("solved", sign * reached, "target")
    assert not result.complete and result.proved_by is None


@pytest.mark.parametrize(("target", "reached"), [((5, 9), (5, 9)), ([5, 3], (5, 2)), ((5, 1), (4, 9))])
def test_a_target_for_ranks_is_compared_rank_by_rank(target, reached):
    solver = Scripted((6, 0), (5, 9), (5, 2), (4, 9), (0, 0))
    assert solve(two_ranks(), solver=solver, target=target).objective == reached


def test_a_stop_at_the_bound_is_a_proof():
    result = solve(one_number(), solver=Scripted((5,), (2,), bound=2), target=3)
    assert (result.status, result.objective, result.stopped_by) == ("optimal", 2, None)


def test_a_target_beyond_the_optimum_changes_nothing():
    result = solve(load_model("golomb", 5), solver="sat", target=3, patience=600, seed=1)
    assert (result.status, result.objective, result.stopped_by) == ("optimal", 11, None)


@pytest.mark.parametrize(
    ("steps", "reached"),
    [
        ([100, (9,), 4, (8,), 4, (7,), 5, (6,)], 7),
        ([(9,), 3, 3, (8,)], 9),
        ([(9,), "compile", (8,), 5, (7,)], 8),
    ],
)
def test_patience_starts_again_at_each_solution(clock, steps, reached):
    result = solve(one_number(), solver=Scripted(*steps, clock=clock), patience=5)
    assert (result.status, result.objective, result.stopped_by) == ("solved", reached, "patience")


def test_the_time_of_the_caller_uses_up_no_patience(clock):
    def slow(solution):
        clock.now += 60

    solver = Scripted((9,), 1, (8,), 5, (7,), clock=clock)
    assert solve(one_number(), solver=solver, patience=5, on_solution=slow).objective == 8


def test_the_time_limit_is_not_taken_for_patience(clock):
    result = solve(one_number(), solver=Scripted((9,), 6, (8,), clock=clock), patience=5, time_limit=3)
    assert (result.objective, result.stopped_by) == (9, None)


@pytest.mark.parametrize("solver", ["cpsat", "sat", "local", "backtrack"])
def test_patience_ends_a_search_that_would_go_on_for_hours(solver):
    """A first solution is easy. The best one is a largest independent set of a random graph."""
    model, chance = Model(), random.Random(0)
    chosen = model.bool_vars("chosen", 300)
    model.add(~chosen[a] | ~chosen[b] for a, b in (chance.sample(range(300), 2) for _ in range(2000)))
    model.maximize(chosen.sum())
    result = solve(model, solver=solver, patience=0.05, time_limit=30, seed=1)
    assert (result.status, result.stopped_by) == ("solved", "patience")


def test_without_an_objective_there_is_nothing_to_wait_for():
    result = solve(queens(4), solver="backtrack", patience=0)
    assert (result.status, result.complete, result.stopped_by) == ("solved", True, None)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        *((one_number(), {"target": bad}, "must be a number") for bad in ("3", True, float("nan"), (1, 2))),
        *((one_number(), {"patience": bad}, "number of seconds") for bad in ("3", -1, float("inf"))),
        (two_ranks(), {"target": 3}, "2 numbers, one for each rank"),
        (queens(4), {"target": 3}, "no objective"),
    ],
)
def test_bad_values_are_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        solve(model, **options)


GOLOMB = ("solve", 9, "--model", "golomb", "--solver", "backtrack")


@pytest.mark.parametrize(("rule", "value"), [("target", 70), ("patience", 0)])
def test_the_command_says_why_it_stopped(cli, rule, value):
    code, out, _ = cli(*GOLOMB, f"--{rule}", value)
    assert code == 0 and "(not proved best)" in out and "Incomplete" not in out
    assert any(line.startswith("Stopped:") and rule in line for line in out.splitlines())
    code, out, _ = cli(*GOLOMB, f"--{rule}", value, "--json")
    assert (code, json.loads(out)["status"], json.loads(out)["stopped_by"]) == (0, "solved", rule)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "low"], "--target must be a number"),
        (["--target", "(1, 2)"], "must be a number, not (1, 2)"),
        (["--patience", 1, "--all"], "--patience is for one best solution"),
    ],
)
def test_the_command_refuses_bad_values(cli, options, message):
    code, _, err = cli(*GOLOMB, *options)
    assert code == 2 and message in err
