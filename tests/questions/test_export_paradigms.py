"""The real tools read the exports of `mip`, `asp` and `smt`, and give the model's answers."""

import random
import re
import subprocess
import sys

import clingo
import cvc5
import pytest
import z3

from cp_queens import AllDifferent, InputError, Model, export, load_model, queens, translate
from cp_queens.harness.verify.random_models import random_model, tiny_model
from cp_queens.modelling.oracle import brute_force

HIGHS_READS = """
import ctypes, pathlib, sys, ortools
from ctypes import c_double, c_void_p
highs = ctypes.CDLL(str(next(pathlib.Path(ortools.__file__).parent.glob(".libs/*highs*"))))
highs.Highs_create.restype, highs.Highs_getObjectiveValue.restype = c_void_p, c_double
for file in sys.argv[1:]:
    solver = c_void_p(highs.Highs_create())
    highs.Highs_setBoolOptionValue(solver, b"output_flag", 0)
    assert highs.Highs_readModel(solver, file.encode()) >= 0, file
    highs.Highs_run(solver)
    print({7: round(highs.Highs_getObjectiveValue(solver), 3), 8: None}[highs.Highs_getModelStatus(solver)])
"""
"""OR-Tools carries HiGHS as a shared library. MathOpt does not offer its reader of LP files."""


def awkward():
    """Names that the languages reserve or cannot spell, and words that would end a comment."""
    model = Model("two\nlines. :- .")
    names = ["end", "not", "abs", "inf", "e1", "Q", "q", "aux1", "cost", "one", "a b", "a_b", "é\n(assert false)"]
    xs = [model.int_var(name, [0, 2] if i < 2 else [i]) for i, name in enumerate(names)]
    colour = model.enum_var("%* colour", ["red\n:- .", "|green\\", "blue\nEnd"])
    model.add(xs[0] != xs[1], colour != "blue\nEnd", name="a\r\n:- . \n(assert false)\nEnd")
    model.maximize(xs[0] - xs[-1])
    return model


def models():
    chance = random.Random(3)
    empty = Model()
    yield from [empty, awkward(), queens(3), queens(5), load_model("knapsack"), load_model("tsp")]
    yield from (kind(chance).build() for kind in [random_model, tiny_model] * 10)


def optimum(model):
    """0 for any solution if there is no objective, and None if there is no solution."""
    values = [0 if model.objective is None else each[model.objective] for each in brute_force(model)]
    return (max if model.maximizing else min)(values, default=None)


def answer_sets(text, *arguments):
    control, found = clingo.Control(["--eq=0", "--warn=none", "0", *arguments]), []
    control.add(text)
    control.ground()
    control.solve(on_model=lambda each: found.append((sorted(map(str, each.symbols(shown=True))), sum(each.cost))))
    return found


def z3_prints(text):
    context = z3.Context()
    return z3.Z3_eval_smtlib2_string(context.ref(), text)


def test_highs_reads_the_lp_files(tmp_path):
    files = {tmp_path / f"{i}.lp": model for i, model in enumerate(models())}
    for file, model in files.items():
        file.write_text(export(model, to="lp"), encoding="ascii")
    printed = subprocess.check_output([sys.executable, "-c", HIGHS_READS, *files], text=True).split()
    assert [None if each == "None" else float(each) for each in printed] == list(map(optimum, files.values()))


def test_clingo_reads_the_programs():
    for model in models():
        assert len(answer_sets(export(model, to="asp", optimal=False), "--project")) == len(list(brute_force(model)))
        if model.objective is not None and (found := answer_sets(text := export(model, to="asp"))):
            offset, sign = re.search(r"The objective is (-?\d+) (plus|minus)", text).groups()
            assert int(offset) + found[-1][1] * (1 if sign == "plus" else -1) == optimum(model)


def test_z3_reads_the_scripts():
    for model in models():
        text, best = export(model, to="smtlib"), optimum(model)
        if best is None:
            assert z3_prints(text.partition("(check-sat)")[0] + "(check-sat)") == "unsat\n"
            continue
        printed = z3_prints(text)
        assert printed.startswith("sat\n")
        values = re.findall(r"(true|false|\d+|\(- \d+\))\)+$", printed.rpartition("\n)\n")[2], re.MULTILINE)
        solution = model.solution([int({"true": "1", "false": "0"}.get(v, re.sub("[() ]", "", v))) for v in values])
        assert solution in set(brute_force(model))
        assert model.objective is None or solution[model.objective] == best


def test_cvc5_reads_the_scripts():
    for model in map(Model.without_objective, models()):
        parser = cvc5.InputParser(solver := cvc5.Solver(cvc5.TermManager()))
        parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, export(model, to="smtlib"), "export")
        commands = iter(lambda parser=parser: None if (command := parser.nextCommand()).isNull() else command, None)
        printed = "".join(command.invoke(solver, parser.getSymbolManager()) for command in commands)
        if known := set(brute_force(model)):
            values = re.findall(r" (true|false|\d+|\(- \d+\))\)", printed)
            assert model.solution([eval(value.title()) * 1 for value in values]) in known
        else:
            assert printed.startswith("unsat")


def test_over_and_optimal():
    model = Model()
    x, _ = model.int_vars("x", 2, range(3)), model.bool_var("noise")
    model.add(AllDifferent(x))
    model.maximize(x.sum())
    best = answer_sets(export(model, to="asp", over=["x"], optimal=True), "--project")
    assert sorted(atoms for atoms, _ in best) == [["val(x(0),1)", "val(x(1),2)"], ["val(x(0),2)", "val(x(1),1)"]]
    assert len(answer_sets(export(model, to="asp", over=[], optimal=False), "--project")) == 1
    assert export(model, to="smtlib", over=["x"]).endswith("(get-value (x.0 x.1))\n")


@pytest.mark.parametrize(("solver", "language"), [("mip", "lp"), ("asp", "asp")])
def test_translate_shows_every_statement_of_the_file(solver, language):
    model = load_model("jobshop")
    parts = [
        part for row in translate(model, solvers=f"{solver}:simplify=false", lines=None).rows for part in row.parts
    ]
    lines, text = [line for part in parts for line in part.lines], export(model, to=language)
    assert len(lines) == sum(part.count for part in parts) > 20
    assert all(line in text for line in lines)


def test_dot(cli):
    assert cli("export", 4, "--to", "dot").out.startswith("graph {")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"to": "lp", "over": ["q"]}, "no `over`"),
        ({"to": "dot", "optimal": True}, "no `optimal`"),
        ({"to": "asp", "solver": "sat:amo=ladder"}, "no options"),
        ({"to": "lp", "solver": "asp"}, "no options"),
    ],
)
def test_an_option_that_would_do_nothing_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        export(queens(4), **arguments)
