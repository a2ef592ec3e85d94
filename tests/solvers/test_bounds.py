"""Only a sound bound is a proof."""

import re

import pytest

from cp_queens import AnyOf, Model, load_model, solve
from cp_queens.harness.verify.claims import _claims
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.auto.situation import Situation
from cp_queens.solvers.auto.table import SOLVE, VERIFIED_SUBSOLVERS
from cp_queens.solvers.cpsat.runner import configured
from cp_queens.solvers.registry import as_solver


def rounding_loses_the_optimum():
    """Without presolve, HiGHS calls 18 optimal."""
    model = Model()
    a, b, c = model.int_var("a", [-3, 0]), model.int_var("b", [-4, -3]), model.bool_var("c")
    wide, bits = model.int_var("wide", range(-70000, -50833)), model.bool_vars("bits", 15)
    model.add(wide - (-100 * a + b + c) == -51219, wide == [2**i for i in range(15)] @ bits - 70000)
    for value, n in (0, 18777), (-3, 19077):
        model.add(AnyOf([a != value, b != -4, c != 0, *(bits[i] != (n >> i & 1) for i in range(15))]))
    model.maximize(-2 * a - 4 * b)
    return model


def test_mip_reports_only_a_bound_on_which_both_runs_agree():
    model = rounding_loses_the_optimum()
    assert min(_claims(as_solver("mip"), model, None).bounds) == 22
    result = solve(model, solver="mip", gap=0)
    assert (result.status, result.objective) == ("optimal", 22)


@pytest.mark.parametrize("cores", [2, 4, 20, 128])
def test_a_trusted_cpsat_runs_only_verified_subsolvers(cores):
    model, log = load_model("golomb", 5), []
    for row in (row for stage in SOLVE for row in stage.rows if row.is_trusted):
        solver = row.make_solver(Situation(model, Deadline(), workers=cores))
        if solver.name == "cpsat" and solver.threads > 1:
            native = configured({**solver.parameters, "log_search_progress": True, "log_to_stdout": False})
            native.parameters.cp_model_presolve, native.log_callback = False, log.append
            native.solve(solver.translate(model, Deadline()).model)
            assert as_solver(solver.label) == solver
    lists = [line for line in log if re.match(r"\d+ (full problem|first solution|interleaved) subsolver", line)]
    running = {name for line in lists for name in re.findall(r"[a-z_]+", line.partition(":")[2])}
    assert running <= set(VERIFIED_SUBSOLVERS) and bool(running) == (cores > 2)
