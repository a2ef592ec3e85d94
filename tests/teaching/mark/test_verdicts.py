"""Verdicts and witnesses. These run in the test's own process; test_processes.py covers the rest."""

from functools import cache
from textwrap import dedent, indent

import pytest

from cp_queens import AllDifferent, Model, count
from cp_queens.inputs.gallery import GALLERY
from cp_queens.inputs.recipe import Recipe
from cp_queens.teaching.mark import key as keys
from cp_queens.teaching.mark.answering import Answering
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.judge import judge as judge_submission
from cp_queens.teaching.mark.marking import set_exercise
from cp_queens.teaching.mark.submission import Submission
from cp_queens.teaching.mark.symmetry import in_order

OVER, UNDER = "over-constrained", "under-constrained"
HEAD = "from cp_queens import *\nfrom itertools import combinations\n\n"
HEAD += """
def safe(m, q):
    rows = range(len(q))
    m.add(AllDifferent(q[i] + k * i for i in rows) for k in (0, 1, -1))

def lines(m, x, once=lambda total: total == 1):
    m.add(once(x.sum(axis=1)), once(x.sum(axis=0)))
    m.add(side.diagonal(k).sum() <= 1 for side in (x, x[::-1]) for k in range(2 - len(x), len(x) - 1))

BORDERS = [b.split("-") for b in "WA-NT WA-SA NT-SA NT-Q SA-Q SA-NSW SA-V Q-NSW NSW-V".split()]
REGIONS = "WA NT SA Q NSW V T".split()

def colour(m, c, borders=BORDERS):
    m.add(c[REGIONS.index(a)] != c[REGIONS.index(b)] for a, b in borders)
"""


@cache
def assignment(against, sizes=(None,), over=None):
    return set_exercise(Recipe(against), list(sizes), {}, over, Asker("sat"))


def judge(path, exercise):
    return judge_submission(Submission(path, Answering()), exercise, lambda stage: None)


def write(path, body, parameters=""):
    body = indent(dedent(body).strip(), "    ")
    path.write_text(f"{HEAD}\ndef build({parameters}):\n    m = Model()\n{body}\n    return m\n", encoding="utf-8")
    return path


@pytest.fixture
def marked(tmp_path):
    def call(body, against="queens", sizes=(None,), parameters="", over=None):
        path = write(tmp_path / "student.py", body, parameters or "n" * (sizes != (None,)))
        return judge(path, assignment(against, sizes, over))

    return call


