import random
from itertools import pairwise

import pytest

from cp_queens import Board, InputError, LimitError, Model, propagate, queens
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force


def placed(n, *squares):
    model = queens(n)
    model.add(map(model.board.at, squares))
    return model


def test_forward_checking_removes_what_a_placed_queen_attacks():
    model = placed(4, "b4")
    left = propagate(model, inference="forward")
    assert left["q"] == ((1,), (3,), (0, 2), (0, 2, 3))
    assert left[model["q"][2]] == (0, 2)
    position = left.position()
    assert [position.name(square) for square in position.squares] == ["b4", "d3"]
    assert len(position.blocked) == 16 - 7


def test_arc_consistency_follows_forced_queens():
    assert dict(propagate(placed(4, "b4"))) == {"q": ((1,), (3,), (0,), (2,))}


@pytest.mark.parametrize("inference", ["scan", "marks"])
def test_looking_back_removes_nothing_but_sees_a_clash(inference):
    assert propagate(placed(4, "b4"), inference=inference)["q"][1:] == ((0, 1, 2, 3),) * 3
    clash = propagate(placed(4, "b4", "b1"), inference=inference)
    assert (clash.consistent, clash.conflict) == (False, "AllDifferent(q)")


def test_only_the_stronger_inference_sees_a_dead_end():
    model = placed(4, "a4", "d3")
    assert propagate(model, inference="forward").consistent
    assert not propagate(model, inference="arc").consistent


def test_no_solution_is_lost_and_each_rung_removes_at_least_as_much():
    for seed in range(150):
        model = random_model(random.Random(seed)).build()
        found = list(brute_force(model))
        rungs = [propagate(model, inference=inference) for inference in ("scan", "forward", "arc")]
        for left in rungs:
            assert left.consistent or not found, seed
            assert all(each[x] in left[x] for each in found for x in model.variables), seed
        for weak, strong in pairwise(rungs):
            if strong.consistent:
                assert all(set(strong[x]) <= set(weak[x]) for x in model.variables), seed


def test_a_board_of_expressions_is_read_through_them():
    model = Model()
    q = model.int_vars("q", 2, range(1, 4))
    model.add(q[0] > q[1] + 1)
    model.board = Board.of_columns(q - 1)
    assert propagate(model).position().squares == [(0, 2), (1, 0)]


def test_bad_input_and_limits():
    with pytest.raises(InputError, match="scan, marks, forward, arc"):
        propagate(queens(4), inference="path")
    with pytest.raises(InputError, match="expected a Model"):
        propagate(4)
    with pytest.raises(LimitError):
        propagate(queens(1_000_000))
    with pytest.raises(TimeoutError):
        propagate(queens(4), time_limit=0)
