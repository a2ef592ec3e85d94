"""Arrays with named axes mean the same as the same arrays by position, in whatever order their labels come."""

import datetime
import pickle
import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from cp_queens import (
    AllDifferent,
    AllDifferentRows,
    Array,
    Cumulative,
    Element,
    InputError,
    LexLessEq,
    Model,
    ModelError,
    NoOverlap,
    Routes,
    Table,
    compare,
    count,
    solutions,
    solve,
)
from cp_queens.modelling.oracle import brute_force
from cp_queens.solvers.registry import SOLVERS

NURSES, DAYS, SHIFTS = ["Ann", "Bob", "Cy"], [3, 1], ["E", "L"]
LABELS = {"nurse": NURSES, "day": DAYS, "shift": SHIFTS}


def texts(array):
    return np.vectorize(str, otypes=[str])(np.asarray(array)).tolist()


def shuffled(rng, items):
    return rng.sample(list(items), len(items))


@pytest.fixture
def works():
    return Model().bool_vars("works", LABELS)


class Pair:
    """The same terms twice: by label, in a random order; and by position, along the axes of LABELS.

    The array by position has the length 1 along each axis that it lacks, so NumPy alone matches two of them.
    """

    def __init__(self, named, plain):
        self.named, self.plain = named, plain

    @property
    def dims(self):
        return self.named.dims


def declared_twice(rng, named_model, plain_model, name, dims):
    named = named_model.int_vars(name, {dim: shuffled(rng, LABELS[dim]) for dim in shuffled(rng, dims)}, range(3))
    return Pair(named, plain_model.int_vars(name, [len(v) if k in dims else 1 for k, v in LABELS.items()], range(3)))


def random_data(rng, dims):
    """A Series, a Series with a MultiIndex, a data frame or a DataArray, with its rows shuffled."""
    shape = [len(labels) if dim in dims else 1 for dim, labels in LABELS.items()]
    numbers = np.array([rng.randrange(-2, 4) for _ in range(np.prod(shape))]).reshape(shape)
    own = [dim for dim in LABELS if dim in dims]
    table = xr.DataArray(numbers.reshape([len(LABELS[dim]) for dim in own]), {dim: LABELS[dim] for dim in own}, own)
    table = table.sel({dim: shuffled(rng, LABELS[dim]) for dim in own}).transpose(*shuffled(rng, own))
    kind = rng.choice(["xarray", "series", "unnamed", "pandas"])
    if kind == "series" or len(own) == 3:
        return table.to_series().sample(frac=1, random_state=rng.randrange(99)), numbers
    if kind == "unnamed":
        table = table.to_pandas().rename_axis(None)
        return table.rename_axis(columns=None) if len(own) == 2 else table, numbers
    return table if kind == "xarray" else table.to_pandas(), numbers


OPERATIONS = [
    *(lambda a, b: a + b, lambda a, b: a - b, lambda a, b: a * b, lambda a, b: 1 * (a <= b), lambda a, b: 1 * (a != b)),
    lambda a, b: np.where(a > 0, b, a),
]


def random_step(rng, pair, others):
    kind, dims = rng.choice(["array", "data", "total", "pick", "transpose"]), pair.dims
    operation = rng.choice(OPERATIONS)
    if kind == "array":
        other = rng.choice(others)
        return Pair(operation(pair.named, other.named), operation(pair.plain, other.plain))
    if kind == "data":
        table, numbers = random_data(rng, rng.sample(dims, rng.randint(1, len(dims))))
        if not isinstance(table, xr.DataArray) and rng.random() < 0.3:
            return Pair(table - pair.named, numbers - pair.plain)
        return Pair(operation(pair.named, table), operation(pair.plain, numbers))
    if kind == "transpose" or len(dims) == 1:
        return Pair(-abs(pair.named.transpose(*shuffled(rng, dims))), -abs(pair.plain))
    dim = rng.choice(dims)
    number = list(LABELS).index(dim)
    kept = (slice(None),) * number + (None,)
    if kind == "total":
        total = rng.choice(["sum", "min", "max"])
        return Pair(getattr(pair.named, total)(dim), getattr(pair.plain, total)(number)[kept])
    place = rng.randrange(len(LABELS[dim]))
    return Pair(pair.named.sel({dim: LABELS[dim][place]}), pair.plain[(slice(None),) * number + (place,)][kept])


def by_position(named):
    """The terms of a named array along the axes of LABELS. Only `sel` with one label for each axis is used."""
    places = [[(dim, label) for label in labels] if dim in named.dims else [None] for dim, labels in LABELS.items()]
    return [named.sel(dict(filter(None, (a, b, c)))) for a in places[0] for b in places[1] for c in places[2]]


