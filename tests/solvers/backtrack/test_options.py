"""Matching, backjumping, phases, splitting, and the hooks for students."""

import random

import pytest

from cp_queens import (
    AllDifferent,
    Backtrack,
    Constraint,
    InputError,
    Model,
    bench,
    compare,
    count,
    load_model,
    propagate,
    queens,
    solutions,
    solve,
    trace,
)
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force


def hall():
    model = Model()
    model.add(AllDifferent(model.int_vars("x", 3, [[1, 2], [1, 2], [1, 2, 3]])))
    return model


def test_matching_finds_a_hall_set_and_pairs_do_not():
    assert [propagate(hall(), alldifferent=how)["x"][2] for how in ("pairs", "matching")] == [(1, 2, 3), (3,)]
    (narrator,) = trace(hall(), solvers="backtrack:alldifferent=matching").narrators
    removal = narrator.run.steps[0].removals[0]
    assert narrator.why(removal.reason).endswith("because the Hall set x[0], x[1] uses up {1, 2}")


@pytest.mark.parametrize("inference", ["scan", "marks", "forward", "arc"])
def test_backjumping_skips_the_choices_between_and_counts_right(inference):
    model = Model()
    a, _, last = model.int_var("a", range(3)), model.bool_vars("free", 5), model.int_vars("z", 3, range(3))
    model.add(AllDifferent(last), (last != a) | (a == 2))
    plain, jumping = (count(model, solver=Backtrack(inference=inference, backjump=flag)) for flag in (False, True))
    assert plain.count == jumping.count == 6 * 32
    assert jumping.stats["nodes"] < plain.stats["nodes"] and jumping.stats["jumps"] > 0
    assert "Backjump: free[4] had no part" in str(trace(model, solvers=Backtrack(inference=inference, backjump=True)))


@pytest.mark.parametrize(
    "options",
    [
        "inference=scan,backjump=true",
        "backjump=true,order=dom_wdeg,alldifferent=matching",
        "inference=arc,backjump=true,order=lowest,values=descending",
        "values=split,backjump=true,order=smallest",
    ],
)
def test_the_options_keep_the_solutions(options):
    for seed in range(40):
        model = random_model(random.Random(seed)).build()
        expected, first = list(brute_force(model)), list(model.declarations)[:1]
        for over in (None, first):
            found = list(solutions(model, solver=f"backtrack:{options}", optimal=False, over=over))
            wanted = {each if over is None else each.project(over) for each in expected}
            assert (set(found), len(found)) == (wanted, len(wanted)), seed
        if model.objective is not None and expected:
            best = model.objective_in(min(expected, key=lambda each: each[model.cost]))
            assert solve(model, solver=f"backtrack:{options}").objective == best, seed


def test_the_search_follows_branch_unless_an_option_says_otherwise():
    model = Model()
    x, y, _ = (model.int_var(name, range(2)) for name in "xyz")
    model.branch(y, values="descending")
    model.branch(x)

    def listed(solver):
        return ["".join(map(str, each.flat)) for each in solutions(model, solver=solver)]

    assert listed("backtrack")[:5] == ["010", "011", "110", "111", "000"]
    assert listed("backtrack:order=input")[:3] == ["010", "011", "000"]
    assert listed("backtrack:order=input,values=input") == listed("auto") == [f"{i:03b}" for i in range(8)]


def test_a_split_is_traced_and_declared():
    replay = trace(queens(4), solvers="backtrack:values=split")
    assert "Arc consistency" in str(replay) and "q[0] in 0..1" in str(replay) and replay.html()
    assert count(queens(4), solver="backtrack:values=split").stats["inference"] == "arc"


@pytest.mark.parametrize("option", ["order=smallest", "alldifferent=matching", "values=split"])
def test_an_option_that_does_nothing_says_so(option):
    with pytest.warns(UserWarning, match=f"{option} does nothing with inference=scan"):
        assert count(queens(5), solver=f"backtrack:inference=scan,{option}").count == 10


def test_the_reference_proves_a_job_shop_by_propagating_the_objective():
    result = solve(load_model("jobshop"), solver="backtrack")
    assert (result.objective, result.complete) == (11, True) and result.stats["nodes"] < 100


class Apart(Constraint):
    def __init__(self, x, y, gap):
        self.terms, self.gap = (x, y), gap

    def holds(self, values):
        return values[0] + self.gap <= values[1]

    def propagate(self, domains):
        x, y = domains
        x.at_most(y.max - self.gap)
        y.at_least(x.min + self.gap)


def apart(n):
    model = queens(n)
    q = model["q"]
    return model.given(Apart(q[0], q[3], 2), Apart(q[1] * q[2], 2 * q[3] + q[0], 0))


STUDENT = Backtrack(
    order=lambda variables, domains: min(variables, key=lambda v: len(domains[v])),
    values=lambda variable, domains: sorted(domains[variable], reverse=True),
)


def test_hooks_work_in_count_compare_and_trace():
    assert compare(apart(7), solvers=[STUDENT, "backtrack:inference=arc", "sat"]).agree
    assert (
        count(queens(7), solver=STUDENT).stats
        == count(queens(7), solver="backtrack:order=smallest,values=descending").stats
    )
    assert propagate(apart(7))["q"][0] == (0, 1, 2, 3, 4)
    steps = trace(apart(7), solvers=STUDENT).runs[0].steps
    assert "Apart" in steps[0].removals[0].reason.constraint and steps[1].value == 4


def test_hooks_work_in_bench():
    runs = bench(7, models=apart, solvers=[STUDENT, "backtrack"], repeats=1)
    assert runs.agree and runs[0]["count"] == count(apart(7), solver="sat").count


def test_compare_catches_a_propagator_that_loses_solutions():
    class Eager(Apart):
        def propagate(self, domains):
            domains[0].remove(0)

    model = queens(5)
    assert compare(model.given(Eager(model["q"][0], model["q"][1], 0))).agree is False


@pytest.mark.parametrize(
    "hooks",
    [
        {"values": lambda variable, domains: list(domains[variable])[1:]},
        {"values": lambda variable, domains: [domains[variable].min] * len(domains[variable])},
        {"values": lambda variable, domains: None},
        {"order": lambda variables, domains: 0},
        {"order": lambda variables, domains: next(iter(domains))},
    ],
)
def test_a_heuristic_that_breaks_its_contract_is_refused(hooks):
    with pytest.raises(InputError, match="must"):
        count(queens(5), solver=Backtrack(**hooks))


def test_an_error_in_a_hook_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        compare(queens(4), solvers=[Backtrack(order=lambda variables, domains: 1 // 0)])
