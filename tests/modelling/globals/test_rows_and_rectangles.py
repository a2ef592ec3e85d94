"""`AllDifferentRows`, and `NoOverlap2D` with `present`: what they take, and their solutions on every solver."""

import pickle
import shutil
from enum import Enum
from itertools import combinations, product
from random import Random

import pytest

from cp_queens import (
    AllDifferent,
    AllDifferentRows,
    LimitError,
    Model,
    ModelError,
    NoOverlap2D,
    count,
    draw,
    propagate,
    solutions,
    solve,
)
from cp_queens.questions.count.fingerprint import digest, meanings
from cp_queens.runtime.deadline import Deadline

NEEDS_MINIZINC = pytest.mark.skipif(not shutil.which("minizinc"), reason="MiniZinc is not installed")
SOLVERS = [
    *("backtrack", "backtrack:inference=arc", "cpsat", "sat", "lcg", "compiled", "mip", "asp", "smt", "diagram"),
    pytest.param("minizinc", marks=NEEDS_MINIZINC),
]
Room = Enum("Room", "HALL LAB")


def assert_reified(model, constraint, meaning, solver):
    """`meaning` takes the values of the model's variables. The constraint is stated alone, and then tied to a flag."""
    truth = {values: meaning(*values) for values in product(*(x.domain for x in model.variables))}
    plain, twin = pickle.loads(pickle.dumps((model, constraint)))
    plain.add(twin)
    assert sorted(each.flat for each in solutions(plain, solver=solver)) == [v for v in truth if truth[v]], constraint
    model.add(model.bool_var("holds") == constraint)
    assert sorted(each.flat for each in solutions(model, solver=solver)) == [(*v, truth[v]) for v in truth], constraint


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("seed", range(4))
def test_random_rows(solver, seed):
    chance, model = Random(seed), Model()
    step = 1000 if seed % 2 else 1  # with wide gaps, the rows are compared in pairs
    x = model.int_vars("x", 4, [sorted(chance.sample(range(-step, 2 * step, step), 2)) for _ in range(4)])
    places = [chance.choices(range(5), k=2) for _ in range(3)]

    def rows(terms):
        return [[[*terms, 0][place] for place in row] for row in places]

    def meaning(*values):
        return all(a != b for a, b in combinations(rows(values), 2))

    assert_reified(model, AllDifferentRows(rows(x)), meaning, solver)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("seed", range(3))
def test_random_rectangles(solver, seed):
    chance, model = Random(seed), Model()
    x, width = model.int_var("x", range(3)), model.int_var("width", [-(seed % 2), 2])
    flags = model.bool_vars("flags", 2)
    ys, heights = chance.choices(range(2), k=3), chance.choices([1, 2], k=3)

    def meaning(x, width, p, q):
        boxes = [box for box, flag in zip(zip([x, 0, 2], ys, [width, 2, 1], heights), [p, q, True]) if flag]
        cells = [(u + i, v + j) for u, v, w, h in boxes for i in range(w) for j in range(h)]
        return (width >= 0 or not p) and len(set(cells)) == len(cells)

    constraint = NoOverlap2D([x, 0, 2], ys, [width, 2, 1], heights, present=[*flags, True])
    assert_reified(model, constraint, meaning, solver)


@pytest.mark.parametrize("solver", ["backtrack", "sat", "cpsat", "lcg"])
def test_each_column_has_its_own_labels(solver):
    model = Model()
    slot, room = model.enum_vars("slot", 3, ["Mon", "Tue", "Wed"]), model.enum_vars("room", 3, Room)
    teachers = ["Ann", "Bo", "Ann"]
    model.add(AllDifferentRows([*zip(slot, room), ("Tue", Room.LAB)]), AllDifferentRows(zip(slot, teachers)))
    assert str(model.constraints[1]) == "AllDifferentRows([[slot[0], 'Ann'], [slot[1], 'Bo'], [slot[2], 'Ann']])"
    expected = [
        (*slots, *rooms)
        for slots, rooms in product(product(range(3), repeat=3), product(range(2), repeat=3))
        if len({*zip(slots, rooms), (1, 1)}) == 4 and slots[0] != slots[2]
    ]
    assert sorted(each.flat for each in solutions(model, solver=solver)) == expected


