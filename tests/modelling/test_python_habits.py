"""Where Python or NumPy would silently change the meaning of a model, the result is right or the model is refused."""

import pickle
import re
from functools import partial
from importlib.util import find_spec
from types import SimpleNamespace

import cloudpickle
import numpy as np
import pandas
import pytest

import cp_queens
from cp_queens import Constraint, InputError, Model, ModelError, Predicate, count, load_model, solve
from cp_queens.inputs.where import add_where
from cp_queens.modelling.oracle import fault

LANGUAGE = {name: getattr(cp_queens, name) for name in ("AnyOf", "Element", "IfThenElse", "Regular", "Sum")}
EXTRAS = [solver for solver, module in (("asp", "clingo"), ("smt", "z3")) if find_spec(module)]


def run(script, *, in_function=False):
    """The model after a script, with x and y in 0..3. In a function, the script's names are closures."""
    model = Model()
    x, y = model.int_var("x", range(4)), model.int_var("y", range(4))
    if in_function:
        script = "def build():\n    " + script.replace("\n", "\n    ") + "\nbuild()"
    exec(
        script,
        {
            **globals(),
            **LANGUAGE,
            "__name__": "script",
            "pandas": pandas,
            "model": model,
            "x": x,
            "y": y,
            "add": model.add,
        },
    )
    return model


def counted(model):
    return count(model, solver="backtrack").count


@pytest.mark.parametrize(
    ("script", "advice"),
    [
        ("Model(x < 0)", "model.add("),
        ("Model([x < 0, y < 0])", "model.add("),
        *(
            (f"model.bool_vars('z', {shape})", "len(")
            for shape in (
                *("range(5)", "range(1, 3)", "pandas.DataFrame({'a': [7, 8]}).index", "np.arange(5)", "['a', 'b']"),
                *("list(range(5))", "[1, 2, 3, 4]", "(2, range(3))", "{0: 1}.keys()", "(i for i in [2])"),
            )
        ),
        ("(x + y) / 2", "x.sum() <= 2 * 1"),
        ("model.bool_vars('z', 2) / 2", "x.sum() <= 2 * 1"),
        ("model.int_var('z', (0, 9))", "range(0, 10); for only these two, write [0, 9]"),
        ("model.int_var('z', (9, 0))", "range(0, 10)"),
        ("model.int_vars('z', 2, [(0, 9), (0, 1)])", "range(0, 10)"),
        ("Element([[5, 6], [7, 8]], x)", "Element(items, (row, column)); to count through all the items, write"),
        ("Element(np.zeros((2, 2, 2), int), (x, y))", "np.ravel"),
        ("z = model.int_vars('z', 3, range(3)); z[z > 0]", "mask"),
        ("rules = (v > 0 for v in (x, y)); add(AnyOf(rules)); add(rules)", "already used"),
        ("Regular([x], [((0, 0), 1, (0, 1))], (0, 0), (0, 1))", "[(0, 1)]"),
        ("Regular([x], [('a', 1, 'b')], 'a', 'ab')", "list of states"),
    ],
)
def test_a_slip_is_refused_with_the_right_spelling(script, advice):
    with pytest.raises(ModelError, match=re.escape(advice)):
        run(script)


