"""Counting permutations by meeting in the middle."""

import itertools
import os
import random
import subprocess
import sys

import pytest

from cp_queens import AllDifferent, Compiled, LimitError, Model, count, queens
from cp_queens.inputs.published import QUEENS
from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers.compiled import lanes
from cp_queens.solvers.compiled.halves import listing, plan, run
from cp_queens.solvers.registry import as_solver

HALVES, SHIFT = Compiled(engine="halves"), Compiled(engine="shift")


def random_board(n, chance):
    """Blocked squares and placed queens. Most boards keep some of the symmetries."""
    moves = [
        lambda r, c: (c, r),
        lambda r, c: (r, n - 1 - c),
        lambda r, c: (n - 1 - r, c),
        lambda r, c: (n - 1 - r, n - 1 - c),
        lambda r, c: (c, n - 1 - r),
        lambda r, c: (n - 1 - c, n - 1 - r),
    ]
    blocked, placed = (
        {(chance.randrange(n), chance.randrange(n)) for _ in range(chance.choice(sizes))}
        for sizes in ([0, 1, 1, 2, 3, n], [0, 0, 0, 0, 1, 1, 2])
    )
    for move in chance.sample(moves, chance.randint(0, 2)) * 4:
        blocked |= {move(*square) for square in blocked}
        placed |= {move(*square) for square in placed if len(placed) == 1}
    if n % 2 and chance.random() < 0.1:
        placed = {(n // 2, n // 2)}
    model = queens(n)
    return model.given(*(~model.board.at(*each) for each in blocked), *(model.board.at(*each) for each in placed))


def counts_by_cube(solver, model, cubes):
    parts = solver.count_cubes(model, cubes, Deadline())
    return [sum(iter(parts.__next__, None)) for _ in cubes]


def permutation(n, slopes):
    model = Model()
    x = model.int_vars("x", n, range(3, 3 + n))
    model.add(AllDifferent(5 - x[i] - k * i for i in range(n)) for k in [0, *slopes])
    return model


@pytest.mark.parametrize("width", [16, 8, 1])
def test_random_boards_agree_with_shift_registers(width, monkeypatch):
    if width not in lanes.widths():
        pytest.skip("this processor lacks these instructions")
    chance = random.Random(width)
    boards = [random_board(chance.randint(2, 13), chance) for _ in range(80)]
    expected = [count(board, solver="compiled").count for board in boards]
    monkeypatch.setattr(lanes, "widths", lambda: [width])
    assert [count(queens(n), solver=HALVES).count for n in range(2, 16)] == list(QUEENS[2:16])
    orders = set()
    for board, answer in zip(boards, expected):
        if answer:  # a board whose queens attack each other may be no permutation any more
            result = count(board, solver=HALVES, workers=chance.randint(1, 2))
            assert (result.count, result.stats["engine"]) == (answer, "halves")
            orders.add(result.stats["symmetry"])
    assert orders == {1, 2, 4, 8}


@pytest.mark.parametrize("n", [7, 8])
@pytest.mark.parametrize("slopes", [[], [1], [-1], [2], [2, -2], [1, 3], [1, -1, 2], [1, -1, 2, -2], [6, -40]])
def test_other_slopes_agree_with_brute_force(n, slopes):
    expected = sum(
        all(len({v + k * i for i, v in enumerate(p)}) == n for k in slopes) for p in itertools.permutations(range(n))
    )
    assert count(permutation(n, slopes), solver=HALVES).count == expected


@pytest.mark.parametrize("n", [22, 23])
def test_the_largest_sizes_use_the_whole_word(n):
    chance, model = random.Random(n), queens(n)
    corners = [(0, 1), (1, 0), (0, n - 2), (1, n - 1), (n - 1, 1), (n - 2, 0), (n - 1, n - 2), (n - 2, n - 1)]
    kept = {*corners, *(square for square in itertools.product(range(n), repeat=2) if chance.random() < 0.36)}
    model.add(~model.board.at(*square) for square in itertools.product(range(n), repeat=2) if square not in kept)
    cubes = chance.sample(HALVES.cubes(model, Deadline()), 30)
    counts = counts_by_cube(HALVES, model, cubes)
    assert counts == counts_by_cube(SHIFT, model, cubes) and sum(counts) > 0


@pytest.mark.parametrize("other", ["compiled:engine=shift", "compiled:engine=general", "backtrack"])
@pytest.mark.parametrize("n", [8, 9])
def test_a_cube_has_the_same_count_on_every_solver(n, other):
    cubes = HALVES.cubes(queens(n), Deadline())
    assert counts_by_cube(HALVES, queens(n), cubes) == counts_by_cube(as_solver(other), queens(n), cubes)


def test_buffers_grow_and_slices_resume(monkeypatch):
    monkeypatch.setattr(run, "FIRST_ROOM", listing.MARGIN)
    monkeypatch.setattr(run, "WORK_PER_SLICE", 1)
    assert [count(queens(n), solver=HALVES).count for n in (13, 14, 15)] == list(QUEENS[13:16])


def test_cubes_that_are_their_own_images_have_the_right_weight(monkeypatch):
    for most in range(4, 9):
        monkeypatch.setattr(plan, "MAX_FREE_COLUMNS", most)
        assert [count(queens(n), solver=HALVES).count for n in (11, 14)] == [QUEENS[11], QUEENS[14]]


@pytest.mark.parametrize(
    ("n", "blocked", "options", "symmetry"),
    [(10, [], {}, 4), (11, [], {}, 8), (10, [], {"symmetry": False}, 1), (10, [(0, 0)], {}, 1), (11, [(0, 0)], {}, 2)],
)
def test_the_symmetries_that_it_uses_are_declared(n, blocked, options, symmetry):
    model, solver = queens(n), Compiled(engine="halves", **options)
    model.add(~model.board.at(*square) for square in blocked)
    result = count(model, solver=solver)
    assert (result.count, result.stats["symmetry"]) == (count(model, solver=SHIFT).count, symmetry)
    assert solver.shortcuts("count", result.stats) == ["halves engine", *[f"symmetry ×{symmetry}"] * (symmetry > 1)]


def default_engine(model):
    deadline = Deadline()
    Compiled().cubes(model, deadline)
    return deadline.stats["engine"]


def test_the_default_takes_it_where_it_is_faster():
    model, large = queens(18), queens(24)
    q = model["q"]
    assert count(queens(16)).stats["engine"] == "halves"
    assert {default_engine(each) for each in (model, queens(19), model.given(q[0] != 0), model.given(q[9] != 4))} == {
        "halves"
    }
    placed = model.given(q[row] == 2 * row for row in range(5))
    too_large = large.given(large["q"][row] == 2 * row for row in range(3))
    assert {default_engine(each) for each in (queens(12), placed, too_large)} == {"shift"}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (queens(24), "at most 23 variables, and the model has 24"),
        (permutation(21, [1]), "at most 20 variables"),
        (permutation(16, [1, -1, 2, -2]), "do not fit in a word"),
        (queens(40), "permutation of 2 to 23 values"),
    ],
    ids=["size", "slopes", "lines", "far too large"],
)
def test_a_model_past_the_limits_is_refused(model, message):
    with pytest.raises(LimitError, match=message):
        count(model, solver=HALVES)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_time_limit_gives_a_lower_bound(workers):
    result = count(queens(22), solver=HALVES, time_limit=0.3, workers=workers)
    assert not result.complete and 0 <= result.count < QUEENS[22]


def test_unique_boards():
    assert count(queens(11), unique=True, solver=HALVES).count == 341


def test_a_processor_without_any_extension():
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    code = (
        "from cp_queens import count, queens; result = count(queens(14), solver='compiled:engine=halves');"
        "print(result.count, result.stats['lanes'])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True) == "365596 1\n"