def test_rows_come_in_any_container():
    x = Model().int_vars("x", (2, 2), range(2))
    for rows in x, [list(row) for row in x], (row for row in x), zip(x[:, 0], x[:, 1]):
        assert str(AllDifferentRows(rows)) == "AllDifferentRows([[x[0, 0], x[0, 1]], [x[1, 0], x[1, 1]]])"


def test_bad_input_is_refused():
    model = Model()
    x, slot, room = model.int_vars("x", 2, range(2)), model.enum_var("slot", ["Mon"]), model.enum_var("room", Room)
    for rows, message in [
        ([x, x, [1]], "row 0 has the length 2 and row 2 has the length 1"),
        (x, "for one list, use AllDifferent"),
        (["ab", "cd"], "for one list, use AllDifferent"),
        ([(slot, room), (room, slot)], "cannot be compared"),
        ([(slot, room), (x[0], room)], "cannot be compared"),
        ([(slot, room), ("Sun", room)], "not one of the labels Mon"),
        ([(x[0], 1), ("Mon", 1)], "must be a whole number"),
    ]:
        with pytest.raises(ModelError, match=message):
            AllDifferentRows(rows)
    with pytest.raises(ModelError, match="each flag in present"):
        NoOverlap2D(x, x, 1, 1, present=x)
    with pytest.raises(ModelError, match="2 heights and 1 present"):
        NoOverlap2D(x, x, 1, 1, present=[True])


def test_a_timetable_gets_the_codes_that_one_would_write():
    model = Model()
    slot, room = model.int_vars("slot", 60, range(25)), model.int_vars("room", 60, range(10))
    (made,) = AllDifferentRows(zip(slot, room)).decompose()
    assert str(made) == str(AllDifferent(list(slot * 10 + room)))


@pytest.mark.parametrize("solver", ["sat", "cpsat", "lcg"])
@pytest.mark.parametrize(("width", "domain"), [(70, range(2)), (3, range(10**12)), (4, range(10**15, 10**15 + 4))])
def test_no_code_overflows(solver, width, domain):
    model = Model()
    x = model.int_vars("x", (5, width), domain)
    model.add(AllDifferentRows(x))
    assert len(set(map(tuple, solve(model, solver=solver).solution["x"]))) == 5


def test_too_many_pairs_get_codes_or_a_message():
    model = Model()
    assert len(AllDifferentRows(model.int_vars("x", (1100, 2), range(1000))).decompose()) == 1
    with pytest.raises(LimitError, match="the decomposition of AllDifferentRows"):
        AllDifferentRows(model.bool_vars("b", (200, 70))).decompose()


def test_local_search_separates_rows():
    model = Model()
    model.add(AllDifferentRows(model.int_vars("x", (30, 2), range(6))))
    assert solve(model, solver="local", seed=0, time_limit=60).status == "solved"


def test_the_reference_leaves_out_a_rectangle_that_has_no_place():
    model = Model()
    x, flag = model.int_var("x", range(2)), model.bool_var("flag")
    model.add(NoOverlap2D([x, 0], 0, 2, 1, present=[flag, True]))
    assert list(propagate(model)[flag]) == [0]
    assert count(model, solver="backtrack").count == 2


def test_a_digest_tells_the_shapes_apart():
    b, meaning = list(Model().bool_vars("b", 20)), meanings(Deadline())
    plain = NoOverlap2D(b[:5], b[5:10], b[10:15], b[15:])
    assert meaning[plain] == digest("NoOverlap2D", "of", *(meaning[x] for x in b))
    assert meaning[plain] != meaning[NoOverlap2D(b[:4], b[4:8], b[8:12], b[12:16], present=b[16:])]
    assert meaning[AllDifferentRows([b[:2], b[2:4]])] != meaning[AllDifferentRows([b[:4]])]


def test_an_absent_rectangle_is_not_drawn():
    model = Model()
    x, flags = model.int_vars("x", 3, range(3)), model.bool_vars("flags", 3)
    model.add(NoOverlap2D(x, 0, 2, 1, present=flags))
    picture = draw(model.solution([0, 1, 2, 1, 0, 1]), "svg")
    assert [f"{i}: at ({i}, 0)" in picture for i in range(3)] == [True, False, True]
    assert "at (" not in draw(model.solution([0] * 6), "svg")
