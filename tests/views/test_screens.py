"""The replay on each kind of screen, with touch, in Chromium and in Firefox."""

from functools import cache
from itertools import combinations, pairwise

import pytest

from cp_queens import load_model, trace
from tests.browsers import Page

ARC = "backtrack:inference=arc"
SCREENS = {"desktop": (1440, 820), "projector": (1280, 720), "upright": (390, 720), "sideways": (844, 390)}
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("screen", SCREENS)]


@cache
def replay(name, n=None, solver="backtrack"):
    return trace(load_model(name, n), solvers=solver, max_steps=60)


@pytest.fixture
def show(browser, screen, tmp_path):
    def load(html):
        (tmp_path / "page.html").write_text(html, "utf-8")
        browser.load(tmp_path / "page.html", SCREENS[screen])
        return Page(browser, SCREENS[screen])

    return load


def overlap(a, b):
    return all(min(a[end], b[end]) - max(a[start], b[start]) > 0.5 for start, end in [("x", "right"), ("y", "bottom")])


def test_nothing_is_crushed_or_out_of_reach(show):
    page = show(replay("queens", 6).html())
    assert min(min(box["width"], box["height"]) for box in page.boxes(".board, .tree")) > 130
    assert page.each("html", "each.scrollWidth <= innerWidth") == [True]
    assert all(box["bottom"] <= page.size[1] + 1 for box in page.boxes("nav button"))
    page.tap("#step")
    assert page.texts(".progress")[0].startswith("step 1 ")


def test_a_tip_covers_no_control_and_takes_a_tap(show):
    page = show(replay("sudoku", None, ARC).html())
    page.click("#solution")
    page.tap("[data-variable='x[4, 4]']")
    (tip,), before = page.boxes("#tip"), page.texts(".progress")
    assert not any(overlap(tip, box) for box in page.boxes("nav, #panes"))
    page.browser.touch(tip["x"] + 20, tip["y"] + 10)
    assert (page.boxes("#tip"), page.texts(".progress")) == ([], before)


def test_sudoku_goes_by_rounds_and_its_grid_is_steady(show):
    page = show(replay("sudoku", None, f"{ARC},alldifferent=matching").html())
    sizes, sentences = set(), []
    page.click("#rounds")
    for is_by_rounds in (True, False):
        for _ in range(8):
            page.click("#step")
            sizes |= {(box["width"], box["height"]) for box in page.boxes(".grid")}
            sentences += page.texts(".sentence")
        page.click("#first")
        page.click("#parts", times=is_by_rounds)
    assert len(sizes) == 1
    assert sentences[0].startswith("Round 1:") and not sentences[7].startswith("Revise")
    assert "because x[0, 0] = 5" in sentences[8]


def test_a_job_shop_names_its_tasks_and_its_bound_and_shows_whole_domains(show):
    page = show(replay("jobshop").html())
    page.go_to(12)
    assert all(page.each(".ranges", "each.scrollWidth <= each.clientWidth + 1"))
    assert "lower bound in this branch" in page.texts("dt")


def largest_conflict(show):
    page = show((run := replay("queens", 8, "sat")).html())
    steps = run.runs[0].steps
    page.go_to(largest := max(range(len(steps)), key=lambda number: len(steps[number].causes)))
    page.settle()
    return page, steps[largest].causes


def test_a_large_implication_graph_can_be_read_and_can_be_seen_whole(show):
    page, causes = largest_conflict(show)
    assert len(causes) > 30 and min(box["height"] for box in page.boxes(".cause rect")) >= 15
    (conflict,), (sight,) = page.boxes(".conflict"), page.boxes(".learning > div")
    assert overlap(conflict, sight)
    assert not any(overlap(a, b) for a, b in combinations(page.boxes(".picture > *, .panes > *, .words"), 2))
    page.click(".learning input")
    fits = "each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight"
    assert page.each(".learning > div", fits) == [True]


def test_the_zoom_takes_the_focus_and_escape_closes_it(show):
    page, _ = largest_conflict(show)
    page.tap(".learning button")
    before = page.texts(".progress")
    page.browser.press("ArrowLeft")
    assert page.texts(".progress") == before and page.each(".zoomed > div:focus", "1")
    assert page.each("header, .picture, .tree", "each.inert") == [True] * 3
    page.click("#first")
    assert page.boxes(".zoomed")
    page.browser.press("Escape")
    assert page.each(".zoomed, [inert]", "1") == [] and page.texts("button:focus") == ["Zoom"]


def test_no_edge_passes_behind_a_literal_and_a_tap_says_what_it_follows_from(show):
    page, causes = largest_conflict(show)
    page.click(".learning button")
    boxes, (canvas,) = page.boxes(".cause rect"), page.boxes(".learning svg")
    scale = canvas["width"] / page.each(".learning svg", "each.viewBox.baseVal.width")[0]
    assert min(box["height"] for box in boxes) >= 15 and not any(overlap(a, b) for a, b in combinations(boxes, 2))
    for path in page.each(".learning path", "each.getAttribute('d')"):
        for a, b in pairwise(complex(*map(float, point.split(","))) * scale for point in path[1:].split("L")):
            points = [a + (b - a) * i / 10 + complex(canvas["x"], canvas["y"]) for i in range(11)]
            inside = (
                k["x"] + 3 < p.real < k["right"] - 3 and k["y"] + 3 < p.imag < k["bottom"] - 3
                for p in points
                for k in boxes
            )
            assert not any(inside)
    page.tap(".cause.conflict rect")
    assert len(page.each(".learning path.chosen", "1")) == len(causes[-1].antecedents) > 0
    names = [text.partition(" @")[0] for text in page.texts(".cause text")]
    reasons = ", ".join(names[each] for each in causes[-1].antecedents)
    assert page.texts(".learning p > span") == [f"The conflict follows from {reasons}."]


def test_the_queue_has_directed_arcs_and_no_nodes_overlap(show):
    model = load_model("australia")
    page = show(trace(model.given(model["WA"] == "red"), solvers=ARC, max_steps=1).html())
    page.each("#parts", "each.checked || each.click()")
    page.click("#step", times=2)
    assert page.texts(".queue span")[:2] == ["(NT, WA)", "(SA, WA)"]
    page = show(replay("zebra", None, ARC).html())
    assert not any(overlap(a, b) for a, b in combinations(page.boxes(".variable rect"), 2))


def test_the_reasons_use_the_names_on_the_board(show):
    page = show(replay("queens", 4).html())
    page.click("[data-pane=reasons]")
    page.click("#step")
    assert page.texts(".reasons li")[0].endswith("remove a3, a2 and a1, because of the queen on a4.")
    assert {"q[3]", "3", "a"} <= set(page.texts(".board text"))


@pytest.mark.parametrize(("is_light", "colour"), [("true", "rgb(244, 241, 234)"), ("false", "rgb(20, 22, 26)")])
def test_a_replay_follows_the_theme_of_jupyterlab(show, is_light, colour):
    page = show(f"<meta charset=utf-8><body data-jp-theme-light={is_light}>{replay('queens', 4)._repr_html_()}")
    page.browser.enter_frame()
    assert page.each("body", "getComputedStyle(each).backgroundColor") == [colour]