RIGHT_QUEENS = {
    "another name": "safe(m, m.int_vars('cols', n, range(n)))",
    "from 1": "safe(m, m.int_vars('q', n, range(1, n + 1)))",
    "from 1 by a constraint": "q = m.int_vars('q', n, range(n + 1)); safe(m, q); m += q >= 1",
    "from 1 with a board": "q = m.int_vars('c', n, range(1, n + 1)); safe(m, q); m.board = Board.of_columns(q)",
    "index from 1": "safe(m, m.int_vars('q', n + 1, range(1, n + 1))[1:])",
    "single variables": "safe(m, [m.int_var(f'row{i}', range(n)) for i in range(n)])",
    "two arrays": "safe(m, [*m.int_vars('top', 2, range(n)), *m.int_vars('rest', n - 2, range(n))])",
    "a wide domain": "q = m.int_vars('c', n, range(-3, 20)); safe(m, q); m += q >= 0, q < n",
    "helpers first": """
        up, down = m.int_vars('up', n, range(2 * n)), m.int_vars('down', n, range(-n, n))
        c = m.int_vars('c', n, range(n))
        m += up == c + range(n), down == c - range(n), AllDifferent(c), AllDifferent(up), AllDifferent(down)""",
    "helpers between": """
        pairs = [(m.int_var(f'c{i}', range(n)), m.int_var(f'd{i}', range(n))) for i in range(n)]
        safe(m, [c for c, _ in pairs]); m.add(d <= c for c, d in pairs)""",
    "a free helper": "m.int_vars('spare', n, range(n)); safe(m, m.int_vars('c', n, range(n)))",
    "fixed rows": "m += m.int_vars('r', n, range(n)) == range(n); safe(m, m.int_vars('c', n, range(n)))",
    "coordinates": """
        r, c = m.int_vars('r', n, range(n)), m.int_vars('c', n, range(n))
        m += AllDifferent(r), AllDifferent(c), AllDifferent(r + c), AllDifferent(r - c), r[2:-1] < r[3:]""",
    "coordinates in any order": """
        r, c = m.int_vars('r', n, range(1, n + 1)), m.int_vars('c', n, range(1, n + 1))
        m += AllDifferent(r), AllDifferent(c), AllDifferent(r + c), AllDifferent(r - c)""",
    "coordinates from the bottom": """
        r, c = m.int_vars('r', n, range(n)), m.int_vars('c', n, range(n))
        m += AllDifferent(r), AllDifferent(c), AllDifferent(r + c), AllDifferent(r - c), r[0] > r[1]""",
    "square numbers": """
        s = m.int_vars('s', n, range(n * n)); r, c = s // n, s % n
        m += Increasing(s), AllDifferent(r), AllDifferent(c), AllDifferent(r + c), AllDifferent(r - c)""",
    "booleans": "lines(m, m.bool_vars('b', (n, n)))",
    "booleans with a board": "x = m.bool_vars('b', (n, n)); lines(m, x); m.board = Board.of_squares(x)",
    "flat zeros and ones": "lines(m, m.int_vars('b', n * n, [0, 1]).reshape(n, n))",
    "booleans from 1": "lines(m, m.bool_vars('b', (n + 1, n + 1))[1:, 1:])",
    "a board with row 0": "x = m.bool_vars('b', (n + 1, n + 1)); lines(m, x[1:, 1:]); m.board = Board.of_squares(x)",
    "an array for each row": """
        from cp_queens.modelling.arrays import Array
        lines(m, Array([m.bool_vars(f'row{i}', n) for i in range(n)]))""",
    "a needless objective": "q = m.int_vars('c', n, range(n)); safe(m, q); m.minimize(q[0])",
}


@pytest.mark.parametrize("against", ["queens", "queens_boolean"])
@pytest.mark.parametrize("body", RIGHT_QUEENS.values(), ids=RIGHT_QUEENS)
def test_a_right_model_is_correct_however_it_is_written(marked, body, against):
    verdict, detail = marked(body, against, (4, 5))
    assert verdict == "correct", detail


Q = "q = m.int_vars('c', n, range(n)); "


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        (Q + "m += AllDifferent(q), AllDifferent(q + range(n))", UNDER, "c = (0, 1, 2, 3) (queens on a4, b3, c2, d1)"),
        (Q + "m += AllDifferent(q), AllDifferent(q + range(n))", UNDER, "queen on a4 and queen on b3 share a diagonal"),
        (Q, UNDER, "At N = 4"),
        (Q + "safe(m, q); m += q[0] < q[1]", OVER, "c = (2, 0, 3, 1) (queens on c4, a3, d2, b1) is a solution"),
        (Q + "safe(m, q); m.add(q[0] != 0, name='corner')", OVER, "At N = 5"),
        (Q + "safe(m, q); m.add(q[0] != 0, name='corner')", OVER, "in your model it breaks corner: c[0] != 0"),
        (Q + "safe(m, q); m += AllDifferent([q[0], q[2] + 1])", OVER, "because c[0] equals c[2] + 1"),
        (Q + "m += AllDifferent(q), q[0] == 0", "both", "c[0] == 0"),
        ("safe(m, m.int_vars('q', n, range(n + 1)))", UNDER, "= 4 is not a possible value"),
        ("safe(m, m.int_vars('q', n, range(n - 1)))", OVER, "outside the domain of q[1]"),
        ("q = m.int_vars('q', n, range(n + 1)); safe(m, q); m.board = Board.of_columns(q)", UNDER, "possible value"),
        ("q = m.int_vars('q', n, range(1, n + 1)); safe(m, q); m += q[0] < q[1]", OVER, "q = (3, 1, 4, 2)"),
        ("lines(m, m.bool_vars('b', (n, n)), lambda total: total <= 1)", UNDER, "none of b["),
        ("m += m.bool_vars('b', (n, n)).sum(axis=1) == 2", "both", "together"),
        ("m += m.int_vars('r', n, range(n)) == range(n)\n" + Q + "m += AllDifferent(q)", UNDER, "read c as q"),
        ("m += AllDifferent(m.int_vars('q', n, range(n)))\n" + Q + "safe(m, q)", UNDER, "q = (0, 1, 2, 3)"),
        ("m += AllDifferent(m.int_vars('a', n, range(n)))\n" + Q + "safe(m, q)", "error", "may be in c"),
        ("safe(m, m.int_vars('q', n + 1, range(n + 1)))", "error", "The answer needs 4 variables for q"),
        (Q + "m += AllDifferent(q); m.minimize(q[0])", UNDER, "The objective is ignored"),
        ("", "error", "no variables"),
    ],
)
def test_a_wrong_model_gets_a_witness(marked, body, verdict, words):
    found, detail = marked(body, sizes=(4, 5))
    assert found == verdict and words in detail, detail


