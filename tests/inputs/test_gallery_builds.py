"""The gallery models that find their neighbours by arithmetic, against the plain definitions."""

from itertools import product

import pytest

from cp_queens import InputError, load_model


def test_domination_lists_the_squares_that_attack_each_square():
    squares = list(product(range(5), repeat=2))
    for (row, column), covered in zip(squares, load_model("domination", 5).constraints, strict=True):
        lines = [r == row or c == column or abs(r - row) == abs(c - column) for r, c in squares]
        assert [x.index for x in covered.operands] == [i for i, attacks in enumerate(lines) if attacks]


def test_a_knight_has_all_its_moves():
    squares = list(product(range(5), repeat=2))
    for (row, column), x in zip(squares, load_model("knight", 5).variables, strict=True):
        assert list(x.domain) == [i for i, (r, c) in enumerate(squares) if abs((r - row) * (c - column)) == 2]


@pytest.mark.parametrize("duration", [2**62, 2**63, 2**70])
def test_a_job_shop_with_huge_durations_is_refused(duration):
    with pytest.raises(InputError):
        load_model("jobshop", machines=[[0, 1], [1, 0]], durations=[[duration] * 2] * 2)
