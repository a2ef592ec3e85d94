"""FlatZinc needs no program. Each constraint is compared with its meaning in MiniZinc's specification."""

import math
from itertools import product

import pytest

from cp_queens import InputError, count, load_model, solutions, solve
from cp_queens.modelling.oracle import brute_force

DOMAINS = {"x": range(-2, 3), "y": range(-2, 3), "z": range(-1, 4), "a": range(2), "b": range(2), "r": range(2)}


def div(a, b):
    return math.trunc(a / b)


MEANINGS = {
    "int_lin_le([2, -3, 0], [x, y, z], -1)": lambda x, y, z: 2 * x - 3 * y <= -1,
    "int_lin_ne_reif([-1, -1], [x, y], 1, r)": lambda x, y, r: r == (-x - y != 1),
    "int_lin_eq([2, -1, 1], [x, z, y], 1) :: defines_var(z)": lambda x, y, z: 2 * x - z + y == 1,
    "int_lt_imp(x, y, r)": lambda x, y, r: x < y or not r,
    "int_le_reif(x, 1, false)": lambda x: x > 1,
    "int_div(x, y, z)": lambda x, y, z: y and div(x, y) == z,
    "int_mod(x, y, z)": lambda x, y, z: y and x - y * div(x, y) == z,
    "int_pow(x, y, z)": lambda x, y, z: z == x**y if y >= 0 else x and z == div(1, x**-y),
    "int_times(x, y, z)": lambda x, y, z: x * y == z,
    "int_abs(x, z)": lambda x, z: abs(x) == z,
    "array_int_maximum(z, [x, y, -1])": lambda x, y, z: max(x, y, -1) == z,
    "array_int_element(x, [3, -1, 9], z)": lambda x, z: (x, z) in [(1, 3), (2, -1)],
    "array_var_bool_element(x, [a, true], r)": lambda x, a, r: x > 0 and r == [a, 1][x - 1],
    "set_in_reif(x, {-2, 0, 1}, r)": lambda x, r: r == (x in (-2, 0, 1)),
    "set_in_reif(x, {-2, 9}, r)": lambda x, r: r == (x == -2),
    "set_in_reif(x, 1..0, r)": lambda x, r: not r,
    "bool_clause([a], [b, true])": lambda a, b: a or not b,
    "bool_xor(a, b)": lambda a, b: a != b,
    "bool_xor(a, b, r)": lambda a, b, r: r == (a != b),
    "bool_not(a, r)": lambda a, r: a != r,
    "bool_lt_reif(a, b, r)": lambda a, b, r: r == (a < b),
    "array_bool_and([a, b], r)": lambda a, b, r: r == (a and b),
    "array_bool_or_imp([a, b], r)": lambda a, b, r: a or b or not r,
    "array_bool_xor([a, b, r])": lambda a, b, r: (a + b + r) % 2,
    "bool_lin_eq([2, -1], [a, b], z)": lambda z, a, b: 2 * a - b == z,
    "fzn_lex_less_int([x, y], [y, z])": lambda x, y, z: (x, y) < (y, z),
    "array_int_lt([x], [y, z])": lambda x, y, z: (x,) < (y, z),
    "gecode_circuit(1, [x, z, y])": lambda x, y, z: (x, z, y) == (2, 3, 1),
    "inverse_offsets([x, y], -1, [z, 2], 1)": lambda x, y, z: (x, y, z) == (-1, 0, 1),
    "gecode_table_int([x, y], [1, 2, -2, 0])": lambda x, y: (x, y) in [(1, 2), (-2, 0)],
    "gecode_regular([x, y], 2, 2, [1, 2, 0, 1], 1, {2})": lambda x, y: (x, y) == (1, 2),
    "fzn_global_cardinality([x, y], [1, 1], [z, 1])": lambda x, y, z: [x, y].count(1) == z == 1,
    "global_cardinality_low_up([x, y], [0], [1], [1])": lambda x, y: [x, y].count(0) == 1,
    "count_reif([x, y], z, 1, r)": lambda x, y, z, r: r == ([x, y].count(z) == 1),
    "fzn_if_then_else_var_int([a, b, true], [x, 2, 0], z)": lambda x, z, a, b: z == (x if a else 2 * b),
}


@pytest.fixture
def load(tmp_path):
    def write(text):
        (tmp_path / "model.fzn").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_model(tmp_path / "model.fzn")

    return write


def declaration(name, notes):
    domain = DOMAINS[name]
    return f"var {'bool' if name in 'abr' else f'{domain[0]}..{domain[-1]}'}: {name} :: {notes};\n"


@pytest.mark.parametrize("constraint", MEANINGS)
def test_each_constraint_keeps_its_meaning(load, constraint):
    meaning = MEANINGS[constraint]
    names = meaning.__code__.co_varnames
    wanted = [row for row in product(*map(DOMAINS.get, names)) if meaning(*row)]
    ending = f"constraint {constraint};\nsolve satisfy;"
    model = load("".join(declaration(name, "output_var") for name in names) + ending)
    assert [solution.flat for solution in brute_force(model)] == wanted
    # The last variable is now a helper, which becomes an expression where the constraint defines it.
    declared = [*(declaration(name, "output_var") for name in names[:-1]), declaration(names[-1], "var_is_introduced")]
    found = solutions(load("".join(declared) + ending), solver="sat")
    assert sorted(solution.flat for solution in found) == sorted({row[:-1] for row in wanted})


