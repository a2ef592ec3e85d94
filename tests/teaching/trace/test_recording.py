import random
from itertools import combinations

import pytest

from cp_queens import Constraint, InputError, LimitError, Model, Predicate, count, load_model, queens, solve, trace
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force
from cp_queens.teaching.trace import recording as tracing
from cp_queens.teaching.trace.wording import Wording

LADDER = [f"backtrack:inference={inference}" for inference in ("scan", "marks", "forward", "arc")]


def one_run(model, solver="backtrack", **options):
    (run,) = trace(model, solvers=solver, **options).runs
    return run


def path(run, step):
    return [] if step.parent is None else [*path(run, run.steps[step.parent]), step]


@pytest.mark.parametrize("solver", [*LADDER, "backtrack:order=smallest,ties=degree,values=least_constraining"])
def test_the_counters_are_those_of_the_untraced_search(solver):
    run, counted = one_run(queens(6), solver), count(queens(6), solver=solver)
    assert run.complete and run.last.solutions == counted.count == 4
    assert {key: getattr(run.last, key) for key in counted.stats} == counted.stats


@pytest.mark.parametrize("solver", LADDER)
def test_the_paths_to_solutions_are_the_solutions(solver):
    for seed in range(40):
        model = random_model(random.Random(seed)).build()
        replay = trace(model, solvers=solver, optimal=False)
        (run,) = replay.runs
        paths = [path(run, step) for step in run.steps if step.kind == "solution"]
        values = [dict(run.steps[0].givens) | {step.variable: step.value for step in steps} for steps in paths]
        found = [tuple(each[x.name] for x in model.variables) for each in values]
        assert found == [each.flat for each in brute_force(model)], seed
        assert sum(line.lstrip()[0].isdigit() for line in str(replay).splitlines()) == len(run.steps)


def test_an_objective_is_traced_as_branch_and_bound():
    model = load_model("domination", 3)
    replay = trace(model)
    objectives = [step.objective for step in replay.runs[0].steps if step.kind == "solution"]
    assert objectives == sorted(set(objectives), reverse=True) and objectives[-1] == solve(model).objective
    assert "the need to beat the best solution so far" in str(replay) and "(optimum 1)" in str(replay)
    assert one_run(model, optimal=True).last.solutions == 1


@pytest.mark.parametrize("solver", LADDER)
@pytest.mark.parametrize("name", ["queens", "toroidal"])
def test_the_queen_that_is_blamed_really_attacks_the_square_along_that_line(name, solver):
    n, model = 7, load_model(name, 7)
    lines = [lambda r, c: c, lambda r, c: c + r, lambda r, c: c - r, lambda r, c: (c + r) % n, lambda r, c: (c - r) % n]
    line_of = {Wording(model).describe(constraint): line for constraint, line in zip(model.constraints, lines)}
    steps = one_run(model, solver, max_steps=500).steps
    blames = [(*removal.squares, removal.reason) for step in steps for removal in step.removals]
    blames += [(step.placed[0][0], step.conflict) for step in steps if step.conflict and not step.emptied]
    blames = [(square, reason) for square, reason in blames if len(reason.pieces) == 1 or not solver.endswith("arc")]
    assert len(blames) > 100
    for square, reason in blames:
        ((queen, _),) = reason.pieces
        assert queen != square and line_of[reason.constraint](*queen) == line_of[reason.constraint](*square)


class NoKnights(Constraint):
    def holds(self, values):
        return all((j - i) * abs(a - b) != 2 for (i, a), (j, b) in combinations(enumerate(values), 2))


def test_a_users_global_constraint_blames_only_the_queen_that_matters():
    model = queens(4).keeping([])
    model.add(NoKnights(model["q"]), name="no knights")
    first = next(removal for step in one_run(model).steps for removal in step.removals)
    # With a4, a3 and a2 taken, only a3 is a knight's move from b1.
    assert first.squares == {(3, 1)}
    assert first.reason.pieces == (((1, 0), 1),) and "no knights" in first.reason.constraint


def test_a_part_of_a_named_constraint_keeps_the_name():
    model = queens(4)
    q = model["q"]
    model.add((q[0] < q[3]) & Predicate(lambda a: a != 0, [q[1]]), name="my rule")
    reasons = {removal.reason.constraint for step in one_run(model).steps for removal in step.removals}
    assert '"my rule" (q[0] < q[3])' in reasons


def test_a_boolean_board_closes_squares_too():
    steps = one_run(load_model("queens_boolean", 4)).steps
    queen = next(step for step in steps if step.placed)
    assert queen.placed == (((0, 3), 1),)
    assert {square for removal in queen.removals for square in removal.squares} >= {(1, 3), (1, 2), (3, 0)}


def test_a_conflict_before_any_choice_is_the_only_step():
    model = queens(4)
    model.add(model["q"][0] > 5)
    replay = trace(model)
    assert [step.kind for step in replay.runs[0].steps] == ["dead end"] and replay.complete
    assert "There is no solution" in str(replay)


def test_a_model_without_variables_has_one_solution():
    assert one_run(Model()).last.solutions == 1


def test_a_run_is_cut_only_if_it_needs_more_steps():
    needed = len(one_run(queens(4)).steps) - 1
    assert one_run(queens(4), max_steps=needed).complete
    cut = trace(queens(4), max_steps=needed - 1)
    assert (cut.complete, cut.runs[0].ending, len(cut.runs[0].steps)) == (False, "step limit", needed)
    assert f"Cut at the limit of {needed - 1} steps" in str(cut) and "search is over" not in str(cut)


def test_the_other_ways_to_stop(monkeypatch):
    first = one_run(queens(6), limit=1)
    assert (first.ending, first.last.kind, first.complete) == ("solution limit", "solution", False)
    assert one_run(queens(6), limit=5).complete
    late = trace(queens(6), time_limit=0)
    assert late.runs[0].ending == "time limit" and "incomplete" in str(late) and "incomplete" in late.html()
    monkeypatch.setattr(tracing, "MAX_REMOVALS", 20)
    assert one_run(queens(6)).ending == "size limit"


@pytest.mark.parametrize(
    ("model", "options", "error", "message"),
    [
        (queens(4), {"solvers": "cpsat"}, InputError, "only the reference backtracker"),
        (queens(4), {"solvers": "sat:amo=ladder"}, InputError, "PySAT cannot be watched; cdcl has no option 'amo'"),
        (load_model("jobshop"), {"solvers": "local", "optimal": True}, InputError, "cannot prove"),
        (queens(4), {"solvers": []}, InputError, "from 1 to 6 solvers"),
        (queens(4), {"max_steps": 10**9}, LimitError, "100,000 steps"),
        (queens(4), {"limit": 0}, InputError, "1 or more"),
        (queens(51), {}, LimitError, "50 squares a side"),
        (load_model("golomb", 30), {}, LimitError, "20,000 values"),
        (4, {}, InputError, "expected a Model"),
    ],
)
def test_refusals(model, options, error, message):
    with pytest.raises(error, match=message):
        trace(model, **options)
