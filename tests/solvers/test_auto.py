"""`auto` and its scheduler, with members in the calling process."""

import itertools
import threading
from itertools import islice, pairwise

import pytest

from cp_queens import Backtrack, LimitError, Model, Predicate, count, load_model, queens, solutions, solve
from cp_queens.harness.verify.random_models import random_models
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.auto import members, table
from cp_queens.solvers.auto.question import Answer, Question
from cp_queens.solvers.auto.scheduler import Scheduler
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.auto.table import Row, Stage
from cp_queens.solvers.contract import GaveUp, Solver


@pytest.fixture
def short_turns(monkeypatch):
    """Even a small question passes through several solvers."""
    monkeypatch.setattr(table, "REFERENCE_SECONDS", 0.0005)
    monkeypatch.setattr(members, "TURN_SECONDS", 0.001)
    monkeypatch.setattr(members, "FIRST_ATTEMPT_SECONDS", 0.001)


def entrant(name, search, **settings):
    """A row for a solver whose `search(deadline)` yields scores."""
    solver = type(name, (Solver,), {"name": name, "search": staticmethod(search)})()
    return Row(lambda situation: solver, **settings)


class Scripted(Question):
    def answers(self, solver, deadline):
        return (Answer(score, solver.name) for score in solver.search(deadline))


def scheduler(*stages, deadline=None, task="count"):
    model = load_model("golomb", 3) if task == "solve" else Model()
    stages = [each if isinstance(each, Stage) else Stage(each) for each in stages]
    return Scheduler(Scripted(task, model), Situation(model, deadline or Deadline()), stages)


def answers(*stages, **settings):
    return ((name, score) for score, name in scheduler(*stages, **settings).answers())


def endless(deadline):
    while True:
        deadline.check()


def test_a_solver_that_never_ends_is_begun_once_and_stopped(short_turns):
    events, threads = [], set(threading.enumerate())

    def slow(deadline):
        events.append("begun")
        try:
            while True:
                events.append("working")
                deadline.check()
        finally:
            events.append("stopped")

    def patient(deadline):
        for _ in range(3):  # each round of this loop needs another turn of the slow solver
            events.append("waiting")
            while events[-1] == "waiting":
                deadline.check()
        yield 1

    deadline = Deadline()
    assert list(answers([entrant("slow", slow), entrant("patient", patient)], deadline=deadline)) == [("patient", 1)]
    assert (events.count("begun"), events[-1], deadline.stats.solver) == (1, "stopped", "patient")
    assert set(threading.enumerate()) <= threads


def test_a_solver_that_cannot_pause_begins_again(short_turns):
    attempts = []

    def third_time(deadline):
        attempts.append(deadline)
        return [1] if len(attempts) >= 3 else endless(deadline)

    assert list(answers([entrant("a", third_time, can_pause=False), entrant("b", endless)])) == [("a", 1)]


def test_a_run_that_is_cut_short_keeps_the_best_answer_and_the_best_bound(short_turns):
    deadline, done = Deadline(), []

    def finding(scores, bound):
        def search(turns):
            turns.progress.bound = bound
            yield from scores
            done.append(bound)
            if len(done) == 2:
                deadline.stop()
            endless(turns)

        return search

    found = []
    with pytest.raises(TimeoutError):
        rivals = [entrant("a", finding([-9, -5], 1)), entrant("b", finding([-9, -7, -5], 3))]
        found.extend(score for _, score in answers(rivals, deadline=deadline, task="solve"))
    assert found == sorted(set(found)) and found[-1] == -5 and deadline.progress.bound == 3


def test_solvers_that_refuse_or_give_up_leave_and_other_errors_are_raised():
    def raising(error):
        def search(deadline):
            raise error

        return search

    def first_round():
        return [entrant("a", raising(LimitError("too large"))), entrant("b", raising(GaveUp("no luck")))]

    assert list(answers(first_round(), [entrant("c", lambda deadline: [1])])) == [("c", 1)]
    with pytest.raises(GaveUp, match="a: too large; b: no luck"):
        list(answers(first_round()))
    with pytest.raises(ZeroDivisionError):
        list(answers([entrant("a", raising(ZeroDivisionError())), entrant("b", endless)]))


def test_a_count_goes_to_the_solver_that_finds_solutions(short_turns):
    rivals = [entrant("none", endless), entrant("many", lambda deadline: itertools.count(1))]
    assert scheduler(rivals).fastest_solver().name == "many"


@pytest.mark.parametrize("claim", ["bound", "end"])
def test_an_untrusted_member_proves_nothing(claim):
    def boasting(deadline):
        deadline.progress.bound = 9 if claim == "bound" else None
        yield -9

    deadline = Deadline()
    stages = [entrant("a", boasting, is_trusted=False)], [entrant("b", lambda deadline: [-3])]
    assert list(answers(*stages, deadline=deadline, task="solve")) == [("a", -9), ("b", -3)]
    assert (deadline.stats.solver, deadline.progress.bound) == ("b", None)


