import json
import pickle
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cp_queens import InputError, LimitError, check, count, draw, read_board
from cp_queens.inputs.boards import reader
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.squares import Position

FOUR = ((0, 1), (1, 3), (2, 0), (3, 2))
GRID = ". Q . .\n. . . Q\nQ . . .\n. . Q .\n"
MATRIX = "0,1,0,0\n0,0,0,1\n1,0,0,0\n0,0,1,0\n"
LEETCODE = '[".Q..","...Q","Q...","..Q."]\n'
REGIONS = "AABB\nAABB\nCCDD\nCCDD\n"


def read(text, **options):
    return read_board(text + "\n", **options)


def each_row(text, template):
    return "".join(template.format(row=row, i=i, rank=4 - i) + "\n" for i, row in enumerate(text.splitlines()))


SPELLINGS = {
    "spaced": GRID,
    "unspaced": GRID.replace(" ", ""),
    "lower case": GRID.lower(),
    "black queens": GRID.replace("Q", "♛"),
    "white queens with a variation mark": GRID.replace("Q", "♕\ufe0e").replace(".", "·"),
    "underscores": GRID.replace(".", "_"),
    "dashes": GRID.replace(".", "-").replace(" ", ""),
    "zeros": GRID.replace(".", "0"),
    "unspaced zeros": GRID.replace(".", "0").replace(" ", ""),
    "an ellipsis from a word processor": ".Q..\n…Q\nQ…\n..Q.",
    "chess axes": each_row(GRID, "{rank} {row}") + "  a b c d",
    "axes all round": "  A B C D\n" + each_row(GRID, "{rank} {row} {rank}") + "  A B C D",
    "axes from 0": "  0 1 2 3\n" + each_row(GRID, "{i} {row}"),
    "axes from 1 below": each_row(GRID, "{rank}| {row}") + " +--------\n   1 2 3 4",
    "unspaced axes": " 0123\n" + each_row(GRID.replace(" ", ""), "{i}{row}"),
    "row labels": each_row(GRID, "Row {i}: {row}"),
    "a frame": "+---------+\n" + each_row(GRID, "| {row} |") + "+---------+",
    "a frame of dashes": "---------\n" + each_row(GRID, "|{row}|") + "---------",
    "rules as wide as the board": "----\n" + GRID.replace(" ", "") + "----",
    "banners as wide as the board": "####\n" + GRID.replace(" ", "") + "####",
    "boxes": each_row(GRID.replace(" ", " | ").replace(".", " "), "+---+---+---+---+\n| {row} |"),
    "numbered boxes": "    0   1   2   3\n"
    + each_row(GRID.replace(" ", " │ ").replace(".", " "), "  ├───┤\n{i} │ {row} │"),
    "brackets": each_row(GRID.replace(" ", "][").replace(".", " "), "[{row}]"),
    "markdown": "| | a | b | c | d |\n|-|-|-|-|-|\n" + each_row(GRID.replace(" ", " | "), "| {rank} | {row} |"),
    "pasted from the terminal": "4     ♛\n3           ♛\n2  ♛\n1        ♛\n   a  b  c  d",
    "with its colours": "\x1b[2m4 \x1b[0m    ♛\n3           ♛ \n2  ♛          \n1        ♛    \n   a  b  c  d ",
    "csv": MATRIX,
    "tsv": MATRIX.replace(",", "\t"),
    "semicolons": "sep=;\n" + MATRIX.replace(",", ";"),
    "quoted csv": MATRIX.replace("0", '"0"').replace("1", '"1"'),
    "floats": MATRIX.replace("0", "0.0").replace("1", "1.0"),
    "decimal commas": MATRIX.replace(",", ";").replace("0", "0,00").replace("1", "1,00"),
    "exponents": MATRIX.replace("0", "0E+00").replace("1", "1.000e+00"),
    "booleans": MATRIX.replace("0", "FALSE").replace("1", "TRUE"),
    "pandas": ",0,1,2,3\n" + each_row(MATRIX, "{i},{row}"),
    "column names": "c1,c2,c3,c4\n" + MATRIX,
    "column letters": "A,B,C,D\n" + MATRIX,
    "a sheet with margins": "My board,,,,,\n,,,,,\n" + each_row(MATRIX, ",{row},") + ",,,,,",
    "empty cells": MATRIX.replace("0", ""),
    "empty cells and queens": each_row(MATRIX.replace("0", "").replace("1", "Q"), "{row},"),
    "an unspaced matrix": MATRIX.replace(",", ""),
    "a size above a matrix": "4\n" + MATRIX.replace(",", " "),
    "a matrix in JSON": f"[{each_row(MATRIX, '[{row}],')}]",
    "lists on lines": each_row(MATRIX, "[{row}]"),
    "numpy": f"array([{each_row(MATRIX.replace(',', '. '), '[{row}.]')}])",
    "leetcode": LEETCODE,
    "leetcode's answer": f"Output: [{LEETCODE}]",
    "leetcode indented": json.dumps([json.loads(LEETCODE)], indent=2),
    "python strings": LEETCODE.replace('"', "'"),
    "lists of characters": json.dumps([list(row.replace("Q", "♛")) for row in json.loads(LEETCODE)]),
    "an object": f'{{"name": "mine", "n": 4, "board": {LEETCODE}}}',
    "fen": "1Q2/3Q/Q3/2Q1",
    "whole fen": "1q2/3q/q3/2q1 w - - 0 1",
    "squares": "b4 d3 a2 c1",
    "squares with commas": "A2, B4, C1, D3,",
    "squares with pieces": "Qb4 Qd3 Qa2 Qc1",
    "squares in JSON": '["b4", "d3", "a2", "c1"]',
    "a square on each line": "b4\nd3\na2\nc1",
    "pairs from 1": "[(1,2), (2,4), (3,1), (4,3)]",
    "pairs from 0": "[[0, 1], [1, 3], [2, 0], [3, 2]]",
    "bare pairs": "(1,2) (2,4) (3,1) (4,3)",
    "pairs in csv": "row,column\n1,2\n2,4\n3,1\n4,3",
    "pairs as objects": json.dumps([{"row": row, "col": column} for row, column in FOUR]),
    "a permutation from 0": "1 3 0 2",
    "a permutation from 1": "[2, 4, 1, 3]",
    "a tuple": "Solution 1: (1, 3, 0, 2)",
    "digits": "2413",
    "down the page": "2\n4\n1\n3",
    "minizinc": "q = [2, 4, 1, 3];\n----------",
    "solve --json": '{"solver": "sat", "solution": {"q": [1, 3, 0, 2]}, "objective": null, "stats": {"nodes": 4}}',
    "a list and its grid": "Solution 1: [1, 3, 0, 2]\n" + GRID,
    "csplib": "language ESSENCE' 1.0\n$ a comment\nletting n = 4\nletting init = [[0,1],[1,3],\n[2,0],[3,2],]",
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_is_the_same_board(name):
    board = read(SPELLINGS[name])
    assert (board.n, board.columns, board.queens, board.blocked) == (4, 4, FOUR, frozenset())
    assert check(SPELLINGS[name] + "\n").distinct == 1


TITLES = [
    *("No. 1", "Nr. 1", "--- 1 ---", "4 by 4", "# 4x4", "N 4", "Solution 1 of 2", "4 x 4 board", "# . Q = queen"),
    *("My board", "# 4 queens", "// x", "#1", "N = 4", "n=4", "4 x 4", "4x4", "4", "Solution 1", "Solution 1:", "1."),
    *("2024-01-05", "12/05/2024", "HW3", "Q1", "=== Board ===", "--- Solution 1 ---", "[draft]", "(my board)"),
    *("Objective: 4 (optimal)", "Total: 2", "# solution: 1 3 0 2", "Ann's board (v2), 4 queens", "4-Queens", "```"),
]


@pytest.mark.parametrize(
    "text", [GRID, MATRIX, LEETCODE, "1 3 0 2\n", "1Q2/3Q/Q3/2Q1\n", REGIONS, "1122\n" * 2 + "3344\n" * 2]
)
def test_ordinary_variants_change_nothing(text, tmp_path):
    clean = read(text)
    variants = [text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")]
    variants += [text.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n", "  \n", ",\n")]
    variants += [text.replace("\n", "\n\n", 1).encode(), f"\n\n  {text}\n\n".encode(), text.strip().encode()]
    variants += [f"{title}\n{text}".encode() for title in TITLES] + [f"Café\n{text}2 found".encode("cp1252")]
    for data in variants:
        (path := tmp_path / "board").write_bytes(data)
        assert read_board(path) == clean, data


@st.composite
def positions(draw, blocked=False):
    n = draw(st.integers(4, 12))
    squares = st.sets(st.tuples(st.integers(0, n - 1), st.integers(0, n - 1)), max_size=2 * n)
    queens = draw(squares)
    return Position(n, n, tuple((s, 1) for s in sorted(queens)), frozenset(draw(squares) - queens if blocked else ()))


@given(
    positions(blocked=True),
    st.sampled_from("Qq♛♕"),
    st.sampled_from("._-"),
    st.sampled_from("#xX"),
    st.sampled_from(["", " ", ",", "\t", " | "]),
)
def test_grids_round_trip(position, queen, empty, blocked, between):
    board = read(draw(position).translate(str.maketrans({"Q": queen, ".": empty, "#": blocked, " ": between})))
    assert (board.position, board.blocked) == (position, position.blocked)


@given(positions(), st.sampled_from(["matrix", "leetcode", "fen"]))
def test_other_grids_round_trip(position, format):
    assert read(draw(position, format)).position == position


@given(positions().filter(lambda position: position.pieces), st.sampled_from(["pairs", "squares"]))
def test_lists_round_trip(position, format):
    assert read(draw(position, format), n=position.rows, base=1).position == position


@given(st.integers(3, 30).flatmap(lambda n: st.permutations(range(n))), st.sampled_from([0, 1]), st.booleans())
def test_permutations_round_trip(columns, base, bracketed):
    written = [column + base for column in columns]
    assert read(str(written) if bracketed else " ".join(map(str, written))).queens == tuple(enumerate(columns))


@given(positions(blocked=True))
def test_csplib_files_round_trip(position):
    blocks = [[row + 1, column + 1] for row, column in position.blocked]
    text = (
        f"letting n = {position.rows}\nletting init = {[list(s) for s in position.squares]}\nletting blocks = {blocks}"
    )
    assert (read(text).position, read(text).blocked) == (position, position.blocked)


FRAGMENTS = [*"Qq.#x-_|,;:\t\n\n\n  []()){}\"'/=0112349a²٣", "n = ", "init", "diags", "b4", "-1", "solution", "  a  b"]


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join), st.sampled_from([None, 2]))
def test_arbitrary_text_is_read_or_refused(text, n):
    with suppress(InputError):
        assert read(text, n=n).n > 0
    with suppress(InputError):
        assert reader.BoardFile("text", text).board(n, None, regions=True).regions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (". Q . .\n. . Z Q\nQ . . .\n. . Q .", "line 2: 'Z' is not a square"),
        ("title\n.Q..\n...Q\nQ..\n..Q.", "line 4: this row has 3 squares, but the others have 4"),
        (".Q..\n...Q\nQ...", "line 1: .* 3 rows of 4 squares"),
        ("0,1,0,0\n0,0,0,1\n1,0,0\n0,0,1,0", "line 3: this row has 3"),
        ("0,1,0,0\n0,0,0,1\n1,0,0.5,0\n0,0,1,0", "line 3: '0.5' is not a whole number"),
        (GRID.replace("Q", "R"), "line 1: .*'R' is a rook"),
        ("row,column\nNaN,2\n2,4\n3,1\n4,3", "line 2: 'nan' is not a whole number"),
        ("1 3 0 2\n2 zero three 1\n1 3 0 2", "line 2: 'zero' is not a number"),
        ("#DIV/0!,1,0,0\n0,0,0,1\n1,0,0,0\n0,0,1,0", "line 1: '#DIV/0!' is not"),
        ("0,0,0,1,0\n1,0,0,0,0\n0,0,1,0,0\n0,0,0,0,1", "4 rows of 5"),
        ("letting n = 4\nletting blocked = [[1,4]]", "line 2: 'blocked' is not a list that can be read"),
        ("o Q o o\no o o Q\nQ o o o\no o Q o", "line 1: 'o' is not a square"),
        ("*Q**\n***Q\nQ***\n**Q*", r"line 1: '\*' is not a square"),
        ("15863724\n1683y425\n17468253", "line 2: 'y' is not"),
        ("1 3 o 2", "line 1: 'o' is not a whole number"),
        ("0 1 2 4", "line 1: 4 is off a board of size 4, counting from 0"),
        ("\n1Q2/3Q/Q4/2Q1", "line 2: the rank 'Q4' has 5 squares"),
        ("1Q2/3Z/Q3/2Q1", "line 1: 'Z' is not a piece"),
        ('[".Q..",\n"...Q",\n"Q...",\n"..Q."', "line 1: this '\\[' is never closed"),
        ('[".Q..",\n"oops",\n"Q...",\n"..Q."]', "line 2: 'o' is not a square"),
        ("letting n = 4\nletting blocks = [[1,1],\n[0,2]]", r"line 3: \[0, 2\] is off the board"),
        ("letting n = 4\nletting init = [[1,1,1]]", "line 2: init must be a list of pairs"),
        ("letting blocks = [[1,1]]", "no size"),
        ("n = 4\nnumdiags = 2\ndiags = [[1, 1]]", "line 2: numdiags is 2"),
        (GRID + "\n" + GRID, "2 boards .* lines 1 and 6"),
        ("", "holds no board"),
        ("--", "holds no board"),
        ("1 1 2 2", "from 0 or from 1: .* base=0"),
        ("b4 d5", "several sizes: give N"),
        ("[" * 1000, "limit of 20"),
    ],
)
def test_errors_name_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text).model()


