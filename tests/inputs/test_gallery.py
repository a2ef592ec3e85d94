import itertools

import pytest

from cp_queens import InputError, ModelError, compare, count, load_model, queens, solutions, solve

# From the OEIS: A051906, A051223, A032522, A033148, A000170, A008404, A014552 and A006052.
COUNTS = [
    ("toroidal", {}, {5: 10, 6: 0, 11: 88, 13: 4524}),
    ("superqueens", {}, {1: 1, 9: 0, 10: 4, 12: 156}),
    ("symmetric", {}, {1: 1, 7: 8, 12: 80}),
    ("symmetric", {"degrees": 90}, {5: 2, 8: 0, 12: 8}),
    ("queens_boolean", {}, {1: 1, 3: 0, 8: 92}),
    ("queens_pairwise", {}, {1: 1, 3: 0, 8: 92}),
    ("costas", {}, {1: 1, 5: 40, 8: 444}),
    ("langford", {}, {1: 0, 2: 0, 3: 1, 4: 1, 7: 26}),
    ("magic_square", {}, {1: 1, 2: 0, 3: 1}),
]
# A075458, A250000 and A003022.
OPTIMA = [("domination", {1: 1, 4: 2, 8: 5}), ("peaceable", {2: 0, 3: 1, 6: 5}), ("golomb", {2: 1, 5: 11, 7: 25})]


@pytest.mark.parametrize(("name", "params", "expected"), COUNTS)
def test_published_counts(name, params, expected):
    assert {n: count(load_model(name, n, **params)).count for n in expected} == expected
    assert compare(
        load_model(name, sorted(expected)[1], **params), solvers=["cpsat", "sat", "backtrack", "compiled"]
    ).agree


@pytest.mark.parametrize(("name", "expected"), OPTIMA)
def test_published_optima(name, expected):
    assert {n: solve(load_model(name, n), solver="sat").objective for n in expected} == expected
    assert compare(load_model(name, sorted(expected)[1]), solvers=["cpsat", "sat", "backtrack", "compiled"]).agree


def test_no_three_in_line():
    def in_line(a, b, c):
        return a[0] * (b[1] - c[1]) + b[0] * (c[1] - a[1]) + c[0] * (a[1] - b[1]) == 0

    boards = [solution["q"] for solution in solutions(queens(9))]
    expected = [q for q in boards if not any(in_line(*three) for three in itertools.combinations(enumerate(q), 3))]
    assert [solution["q"] for solution in solutions(load_model("no_three_in_line", 9))] == expected != []


ATTACKS = {
    "rook": lambda down, across: down * across == 0,
    "bishop": lambda down, across: down == across,
    "queen": lambda down, across: down * across == 0 or down == across,
    "knight": lambda down, across: down * across == 2,
    "king": lambda down, across: max(down, across) == 1,
}


@pytest.mark.parametrize("piece", ATTACKS)
@pytest.mark.parametrize(("rows", "columns"), [(3, 4), (4, 2), (1, 3)])
def test_pieces(piece, rows, columns):
    squares = list(itertools.product(range(rows), range(columns)))
    peaceful = [
        chosen
        for size in range(len(squares) + 1)
        for chosen in itertools.combinations(squares, size)
        if not any(ATTACKS[piece](abs(a[0] - b[0]), abs(a[1] - b[1])) for a, b in itertools.combinations(chosen, 2))
    ]
    model = load_model("pieces", rows, piece=piece, columns=columns)
    assert {tuple(model.position(s).squares) for s in solutions(model, optimal=False)} == set(peaceful)
    assert solve(model).objective == len(peaceful[-1])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def build(n):\n    return 1 / 0", r"mine.py, line 2: ZeroDivisionError"),
        ("import cp_queens\n\ndef build(n):\n    cp_queens.Model().int_var('x', [])", r"mine.py, line 4: the domain"),
        ("x = (\n", r"mine.py, line 1: SyntaxError"),
        ("\nimport no_such_thing", r"mine.py, line 2: ModuleNotFoundError"),
        ("def build(n): pass", "must return a Model"),
        ("", "must define a function"),
    ],
)
def test_errors_in_a_model_file(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(ModelError, match=message):
        load_model(tmp_path / "mine.py", 4)


def test_unknown_names():
    with pytest.raises(InputError, match="toroidal"):
        load_model("torus", 4)
    with pytest.raises(InputError, match="parameters are: degrees"):
        load_model("symmetric", 4, degree=90)


@pytest.mark.parametrize(
    ("name", "answer"),
    [("australia", 18), ("sudoku", 1), ("send_more", 1), ("zebra", 1), ("nonogram", 1), ("bibd", 1)],
)
def test_the_classics_that_are_counted(name, answer):
    report = compare(load_model(name), solvers=["cpsat", "sat", "compiled"])
    assert (report.agree, report.runs[0].count) == (True, answer)


@pytest.mark.parametrize(
    ("name", "optimum"),
    [
        ("colouring", 4),
        ("knapsack", 24),
        ("jobshop", 11),
        ("rcpsp", 7),
        ("tsp", 19),
        ("flexible_jobshop", 7),
        ("vrp", 26),
    ],
)
def test_the_classics_that_are_optimised(name, optimum):
    report = compare(load_model(name), solvers=["cpsat", "sat", "backtrack", "compiled"])
    assert (report.agree, report.runs[0].objective) == (True, optimum)


def test_the_zebra_lives_with_the_japanese():
    solution = solve(load_model("zebra")).solution
    assert (solution["zebra"], solution["water"]) == (solution["Japanese"], solution["Norwegian"])


def test_queens_in_one_cycle():
    assert count(load_model("one_cycle", 10), solver="cpsat").count == 50
