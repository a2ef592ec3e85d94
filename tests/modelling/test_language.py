import functools
import operator
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

from cp_queens import (
    AllDifferent,
    AnyOf,
    Board,
    Constraint,
    Count,
    Element,
    LexLessEq,
    Max,
    Min,
    Model,
    ModelError,
    Sum,
    Table,
    queens,
)
from cp_queens.modelling.oracle import brute_force, fault


@pytest.fixture
def model():
    model = Model()
    model.int_var("x", range(-3, 4)), model.int_var("y", [0, 2, 5]), model.bool_var("p")
    model.int_vars("g", (2, 3), range(2))
    return model


@pytest.mark.parametrize(
    "text",
    [
        "x + 2*y - 3",
        "7 - x",
        "-x - y",
        "(x + 1) * y",
        "x // (y - 1) % 3",
        "2*(x // y)",
        "abs(x - y) > 2",
        "(x == 1) | (y == 2) & ~p",
        "~(x < y)",
        "(x < y) == p",
        "p.implies(x != y)",
        "(x == 0).implies(p)",
        "AllDifferent([x, y, 3])",
        "Count([x, y], 2) + Max([x, y])",
        "Element([1, x], y)",
        "LexLessEq([x], [y, 1])",
        "~Table([x, y], [(0, 2), (1, 5)])",
        "g[1, 2] == 0",
        "AllDifferent(g.flat)",
    ],
)
def test_prints_as_it_was_written(model, text):
    names = {kind.__name__: kind for kind in (AllDifferent, Count, Element, LexLessEq, Max, Table)}
    assert str(eval(text, {**names, **{name: model[name] for name in "xypg"}})) == text


def test_queens_is_three_all_different():
    model = queens(8)
    assert list(map(str, model.constraints)) == ["AllDifferent(q)", "AllDifferent(q[i] + i)", "AllDifferent(q[i] - i)"]
    assert str(AllDifferent(model["q"][i] + 2 * i for i in range(8))) == "AllDifferent(q[i] + 2*i)"


def test_a_huge_model_makes_no_object_per_row():
    model = queens(1_000_000)
    assert len(model.variables) == 1_000_000
    assert len(model.declarations["q"]._made) <= 1


@pytest.mark.parametrize(
    "slip",
    [
        lambda x, y: 2 <= x <= 4,
        lambda x, y: x == 1 and y == 2,
        lambda x, y: not x,
        lambda x, y: max(x, y),
        lambda x, y: x in [1, 2],
    ],
)
def test_truth_value_is_refused_with_examples(model, slip):
    with pytest.raises(TypeError, match=r"\(a <= x\) & \(x <= b\)"):
        slip(model["x"], model["y"])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda m: m.int_var("x", range(2)), "already has"),
        (lambda m: m.int_var("z", []), "empty"),
        (lambda m: m.int_var("z", [0.5]), "float"),
        (lambda m: m.int_var("z", 8), "range or a collection"),
        (lambda m: m["x"] + 1.5, "float"),
        (lambda m: m["g"] * 0.5, "float"),
        (lambda m: m["x"] / 2, r"write x.sum\(\) <= 2 \* 1"),
        (lambda m: Min([]), "at least one"),
        (lambda m: m.add(True), "Sum"),
        (lambda m: m.add(m["x"] + 1), "takes constraints"),
        (lambda m: m["x"] & m["p"], "boolean"),
        (lambda m: ~m["x"], "boolean"),
        (lambda m: [1, 2, 3][m["x"]], "Element"),
        (lambda m: m["g"] + [1, 2], "shapes"),
        (lambda m: Table([m["x"]], [(1, 2)]), "row"),
        (lambda m: m.add(Model().int_var("x", range(2)) == 1), "another model"),
        (lambda m: m.add(AllDifferent(queens(4)["q"])), "another model"),
        (lambda m: m.minimize(queens(4)["q"][0]), "another model"),
        (lambda m: setattr(m, "board", queens(4).board), "another model"),
        (lambda m: m["nothing"], "it has x, y"),
    ],
)
def test_mistakes_are_named_where_they_are_made(model, mistake, message):
    with pytest.raises(ModelError, match=message):
        mistake(model)
    assert not model.constraints