@pytest.mark.parametrize(("more", "left"), [("", 2), ("r[0] > r[3]", 24), ("r[2] > r[3]", 24), ("r[:2] != 0", 24)])
def test_pieces_are_put_in_order_only_if_the_model_treats_them_alike(more, left):
    model = Model()
    r, c = model.int_vars("r", 4, range(4)), model.int_vars("c", 4, range(4))
    model.add(map(AllDifferent, [r, c, r + c, r - c]), eval(more or "[]"))
    assert count(in_order(model, list(4 * r + c), Asker("sat")), solver="sat").count == left


def test_the_note_names_the_reading_of_the_witness(marked):
    body = "r = m.int_vars('r', n, range(n)); " + Q + "m += AllDifferent(r), AllDifferent(q), AllDifferent(r + q)"
    verdict, detail = marked(body, sizes=(4, 6))
    assert verdict == UNDER and detail.endswith("(Marking read r, c (the row and column of each piece) as q.)")


def test_a_build_without_n_is_marked_at_one_size_only(marked):
    body = "safe(m, m.int_vars('c', 5, range(5)))"
    assert marked(body, sizes=(5,), parameters=" ")[0] == "correct"
    assert "must take the size" in marked(body, sizes=(4, 5), parameters=" ")[1]


NAMED = "c = [m.enum_var(name, ['blue', 'Red', 'green']) for name in REGIONS]; "
ARRAY = "c = m.int_vars('c', 7, range(1, 4)); "
SHORT = "c = {name: m.int_var(name, range(3)) for name in sorted(names)}; c = [c[name] for name in names]; "
FULL = "names = 'west_a north_t south_a queensland NewSouthWales victoria tasmania'.split(); " + SHORT
WRONG_BORDER = "[*BORDERS[:-1], ('Q', 'V')]"  # its solutions are those of Australia with the regions in another order


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        (NAMED + "colour(m, c)", "correct", ""),
        (NAMED.replace("(name", "('colour_' + name.lower()") + "colour(m, c)", "correct", "colour_wa as WA"),
        (ARRAY + "colour(m, c)", "correct", "c[2] as SA"),
        ("colour(m, m.enum_vars('c', 7, ['r', 'g', 'b']))", "correct", ""),
        (
            "x = m.bool_vars('x', (7, 3)); m += x.sum(axis=1) == 1\n"
            "m.add(x[REGIONS.index(a)] + x[REGIONS.index(b)] <= 1 for a, b in BORDERS)",
            "correct",
            "",
        ),
        ("names = 'WA NT SA QLD NSW VIC TAS'.split(); " + SHORT + "colour(m, c)", "correct", "VIC as V"),
        ("names = 'WA NT SA z NSW y x'.split(); " + SHORT + "colour(m, c)", "correct", "z as Q, y as V, x as T"),
        ("names = REGIONS; " + SHORT + "colour(m, c)", "correct", "the values (0 for red, 1 for green, 2 for blue).)"),
        (ARRAY + "colour(m, c); m = m.keeping([AllOf(m.constraints)])", "correct", "c[2] as SA"),
        (FULL + "colour(m, c)", "correct", "west_a as WA"),
        (FULL + "colour(m, c, BORDERS[:3] + BORDERS[4:])", UNDER, "breaks NT != Q. (Marking read west_a as WA"),
        (FULL + "colour(m, [*c[:5], c[6], c[5]])", "error", "no verdict"),
        ("m.int_var('WA', range(3))", "error", "The answer needs WA, NT, Q, NSW, V, SA, T, and the model has WA."),
        (NAMED + "colour(m, c, BORDERS[1:])", UNDER, "that breaks WA != NT"),
        (ARRAY + "colour(m, c, BORDERS[:-1])", UNDER, "c[2] as SA"),
        (NAMED + "colour(m, c); m += c[6] != c[5]", OVER, "breaks T != V"),
        (NAMED + f"colour(m, c, {WRONG_BORDER})", "both", "NSW != V"),
        (ARRAY + f"colour(m, c, {WRONG_BORDER})", "error", "no verdict"),
        (NAMED.replace("'green'", "'green', 'pink'") + "colour(m, c)", UNDER, "pink"),
    ],
)
def test_labels_and_single_variables(marked, body, verdict, words):
    found, detail = marked(body, "australia")
    assert found == verdict and words in detail, detail


