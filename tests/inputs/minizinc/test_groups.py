"""The named constraints of a .mzn file are the user's groups, whatever MiniZinc folds or shares."""

import pickle
import shutil

import pytest

from cp_queens import InputError, check, count, explain, load_model, repair, solve, what_if
from cp_queens.inputs.minizinc.parts import parts_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

LOW_AND_HIGH = 'var 0..9: x; constraint :: "low" x <= 2; constraint :: "high" x >= 4;'
MORNING = 'var 0..9: x; var 0..4: y; constraint :: "morning" x <= 3;'


@pytest.fixture
def write(tmp_path):
    if not shutil.which("minizinc"):
        pytest.skip("MiniZinc is not installed")

    def call(text, name="model.mzn"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return call


def counted(model):
    return count(model, solver="sat", optimal=False).count


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ('constraint :: "a" x < 1 /\\ (y < 1) :: "b" % end\n;', [('x < 1 /\\ (y < 1) :: "b"', '"a"')]),
        ('% constraint :: "a" p;\n/* constraint q; */ string: s = "; constraint :: \\"b\\" r;";', []),
        ("var bool: 'a;%\"'; constraint 'a;%\"'", [("'a;%\"'", None)]),
        ('constraint :: "\\(f(";)"))" p; constraint q;', [("p", '"\\(f(";)"))"'), ("q", None)]),
        ('constraint p ∧ f(x) :: domain :: "a";', [("p", None), ('f(x) :: domain :: "a"', '"a"')]),
        ('constraint forall(i in S)(p /\\ (q) :: "a\\(i)");', [("p", None), ('(q) :: "a\\(i)"', '"a\\(i)"')]),
        ("constraint forall([b[i] :: mzn_constraint_name(s) | i in S]);", [("b[i] :: mzn_constraint_name(s)", "(s)")]),
        ('constraint if c /\\ d then (p) :: "a" else q endif;', [('(p) :: "a"', '"a"'), ("q", None)]),
        ('constraint (c) :: "no" -> (p) :: "a";', [('(p) :: "a"', '"a"')]),
        (
            'constraint p /\\ let {var 1..2: z; constraint :: "a" q} in r \\/ s;',
            [("p", None), ("q", '"a"'), ("r \\/ s", None)],
        ),
        ("constraint forall(i in S)(p /\\ q);", [("forall(i in S)(p /\\ q)", None)]),
    ],
)
def test_the_parts_of_a_text(text, parts):
    assert [(text[part.start : part.end], part.name) for part in parts_of(text, 0, "")] == parts


@pytest.mark.parametrize(
    "body",
    [
        *('not (p) :: "a"', 'not ((p) :: "a")', '(p) :: "a" <-> q', '(p) :: "a" \\/ q', 'x < y :: "a"'),
        *('(x + y) :: "a" < 3', 'sum(i in S)((p) :: "a") = 1', 'b = let {int: k = 1} in p /\\ (q) :: "a"'),
        *('forall(i in S)((p) :: "a") = b', 'p xor q /\\ (r) :: "a"'),
    ],
)
def test_what_need_not_hold_is_no_group(body):
    assert [part.name for part in parts_of(f"constraint {body};", 0, "")] == [None]


def test_a_shared_part_stays_with_the_other_group(cli, write):
    text = 'var 0..9: x; var 0..9: y; constraint :: "a" x + y <= 3; constraint :: "b" x + y <= 3 /\\ x != y;'
    assert cli("count", "--model", write(text), "--without", "a", "--solver", "sat").out == "8\n"


def test_a_constraint_that_became_a_domain_can_be_dropped(cli, write):
    assert cli("count", "--model", write(MORNING), "--without", "morning", "--solver", "sat").out == "50\n"


def test_a_conflict_has_the_constraints_that_became_domains(write):
    text = """array[1..3] of var 0..20: s; constraint :: "release" s[3] >= 4;
        constraint :: "chain" s[3] + 4 <= s[1]; constraint :: "deadline" s[1] + 3 <= 10;"""
    assert explain(load_model(write(text)), solver="sat").conflict == ("release", "chain", "deadline")


