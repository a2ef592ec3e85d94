import pytest
from hypothesis import given
from hypothesis import strategies as st

import cp_queens
from cp_queens import InputError, LimitError, queens, solutions
from cp_queens.inputs.where import add_where

LANGUAGE = {name: getattr(cp_queens, name) for name in cp_queens.__all__}


@pytest.mark.parametrize(
    "text",
    [
        "q[0] < q[n - 1]",
        "AllDifferent(q[i] + 2*i for i in range(n))",
        "[abs(q[i] - q[j]) != 2 for i in range(n) for j in range(n) if j == i + 1 and i < 2]",
        "sum(q[i] * (-1)**i for i in range(n)) > 0",
        "(q[0] == 1).implies(q[q[0]] > 3) & ~board.at('a1')",
        "Count(q[:4] % 2, 0) == Max(q[:2]) // 2",
        "Table(q[:2], [(0, 2), (1, 3)])",
        "[a != b + 2 for a, b in zip(q, q[1:3])]",
        "Predicate(lambda a, b: a * b in (0, 3) or a > n - 2, q[:2])",
        "(q * range(n)).sum() % 2 == 0",
        "LexLessEq(q, [*q[::-1]])",
    ],
)
def test_it_means_what_python_means(text):
    typed, written = queens(7), queens(7)
    add_where(typed, text, 7)
    written.add(eval(text, {**LANGUAGE, "q": written["q"], "n": 7, "board": written.board}))
    assert list(solutions(typed)) == list(solutions(written))
    assert list(map(str, typed.constraints))[:-1] == list(map(str, written.constraints))[:-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("__import__('os')", "unknown name '__import__'"),
        ("q.__class__", "not allowed"),
        ("q[0] <", "syntax error"),
        ("q[0] = 1", "syntax error"),
        ("z > 1", "unknown name 'z'"),
        ("q[8] == 1", "out of bounds"),
        ("board.at('i9')", "off the board"),
        ("0 < q[0] < 3", r"\(a <= x\) & \(x <= b\)"),
        ("q[0] == 1.5", "whole number"),
        ("q[0]", "takes constraints"),
        ("1 << 99", "not allowed"),
    ],
)
def test_mistakes(text, message):
    with pytest.raises(InputError, match=message):
        add_where(queens(8), text, 8)


@pytest.mark.parametrize(
    "text",
    [
        "q[0] < 9**9**9",
        "sum(q[0] for i in range(10**12)) > 0",
        "Sum(range(10**30)) > q[0]",
        "AllDifferent([q[0]] * 10**9)",
        "[q[0] != i for i in range(900) for j in range(900) for k in range(900)]",
        "q[0] < len('a' * 10**10)",
        "AllDifferent(q[[0] * 5000][:, None] + q[[1] * 5000])",
        "[Max(a, a) for a in [[[q] * 999] * 999]]",
        "q[0] < " + "-" * 5000 + "1",
    ],
)
def test_what_would_take_too_long_is_refused(text):
    with pytest.raises(LimitError):
        add_where(queens(8), text, 8)


@given(st.lists(st.sampled_from([*"q[]()0n+-*<,:.~&'", "==", " for i in ", "range", "Sum", "lambda", "board"])))
def test_any_text_gives_a_constraint_or_one_message(pieces):
    model = queens(4)
    try:
        add_where(model, "".join(pieces), 4)
    except InputError as error:
        assert str(error).startswith("--where") and len(model.constraints) == 3