def test_one_solution_in_another_order_does_not_make_a_model_correct(tmp_path):
    source = (GALLERY / "zebra.py").read_text(encoding="utf-8").replace("int_var(name,", "int_var(name[::-1] + '_',")
    for clue, verdict in [('house["milk"] == 3', "correct"), ('house["milk"] == 3, house["dog"] == 9', OVER)]:
        (path := tmp_path / "zebra.py").write_text(source.replace('house["milk"] == 3', clue), encoding="utf-8")
        assert judge(path, assignment("zebra"))[0] == verdict
    mirrored = source.replace('"Norwegian"] == 1', '"Norwegian"] == 5').replace('"ivory"] + 1', '"ivory"] - 1')
    path.write_text(mirrored, encoding="utf-8")
    assert judge(path, assignment("zebra"))[1].startswith("no verdict")


def test_values_move_only_with_the_whole_domain(marked, tmp_path):
    reference = str(write(tmp_path / "small.py", "m += m.int_var('x', range(10)) < 5"))
    assert marked("m += m.int_var('y', range(1, 11)) <= 5", reference)[0] == "correct"
    assert marked("m += m.int_var('y', range(1, 10)) <= 5", reference)[1].startswith("no verdict")
    assert marked("m += m.int_var('x', range(1, 10)) <= 5", reference)[0] != "correct"
    assert marked("y = m.int_var('x', range(10)); m += y >= 1, y <= 5", reference)[0] == "both"


def test_several_arrays_and_a_reference_with_helpers(marked, tmp_path):
    body = "a, b = m.int_vars('a', 2, range(3)), m.int_vars('b', 3, range(2)); m += a.sum() == b.sum() + 1"
    reference = str(write(tmp_path / "two.py", body + "; m += m.int_var('slack', range(3)) <= a[0]"))
    renamed = "v, u = m.bool_vars('v', 3), m.int_vars('u', 2, range(3)); m += u.sum() == v.sum() + 1"
    joined = "z = m.int_vars('z', 5, range(3)); m += z[2:] <= 1, z[:2].sum() == z[2:].sum() + 1"
    assert [marked(each, reference, over=("a", "b"))[0] for each in (body, renamed, joined)] == ["correct"] * 3
    assert marked(body.replace("+ 1", ""), reference, over=("a", "b"))[0] == "both"


KNAPSACK = "t = m.bool_vars('t', 6); "
FITS, VALUE = "m += weights @ t <= capacity; ", "m.maximize(values @ t)"