def test_a_short_board_needs_no_file():
    assert {read_board(text).queens for text in ("1 3 0 2", "[2, 4, 1, 3]", "b4,d3,a2,c1", "1Q2/3Q/Q3/2Q1")} == {FOUR}
    with pytest.raises(InputError, match="cannot read b4"):
        read_board("b4")


def test_what_is_open_can_be_settled():
    assert read("b4 d5", n=8).queens == read("n = 8\nb4\nd5").queens == ((3, 3), (4, 1))
    assert read("(2,3) (4,4)", n=8, base=0).queens == ((2, 3), (4, 4))
    assert read("(2,3) (4,4)", n=8, base=1).queens == ((1, 2), (3, 3))
    assert read("[[0, 0], [1, 1]]", n=8).queens == ((0, 0), (1, 1))
    assert read("[-1, 0, -1, -1]").queens == ((1, 0),)


def test_a_whole_row_can_be_blocked_or_empty():
    assert read("####\n....\n.Q..\n....").blocked == {(0, column) for column in range(4)}
    assert read("----\n-Q--\n----\n----").queens == read(",,,\n,Q,,\n,,,\n,,,").queens == ((1, 1),)


@pytest.mark.parametrize("text", ["letting n = 1000001\nletting init = []", "a1 b999999999", "Q99999999/Q99999999"])
def test_sizes_past_the_limit_are_refused(text):
    with pytest.raises(LimitError, match="1,000,000"):
        read(text)


