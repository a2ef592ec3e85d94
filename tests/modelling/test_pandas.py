"""Labels are never ignored: a pandas object is matched by its labels, or refused."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cp_queens
from cp_queens import Element, InputError, Model, ModelError, solutions, solve


@pytest.fixture
def names():
    """x has two variables in 0..2. `named` and `swapped` have labels of their own, and `plain` has 0 and 1."""
    model = Model()
    x = model.int_vars("x", 2, range(3))
    return {
        **{name: getattr(cp_queens, name) for name in cp_queens.__all__ if name[0].isupper() or name == "load_model"},
        "model": model,
        "x": x,
        "np": np,
        "pd": pd,
        "solve": solve,
        "df": pd.DataFrame({"slot": x, "weight": [1, 2], "group": ["g", "g"]}, index=["a", "b"]),
        "plain": pd.Series([1, 2]),
        "named": pd.Series({"b": 2, "a": 1}),
        "swapped": pd.Series({1: 2, 0: 1}),
    }


def test_element_matches_a_series_by_its_labels():
    model = Model()
    room = model.enum_var("room", ["Attic", "Hall"])
    model.maximize(Element(pd.Series({"Hall": 90, "Attic": 10}), room))
    result = solve(model, solver="backtrack")
    assert (result.solution["room"], result.objective) == ("Hall", 90)


def test_element_matches_a_data_frame_by_its_rows_and_columns():
    model = Model()
    room, day = model.enum_var("room", ["Attic", "Hall"]), model.enum_var("day", ["Mon", "Tue"])
    prices = pd.DataFrame({"Tue": {"Hall": 1, "Attic": 2}, "Mon": {"Hall": 3, "Attic": 4}})
    price = Element(prices, (room, day))
    assert [each[price] == prices.loc[each["room"], each["day"]] for each in solutions(model)] == [True] * 4


@pytest.mark.parametrize(
    "labels", [["Hall", "Cellar"], ["Hall", "Hall"], ["Hall"], ["Hall", "Attic", "Cellar"], [1, 0]]
)
def test_element_refuses_other_labels(labels):
    with pytest.raises(ModelError, match="labels"):
        Element(pd.Series(1, index=labels), Model().enum_var("room", ["Attic", "Hall"]))


BY_POSITION = [
    *("x + S", "S + x", "S - x", "S * x", "x <= S", "S <= x", "S == x", "S != x", "S.mul(x)", "S.eq(x)"),
    *("x @ S", "S @ x", "S.dot(x)", "x.dot(S)", "np.dot(S, x)", "np.inner(S, x)", "S.to_frame().T @ x"),
    *("np.multiply(S, x)", "np.minimum(x, S)", "np.where(S > 1, x, 0)", "np.stack([x, S])", "x * [S, S]"),
    *("x[S > 1]", "(x > 0).implies(S > 1)", "Element(S, x[0])", "Element([S, S], (x[0], x[1]))"),
    *("Table(x, [S])", "LexLessEq(x, S)", "LexChain([x, S])", "Inverse(x, S)", "Circuit(S)", "NoOverlap(x, S)"),
    *("NoOverlap(x, 1, present=S > 1)", "NoOverlap(x, 1, setups=[S, S])", "Cumulative(x, 1, S, 2)"),
    *("NoOverlap2D(x, x, S, 1)", "Routes([[0, 1], [1, 0]], S, 2)", "Board.of_columns(S, columns=3)"),
    *("model.int_vars('y', 2, S.map(range))", "solve(model, hint={'x': S}, solver='backtrack')"),
    "load_model('knapsack', weights=S, values=[1, 2], capacity=2)",
]


@pytest.mark.parametrize("text", BY_POSITION)
def test_only_a_series_with_the_labels_of_a_list_is_matched_by_position(names, text):
    for series in ("named", "swapped"):
        with pytest.raises(ModelError, match=r"has the labels .* series\.to_numpy\(\)"):
            eval(text, names | {"S": names[series]})
    eval(text, names | {"S": names["plain"]})


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("plain @ x == 2", lambda a, b: a + 2 * b == 2),
        ("plain == x", lambda a, b: (a, b) == (1, 2)),
        ("(plain * x).sum() == 2", lambda a, b: a + 2 * b == 2),
        ("named.loc[['a', 'b']].to_numpy() @ x == 2", lambda a, b: a + 2 * b == 2),
        ("(df.slot * named).sum() == 2", lambda a, b: a + 2 * b == 2),
        ("df.slot @ named == 2", lambda a, b: a + 2 * b == 2),
        ("df.groupby('group').slot.sum()['g'] == 3", lambda a, b: a + b == 3),
        ("df.slot.map(lambda v: v == 0).sum() == 0", lambda a, b: a and b),
        ("df.slot.combine(named, lambda p, q: p < q)", lambda a, b: a < 1 and b < 2),
        ("x[named - 1][0] == 2", lambda a, b: b == 2),
        ("x[plain > 1] == 2", lambda a, b: b == 2),
        ("x[0].isin(named)", lambda a, b: a > 0),
        ("AllDifferent(df.slot)", lambda a, b: a != b),
        ("Increasing(df.slot.loc[['b', 'a']])", lambda a, b: b <= a),
        ("NoOverlap(df.slot, named)", lambda a, b: a + 1 <= b or b + 2 <= a),
        ("Cumulative(df.slot, named, df.weight, 2)", lambda a, b: a + 1 <= b or b + 2 <= a),
        ("LexLessEq(df.slot, named)", lambda a, b: (a, b) <= (1, 2)),
        ("Table(df.slot, pd.DataFrame({'b': [2, 0], 'a': [1, 1]}))", lambda a, b: (a, b) in [(1, 2), (1, 0)]),
        ("GlobalCardinality(x, pd.Series({2: 1, 0: 1}))", lambda a, b: {a, b} == {0, 2}),
    ],
)
def test_what_has_one_meaning_works(names, text, meaning):
    model = names["model"].given(eval(text, names))
    assert {each["x"] for each in solutions(model, solver="backtrack")} == {v for v in np.ndindex(3, 3) if meaning(*v)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((text, "df.slot.map(") for text in ("(df.slot == 0).sum()", "df.slot != 0", "df.slot.eq(0)", "df.slot < 1")),
        *((text, "df.slot.map(") for text in ("df[['slot']] == 0", "df.slot == df.weight", "df.query('slot == 0')")),
        *((text, "not Series") for text in ("plain == x[0]", "plain != x[0]", "df.slot == x[0]")),
        ("df.slot == x", "has the labels 'a', 'b'"),
        ("NoOverlap(df.slot, swapped)", "do not match the labels 'a', 'b'"),
        ("NoOverlap(df.slot, pd.Series([1, 2], index=['a', 'a']))", "twice"),
        ("Table(df.slot, pd.DataFrame({'b': [2], 'c': [1]}))", "do not match"),
        *((text, ".to_numpy()") for text in ("df[['weight']] * x", "x[df[['weight']] > 1]", "np.inner(df, x)")),
        ("load_model('tsp', distances=pd.DataFrame([[0, 1], [1, 0]]))", ".to_numpy()"),
        ("AllDifferent(df[['slot', 'weight']])", "zip(a, b)"),
    ],
)
def test_what_pandas_would_misread_is_refused(names, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        eval(text, names)


def test_the_language_does_not_import_pandas():
    script = "from cp_queens import *; x = Model().int_vars('x', 2, [0]); NoOverlap(x, [1, 2]); x[[0]] @ [1]\n"
    subprocess.run([sys.executable, "-c", script + "import sys; assert 'pandas' not in sys.modules"], check=True)
