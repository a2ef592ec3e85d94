"""Every line is understood, or is plainly not data, or is an error that names it."""

import pytest

from cp_queens import InputError, check, read_board

FOUR = ((0, 1), (1, 3), (2, 0), (3, 2))
REGIONS = "AABB\nAABB\nCCDD\nCCDD\n"
MINIZINC = "b =\n[| 0, 1, 0, 0\n | 0, 0, 0, 1\n | 1, 0, 0, 0\n | 0, 0, 1, 0\n |];\n"
ANSWERS = (
    "Answer: 1\nqueen(1,2) queen(2,4) queen(3,1) queen(4,3)\nAnswer: 2\nqueen(1,3) queen(2,1) queen(3,4) queen(4,2)\n"
)
CLINGO = f"""clingo version 5.6.2
Reading from queens.lp
Solving...
{ANSWERS}Optimization: 3 4
OPTIMUM FOUND

Models       : 2
Optimization : 3 4
Calls        : 1
Time         : 0.001s (Solving: 0.00s 1st Model: 0.00s Unsat: 0.00s)
Choices      : 1234
Variables    : 16       (Eliminated:    0 Frozen:   16)
"""


def test_column_headings_say_which_number_is_the_row(cli):
    outcome = cli("solve", 4, "--board", "-", "--param", "base=0", "--format", "squares", stdin="col,row\n0,1\n")
    assert outcome.out == "c4 a3 d2 b1\n"
    assert read_board("col,row\n0,1\n", n=4).queens == ((1, 0),)


def test_a_minizinc_matrix_is_one_solution(cli):
    assert cli("count", "--board", "-", stdin=MINIZINC).out == "1\n"


@pytest.mark.parametrize(
    "text",
    [
        MINIZINC + "----------\n==========\n%%%mzn-stat: nodes=3\nFinished in 120msec.",
        MINIZINC.replace("0", "false").replace("1", "true"),
        "[| 0,1,0,0 | 0,0,0,1 | 1,0,0,0 | 0,0,1,0 |]",
        "b =\n[| 0: 1: 2: 3:\n | 0: 0, 1, 0, 0\n | 1: 0, 0, 0, 1\n | 2: 1, 0, 0, 0\n | 3: 0, 0, 1, 0\n |];",
        "q = [0: 1, 1: 3, 2: 0, 3: 2];",
        "q = array1d(0..3, [1, 3, 0, 2]);",
        "n = 4; init = [[0,1], [1,3], [2,0], [3,2]];",
        "queen(1,2).\nqueen(2,4).\nqueen(3,1).\nqueen(4,3).",
        "[np.int64(1), np.int64(3), np.int64(0), np.int64(2)]",
        "col,row\n1,0\n3,1\n0,2\n2,3",
        "# col row\n1 0\n3 1\n0 2\n2 3",
        "| Column | Row |\n|---|---|\n| 1 | 0 |\n| 3 | 1 |\n| 0 | 2 |\n| 2 | 3 |",
        "   col  row\n0    1    0\n1    3    1\n2    0    2\n3    2    3",
        "file,rank\nb,4\nd,3\na,2\nc,1",
        "rank;file\n4;2\n3;4\n2;1\n1;3",
        "row,col,piece\n0,1,Q\n1,3,Q\n2,0,Q\n3,2,Q",
        "queen,row,col\n1,0,1\n2,1,3\n3,2,0\n4,3,2",
        ",0,1\n0,0,1\n1,1,3\n2,2,0\n3,3,2",
        "col,row,notes\n1,0,seen\n3,1,\n0,2,\n2,3,",
        "0E+00,1,0,0\n0E+00,0,0,1\n1E+00,0,0,0\n0E+00,0,1,0",
        ",0.0,1,2,3\n0,1.0,3,0,2",
        "q3,q2,q1,q0\n2,0,3,1",
        '[{"file": "b", "rank": 4}, {"file": "d", "rank": 3}, {"file": "a", "rank": 2}, {"rank": 1, "file": "c"}]',
    ],
)
def test_one_board(text):
    assert read_board(text + "\n").queens == FOUR