@pytest.mark.parametrize("seed", range(150))
def test_terms_by_label_equal_the_terms_by_position(seed):
    rng, named_model, plain_model = random.Random(seed), Model(), Model()
    arrays = [
        declared_twice(rng, named_model, plain_model, name, rng.sample(list(LABELS), rng.randint(1, 3)))
        for name in "xyz"
    ]
    pair = arrays[0]
    for _ in range(rng.randint(1, 4)):
        pair = random_step(rng, pair, arrays)
    for _ in range(5):
        values = {x: rng.randrange(3) for x in plain_model.variables}
        values |= {x: values[y] for each in arrays for x, y in zip(by_position(each.named), each.plain.flat)}
        expected = [term.evaluate(values) for term in pair.plain.flat]
        assert [term.evaluate(values) for term in by_position(pair.named)] == expected


def small_school(rng):
    """Each table comes with its rows in a random order."""

    def table(index, **columns):
        return pd.DataFrame(columns, index).sample(frac=1, random_state=rng.randrange(999))

    courses = {"index": ["Art", "Bio", "Cad"], "teacher": ["Bo", "Al", "Bo"], "size": [10, 30, 20]}
    rooms, slots = table(["big", "small"], cap=[30, 20]), table(["m1", "m2", "t1"], day=["Mon", "Mon", "Tue"])
    model = Model()
    slot = model.enum_vars("slot", {"course": table(**courses).index}, slots.index)
    room = model.enum_vars("room", {"course": table(**courses).index}, rooms.index)
    model.add(room.map(rooms.cap) >= table(**courses)["size"])
    model.add(AllDifferentRows(zip(slot, room.sel(course=slot.coords["course"]))))
    model.add(slot.groupby(table(**courses).teacher).reduce(AllDifferent))
    model.minimize(table(**courses)["size"] @ (slot.map(slots.day) == "Mon"))
    return model


def test_the_order_of_the_rows_changes_neither_the_optimum_nor_the_solutions():
    plain = Model()
    slot, room = plain.int_vars("slot", 3, range(3)), plain.int_vars("room", 3, range(2))
    plain += room[1] == 0, AllDifferent(2 * slot + room), slot[0] != slot[2]
    expected = {
        frozenset(
            zip(["Art", "Bio", "Cad"], np.take(["m1", "m2", "t1"], s["slot"]), np.take(["big", "small"], s["room"]))
        )
        for s in brute_force(plain)
    }
    models = [small_school(random.Random(seed)) for seed in range(8)]
    found = [set(solutions(model, solver="sat", optimal=False)) for model in models]
    for model, each in zip(models, found):
        assert {frozenset(s.frame().itertuples(index=False, name=None)) for s in each} == expected
        assert each == found[0]
        assert solve(model, solver="sat").objective == 10
    assert compare(models[0], solvers=["sat"], against=models[1], optimal=False).agree


def test_a_solution_of_another_model_is_read_by_labels():
    first, second = (small_school(random.Random(seed)) for seed in (1, 4))
    assert first["slot"].coords != second["slot"].coords
    plan = solve(first, solver="sat").solution
    assert dict(zip(second["slot"].coords["course"], plan[second["slot"]])) == plan.as_json()["slot"]
    x, y = (Model().int_vars("x", {"k": keys}, range(9)) for keys in (["a", "b"], ["b", "a"]))
    other = Model()
    other.add(other.int_vars("x", {"k": ["a", "b"]}, range(9)) == [3, 5])
    assert [solve(other, solver="sat").solution[each + 1] for each in (x, y)] == [(4, 6), (6, 4)]


def test_variables_are_named_by_their_labels():
    model = Model()
    days = pd.date_range("2027-01-04", periods=2)
    assert texts(model.bool_vars("x", {"who": np.array(["Ann"]), "day": days})) == [
        ["x[Ann, 2027-01-04]", "x[Ann, 2027-01-05]"]
    ]
    assert str(model["x"].sel(who="Ann", day=datetime.datetime(2027, 1, 5))) == "x[Ann, 2027-01-05]"
    odd = model.bool_vars("y", {"a": ["p, q", "p", ""], "b": ["r", "q, r", "two\nlines"]})
    assert len({x.name for x in odd.flat}) == 9 and all(x.name.isprintable() for x in odd.flat)
    edges = model.bool_vars("e", {"edge": [("a", "b"), ("b", "c")]})
    assert edges.sel(edge=("b", "c")) is edges[1]
    assert texts(edges * pd.Series({("b", "c"): 2, ("a", "b"): 3})) == [f"3*{edges[0]}", f"2*{edges[1]}"]