@pytest.mark.parametrize(
    ("body", "verdict", "words"),
    [
        (KNAPSACK + FITS + VALUE, "correct", "read t as take"),
        (KNAPSACK + FITS + "m.minimize(-(values @ t))", "correct", ""),
        (KNAPSACK + FITS + "p = m.int_var('p', range(99)); m += p <= values @ t; m.maximize(p)", "correct", ""),
        (KNAPSACK + FITS.replace("capacity", "capacity + 1") + VALUE, UNDER, "the items fit"),
        (KNAPSACK + FITS + "m += t[0] + t[1] <= 1; " + VALUE, OVER, "t[0] + t[1] <= 1"),
        (KNAPSACK + FITS + "m.maximize(weights @ t)", "error", "objective is wrong"),
        (KNAPSACK + FITS + "m.minimize(values @ t)", "error", "your model minimises"),
        (KNAPSACK + FITS + "m.maximize(values @ t + 1)", "error", "objective is wrong"),
        (KNAPSACK + FITS, "error", "call model.maximize"),
        ("t = m.int_vars('t', 6, range(3)); " + FITS + VALUE, UNDER, "= 2 is not a possible value"),
    ],
)
def test_an_objective(marked, body, verdict, words):
    found, detail = marked(body, "knapsack", parameters="values, weights, capacity")
    assert found == verdict and words in detail, detail


SHOP = """
s = m.int_vars('s', (3, 3), range({first}, {horizon})); end = s + durations
last = m.int_var('last', range({horizon})); m += end <= last; m.minimize(last)
m += end[:, :-1] <= s[:, 1:]
tasks = [(j, k) for j in range(3) for k in range(3)]
for a, b in combinations(tasks, 2):
    if machines[a[0]][a[1]] == machines[b[0]][b[1]] and (a, b) != {forgotten}:
        m += (end[a] <= s[b]) | (end[b] <= s[a])
"""


@pytest.mark.parametrize(
    ("first", "horizon", "forgotten", "verdict"),
    [
        (0, 12, None, "correct"),
        (0, 40, None, "correct"),
        (1, 30, None, "correct"),
        (0, 11, None, OVER),
        (0, 30, ((1, 0), (2, 2)), UNDER),  # no good schedule needs this constraint
    ],
)
def test_the_horizon_is_free_and_every_constraint_is_needed(marked, first, horizon, forgotten, verdict):
    body = SHOP.format(first=first, horizon=horizon, forgotten=forgotten)
    found, detail = marked(body, "jobshop", parameters="machines, durations")
    assert found == verdict, detail


@pytest.mark.parametrize("aim", ["", "; m.minimize(x[0])"])
@pytest.mark.parametrize(
    ("domain", "more", "verdict"),
    [
        ("range(6)", "AllDifferent(x)", "correct"),
        ("range(6)", "AllDifferent(x), ~Table(x, [(0, 5, 4, 3, 1)])", OVER),
        ("range(6)", "AllDifferent(x) | Table(x, [(0, 5, 4, 3, 3)])", UNDER),
        ("[range(6)] * 4 + [range(5)]", "AllDifferent(x)", OVER),
        ("range(6)", "AllDifferent(x), m.bool_var('h') == (x[0] > 2)", "correct"),
    ],
)
def test_too_many_solutions_to_list(marked, tmp_path, monkeypatch, domain, more, verdict, aim):
    monkeypatch.setattr(keys, "MAX_ANSWERS", 4)
    monkeypatch.setattr(keys, "SAMPLE", 2)
    reference = str(write(tmp_path / "many.py", "x = m.int_vars('x', 5, range(6)); m += AllDifferent(x)" + aim))
    found, detail = marked(f"x = m.int_vars('y', 5, {domain}); m += {more}{aim}", reference)
    assert assignment(reference, (None,), None).keys[0].is_sample and found == verdict, detail


@pytest.mark.parametrize(("name", "n"), [("sudoku", None), ("tsp", None), ("colouring", None), ("peaceable", 3)])
def test_a_gallery_model_is_correct_against_itself(name, n):
    assert judge(GALLERY / f"{name}.py", assignment(name, (n,)))[0] == "correct"