def test_a_defined_variable_becomes_an_expression_and_keeps_its_domain(load):
    model = load("""
        var 1..4: x :: output_var; var 1..4: y :: output_var; var {2, 3, 8}: s :: var_is_introduced; var int: t;
        constraint int_times(s, s, t); constraint int_lin_eq([1, 1, -1], [x, y, s], 0) :: defines_var(s);
        solve maximize t;""")
    assert list(model.declarations) == ["x", "y"] and not model.hidden
    assert (count(model, optimal=False).count, solve(model, solver="sat").objective) == (4, 64)


def test_definitions_that_form_a_circle_stay_constraints(load):
    model = load("""
        var 0..3: x :: output_var; var 0..9: u; var 0..9: v;
        constraint int_plus(v, x, u) :: defines_var(u); constraint int_plus(u, -2, v) :: defines_var(v);
        solve satisfy;""")
    assert [solution["x"] for solution in solutions(model, solver="sat")] == [2]


def test_a_long_chain_of_sums_stays_small(load):
    steps = 1500
    text = "".join(f"var 0..1: x{i} :: output_var; var 0..{i + 1}: s{i};\n" for i in range(steps))
    text += "".join(f"constraint int_plus(s{i - 1}, x{i}, s{i}) :: defines_var(s{i});\n" for i in range(1, steps))
    model = load(f"{text}solve maximize s{steps - 1};")
    assert len(model.objective.operands) < 40


def test_output_arrays_hold_constants_and_repeats(load):
    model = load("""
        predicate unused(array [int] of var int: x);
        array [1..2] of int: weights = [0x1, -0o1]; var 1..2: p; var 1..2: q = p; var bool: on;
        array [1..4] of var int: grid :: output_array([0..1, 3..4]) = [p, 7, q, p];  % a comment
        array [1..2] of var bool: flags :: output_array([1..2]) = [true, on];
        array [1..0] of var int: none :: output_array([1..0]) = [];
        constraint int_le(grid[1], weights[1]) :: mzn_constraint_name("low"); solve satisfy;""")
    found = sorted((each.as_json() for each in solutions(model, solver="backtrack")), key=str)
    assert found == [{"grid": ((1, 7), (1, 1)), "flags": (1, on), "none": ()} for on in (0, 1)]
    assert "low" in map(model.name_of, model.constraints)


def test_search_annotations_become_phases(load):
    text = """var 1..3: x :: output_var; var 1..3: y :: output_var; var bool: b :: output_var;
        solve :: seq_search([int_search([y, 2, x], first_fail, indomain_max, complete),
                             bool_search([b], occurrence, indomain_split, complete)]) satisfy;"""
    with pytest.warns(UserWarning, match="input_order in the place of occurrence"):
        model = load(text)
    phases = [(list(map(str, phase.variables)), *phase[1:]) for phase in model.phases]
    assert phases == [(["y", "x"], "smallest", "descending"), (["b"], "input", "split")]
    assert solve(model, solver="backtrack").solution.flat == (3, 3, 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows(load, encoding):
    text = "% café\r\nvar 1..3: x :: output_var;\r\nsolve satisfy;\r\n"
    assert count(load(text.encode(encoding))).count == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var 0.0..1.5: f;", "'f' is a float variable"),
        ("var set of 1..3: s;", "'s' is a set variable"),
        ("var int: free :: output_var;", "'free' has no bounds"),
        ("constraint my_rule(x);", "'my_rule' is not supported"),
        ("constraint float_le(1.0, 2.0);", "'float_le' is about floats"),
        ("constraint int_le(x);", "takes 2 arguments, not 1"),
        ("constraint int_le(x, y);", "uses 'y', which is not declared"),
        ("constraint int_le(x, 1.5);", "argument 2 of int_le must be an integer"),
        ("constraint bool_clause([x], []);", "argument 1 of bool_clause"),
        ("constraint int_lin_le([1, 2], [x], 3);", "differ in length"),
        ("constraint gecode_table_int([x, x], [1, 2, 3]);", "the row"),
        ("array [1..3] of int: w = [1, 2];", "one element for each index"),
        ("var 1..2: x;", "line 2: 'x' is declared twice"),
        ("constraint x < 2;", "line 2, column 14: this is not FlatZinc"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(load, text, message):
    with pytest.raises(InputError, match=f"model.fzn: .*{message}"):
        load(f"var 1..3: x :: output_var;\n{text}\nsolve satisfy;")


@pytest.mark.parametrize("text", ["", "var 1..3: x;\nconstraint int_le(x,", "var 1..3: x;\n"])
def test_a_cut_file_is_refused(load, text):
    with pytest.raises(InputError, match="ends before"):
        load(text)
