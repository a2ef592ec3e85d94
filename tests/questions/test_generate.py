from itertools import combinations
from xml.etree import ElementTree

import pytest

from cp_queens import count, generate, queens, read_board


@pytest.mark.parametrize("kind", ["blocked", "completion", "puzzle"])
def test_the_file_is_the_board_and_the_seed_decides_it(cli, kind):
    texts = [cli("generate", 9, "--kind", kind, "--seed", seed).out for seed in (1, 1, 2)]
    assert texts[0] == texts[1] != texts[2]
    assert read_board(texts[0]) == generate(9, kind=kind, seed=1)


@pytest.mark.parametrize("blocked", [0, 7, 36])
def test_blocked(blocked):
    board = generate(6, seed=0, blocked=blocked)
    assert (len(board.blocked), read_board(str(board))) == (blocked, board)


@pytest.mark.parametrize(("n", "placed"), [(1, 1), (3, 2), (6, 6), (8, 0), (8, 5), (30, 30), (120, 60)])
def test_placed_queens_do_not_attack(n, placed):
    squares = generate(n, kind="completion", seed=3, placed=placed).queens
    assert len(squares) == placed
    assert all(a != c and b != d and abs(a - c) != abs(b - d) for (a, b), (c, d) in combinations(squares, 2))


@pytest.mark.parametrize("n", [1, 4, 6, 8, 9])
@pytest.mark.parametrize("seed", range(3))
def test_a_puzzle_has_one_solution_and_no_clue_to_spare(n, seed):
    model = queens(n)
    clues = [model.board.at(*square) for square in generate(n, kind="puzzle", seed=seed).queens]
    assert count(model.given(clues), solver="backtrack").count == 1
    assert all(count(model.given(clues[:i], clues[i + 1 :]), solver="backtrack").count > 1 for i in range(len(clues)))


def test_a_worksheet_shows_only_the_clues(cli):
    picture = ElementTree.fromstring(cli("generate", 8, "--kind", "puzzle", "--seed", 1, "--format", "svg").out)
    assert len(picture.findall(".//{*}title")) == len(generate(8, kind="puzzle", seed=1).queens) < 8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((4, "--param", "blocked=17"), "from 0 to 16"),
        ((4, "--param", "blocked=many"), "whole number"),
        ((4, "--param", "placed=1"), "takes blocked"),
        ((4, "--param", "seed=1"), "not a --param"),
        ((3, "--kind", "puzzle"), "do not fit"),
        ((2, "--kind", "completion", "--param", "placed=2"), "do not fit"),
        ((1001,), "limit"),
    ],
)
def test_bad_requests(cli, arguments, message):
    outcome = cli("generate", *arguments)
    assert (outcome.code, outcome.out, message in outcome.err) == (2, "", True)


def test_a_cut_off_writes_no_board(cli):
    assert cli("generate", 20, "--kind", "puzzle", "--time-limit", 0)[:2] == (3, "")
