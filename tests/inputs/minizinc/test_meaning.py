"""Data reaches MiniZinc whole, and a model means what MiniZinc says. CI runs these on two versions of MiniZinc."""

import json
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest

from cp_queens import InputError, Model, check, count, draw, export, load_model, solutions, solve

pytestmark = [
    pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed"),
    pytest.mark.filterwarnings("error::UserWarning"),
]


@cache
def has_records():
    return "version 2.6" not in subprocess.run(["minizinc", "--version"], capture_output=True, text=True).stdout


@pytest.fixture
def load(tmp_path):
    def call(text, **data):
        (tmp_path / "model.mzn").write_text(text)
        return load_model(tmp_path / "model.mzn", **data)

    return call


@pytest.mark.parametrize("given", ["data.dzn", "data.json", None])
def test_a_large_integer_arrives_whole(cli, tmp_path, monkeypatch, given):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.mzn").write_text("int: budget; var 0..10: x; constraint x * 1000000000 <= budget; solve maximize x;")
    (tmp_path / "data.dzn").write_text("budget = 5000000000;")
    (tmp_path / "data.json").write_text(json.dumps({"budget": 5_000_000_000}))
    data = ["--data", given] if given else ["--param", "budget=5000000000"]
    assert cli("solve", "--model", "m.mzn", *data, "--json").json["objective"] == 5


def test_each_kind_of_data(load):
    text = """enum E; array[0..1, E] of int: d; array[-1..0] of set of int: s; array[int] of opt int: o; float: r;
        array[1..1, 2..3, 1..1] of E: c; array[1..0, 1..3] of int: none; var E: e; var int: x;
        constraint e = c[1, 3, 1] /\\ r * 20000 = 1.0 /\\ absent(o[1]) /\\ s[0] = 1..3 union {7};
        constraint x = d[1, e] + max(s[-1]) + deopt(o[2]);"""
    data = {"E": ["a b", "z"], "d": np.array([[1, 2], [3, 2**40]]), "s": [{2**41}, {"set": [[1, 3], 7]}], "none": []}
    model = load(text, **data, o=[None, -(2**33)], r=0.00005, c=[[[1], [{"e": "z"}]]])
    assert dict(solve(model).solution) == {"e": 2, "x": 2**40 + 2**41 - 2**33}


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ([[1, 2], [3, 4], [5, 6]], r"shape \[2, 3\], but its data has \[3, 2\]"),
        ([[1, 2], [3, 4, 5, 6]], "one length"),
        ([1, 2, 3, 4, 5, 6], "expected a list"),
        ([[1, 2, "k"], [3, 4, 5]], "type error"),
    ],
)
def test_an_array_is_never_reshaped(load, value, words):
    with pytest.raises(InputError, match=words):
        load("int: k = 3; array[1..2, 1..k] of int: d; var 1..2: x;", d=value)


@pytest.mark.parametrize(
    ("text", "solution_count"),
    [
        ("var bool: a; var bool: b; constraint a - b >= 0; constraint a - b <= 0;", 2),
        ("var 1..3: x; var 1..3: y; var int: s = x + y; output [show(s)];", 5),
        ('var 1..3: x; array[1..1] of var bool: s = [x > 1]; string: t :: output_only = "\\(s)"; output [t];', 2),
        ("var 1..3: x; var 1..3: y; var int: s :: add_to_output = x + y;", 5),
        ('var 1..3: x; var 1..3: y; var int: s = x + y; output ["s", show(x)];', 3),
        ("array[1..3] of var opt bool: o;", 27),
        ("enum E = {a, b}; var opt E: e; var opt 0..2: 'my x'; var E: f;", 24),
        ("set of int: S :: add_to_output = 1..3; float: f :: add_to_output = 0.5; var S: x :: add_to_output;", 3),
        ("array[1..2] of var int: x; constraint forall(i in 1..2)(x[i] >= 0) /\\ x[1] + x[2] = 3;", 4),
        ("var int: x; var int: y; constraint x < y /\\ -2 * y >= -5 /\\ x + y >= 0;", 6),
        ('include "circuit.mzn"; array[1..1] of var 1..2: x; var bool: b; constraint b \\/ circuit(x);', 2),
        ("array[1..2] of var set of {1, 5, 6}: s; constraint card(s[1]) = 2 /\\ s[2] subset s[1];", 12),
        ("var 1..3: x; constraint let {var set of 1..2: s} in x in s /\\ card(s) = 1;", 2),
    ],
)
def test_the_number_of_solutions(load, text, solution_count):
    assert count(load(text), solver="sat").count == solution_count


