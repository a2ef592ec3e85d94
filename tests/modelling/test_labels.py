import enum
import json
import pickle

import pytest

import cp_queens
from cp_queens import Model, ModelError, compare, count, solutions, solve
from cp_queens.modelling.globals import GLOBALS

COLOURS = ["red", "green", "blue"]


class Shift(enum.IntEnum):
    OFF = 5
    DAY = 0


@pytest.fixture
def names():
    model = Model()
    a, b = model.enum_var("a", COLOURS), model.enum_var("b", COLOURS)
    row, n = model.enum_vars("row", 2, Shift), model.int_var("n", range(2))
    return {**{kind.__name__: kind for kind in GLOBALS}, **locals(), "Shift": Shift}


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("a != b", 6 / 9),
        ("a == 'red'", 1 / 3),
        ("a < b", 3 / 9),
        ("a.isin({'red', 'blue'})", 2 / 3),
        ("row == Shift.OFF", 1 / 4),
        ("row == ['OFF', Shift.DAY]", 1 / 4),
        ("row[n] == Shift.DAY", 1 / 2),
        ("AllDifferent(a, b, 'red')", 2 / 9),
        ("AllDifferent([a, b], except_='green')", 7 / 9),
        ("AllEqual(a, b)", 1 / 3),
        ("Count([a, b], 'red') == 1", 4 / 9),
        ("NValues(row) == 2", 1 / 2),
        ("GlobalCardinality([a, b], {'red': 0, 'blue': range(1, 3)})", 3 / 9),
        ("Table([a, n], [('red', 0), ('blue', 1)])", 2 / 6),
        ("Regular([a, b], [(0, 'red', 1), (1, 'blue', 0)], 0, [0])", 1 / 9),
        ("Predicate(lambda c, k: c == 'red' and k, [a, n])", 1 / 6),
        ("Element({'blue': 3, 'red': 1, 'green': 1}, a) == 3", 1 / 3),
        ("Element([1, 1, 3], a) == 3", 1 / 3),
        ("IfThenElse(n == 0, a, 'red') == 'red'", 4 / 6),
    ],
)
def test_constraints_take_labels(names, text, share):
    model = names["model"]
    model.add(eval(text, names))
    assert count(model).count == round(72 * share) and compare(model).agree


@pytest.mark.parametrize(
    "text",
    [
        *("a + 1", "1 - a", "-a", "abs(a)", "a * b", "a % 2", "a ** 2", "Sum([a, b])", "row.sum()", "row + 1"),
        *("Max(a, b)", "a == 0", "a == 'purple'", "a == n", "n == a", "a == row[0]", "AllDifferent(a, n)"),
        *("Count([a], 1)", "Table([a], [(0,)])", "Circuit([a, b])", "model.minimize(a)", "row[n] + 1", "n == 'red'"),
        *("model.enum_var('c', 'red')", "model.enum_var('c', [1, 2])", "model.enum_var('c', ['x', 'x'])"),
        *("model.enum_var('c', [])", "model.enum_var('c', {'x', 'y'})", "Element({'red': 1}, a)"),
    ],
)
def test_arithmetic_and_unknown_labels_are_refused(names, text):
    with pytest.raises(ModelError):
        eval(text, names)


def test_users_see_labels_and_solvers_see_numbers(names):
    model, a, row = names["model"], names["a"], names["row"]
    model += a == "blue", row == [Shift.DAY, Shift.OFF]
    found = solve(pickle.loads(pickle.dumps(model)), solver="sat", hint={"b": "green"}).solution
    assert (found["a"], found["b"], found["row"]) == ("blue", "green", (Shift.DAY, Shift.OFF))
    found = next(solutions(model))
    assert (found[a], found[row], found[[a, row[0]]]) == ("blue", (Shift.DAY, Shift.OFF), ("blue", Shift.DAY))
    assert json.loads(json.dumps(found.as_json()))["row"] == ["DAY", "OFF"]
    assert (list(a.domain), list(model.variables[0].labels), found.flat[0]) == ([0, 1, 2], COLOURS, 2)
    assert [str(each) for each in model.constraints[:2]] == ["a == 'blue'", "row[0] == 'DAY'"]
    assert model["a"] is a and cp_queens.Solution is type(found)
