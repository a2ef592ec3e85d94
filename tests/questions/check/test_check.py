from itertools import permutations

import numpy as np
import pytest

from cp_queens import Board, InputError, Model, check, load_model, queens, read_board, solutions, solve
from cp_queens.modelling.oracle import brute_force
from cp_queens.questions.check import checking as harness

FORMATS = ["board", "matrix", "pairs", "leetcode", "fen", "squares"]


@pytest.mark.parametrize("how", [*(("--format", name) for name in FORMATS), ("--json",)], ids=str)
@pytest.mark.parametrize(("n", "total"), [(1, 1), (4, 2), (8, 92)])
def test_what_solve_prints_passes(cli, how, n, total):
    outcome = cli("check", "-", "--all", stdin=cli("solve", n, "--all", *how).out)
    assert (outcome.code, f"{total} of {total} solutions" in outcome.out) == (0, True)


@pytest.mark.parametrize("how", [*(("--format", name) for name in FORMATS), ("--json",)], ids=str)
@pytest.mark.parametrize(
    "options",
    [
        (3, "--model", "peaceable", "--optimal"),
        (4, "--model", "pieces", "--param", "piece=knight", "--optimal"),
        (2, "--model", "pieces", "--param", "piece=rook", "--param", "columns=4", "--optimal"),
        (4, "--model", "domination", "--optimal"),
        (3, "--model", "costas"),
        (5, "--model", "queens_boolean", "--block", "a1"),
    ],
    ids=str,
)
def test_what_solve_prints_passes_for_other_models(cli, options, how):
    printed = cli("solve", *options, "--all", *how).out
    outcome = cli("check", "-", *options, *(("--param", "base=1") if "pairs" in how else ()), "--json", stdin=printed)
    assert outcome.code == 0, outcome
    assert outcome.json["correct"] == int(cli("count", *options).out)


@pytest.mark.parametrize("how", [(), ("--json",)])
@pytest.mark.parametrize(("model", "n"), [("langford", 4), ("magic_square", 3), ("golomb", 4)])
def test_models_without_a_board(cli, model, n, how):
    printed = cli("solve", n, "--model", model, *how).out
    assert cli("check", "-", "--model", model, stdin=printed).code == 0
    assert cli("check", "-", "--model", model, stdin=printed.replace("1", "0")).code == 1


@pytest.mark.parametrize("model", ["queens", "queens_boolean", "toroidal", "costas", "symmetric", "superqueens"])
def test_verdicts_match_brute_force(model):
    boards = list(permutations(range(5)))
    twin = load_model("queens" if model == "queens_boolean" else model, 5)
    right = {solution["q"] for solution in brute_force(twin)}
    assert [not verdict.faults for verdict in check(boards, model).boards] == [board in right for board in boards]


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        (
            "a1 b3 c1 d4",
            [
                "queen on a1 and queen on c1 share a row",
                "queen on a1 and queen on d4 share a diagonal",
                "rank 2 has no queen",
            ],
        ),
        (
            "[0, 2, 0, 3]",
            ["queen on a2 and queen on a4 share a column", "queen on a4 and queen on d1 share a diagonal"],
        ),
        (".Q..\n...Q\nQ...\n....", ["rank 1 has no queen"]),
    ],
)
def test_attacks_are_named(text, faults):
    assert list(check(text + "\n").boards[0].faults) == faults


def test_a_wrong_board_is_drawn_with_the_constraint_it_breaks(cli):
    outcome = cli("check", "-", "--where", "q[0] > q[1]", "--block", "c1", "--place", "a1", stdin="1 3 0 2")
    assert outcome.code == 1
    for part in (
        ". Q . .\n. . . Q\n",
        '"q[0] > q[1]"',
        "queen on c1 stands on a blocked square",
        "a1 must hold a queen",
    ):
        assert part in outcome.out


def test_marking_a_students_output(cli):
    lines = cli("solve", 8, "--all", "--format", "squares").out.splitlines()
    text = "\n".join(["Solutions for 8 queens", *lines[2:], lines[5], "Found 91"])
    outcome = cli("check", "-", stdin=text)
    assert (outcome.code, "Board 91 (line 92) is a duplicate of board 4 (line 5)" in outcome.out) == (0, True)
    outcome = cli("check", "-", "--all", "--json", stdin=text)
    assert (outcome.code, outcome.json["total"], outcome.json["duplicates"]) == (1, 92, 1)
    assert " ".join(outcome.json["missing"]) in lines[:2]
    assert "90 of 92 solutions: 2 are missing" in cli("check", "-", "--all", stdin=text).out


def test_a_slip_in_one_board_of_many_is_never_passed_over(cli):
    lines = cli("solve", 6, "--all").out.splitlines()
    for damaged, line in ((lines[:8] + lines[9:], 8), ([*lines[:8], ". . ? . . .", *lines[9:]], 9)):
        outcome = cli("check", "-", stdin="\n".join(damaged))
        assert (outcome.code, f"line {line}:" in outcome.err) == (2, True)


def test_blocked_squares_in_the_file_belong_to_the_puzzle(cli):
    assert cli("check", "-", "--all", stdin=cli("solve", 6, "--all", "--block", "b6").out).code == 0


def test_no_solution_is_a_whole_answer(cli):
    assert [cli("check", "-", n, "--all", stdin="[]").code for n in (3, 4)] == [0, 1]
    assert cli("check", "-", stdin="There is no solution.").code == 2


def test_one_model_is_built_for_each_size(monkeypatch):
    built = []
    monkeypatch.setattr(harness.Recipe, "build", lambda recipe, n: built.append(n) or queens(n))
    result = check([solution["q"] for n in (4, 5, 6) for solution in solutions(queens(n))], all=True)
    assert (built, result.ok, result.total) == ([4, 5, 6], True, 16)


def test_doubt_matters_only_where_the_verdicts_differ():
    assert check("1 1 2 2\n").ok is False
    with pytest.raises(InputError, match="base=0"):
        check("(2,2)\n", "domination", n=3)
    assert [check("(2,2)\n", "domination", n=3, base=base).ok for base in (0, 1)] == [False, True]
    with pytest.raises(InputError, match="give N"):
        check("b2 c3\n", "domination")


def test_variables_that_the_board_hides_are_searched_for():
    model = queens(4)
    model.add(model["q"][0] == 2 * model.int_var("half", range(4)), name="an even start")
    right, wrong = check([[2, 0, 3, 1], [1, 3, 0, 2]], model, all=True).boards
    assert (right.faults, wrong.faults) == ((), ("the board breaks an even start",))


def test_a_board_over_expressions():
    model = Model()
    model.board = Board.of_columns(model.int_vars("q", 3, range(1, 3)) - 1, columns=3)
    assert [check([0, 1, last], model).ok for last in (1, 2)] == [True, False]


def test_python_values():
    solution = solve(queens(6)).solution
    for boards in (solution, [solution], solution["q"], np.array(solution["q"]), read_board("1 3 0 2\n")):
        assert check(boards)
    assert check(solutions(queens(6)), queens(6), all=True)
    with pytest.raises(InputError, match="none of them"):
        check(object())


def test_only_the_best_with_optimal():
    assert [check("Q...\n....\n....\n....\n", "pieces", optimal=optimal).ok for optimal in (None, True)] == [
        True,
        False,
    ]


def test_a_cut_off_is_no_pass(cli):
    outcome = cli("check", "-", "--all", "--time-limit", 0, "--json", stdin="1 3 0 2")
    assert (outcome.code, outcome.json["ok"]) == (3, None)