def test_long_files_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(reader, "MAX_BYTES", 10)
    (path := tmp_path / "board").write_text(GRID)
    with pytest.raises(InputError, match="limit of 10 bytes"):
        read_board(path)


def test_excluded_diagonals():
    board = read("n = 4\nnumdiags = 2\ndiags = [[1, 1], [6, 0]]")
    assert board.model().position().blocked == {(0, 1), (1, 0), (3, 0)}
    assert [count(board.model(diagonals=d)).count for d in range(3)] == [2, 0, 0]
    with pytest.raises(InputError, match="from 0 to the file's 2"):
        board.model(diagonals=3)


@pytest.mark.parametrize(
    "text",
    [
        *(REGIONS.lower(), "Easy\n" + REGIONS, "A,A,B,B\nA,A,B,B\nC,C,D,D\nC,C,D,D", each_row(REGIONS, "{rank} {row}")),
        *("0 0 1 1\n0 0 1 1\n2 2 3 3\n2 2 3 3", json.dumps({"level": 1, "rows": REGIONS.split(), "solutions": 2})),
        *(json.dumps([list(row) for row in REGIONS.split()]), "red red tan tan\n" * 2 + "sky sky sea sea\n" * 2),
    ],
)
def test_regions(cli, text):
    assert count(read(text).model()).count == 2
    assert cli("count", "--board", "-", "--model", "regions", stdin=text).out == "2\n"
    assert "--model regions" in cli("count", "--board", "-", stdin=text).err


