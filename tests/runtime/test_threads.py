"""The library shares its process with the user's program, and with that program's threads."""

import decimal
import gc
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib

from cp_queens import Solver, load_model, queens, solve
from cp_queens.runtime.interrupts import ctrl_c_kept
from cp_queens.runtime.relay import Closed
from cp_queens.solvers.auto import table
from cp_queens.views.bench import style
from tests.runtime.processes import outcome


def test_solving_in_several_threads_never_changes_the_warning_filters(monkeypatch):
    # All solvers are made as usual. The quickest to start then does the work.
    (stage,) = (each for each in table.SOLVE if each.in_workers)

    def sat_after_the_others(situation):
        for row in (each for each in stage.rows if each.is_trusted or each.when(situation)):
            row.make_solver(situation)
        return table.Row("sat").make_solver(situation)

    monkeypatch.setitem(table.TABLE, "solve", [stage._replace(rows=[table.Row(sat_after_the_others)])])
    model = load_model("golomb", 5)
    solve(model, solver="cpsat")  # libraries add filters when they are imported
    changes, before = [], list(warnings.filters)
    monkeypatch.setattr(warnings, "_filters_mutated", lambda: changes.append(list(warnings.filters)))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda _: solve(model).objective, range(3))) == [11] * 3
    assert all(each == before for each in [*changes, warnings.filters]) and gc.isenabled()


def test_a_figure_takes_letters_that_its_font_lacks_without_a_warning():
    figure, _ = style.panels(1, 2)
    style.heading(figure, "求解器")
    with warnings.catch_warnings(action="error"), matplotlib.rc_context(style.SETTINGS):
        assert "求解器" in style.svg(figure)


def test_a_search_in_a_thread_sees_the_callers_decimal_context():
    class Asking(Solver):
        name = "asking"

        def solutions(self, model, deadline):
            deadline.stats["digits"] = decimal.getcontext().prec
            return []

    with decimal.localcontext(prec=3):
        assert solve(queens(3), solver=Asking(), time_limit=200).stats["digits"] == 3


def test_a_stop_that_lands_in_a_finaliser_is_not_printed(monkeypatch):
    class Garbage:
        def __init__(self, error):
            self.error = error

        def __del__(self):
            raise self.error

    printed = []
    monkeypatch.setattr(sys, "unraisablehook", lambda unraisable: printed.append(unraisable.exc_type))
    with ctrl_c_kept():
        Garbage(Closed), Garbage(ValueError)
    assert printed == [ValueError]


def test_searches_that_are_left_open_at_exit_end_in_silence():
    script = """
import os, sys, time
from cp_queens import queens, solutions
from cp_queens.runtime import relay
from cp_queens.runtime.deadline import Deadline

class Slow:
    def __del__(self):
        for _ in range(1000):
            time.sleep(0.01)

class Stuck:
    name = "stuck"
    def solutions(self, model, deadline):
        yield from [[1, 3, 0, 2]] * 10
        Slow()
        time.sleep(200)

streams = [solutions(queens(12), solver="sat"), solutions(queens(4), solver=Stuck(), time_limit=200)]
print([bool(each) for each in streams])
relay.Relay().close()
(busy := relay.Relay()).start(Slow, Deadline(), relay.unwind)
sys.kept = streams, relay, busy  # these go last, after the modules have been cleared
"""
    assert outcome(script) == (0, "[True, True]\n", "")
