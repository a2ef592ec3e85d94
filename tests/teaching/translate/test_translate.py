import random
import re
from itertools import product

import pytest

from cp_queens import Backtrack, CpSat, InputError, LimitError, Model, Sat, Table, load_model, queens, translate
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force
from cp_queens.runtime.deadline import Deadline


def column(model, solver, **options):
    return [part for row in translate(model, solvers=solver, **options).rows for part in row.parts]


def test_the_clauses_as_printed_have_the_models_solutions():
    model = queens(4)
    model.add(~model.board.at("b4"))
    clauses = [line.split(" ∨ ") for part in column(model, "sat", lines=None) for line in part.lines]

    def satisfies(values):
        true = {f"(q[{row}]={value})" for row, value in enumerate(values)}
        return all(any((each.lstrip("¬") in true) != (each[0] == "¬") for each in clause) for clause in clauses)

    assert list(filter(satisfies, product(range(4), repeat=4))) == [each.flat for each in brute_force(model)]
    assert ["¬(q[0]=2)", "¬(q[1]=3)"] in clauses


def test_everything_that_a_solver_builds_is_shown_once():
    for seed in range(60):
        model = random_model(random.Random(seed)).build()
        built = {
            "sat": len(Sat().encode(model, Deadline()).cnf.clauses),
            "cpsat": len(CpSat().translate(model, Deadline()).model.proto.constraints),
            "backtrack": len(Backtrack().prepare(model, Deadline()).network.propagators),
        }
        for solver, size in built.items():
            parts = [part for part in column(model, solver, lines=None) if part.unit != "variable"]
            assert sum(part.count for part in parts) == sum(len(part.lines) for part in parts) == size, (seed, solver)


def test_cpsat_constraints_are_read_from_its_own_model():
    model = Model()
    x, y, b = model.int_var("x", [0, 1, 2, 5]), model.int_var("y", range(4)), model.bool_var("b")
    model.add(2 * x - y <= 3, x != y, b.implies(x == y + 1), ~Table([x, y], [(0, 1)]), x * y == 2, y > 0)
    model.maximize(x + y)
    parts = column(model, "cpsat:simplify=false", lines=None)
    assert [line for part in parts for line in part.lines] == [
        *("x in {0..2, 5}", "y in 1..3", "b in 0..1"),
        *("linear(2*x - y <= 3)", "linear(x - y != 0)"),
        *("linear(x - y == 1) if aux3", "linear(x - y != 1) if ¬aux3", "bool_or(¬b, aux3)"),
        *("table((x, y) not in {(0, 1)})", "aux4 == int_prod(x, y)", "linear(aux4 == 2)"),
    ]
    assert [part.note for part in parts[-2:]] == ["it goes into the domain: y in 1..3", "minimize(-x - y)"]


def test_options_change_what_is_shown():
    pairwise, ladder = (column(queens(6), f"sat:amo={amo}")[1] for amo in ("pairwise", "ladder"))
    assert pairwise.count == 6 * 15 + 6 != ladder.count and "aux" in " ".join(ladder.lines)
    assert "remove v - 1 from q[1]" in column(queens(4), "backtrack")[2].lines[0]
    assert "set of values in use" in column(queens(4), "backtrack:inference=marks")[2].lines[0]


def test_a_shortened_part_shows_each_shape_and_says_what_it_leaves_out():
    text = str(translate(queens(20), solvers="sat", lines=2))
    assert re.search(
        r"3,820 clauses\n +¬\(q\[0\]=0\) ∨ ¬\(q\[1\]=0\)\n.* ∨ … ∨ \(q\[19\]=0\)\n +… and 3,818 more", text
    )


def test_a_wide_variable_is_shown_in_binary():
    model = Model()
    model.int_var("x", range(5000))
    assert "(x has +4096)" in str(translate(model, solvers="sat", lines=None))


def test_one_solvers_refusal_leaves_the_others():
    model = Model()
    model.add(model.int_var("x", range(10**7)) > 5)
    found = translate(model)
    assert found.complete and "the limit is" in found.totals["backtrack"]
    assert [part.solver for part in found.rows[1].parts] == ["cpsat", "sat"]


def test_a_time_limit_is_marked():
    found = translate(load_model("toroidal", 5), time_limit=0)
    assert not found.complete and str(found).count("incomplete") == 3


def test_refusals():
    with pytest.raises(LimitError):
        translate(queens(1_000_000))
    with pytest.raises(InputError, match="not of auto"):
        translate(queens(4), solvers="auto")


def test_the_passes_show_both_forms_and_what_changed_between_them():
    model = Model()
    x, y = model.int_var("x", range(9)), model.int_var("y", range(9))
    model.add(x == y + 3, x * y >= 10)
    shown = {each.name: each.lines for each in translate(model, solvers="sat", lines=None).passes}
    assert shown["lowering"] == ("x == y + 3", "x * y >= 10")
    assert "y is x - 3" in shown["merging"]
    assert not any("y" in line for line in shown["simplified"])
    assert translate(model, solvers=["sat:simplify=false", "backtrack"]).passes == ()