@pytest.mark.parametrize("in_function", [False, True])
@pytest.mark.parametrize(
    "script",
    [
        *(f"add((y == 0) | (x in {values}))" for values in ("{1, 2}", "frozenset([1])", "{1: 2}", "{1: 2}.keys()")),
        *(f"add((y == 0) | (x in {values}))" for values in ("[1, 2]", "(1, 2)", "range(3)", "pandas.Index([1])")),
        *("add(x in {1, 2})", "add((x not in {1}) & (y == 0))", "add((y == 0).implies(x + 1 in {1}))"),
        *("add(y == (x in {1}))", "add(y + (x in {1}) == 1)", "add(IfThenElse(x in {1}, 1, 2) == y)"),
        *("add(Sum(v in {1} for v in (x, y)) == 1)", "add(AnyOf([(x, y) in {(1, 2)}, y == 0]))"),
        "small = x in {1, 2}\nadd((y == 0) | small)",
        "def small(v): return v in {1, 2}\nadd((y == 0) | small(x))",
        "def either(c): return (y == 0) | c\nadd(either(x in {1, 2}))",
        "class Rule:\n  def small(self, v): return v in {1}\nrule = Rule()\nadd((y == 0) | rule.small(x))",
        "add((y == 0) | (1 in {x, y}))",
        "both = {x, y}; add((y == 0) | (1 in both))",
        "small = x in {1, 2}\nadd((v == 0) | small for v in [y])",
        "v = x\nsmall = v in {1}\nv = 3\nadd((y == 0) | small)",
        "v = (\n  x\n)\nw = v\nv = 0\nsmall = w in {1}\nw = 3\nadd((y == 0) | small)",
        "flags = []\nfor v in [x, 3]: flags.append(v in {1})\nfor v in range(2): add((y == 0) | flags[v])",
        "flags = []\nfor v in [x, 3]: flags.append(v in {1})\nadd((y == 0) | flags[0])",
        "small = False\nfor v in [3, x, 3]:\n  add((y == 0) | small)\n  small = v in {1}",
        "flags = [v in {1} for v in [x, 3]]\nadd((y == 0) | flags[0])",
        "add([(y == 0) | (v in {1}) for v in [3, x]])",
        "o = SimpleNamespace(v=x); add((y == 0) | (o.v in {1}))",
        "d = {'a': x}; add((y == 0) | (d['a'] in {1}))",
        "add((y == 0) | (model['x'] in {1}))",
        "df = pandas.DataFrame({'v': [x]}); add((y == 0) | (df.v[0] in {1}))",
        "def pick(): return x\nadd((y == 0) | (pick() in {1}))",
        "def small(v): return v in {1}\nadd(AnyOf([y == 0, *map(small, [x])]))",
        "def small(v): return v in {1}\ndef ok(w): return small(w)\nadd((y == 0) | ok(x))",
        "small = lambda v: v in {1}\nadd((y == 0) | small(x))",
        "small = x in {1}\ndef rule(): return (y == 0) | small\nadd(rule())",
        "many = list(range(99))\nfor _ in range(2):\n  add((y == 0) | (many[-1] in {1}))\n  many.append(x)",
    ],
)
def test_in_is_refused(script, in_function):
    with pytest.raises(TypeError, match="isin"):
        run(script, in_function=in_function)


@pytest.mark.parametrize("in_function", [False, True])
@pytest.mark.parametrize(
    "script",
    [
        *(
            f"names = {names}\nknown = 'a' in names\nstrict = False\nadd((y == 0) | strict, name=str(known))"
            for names in ("['a']", "{'a'}", "{'a': x}", "model", "pandas.DataFrame({'a': [1]})")
        ),
        "names = {'a'}\nadd((y == 0) | ('b' in names))",
        "chosen = {5}\nadd((y == 0) | (i in chosen) for i in range(2))",
        "chosen = {5}\nadd([(v == 0) | (i in chosen) for i, v in enumerate([y])])",
        "for i, v in enumerate([y]):\n  free = i in {5}\n  add((v == 0) | free)",
        "add((y == 0) | (i in {5}) for i in range(2))\nadd((y == 0) | False)",
        "ys = [y]\nadd(AnyOf([y == 0, *[i in {5} for i in range(len(ys))]]))",
        "o = SimpleNamespace(v=y, day=1, off={5})\nadd((o.v == 0) | (o.day in o.off))",
        "df = pandas.DataFrame({'v': [y], 'day': [1]})\nadd((df.v[0] == 0) | (df.day[0] in {5}))",
        "def is_off(day): return day in {5, 6}\nfor day, v in enumerate([y]): add((v == 0) | is_off(day))",
        "class R:\n  def f(self, d): return d in self.off\nr = R(); r.off = {5}; r.v = y\nadd((y == 0) | r.f(1))",
        "def ok(v): return v in {0, 1, 2, 3}\nadd(Predicate(ok, [x]), (y == 0) | False)",
        "index = {x: 0}\nseen = x in index\nif seen: add((y == 0) | False)",
        "add((y == 0) | False)\nseen = [x in {x: 0}]",
    ],
)
def test_an_in_that_tests_no_variable_is_not_blamed(script, in_function):
    assert counted(run(script, in_function=in_function)) == 4


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("add((y == 0) | x.isin({1, 2}))", 10),
        ("add((x == 0) == True, (1 > 2) | (y == 0))", 1),
        ("if 1 in {1}: add(False | (x == 0))", 4),
        ("add(np.bool_(1 in {2}) | (x == 0))", 4),
        ("add(x == {x: 1, y: 2}[x], Predicate(lambda v: v in {1, 2}, [y]), (x == 1) == True)", 2),
        ("z = model.bool_vars('z', 2); given = 1 in {1}; add(np.array([given, False]) | z)", 32),
        ("model.int_var('w', model.int_var('z', [0, 9]).domain)", 64),
        ("model.int_var('z', (0, 1))", 32),
        ("add(Element(np.ravel([[5, 6], [7, 8]]), x) == 7)", 4),
        ("add(model.int_vars('z', (1, 2, 4), [0])[..., x] == 0)", 16),
        ("add(model.int_vars('z', (4, 1), [0])[None, x] == 0)", 16),
    ],
)
def test_the_right_spelling_works(script, answer):
    assert counted(run(script)) == answer