def test_long_chains_are_flat(model):
    x = model["x"]
    assert len(functools.reduce(operator.or_, [x == i for i in range(3000)]).operands) == 3000
    assert len(sum([x] * 3000).operands) == 3000


def test_arrays_follow_numpy():
    model = Model()
    grid, i = model.int_vars("g", (3, 4), range(12)), model.int_var("i", range(-1, 5))
    numbers = np.arange(12).reshape(3, 4)
    solution = model.solution([*range(12), 2])
    for operation in (
        lambda a: a[:, 1],
        lambda a: a.T,
        lambda a: a[::-1].diagonal(1),
        lambda a: a.sum(0),
        lambda a: a.sum(axis=1),
        lambda a: np.array([1, 2, 3, 4]) * a,
        lambda a: 5 - a[0] * 2 - range(4),
        lambda a: a[0] + a[1],
        lambda a: abs(a - 6) // 2 % 3,
        lambda a: (a == 1) | (a > np.int64(9)),
        lambda a: a[[0, 2]],
    ):
        assert np.array_equal(solution[operation(grid)], operation(numbers))
    assert (solution[grid[i, 1]], solution[grid[1, i]], solution[grid[i, i]], solution[grid[i]]) == (
        9,
        6,
        10,
        (8, 9, 10, 11),
    )
    assert solution[grid[i + 1, 0]] is None


def test_array_arithmetic_does_not_wrap_around():
    model = Model()
    x = model.int_vars("x", 2, [0, 4])
    assert model.solution([4, 0])[x * 2**62 + 2**63] == (2**64 + 2**63, 2**63)


def test_undefined_terms(model):
    x, y = model["x"], model["y"]
    at = {x: -1, y: 0}
    assert [e.evaluate(at) for e in (x // y, x % y, Sum([x // y]) * 0, Max([1, x // y]), Element([1], x))] == [None] * 5
    assert Element([7, x // y], y).evaluate(at) == 7
    assert [c.evaluate(at) for c in (x // y != 1, ~(x // y == 1), AllDifferent([x // y]))] == [0, 1, 0]


def test_a_copy_is_independent():
    model = queens(4)
    twin = model.copy()
    twin.add(model["q"][0] == 1)
    extra = twin.bool_var("extra")
    assert (len(list(brute_force(model))), len(list(brute_force(twin)))) == (2, 2)
    with pytest.raises(ModelError, match="another model"):
        model.add(extra)


def test_solutions_are_values(model):
    values = [1, 2, 0, 0, 1, 0, 1, 1, 1]
    solution = model.solution(values)
    assert dict(solution) == {"x": 1, "y": 2, "p": 0, "g": ((0, 1, 0), (1, 1, 1))}
    assert {solution, model.copy().solution(values), pickle.loads(pickle.dumps(solution))} == {solution}
    assert "outside its domain" in fault(model, model.solution([1, 3, *values[2:]]))


def test_a_dataclass_constraint_keeps_its_operators(model):
    @dataclass(frozen=True)
    class Even(Constraint):
        terms: tuple

        def holds(self, values):
            return values[0] % 2 == 0

    assert (Even((model["x"],)) == 1).evaluate({model["x"]: 2}) == 1
    assert model["y"] not in AnyOf([Even((model["x"],))]).scope


def test_squares():
    board = queens(30).board
    assert [str(board.at(name)) for name in ("a1", "B30", "ad1")] == ["q[29] == 0", "q[0] == 1", "q[29] == 29"]
    for name in ("ae1", "a31", "a0", "4b", ""):
        with pytest.raises(ModelError):
            board.at(name)
    wide = Board.of_columns(Model().int_vars("q", 2, range(1, 6)) - 1)
    assert (wide.rows, wide.columns) == (2, 5)