def test_one_node_is_no_circuit(load):
    with pytest.warns(UserWarning, match="inconsistency"):
        assert not count(load('include "circuit.mzn"; array[1..1] of var 1..2: x; constraint circuit(x);'))


def test_a_defined_variable_has_its_name(load):
    model = load("var 1..3: x; var 1..3: y; var int: s = x + y; output [show(s)];")
    assert [dict(each) for each in solutions(model.given(model["s"] > 5))] == [{"s": 6}]


def test_sets_and_absent_values_are_shown_as_such(load):
    text = "var set of 2..5: s; array[1..2] of var opt 1..3: o; constraint s = {2, 5} /\\ absent(o[1]) /\\ o[2] = 3;"
    assert draw(solve(load(text)).solution) == "s = {2, 5}\no = [<>, 3]"


def test_records_and_tuples(load):
    if not has_records():
        pytest.skip("MiniZinc 2.6 has no records")
    text = """type T = record(var 1..2: a, tuple(var bool, var opt 1..1): b); array[1..2] of T: r;
        record(int: big, array[int] of int: row): d; constraint r[1].a < d.big - d.row[1];"""
    model = load(text, d={"big": 2**40 + 2, "row": [2**40]})
    assert count(model, solver="sat").count == 4 * 8
    assert set(model.declarations) - model.hidden == {"r_a", "r_b_1", "r_b_2", "r_b_2_occurs"}


def test_a_variable_without_bounds_is_named(load):
    with pytest.raises(InputError, match="'x' has no bounds"):
        load("array[1..2] of var int: x; constraint x[1] + x[2] = 3;")


def test_labels_and_reserved_names_go_out(load):
    model, kids = Model(), ["al", "bob", "cy"]
    model.add(model.enum_var(kid, kids) != kid for kid in kids)
    model.add(model.bool_var("computed_domain"), model.bool_var("is_defined_var"))
    assert count(model, solver="minizinc").count == count(load(export(model, to="minizinc"))).count == 8


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("diffn([x[1], x[2]], [x[3], x[4]], [2, 1], [1, 2])", "NoOverlap2D"),
        ("subcircuit(x)", "Circuit"),
        ("value_precede(1, 2, x)", "ValuePrecedence"),
        ("lex_chain_lesseq([| x[1], x[2] | x[3], x[4] |])", "LexChain"),
        ("disjunctive([x[1], if x[3] > 2 then x[2] else <> endif], [2, 2])", "NoOverlap"),
    ],
)
def test_a_global_constraint_arrives_as_ours_and_leaves_as_minizincs(load, tmp_path, call, kind):
    name = call.partition("(")[0]
    include = "disjunctive_opt" if name == "disjunctive" else name
    model = load(f'include "{include}.mzn"; array[1..4] of var 1..4: x; constraint {call}; solve satisfy;')
    listed = subprocess.check_output(
        ["minizinc", "--solver", "gecode", "-G", "std", "-a", tmp_path / "model.mzn"], text=True
    )
    assert count(model).count == len({line for line in listed.splitlines() if line.startswith("x")})
    assert kind in {type(node).__name__ for each in model.constraints for node in each.nodes()}
    assert name.removesuffix("_lesseq") in export(model, to="minizinc")


def test_set_variables_are_shown_as_sets(load):
    model = load("var set of 1..3: s; constraint card(s) = 2 /\\ 2 in s; solve satisfy;")
    assert sorted(draw(each).replace(" ", "").rstrip(";") for each in solutions(model)) == ["s={1,2}", "s={2,3}"]