@pytest.mark.parametrize("in_function", [False, True])
@pytest.mark.parametrize(
    "script",
    [
        "for k in range(3): add(Predicate(lambda v: v != k, [x]))",
        "add(Predicate(lambda v: v != k, [x]) for k in range(3))",
        "add([Predicate(lambda v: all(w != k for w in [v]), [x]) for k in range(3)])",
        "add(Predicate(f, [x]) for f in (lambda v: v != k for k in range(3)))",
        "add(Predicate(f, [x]) for f in [lambda v, k=k: v != k for k in range(3)])",
        "def differs(v): return v != k\nfor k in range(3): add(Predicate(lambda v: differs(v), [x]))",
        "for k in range(3):\n  def f(v): return v != k\n  add(Predicate(lambda v: f(v), [x]))",
        "for k in range(3): add(Predicate(partial(lambda a, v: v != k + a, 0), [x]))",
        "for k in range(3): add(Predicate(lambda v: later(v, k), [x]))\ndef later(a, b): return a != b",
        "def f(v): return v != k if v < 9 else f(v - 9)\nfor k in range(3): add(Predicate(f, [x]))",
        "row = [[0]]\nfor row[0][0] in range(3): add(Predicate(lambda v: v != row[0][0], [x]))",
        "row = np.zeros(1)\nfor row[0] in range(3): add(Predicate(lambda v, row=row: v != row[0], [x]))",
        "c = {}\ndef fill(v): c[v] = v > 2\nadd(Predicate(lambda v: fill(v) or c[v], [x]))",
        "banned = {0, 1, 2}\nadd(Predicate(lambda v: v not in banned, [x]))\nbanned.clear()",
        "for k in range(3):\n  memo = {}\n  add(Predicate(lambda v: memo.setdefault(v, v != k), [x]))",
        "o = SimpleNamespace()\nfor o.k in range(3): add(Predicate(lambda v: v != o.k, [x]))",
        "class R:\n  def ok(self, v): return v != self.k\nr = R()\nfor r.k in range(3): add(Predicate(r.ok, [x]))",
        "class R:\n  def __call__(self, v): return v != self.k\nr = R()\nfor r.k in range(3): add(Predicate(r, [x]))",
    ],
)
def test_a_predicate_reads_the_values_that_it_was_made_with(script, in_function):
    model = run(script, in_function=in_function).given()
    assert counted(model) == counted(pickle.loads(cloudpickle.dumps(model))) == 4


@pytest.mark.parametrize("in_function", [False, True])
@pytest.mark.parametrize(
    "script",
    [
        "add(Predicate(f, [x]) for f in [lambda v: v != k for k in range(3)])",
        "rules = []\nfor k in range(3): rules.append(lambda v: v != k)\nfor f in rules: add(Predicate(f, [x]))",
        "def rules(): return [lambda v: v != k for k in range(3)]\nadd(Predicate(f, [x]) for f in rules())",
    ],
)
def test_a_value_that_cannot_be_kept_is_refused(script, in_function):
    with pytest.raises(ModelError, match="k=k"):
        counted(run(script, in_function=in_function))


def test_a_predicate_still_changes_its_callers_data():
    model, seen, total = Model(), [], SimpleNamespace(calls=0)

    def watching(value):
        seen.append(value)
        total.calls += 1
        return True

    model.add(Predicate(watching, [model.int_var("x", range(2))]))
    assert (counted(model), set(seen), total.calls) == (2, {0, 1}, len(seen))


