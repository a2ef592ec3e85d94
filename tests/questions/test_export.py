import json
import random
import re
import shutil
import subprocess

import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

from cp_queens import AllDifferent, LimitError, Model, count, export, load_model, queens, solve
from cp_queens.harness.verify.random_models import random_model
from cp_queens.inputs.gallery import Definition, gallery
from cp_queens.modelling.containers import flatten
from cp_queens.modelling.oracle import brute_force

needs_minizinc = pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")
needs_cadical = pytest.mark.skipif(not shutil.which("cadical"), reason="CaDiCaL is not installed")
SIZES = {
    "knight": 6,
    "domination": 3,
    "golomb": 3,
    "langford": 4,
    "magic_square": 3,
    "peaceable": 3,
    "pieces": 4,
    "superqueens": 10,
    "one_cycle": 10,
}


def gecode(text, *flags):
    """What Gecode prints for each solution, as the flat values of the variables."""
    command = ["minizinc", "--solver", "gecode", "--output-mode", "json", "--input-from-stdin", *flags]
    run = subprocess.run(command, input=text, text=True, capture_output=True, timeout=60)
    *found, ending = run.stdout.split("----------")
    assert ending.strip() in ("==========", "=====UNSATISFIABLE====="), run.stderr + text
    return [tuple(map(int, flatten(json.loads(each).values()))) for each in found]


def projected_models(text):
    """The formula's models on its `c p show` variables, read through its comments."""
    shown = set(map(int, re.search(r"^c p show(.*) 0$", text, re.M)[1].split()))
    meanings = dict(re.findall(r"^c (\d+) means (.*)$", text, re.M))
    found = []
    with Solver(name="glucose4", bootstrap_with=[*CNF(from_string=text).clauses, *([x, -x] for x in shown)]) as solver:
        while solver.solve():
            literals = [literal for literal in solver.get_model() if abs(literal) in shown]
            found.append({meanings.get(str(literal)) for literal in literals if literal > 0})
            solver.add_clause([-literal for literal in literals])
    return found


@needs_minizinc
@pytest.mark.parametrize("name", gallery())
def test_gecode_counts_the_same_for_the_gallery(name):
    has_size = Definition.load(name).size_parameter() is not None
    model = load_model(name, SIZES.get(name, 5 if name in ("toroidal", "symmetric") else 4) if has_size else None)
    if name == "knight":  # only the tours that share twelve moves with one of them
        model.add(model["following"][:12] == solve(model, solver="cpsat").solution["following"][:12])
    if has_size or model.objective is None:
        assert len(gecode(export(model, to="minizinc", optimal=False), "-a")) == count(model, optimal=False).count > 0
    if model.objective is not None:
        best = model.solution(gecode(export(model, to="minizinc"))[-1])
        assert best[model.objective] == solve(model).objective


@needs_minizinc
@pytest.mark.parametrize("seed", range(25))
def test_gecode_finds_the_solutions_of_random_models(seed):
    model = random_model(random.Random(seed)).build()
    found = gecode(export(model, to="minizinc", optimal=False), "-a")
    assert sorted(found) == sorted(solution.flat for solution in brute_force(model))


@needs_minizinc
def test_division_floors_and_undefined_terms_fail_their_comparison():
    model = Model()
    a, b, quotient, rest = (model.int_var(name, range(-3, 4)) for name in ("a", "b", "quotient", "rest"))
    model.add(~(a // b != quotient), ~(a % b != rest))
    assert sorted(gecode(export(model, to="minizinc"), "-a")) == [solution.flat for solution in brute_force(model)]


def awkward():
    model = Model("two\nlines 1 0")
    names = ["var", "var_", "i", "first_fail", "a b", "a_b", "2é", 'x"; solve satisfy; %', "p show 9\n-1 0"]
    model.add(
        AllDifferent(model.int_var(name, [i, i + 1]) for i, name in enumerate(names)), name="*/\nconstraint false;"
    )
    return model


@needs_minizinc
def test_users_names_stay_text_in_minizinc():
    assert len(gecode(export(awkward(), to="minizinc"), "-a")) == 10


@needs_minizinc
def test_names_that_minizinc_or_gecode_reserve():
    model = Model()
    names = "show show_cond output solve i term1 int_search input_order first_fail smallest seq_search table circuit"
    model.add(AllDifferent(variables := [model.int_var(name, [k]) for k, name in enumerate(names.split())]))
    model.add(model.int_var("free", range(2)) <= sum(variables))
    model.branch(model["free"], order="smallest")
    assert len(gecode(export(model, to="minizinc"), "-a")) == 2


def test_users_names_stay_text_in_dimacs():
    assert len(projected_models(export(awkward(), to="dimacs"))) == 10


@pytest.mark.parametrize("amo", ["pairwise", "sequential", "bitwise"])
def test_the_comments_and_the_show_line_give_the_solutions(cli, amo):
    found = projected_models(cli("export", 5, "--to", "dimacs", "--block", "a5", "--solver", f"sat:amo={amo}").out)
    expected = [{f"q[{r}] = {c}" for r, c in enumerate(s["q"])} for s in brute_force(queens(5)) if s["q"][0]]
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


@pytest.mark.parametrize("seed", range(25))
def test_projected_counts_of_random_models(seed):
    model = random_model(random.Random(seed)).build()
    assert len(projected_models(export(model, to="dimacs"))) == len(list(brute_force(model)))


def test_over_and_optimal():
    model = queens(4)
    model.int_var("spare", range(3))
    assert [len(projected_models(export(model, to="dimacs", over=over))) for over in (None, ["q"])] == [6, 2]
    assert len(projected_models(export(load_model("domination", 3), to="dimacs", optimal=True))) == 1


@needs_minizinc
def test_over_in_minizinc():
    model = queens(4)
    model.int_var("spare", range(3))
    assert [len(gecode(export(model, to="minizinc", over=over), "-a")) for over in (None, ["q"])] == [6, 2]


@needs_cadical
@pytest.mark.parametrize(("options", "code"), [((8,), 10), ((3,), 20), ((4, "--where", "q[0] > 9"), 20)])
def test_cadical_reads_the_file(cli, tmp_path, options, code):
    assert cli("export", *options, "--to", "dimacs", "-o", tmp_path / "model.cnf").code == 0
    assert subprocess.run(["cadical", "--strict", "-q", tmp_path / "model.cnf"], capture_output=True).returncode == code


def test_queens_read_as_a_person_would_write_them():
    assert "constraint alldifferent([q[i] + i | i in 0..7]);" in export(queens(8), to="minizinc")


def test_numbers_past_64_bits_are_refused():
    model = Model()
    x = model.int_var("x", range(2**40))
    model.add(x * x == 4)
    with pytest.raises(LimitError, match="64 bits"):
        export(model, to="minizinc")
