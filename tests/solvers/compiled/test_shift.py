"""Counting permutations with shift registers."""

import itertools
import random

import pytest

from cp_queens import AllDifferent, Model, count, queens, solve
from cp_queens.solvers.compiled import lanes


def blocked(n, squares):
    model = queens(n)
    model.add(~model.board.at(*square) for square in squares)
    return model


@pytest.mark.parametrize("width", [16, 8, 1])
def test_shift_registers_agree_with_the_reference(width, monkeypatch):
    if width not in lanes.widths():
        pytest.skip("this processor lacks these instructions")
    monkeypatch.setattr(lanes, "widths", lambda: [width])
    assert count(queens(13), solver="compiled:engine=shift").count == 73712
    chance, orders = random.Random(width), set()
    for _ in range(120):
        n = chance.randint(2, 8)
        moves = [
            lambda r, c: (c, r),
            lambda r, c, n=n: (r, n - 1 - c),
            lambda r, c, n=n: (n - 1 - r, c),
            lambda r, c, n=n: (n - 1 - r, n - 1 - c),
            lambda r, c, n=n: (c, n - 1 - r),
            lambda r, c, n=n: (n - 1 - c, n - 1 - r),
        ]
        squares = {(chance.randrange(n), chance.randrange(n)) for _ in range(chance.randint(0, 2))}
        for move in chance.sample(moves, chance.randint(0, 2)) * 4:  # keep some of the symmetries
            squares |= {move(*square) for square in squares}
        model = blocked(n, squares)
        if chance.random() < 0.2:
            model.add(model.board.at(chance.randrange(n), chance.randrange(n)))
        if chance.random() < 0.1:
            model.add(model["q"][0] < model["q"][-1])
        result = count(model, solver="compiled", workers=chance.randint(1, 2))
        assert result.count == count(model, solver="backtrack").count
        orders.add(result.stats.get("symmetry"))
    assert orders >= {1, 2, 4, 8}


@pytest.mark.parametrize("slopes", [[], [1], [-1], [2], [2, -2], [1, 3], [1, -1, 2], [1, -1, 2, -2], [7, -40]])
def test_shift_registers_with_other_slopes(slopes):
    model = Model()
    x = model.int_vars("x", 8, range(3, 11))
    model.add(AllDifferent(5 - x[i] - k * i for i in range(8)) for k in [0, *slopes])
    expected = sum(
        all(len({v + k * i for i, v in enumerate(p)}) == 8 for k in slopes) for p in itertools.permutations(range(8))
    )
    assert count(model, solver="compiled:engine=shift").count == expected


def test_shift_registers_use_the_whole_word():
    known = solve(queens(32), solver="local").solution["q"]
    model = queens(32)
    model.add(model["q"][row] == known[row] for row in range(0, 32, 2))
    assert count(model, solver="compiled:engine=shift").count == count(model, solver="sat").count > 0