def test_a_model_file_is_a_users_code(tmp_path):
    file = tmp_path / "code.py"
    start = "from cp_queens import *\ndef build():\n m = Model(); x = m.int_var('x', range(4))\n"
    file.write_text(start + " for k in range(3): m.add(Predicate(lambda v: v != k, [x]))\n return m")
    assert counted(load_model(file)) == 1
    file.write_text(start + " m.add((x == 0) | (x in {1, 2}))\n return m")
    with pytest.raises(InputError, match="isin"):
        load_model(file)


class Forgetful(Constraint):
    def holds(self, values):
        pass


@pytest.mark.parametrize("solver", ["auto", "backtrack", "cpsat", "sat", "cdcl", "compiled", "local", "mip", *EXTRAS])
@pytest.mark.parametrize("make", [Forgetful, partial(Predicate, lambda v: None)])
def test_a_missing_return_is_refused(make, solver):
    model = Model()
    model.add(make([model.int_var("x", range(2))]))
    with pytest.raises(ModelError, match="returned None"):
        solve(model, solver=solver)
    with pytest.raises(ModelError, match="returned None"):
        fault(model, model.solution([0]))


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        *((text, "all(") for text in ("(v > 0 for v in vs)", "[v > 0 for v in vs]", "map(bool, vs)", "(False, 'why')")),
        *((text, "always true") for text in ("vs[0].bit_length", "ValueError('no')", "NotImplemented")),
        ("x < y", "use the values"),
    ],
)
def test_what_is_true_for_all_values_is_no_answer(answer, advice):
    with pytest.raises(ModelError, match=re.escape(advice)):
        counted(run(f"add(Predicate(lambda *vs: {answer}, [x, y]))"))


@pytest.mark.parametrize(("answer", "expected"), [("vs[0] % 2", 8), ("set(vs) & {0}", 7), ("[v for v in vs if v]", 15)])
def test_other_answers_count_as_in_python(answer, expected):
    assert counted(run(f"add(Predicate(lambda *vs: {answer}, [x, y]))")) == expected


NEVER = "class Never(Constraint):\n  def holds(self, values): return False\n  def propagate(self, domains): {}\n"


@pytest.mark.parametrize("body", ["return False", "return np.bool_(False)", "return []", "return domains", "yield"])
def test_a_propagator_does_not_answer_by_what_it_returns(body):
    with pytest.raises(ModelError, match=re.escape("To fail, write domains[0].keep([])")):
        counted(run(NEVER.format(body) + "add(Never([x, y]))"))


@pytest.mark.parametrize("body", ["domains[0].keep([])", "return True"])
def test_a_propagator_that_means_what_it_does(body):
    assert counted(run(NEVER.format(body) + "add(Never([x, y]))")) == 0


class Positive(Constraint):
    def __init__(self, terms):
        self.terms = terms

    def holds(self, values):
        return min(values) > 0

    def decompose(self):
        return [term > 0 for term in self.terms]


@pytest.mark.parametrize("script", ["add(Positive(v for v in (x, y)))", "t = [x, y]; add(Positive(t)); t.clear()"])
def test_a_constraint_keeps_its_terms(script):
    assert count(run(script), solver="sat").count == 9


@pytest.mark.parametrize(
    ("text", "answer"),
    [("Predicate(lambda a, b: len({a, b}) == 2, [x, y])", 12), ("Predicate(lambda a, b: {a, b} == {1, 2}, [x, y])", 2)],
)
def test_a_typed_set_is_a_set(text, answer):
    add_where(model := run(""), text, None)
    assert counted(model) == answer


@pytest.mark.parametrize("kind", [list, np.array])
def test_durations_past_numpys_integers(kind):
    model = load_model("jobshop", machines=[[0]], durations=kind([[2**61]]))
    assert (
        model.solution([2**61])[model.objective] == model.solution(np.array([2**61]))[4 * model.objective] // 4 == 2**62
    )
    for name, data in (
        ("jobshop", {"machines": [[0, 1], [1, 0]], "durations": kind([[2**62] * 2] * 2)}),
        ("rcpsp", {"durations": kind([2**62] * 4), "demands": [], "capacities": [], "precedences": []}),
    ):
        with pytest.raises(InputError, match=r"2\*\*62"):
            load_model(name, **data)