@pytest.mark.parametrize("first", ["<>", "if x > 5 then x else <> endif", "never"])
@pytest.mark.parametrize(
    ("name", "amounts", "solution_count"),
    [
        ("disjunctive", "[2, 2, 1]", 4),
        ("disjunctive", "[0, 2, 0]", 9),
        ("disjunctive_strict", "[0, 2, 0]", 7),
        ("cumulative", "[2, 2, 1], [1, 1, 1], 1", 4),
    ],
)
def test_a_task_that_is_known_to_be_absent(load, first, name, amounts, solution_count):
    text = f"""include "{name}_opt.mzn"; var 0..2: x; var 0..2: y; var opt 0..2: never; constraint absent(never);
        constraint {name}([{first}, x, y], {amounts});"""
    assert count(load(text)).count == solution_count


@pytest.mark.parametrize(
    ("text", "solution_count"),
    [
        ("var 0..2: i; array[1..2] of var opt 1..2: a; constraint i > 0 -> occurs(a[i]);", 21),
        ("var 0..2: i; array[1..2] of var opt 1..2: a; constraint i > 0 -> absent (a[i + occurs(a[9 * i])]);", 15),
        ("var opt 1..3: x; var opt int: y; constraint y = x;", 4),
        ("array[1..2] of var opt int: y; constraint forall(each in y)(each >= 1 /\\ each <= 2);", 9),
        ("var int: x; constraint x = 1 \\/ x in 4..5;", 3),
        ("array[1..0] of var set of 1..2: s; var 1..2: x;", 2),
    ],
)
def test_optional_and_empty_things(load, text, solution_count):
    assert count(load(text), solver="sat").count == solution_count


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("var opt int: y; constraint y > 0;", "'y' has no bounds"),
        ("var 1..2: x; constraint let {var int: z} in z > x;", "a variable in a `let` or a function has no bounds"),
        ("var 1..2: x; constraint let {var 0.0..1.0: z} in z > x / 4;", "is a float variable"),
        ("var 1..2: x; constraint let {var 0..99: z} in pow(x, z) > 3;", "can pass the limit|integer overflow"),
    ],
)
def test_no_message_shows_an_inner_name(load, text, words):
    with pytest.raises(InputError, match=words) as refusal:
        load(text)
    assert "INTRODUCED" not in str(refusal.value)


def test_over_tells_an_absent_value_from_zero(load):
    model = load("var opt 0..2: o; array[1..2] of var opt bool: a; var set of 1..2: s;")
    counts = [count(model, over=[over], solver="sat").count for over in ("o", model["o"], "a", "a[1]", "s")]
    assert counts == [4, 4, 9, 3, 4]
    assert {draw(each) for each in solutions(model, over=["a[1]"], solver="sat")} == {
        f"a[1] = {v}" for v in (0, 1, "<>")
    }


def test_check_reads_the_members_of_a_set(load):
    model = load("var set of 0..1: s; constraint card(s) = 1;")
    written = ["s = {0, 1}", "s = {1, 0}", "s = 0..1", "s = {}", "s = {1, 7}", "s = {1}", "s = 0..0", "s = {1, 1}"]
    verdicts = check("\n".join(written), model, solver="sat").boards
    assert [not each.faults for each in verdicts] == [False] * 5 + [True] * 3
    assert [each.faults for each in check([{"s": {0, 1}}, {"s": {0}}], model, solver="sat").boards] == [
        ("it breaks line 1: card(s) = 1",),
        (),
    ]


def test_check_reads_what_minizinc_prints(load):
    model = load("var 0..1: x; var opt 0..1: o; var bool: b; constraint b -> absent(o);")
    verdicts = check("x = 1;\no = <>;\nb = true;\n----------\nx = 1; o = 0; b = true;", model, solver="sat").boards
    assert [not each.faults for each in verdicts] == [True, False]


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_check_reads_what_solve_prints(cli, tmp_path, form):
    (tmp_path / "model.mzn").write_text("""array[1..2, 1..1] of var set of {-1, 1}: s; var opt 0..1: o;
        array[1..2] of var opt bool: a; array[1..0] of var set of 1..2: none; var set of {}: empty;
        constraint s[1, 1] subset s[2, 1] /\\ (absent(o) -> absent(a[1]));""")
    options = "--model", tmp_path / "model.mzn", "--all", "--solver", "sat"
    verdict = cli("check", "-", *options, "--json", stdin=cli("solve", *options, *form).out)
    assert (verdict.code, verdict.json["total"]) == (0, 9 * 7 * 3)