def test_sel_takes_labels_slices_masks_and_variables(works):
    x = works.sel(day=3, shift="L")
    assert texts(x.sel(nurse=["Cy", "Ann"])) == ["works[Cy, 3, L]", "works[Ann, 3, L]"]
    for wanted in (
        slice("Bob", "Cy"),
        {"Cy", "Bob"},
        [False, True, True],
        pd.Series({"Cy": True, "Ann": False, "Bob": True}),
    ):
        assert x.sel(nurse=wanted).coords == {"nurse": ["Bob", "Cy"]}
    assert x[pd.Series({"Cy": True, "Ann": False, "Bob": False})].coords == {"nurse": ["Cy"]}
    assert works.isel(shift=0, day=slice(1, None)).coords == {"nurse": NURSES, "day": [1]}
    model = Model()
    pay, who = model.int_vars("pay", {"nurse": NURSES}, range(9)), model.enum_var("who", NURSES[::-1])
    team = model.enum_vars("team", {"ward": ["B", "A"]}, NURSES[::-1])
    model += pay == [1, 2, 3], who == "Ann", team == ["Cy", "Ann"]
    solution = solve(model, solver="sat").solution
    assert solution[[pay.sel(nurse=who), pay[who], Element(pay, who)]] == (1, 1, 1)
    assert solution.frame(pay=pay[team]).values.tolist() == [["B", 3], ["A", 1]]


def test_positions_work_as_before(works):
    plain = Array(works)
    for key in [
        0,
        (1, 0, 1),
        (..., 1),
        (slice(1, None), 0),
        [2, 0],
        (0, slice(None), [1]),
        (None, 0),
        ([0, 1], [1, 0]),
    ]:
        assert texts(works[key]) == texts(plain[key])
    for build in [
        lambda x: x[1:] + x[:-1],
        lambda x: x[::-1] == x,
        lambda x: x.sum(0) * [[1, 2], [3, 4]],
        lambda x: x[:, 0] @ [5, 6],
        lambda x: [1, 2, 3] @ x[:, 0],
        lambda x: np.concatenate([x, x]),
        lambda x: x.reshape(6, 2).cumsum(1),
    ]:
        assert texts(build(works)) == texts(build(plain))
    assert (works[1:] + works[:-1]).dims == ("nurse", "day", "shift")


def test_groups(works):
    team = pd.Series({"Cy": "red", "Ann": "red", "Bob": "blue"}, name="team")
    totals = works.transpose("day", "nurse", "shift").groupby(team).sum("shift")
    assert totals.coords == {"day": DAYS, "team": ["blue", "red"]}
    assert str(totals.sel(team="blue", day=1)) == "works[Bob, 1, E] + works[Bob, 1, L]"
    assert [(label, part.coords["nurse"]) for label, part in works.groupby(team)] == [
        ("blue", ["Bob"]),
        ("red", ["Ann", "Cy"]),
    ]
    assert texts(works.groupby(team).map(lambda part: part.sum())) == [
        str(part.sum()) for _, part in works.groupby(team)
    ]


def test_the_product_of_matrices_goes_by_name(works):
    x, pay = works.sel(shift="E"), pd.Series({"Cy": 3, "Ann": 1, "Bob": 2})
    assert texts(x @ pay) == texts((x * pay).sum("nurse")) == texts(np.dot(x, pay))
    column = x.sel(day=3)
    assert str(pay @ column) == "3*works[Cy, 3, E] + works[Ann, 3, E] + 2*works[Bob, 3, E]"
    assert str(column @ column.sel(nurse=NURSES[::-1])) == str((column * column).sum())


def test_global_constraints_match_labels():
    model = Model()
    start, other = (
        model.int_vars(name, {"task": tasks}, range(9)) for name, tasks in [("s", ["a", "b"]), ("t", ["b", "a"])]
    )
    time = pd.Series({"b": 2, "a": 5})
    assert str(NoOverlap(start, time)) == str(NoOverlap(list(start), [5, 2]))
    assert str(Cumulative(start, other, time, 5)) == str(Cumulative(list(start), list(other)[::-1], [5, 2], 5))
    assert str(LexLessEq(start, other)) == "LexLessEq([s[a], s[b]], [t[a], t[b]])"
    assert Table(start, pd.DataFrame({"b": [1], "a": [2]})).rows == {(2, 1)}
    arcs = model.bool_vars("arc", {"from": ["a", "b"], "to": ["b", "a"]})
    assert list(map(str, Routes(arcs, time, 9).operands[:6])) == [
        "arc[a, a]",
        "arc[a, b]",
        "arc[b, a]",
        "arc[b, b]",
        "5",
        "2",
    ]
    own = model.int_vars("own", {"task": ["a", "b"]}, pd.Series({"b": [7], "a": [1, 2]}))
    assert [list(x.domain) for x in own] == [[1, 2], [7]]