@pytest.mark.parametrize(
    "text",
    [
        ANSWERS,
        CLINGO,
        ",0,1,2,3\n0,1,3,0,2\n1,2,0,3,1",
        "   0  1  2  3\n0  1  3  0  2\n1  2  0  3  1\n\n[2 rows x 4 columns]",
        "id,q1,q2,q3,q4,time\n1,2,4,1,3,0.5\n2,3,1,4,2,0.25",
        "solution,row,col\n1,0,1\n1,1,3\n1,2,0\n1,3,2\n2,0,2\n2,1,0\n2,2,3\n2,3,1",
        "1. 1 3 0 2\n2. 2 0 3 1\n2 solutions, 15 nodes\nTime: 0.5 s",
        "1\n1 3 0 2\n2\n2 0 3 1\n2",
        "q = [1,3,0,2]; q = [2,0,3,1];",
    ],
)
def test_both_solutions(cli, text):
    outcome = cli("check", "-", 4, "--all", "--json", stdin=text)
    assert (outcome.code, outcome.json["correct"], len(outcome.json["boards"])) == (0, 2, 2)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("[1, 3, 0, 2]\n[0, 1, None, None]\n", 2),
        (",0,1,2,3\n0,1,3,0.0,2.0\n1,1,0,,\n", 3),
        ("   0  1    2    3\n0  1  3  0.0  2.0\n1  2  0  NaN  NaN\n", 3),
    ],
)
def test_a_partial_board_is_reported(text, line):
    right, partial = check(text).boards
    assert (right.faults, partial.line, partial.faults[-1]) == ((), line, "rank 1 has no queen")


@pytest.mark.parametrize(
    "second",
    [
        *("[0, 1, nan, nan]", "[0, 1, ?, ?]", "[0, 1, foo, bar]", "{0: 2, 1: 0, 2: 3, 3: 1}", "2031", "3141", "b4"),
        *("oQoo", "*Q**", "2/0/3/1", "2 0 3 1: wrong", "[2,0,3,1] -> [0,1,2,3]", "(2) 2 0 3 1", "0.5 1.5 2.5 3.5"),
        *("q[0] = 1", "q0 = 1\nq1 = 2", '{"solution": "2 0 3 1"}', '{"row": 0, "col": 1}', "Blocked: a1 b2"),
        *("queen(1,3) queen(2,", "row(1) queen(1,2)", "Answer: 2\n\nSATISFIABLE", "1Q2/3Q/Q3/2Q1,2Q1/Q3/3Q/1Q2"),
        *("(col, row): (1,0) (3,1)", "x,y\n0,1", "col,row\n[(1,0), (3,1)]", "[[2,0,3,1], []]"),
        *('[{"row": 0, "col": 1, "piece": "K"}]', "b = array2d(1..3, 1..3, [0,1,0,0,0,1,1,0,0]);"),
    ],
)
def test_a_line_that_looks_like_data_is_never_skipped(second):
    with pytest.raises(InputError, match="line 2:"):
        check(f"[1, 3, 0, 2]\n{second}\n")


@pytest.mark.parametrize("second", ["c 2", "b 2", "c", "27", "c-2", "2c", "(2,3)", "queen on c2", "row 2, column 3"])
def test_a_list_of_squares_loses_none(second):
    with pytest.raises(InputError, match="line 2:"):
        read_board(f"a1\n{second}\nh7\n", n=8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1\n1 3\n2 0\n3", "line 4: '3'"),
        ("0 1\n1 x\n2 0", "line 2: '1 x'"),
        ("2\n4\nx\n1\n3", "line 3: 'x'"),
        ("2413\n31\n3142", "line 2: '31'"),
        ("1 2 4 1 3\n2 3 1 4 2", "line 1: .* may be an index or a queen"),
        ("file,rank,piece\nb,NaN,Q\nd,3,Q", "line 2: 'nan'"),
        ("file,rank\nb,4\nd,three", "line 3: 'three'"),
        ("x,y\n1,0\n3,1", "line 1: the headings x and y do not say"),
        ("row,col,queen\n0,0,0\n0,1,1\n0,2,0", "line 2: '0' in the column 'queen'"),
        ("q0,q1,q2,q3\n1,3,0,2\n1,0,2", "line 3: .* does not fit the 4 headings"),
        ("letting n = 4\nletting init = [[0,1]] [1,3]", r"line 2: '\[1,3\]'"),
        ("letting n = 4\nletting init = [[0,1]]\nletting Init = [[1,3]]", "line 3: 'init' is given twice"),
        (REGIONS + "CCD", "line 5: 'CCD'"),
        ("AABB\nAABB\nCC\nCCDD\nCCDD", "line 3: 'CC'"),
    ],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(InputError, match=message):
        read_board(text + "\n")