def test_a_model_that_minizinc_refutes(cli, write):
    model = load_model(write(LOW_AND_HIGH))
    assert explain(model, solver="sat").conflict == ("low", "high")
    assert repair(model, solver="sat").dropped in [("low",), ("high",)]
    with what_if(model, solver="sat") as session:
        x = model["x"]
        assert session.solve(x == 7, without="low").solution[x] == 7
        assert session.solve(x == 3, without="low").conflict == ("high", "x == 3")
        assert session.solve().conflict == ("low", "high")
    fix = cli("repair", "--model", write(LOW_AND_HIGH), "--where", "x == 7", "--solver", "sat", "--json").json
    assert (fix["dropped"], fix["solution"]) == (["low"], {"x": 7})


def test_what_python_added_stays_when_a_group_is_dropped(write):
    path = write(MORNING + 'var set of 1..2: s; constraint :: "not 1" not (1 in s); solve maximize x + 2 * y;')
    model = load_model(path)
    path.unlink()
    x, y, extra, has_two = model["x"], model["y"], model.int_var("extra", range(9)), model["s"][-1]
    model.add(x == extra, has_two)
    model.add(y <= 1, name="short")
    rest = pickle.loads(pickle.dumps(model)).without("morning")
    assert (counted(model), counted(rest), counted(rest.without("short", "not 1"))) == (8, 18, 90)
    rest = model.without("morning")
    assert solve(rest.given(x != 8), solver="sat").objective == 9
    assert count(rest, over=[x], optimal=False, solver="sat").count == 9
    assert counted(model.without_objective().without("morning")) == 18
    with pytest.raises(InputError, match="no constraint has the name 'morning'"):
        rest.without("morning")


def test_names_from_loops_and_from_included_files(write):
    write('constraint :: "cap 1" x[1] != 3;\nconstraint x[1] + x[2] >= 3;', "rules.mzn")
    text = """include "rules.mzn"; int: n; array[1..n] of var 0..3: x;
        constraint forall(i in 1..n)((x[i] <= 1) :: "cap \\(i)");"""
    model = load_model(write(text), 2)
    assert (set(model.groups), counted(model.without("cap 1"))) == ({"cap 1", "cap 2"}, 3)
    conflict = explain(model, solver="sat").conflict
    assert set(conflict) == {"rules.mzn, line 2: x[1] + x[2] >= 3", "cap 1", "cap 2"}


@pytest.mark.parametrize(
    "text",
    [
        'include "subcircuit.mzn"; array[1..2] of var 1..2: x; constraint :: "a" subcircuit(x); constraint x = [1, 1];',
        'var int: x; constraint :: "a" x in 0..3; constraint :: "b" x >= 0; constraint x > 5;',
        'var 0..1: x; constraint :: "a" let {var 1..2: z} in z = 2 div x; constraint x = 0; constraint :: "b" true;',
        'var 0..1: x; constraint :: "a" 1 > 2;',
    ],
    ids=["no reified form", "the only bounds", "undefined", "false"],
)
def test_a_group_that_is_hard_to_switch(write, text):
    model = load_model(write(text))
    fix = repair(model, solver="sat")
    assert (fix.dropped, fix.complete, "x" in fix.solution) == (("a",), True, True)


def test_a_variable_that_needs_a_group_for_its_bounds(write):
    text = """var int: t; var 0..9: x; var 0..9: y; constraint :: "a" x < y; constraint :: "b" y < x;
        constraint :: "horizon" t in 0..5;"""
    model = load_model(write(text))
    explanation = explain(model, solver="sat")
    assert (explanation.conflict, explanation.complete) == (("a", "b"), True)
    with pytest.raises(InputError, match=r"without 'horizon': .* 't' has no bounds"):
        model.without("horizon")


def test_check_names_the_constraint_that_became_a_domain(write):
    assert check({"x": 7, "y": 0}, load_model(write(MORNING)), solver="sat").boards[0].faults == ("it breaks morning",)


def test_a_repair_is_the_smallest_though_a_switch_does_not_free_a_variable(write):
    text = """predicate big(var int: v) :: promise_total = v > 0; var 0..1: x; constraint :: "a" big(2 div x);
        constraint :: "b" x = 0; constraint :: "c" 2 * x < 1;"""
    assert repair(load_model(write(text)), solver="sat").dropped == ("a",)


def test_a_repair_among_many_groups(write):
    text = 'array[1..12] of var bool: b; constraint sum(b) <= 5 /\\ forall(i in 1..12)(b[i] :: "wish \\(i)");'
    fix = repair(load_model(write(text)), keep=["wish 1"], solver="sat")
    assert (len(fix.dropped), fix.complete, fix.solution["b"][0]) == (7, True, 1)