@pytest.mark.parametrize(("keeps_work", "beginnings"), [(table.always, 1), (table.never, 2)])
def test_a_short_try_goes_on_in_a_later_stage_if_its_work_is_kept(short_turns, keeps_work, beginnings):
    events = []

    def patient(deadline):
        events.append("begun")
        while "rival" not in events:
            deadline.check()
        yield 1

    def rival(deadline):
        events.append("rival")
        return endless(deadline)

    row = entrant("patient", patient)
    first = Stage([row], seconds=lambda it: 0.05, keeps_work=keeps_work)
    assert list(answers(first, [row, entrant("rival", rival)])) == [("patient", 1)]
    assert events.count("begun") == beginnings


def test_no_rival_starts_while_a_count_is_fast():
    fast = entrant("fast", lambda deadline: range(1000, 3000))
    first = Stage([fast], seconds=lambda it: 1e-6, keeps_work=table.always, fast_rate=1)
    stages = first, [entrant("rival", lambda deadline: pytest.fail("it has started")), fast]
    assert list(answers(*stages))[-1] == ("fast", 2999)
    assert scheduler(*stages).fastest_solver().name == "fast"


def test_the_table_has_one_row_for_each_worker_in_each_situation():
    (stage,) = (each for each in table.SOLVE if each.in_workers)
    for has_objective, is_linear, suits_local in itertools.product([False, True], repeat=3):
        it = Situation(Model(), Deadline(), workers=2)
        vars(it).update(has_objective=has_objective, is_linear=is_linear and has_objective, suits_local=suits_local)
        labels = [row.make_solver(it).label for row in stage.rows if row.when(it)]
        assert len(labels) == len(set(labels)) and {"cpsat", "sat", "lcg", "mip", "local"} < set(labels)


def test_answers_agree_with_brute_force_whoever_gives_them(short_turns):
    for model in [case.build() for case in islice(random_models(1), 30) if case.small]:
        known = [each.flat for each in brute_force(model)]
        assert [each.flat for each in solutions(model, optimal=False)] == known
        assert count(model, optimal=False).count == len(known)
        result = solve(model)
        assert result.complete and bool(result) == bool(known)
        if known and model.objective is not None:
            assert result.solution[model.cost] == min(model.solution(each)[model.cost] for each in known)


def test_improvements_from_several_solvers_are_strict(short_turns):
    result = solve(load_model("golomb", 7))
    assert (result.status, result.objective, result.bound) == ("optimal", 25, 25)
    assert all(a > b for (_, a), (_, b) in pairwise(result.history))
    assert result.translation_seconds > 0 and result.search_seconds > 0


def test_a_listing_is_handed_over_in_order(monkeypatch):
    monkeypatch.setattr(table, "REFERENCE_SECONDS", 0.02)
    stream = solutions(queens(10))
    assert list(stream) == list(solutions(queens(10), solver="compiled:order=input"))
    assert stream.solver == "compiled:order=input"


def test_dropping_a_listing_stops_its_solvers(short_turns):
    threads = set(threading.enumerate())
    stream = solutions(load_model("queens_pairwise", 14))
    list(islice(stream, 20))
    started = set(threading.enumerate()) - threads
    del stream
    for thread in started:
        thread.join(30)
    assert started and not any(thread.is_alive() for thread in started)


def test_an_endless_predicate_in_a_turn_meets_the_time_limit(monkeypatch):
    def never(value):
        while True:
            pass

    monkeypatch.setattr(table, "REFERENCE_VALUES", 0)
    model = queens(4)
    model.add(Predicate(never, [model["q"][0]]))
    assert solve(model, time_limit=0.1).status == "unknown"


def test_the_clock_does_not_change_the_solution_of_a_seed(request):
    usual = solve(queens(12), seed=4)
    request.getfixturevalue("short_turns")
    assert solve(queens(12), seed=4).solution == usual.solution


def test_large_permutations_go_to_their_own_engines():
    assert count(queens(13)).solver == count(queens(13), workers=2).solver == "compiled"
    assert solve(queens(3000)).solver == solve(queens(2000), seed=1).solver == "local"


def test_it_refutes_what_local_search_cannot():
    model = queens(110)
    model.add(model.board.at("a1"), model.board.at("c3"))
    assert solve(model, solver="local:steps=1000").status == "unknown"
    assert solve(model).status == "unsatisfiable"


@pytest.mark.parametrize("options", [{"workers": 2}, {"over": "q"}, {"workers": None, "unique": True}])
def test_a_count_that_ends_while_its_solver_is_chosen_is_not_repeated(options, monkeypatch):
    asked = []

    class Noting(Backtrack):
        def count(self, model, deadline):
            asked.append(len(model.constraints))
            return super().count(model, deadline)

        def project(self, model, names, deadline):
            asked.append(len(model.constraints))
            return super().project(model, names, deadline)

    stage = Stage([Row(lambda situation: Noting())], seconds=lambda it: 60)
    monkeypatch.setitem(table.TABLE, "count", [stage])
    result = count(model := queens(6), **options)
    assert (result.count, result.complete) == (1 if "unique" in options else 4, True)
    assert asked.count(len(model.constraints)) == 1 and result.stats["nodes"] > 0
