import gc

import pytest

from cp_queens import compare, queens
from cp_queens.runtime.deadline import Attempt, Deadline


class Clock:
    now = 1.0


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    for module in ("deadline", "stopwatch"):
        monkeypatch.setattr(f"cp_queens.runtime.{module}.perf_counter", lambda: clock.now)
    return clock


def test_loading_does_not_use_up_the_limit_of_a_trial_or_its_run(clock):
    run = Deadline(2)
    trial = Attempt(1, run)
    with trial.timing("loading"), trial.timing("loading"):
        clock.now += 10
        run.check(), trial.check()
    assert (trial.remaining, run.remaining, run.stopwatch.spent["loading"]) == (1, 2, 10)
    clock.now += 1
    assert (trial.expired, run.expired) == (True, False)


def test_a_stop_during_loading_holds():
    deadline = Deadline()
    with deadline.timing("loading"):
        deadline.stop()
    with pytest.raises(TimeoutError):
        deadline.check()


def test_compare_charges_garbage_collection_to_no_solver(clock):
    class SlowToCollect:
        def __del__(self):
            clock.now += 100

    class Collecting:
        name = "collecting"

        def solutions(self, model, deadline):
            garbage = SlowToCollect()
            garbage.cycle = garbage
            del garbage
            gc.collect()
            clock.now += 1
            return []

    (run,) = compare(queens(3), solvers=[Collecting()]).runs
    assert (clock.now, run.seconds) == (102, 1)