def reordered(works):
    return works.sel(nurse=NURSES[::-1])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: x + pd.Series({"Ann": 1, "Bob": 1}), "axis 'nurse': it lacks 'Cy'"),
        (lambda x: x + pd.Series(1, [*NURSES, "Di"]), "it has 'Di', which"),
        (lambda x: x + pd.Series(1, [*NURSES, "Bob"]), "'Bob' twice"),
        (lambda x: x + pd.Series([1, 2, 3]).rename_axis("nurse"), "it lacks 'Ann'"),
        (lambda x: x + pd.Series([1, None, 3], NURSES), r"no value at \[Bob\]"),
        (lambda x: x + pd.Series({("Ann", 3): 1, ("Bob", 1): 2}), r"no value at \[Ann, 1\]"),
        (lambda x: x + x.sel(nurse=["Ann", "Bob"]), "it lacks 'Cy'"),
        (lambda x: x[1:] + reordered(x)[1:], "positions were used"),
        (lambda x: x[1:] + x, "2 places on one side"),
        (lambda x: (x + x.rename(nurse="other")) * pd.Series(1, NURSES), "more than one axis"),
        (lambda x: xr.DataArray([1, 2, 3], {"nurse": NURSES}) * x.sum(["day", "shift"]), "on the right"),
        (lambda x: np.stack([x, reordered(x)]), "in one order"),
        (lambda x: Array([x, x.T]), "different orders"),
        (lambda x: AllDifferentRows(zip(x[:, 0, 0], Model().bool_vars("y", {"nurse": NURSES[::-1]}))), "one order"),
        (lambda x: LexLessEq(x[:, 0, 0], x[0, :, 0]), "does not match"),
        (lambda x: x.sel(nurse="Di"), "no label 'Di'"),
        (lambda x: x.sel(nurse=["Ann", "Ann"]), "'Ann' twice"),
        (lambda x: x.sum("week"), "no axis 'week'"),
        (lambda x: Array(x).sum("day"), "no named axes"),
        (lambda x: x["Ann"], r"\.sel\(nurse='Ann'\)"),
        (lambda x: x.rename(day="nurse"), "two axes"),
        (lambda x: x.groupby(pd.Series({"Ann": "a", "Bob": "b"})), "it lacks 'Cy'"),
        (lambda x: x.groupby(pd.Series(["a", None, "b"], NURSES)), r"no value at \[Bob\]"),
        (lambda x: Model().bool_vars("y", {"k": ["a", "b", "a"]}), "'a' twice"),
        (lambda x: Model().bool_vars("y", {"k": [1, "1"]}), "'1' twice"),
        (lambda x: Model().bool_vars("y", {"k": ["a", float("nan")]}), "nan cannot be a label"),
        (lambda x: Model().bool_vars("y", {"k": 3}), r"range\(3\)"),
        (lambda x: Model().enum_vars("y", 1, ["a", "b", "a"]), "'a' is there twice"),
        (lambda x: Model().enum_vars("y", 1, NURSES).map(pd.Series({"Ann": 1, "Bob": 2})), "it lacks 'Cy'"),
    ],
)
def test_labels_that_do_not_match_are_refused_by_name(works, build, message):
    with pytest.raises(ModelError, match=message):
        build(works)


def test_a_model_with_named_axes_has_a_pickle():
    model = pickle.loads(pickle.dumps(small_school(random.Random(0))))
    assert count(model, solver="backtrack", optimal=True).count == 4


def test_named_axes_import_neither_pandas_nor_xarray():
    program = (
        "import sys; from cp_queens import Model, solve; m = Model(); x = m.bool_vars('x', {'a': 'p q'.split()});"
        "m.add(x.sum('a') == 1); solve(m, solver='backtrack'); print({'pandas', 'xarray'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("name", SOLVERS)
def test_no_solver_takes_a_label_for_a_position(name):
    model = Model()
    x = model.int_vars("x", {"row": [1, 0], "column": ["0]; solve", "b\n%"]}, range(3))
    model.add(x.sel(row=0) > x.sel(row=1), x.sum("row") == pd.Series({"b\n%": 1, "0]; solve": 3}))
    (expected,) = brute_force(model)
    try:
        assert solve(model, solver=name).solution == expected
    except InputError as refusal:
        pytest.skip(str(refusal))