@pytest.mark.parametrize("second", ["x = [1, None]", "x = [1, 2.5]", "y = [1, 2]", "1 2 3", "[[1, 2, 3]]"])
def test_a_file_of_variables_loses_no_line(cli, tmp_path, second):
    source = (
        "from cp_queens import Model\ndef build(n):\n    m = Model()\n    m.int_vars('x', n, range(3))\n    return m"
    )
    (path := tmp_path / "free.py").write_text(source)
    assert cli("check", "-", "--model", path, stdin="x = [1, 2]\nnodes = 3\n").code == 0
    outcome = cli("check", "-", "--model", path, stdin=f"x = [1, 2]\n{second}\n")
    assert (outcome.code, "line 2:" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "text", ["", "[]", "There is no solution.", "=====UNSATISFIABLE=====", "Found 0 solutions", '{"solutions": []}']
)
def test_a_claim_of_no_solution(cli, text):
    assert [cli("check", "-", n, "--all", stdin=text).code for n in (3, 4)] == [0, 1]


@pytest.mark.parametrize(
    "text",
    ["Segmentation fault", "=====UNKNOWN=====", "Queen in row 1\nNo more solutions", "10 solutions", '{"errors": []}'],
)
def test_an_unreadable_file_claims_nothing(cli, text):
    outcome = cli("check", "-", 3, "--all", stdin=text)
    assert (outcome.code, "line 1:" in outcome.err) == (2, True)


@pytest.mark.parametrize("board", ["1", "1 3 0 2", "[1, 3, 0, 2]", ".Q..\n...Q\nQ...\n..Q."])
@pytest.mark.parametrize(
    "first",
    [
        *("a1b2c3d4", "A1B2C3D4", "R1C1R2C2", "a1-b2-c3-d4", "0-1-2-3", "0_1_2_3", "0:1:2:3", "bdca", "b d c a"),
        *("zero one two three", "Solution 1234", "Queen at J10", "I blocked a1", "#QQ."),
    ],
)
def test_a_line_that_could_be_a_board_is_no_title(first, board):
    with pytest.raises(InputError, match=r"line [12]:"):
        check(f"{first}\n{board}\n")


@pytest.mark.parametrize(
    "text",
    [
        "[1, 3, 0, 2] a1b2c3d4",
        "a1b2c3d4: 1 3 0 2",
        "q0,q1,q2,q3,blocked\n1,3,0,2,b4",
        "row,col,notes\n0,1,a1b2c3d4\n1,3,\n2,0,\n3,2,",
        "row,col,second\n0,1,2\n1,3,0\n2,0,3\n3,2,1",
        '{"solution": [1, 3, 0, 2], "solution": [0, 1, 2, 3]}',
        '{"solution": [1, 3, 0, 2], "other": [0, 1, 2, 3]}',
        '{"solution": {"q": [1, 3, 0, 2]}, "blocked": [[0, 1]]}',
        '{"solution": {"q": [1, 3, 0, 2], "other": "a1b2c3d4"}}',
        '{"board": [1, 3, 0, 2], "meta": {"board": [0, 1, 2, 3]}}',
        '{"board": [1, 3, 0, 2], "solution": 1234}',
        '{"n": 4, "size": 5, "board": [1, 3, 0, 2]}',
        "letting n = 4\nletting base = 1\nletting init = [[1, 2]]",
        "letting n = 4\nletting n = 5\nletting init = [[1, 2]]",
    ],
)
def test_no_note_column_or_key_hides_data(text):
    with pytest.raises(InputError, match=r"line \d:"):
        check(text + "\n")
