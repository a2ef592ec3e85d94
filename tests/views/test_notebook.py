import re
from base64 import b64decode
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter

from cp_queens import (
    Model,
    bench,
    check,
    compare,
    count,
    explain,
    generate,
    load_model,
    propagate,
    queens,
    solve,
    trace,
    translate,
)

TEXT = "<u>odd & \"name'</u>"


def shown(subject):
    """The HTML that a notebook gets, without its frame, and the pictures in it, parsed."""
    html = re.sub(r"<iframe.*</iframe>", "", DisplayFormatter().format(subject)[0]["text/html"], flags=re.S)
    pictures = [ElementTree.fromstring(b64decode(data)) for data in re.findall(r'base64,([^"]*)', html)]
    return re.sub(r'base64,[^"]*', "", html), pictures


def placed(*squares):
    model = queens(4)
    model.add(map(model.board.at, squares))
    return model


CASES = {
    "model": (lambda: placed("b4"), "queen on b4", 1),
    "huge model": (lambda: queens(1_000_000), "1,000,000 variables", 0),
    "long model": (lambda: load_model("queens_pairwise", 8), "Show 44 more", 1),
    "board": (lambda: queens(4).board, "4 by 4", 1),
    "position": (lambda: placed("b4").position(), "pieces on b4", 1),
    "instance": (lambda: generate(5, seed=1), "5 by 5", 1),
    "solution": (lambda: solve(placed("b4")).solution, "q = (1, 3, 0, 2)", 1),
    "optimum": (lambda: solve(load_model("golomb", 3), solver="sat"), "objective 3", 0),
    "no solution": (lambda: solve(queens(3)), "No solution", 0),
    "cut solve": (lambda: solve(queens(4), time_limit=0), "incomplete", 0),
    "count": (lambda: count(queens(4)), "2 solutions", 0),
    "cut count": (lambda: count(queens(4), time_limit=0), "At least 0 solutions (incomplete)", 0),
    "wrong board": (lambda: check([[0, 1, 2, 3]]), "0 of 1", 1),
    "agreement": (lambda: compare(queens(4), solvers=["sat", "backtrack"]), "The solvers agree", 0),
    "disagreement": (lambda: compare(queens(4), solvers="sat", against=placed("b4")), "DISAGREE", 1),
    "conflict": (lambda: explain(placed("b4", "c4")), "There is no solution", 1),
    "usage": (lambda: explain(queens(4)), "There are 2 solutions", 1),
    "values": (lambda: explain(load_model("langford", 3)), "first[0]: ", 0),
    "domains": (lambda: propagate(placed("b4")), "4 of 16 values", 1),
    "dead end": (lambda: propagate(placed("a4", "d3")), "no solution", 1),
    "translation": (lambda: translate(queens(4)), "¬(q[0]=1) ∨ ¬(q[1]=0)", 0),
    "replay": (lambda: trace(queens(4)), "Finished in 27 steps", 1),
    "empty replay": (lambda: trace(queens(4), time_limit=0), "incomplete", 1),
    "replay without a board": (lambda: trace(load_model("langford", 3)), "first[0] = 0", 1),
    "benchmark": (lambda: bench([4, 5], solvers="backtrack", repeats=1), "No disagreement", 1),
}


@pytest.mark.parametrize("case", CASES)
def test_it_displays_by_itself_and_leaves_colours_to_the_theme(case):
    make, words, picture_count = CASES[case]
    html, pictures = shown(make())
    assert words in html and len(pictures) == picture_count
    assert not re.search("color(?!-scheme)|background|<script|<svg", html)


@pytest.mark.parametrize("ask", [lambda model: model, solve, propagate, translate, trace, explain])
@pytest.mark.parametrize("possible", [True, False])
def test_users_text_stays_text(ask, possible):
    model = Model(TEXT)
    model.add(model.int_var(TEXT, range(2)) == (1 if possible else 2), name=TEXT)
    html, _ = shown(ask(model))
    assert "<u>" not in html and ("&lt;u&gt;" in html or (ask is solve and not possible))