@pytest.mark.parametrize(
    ("text", "message"),
    [("AABB\nAAB\nCCDD\nCCDD", "line 2: this row has 3"), ("AABB\nAABB\nCCCC\nCCCC", "need 4 regions")],
)
def test_bad_regions(cli, text, message):
    outcome = cli("solve", "--board", "-", "--model", "regions", stdin=text)
    assert outcome.code == 2
    assert message in outcome.err


def test_standard_input_is_read_once(cli):
    outcome = cli(
        "compare",
        "--board",
        "-",
        "--against",
        "queens_boolean",
        "--solver",
        "sat",
        "--json",
        stdin="#...\n" * 2 + "....\n" * 2,
    )
    assert (outcome.code, outcome.json["runs"][0]["count"]) == (0, 1)


def test_a_recipe_carries_its_file(tmp_path):
    (path := tmp_path / "board").write_text(GRID)
    packed = pickle.dumps(Recipe(board=str(path)))
    path.unlink()
    assert count(pickle.loads(packed).build(None)).count == 1


def test_n_must_fit_the_file(cli):
    outcome = cli("solve", 8, "--board", "-", stdin=GRID)
    assert (outcome.code, "size 4, but N is 8" in outcome.err) == (2, True)


def test_half_a_pair_is_not_taken_for_a_heading():
    with pytest.raises(InputError, match="line 3: '2' looks like part of a board"):
        read("0 1\n1 3\n2\n3 2", n=4)
    assert check("1\n0 1\n1 3\n2 0\n3 2\n2\n0 2\n1 0\n2 3\n3 1\n").correct == 2
