"""At every moment of a replay, the page draws whatever its words name. The checks read only what a student sees."""

from pathlib import Path

import pytest

from cp_queens import load_model, queens, trace
from tests.browsers import Page, chromium
from tests.replays import PICTURED, pictured, replays, small_models

ARC = "backtrack:inference=arc"
KINDS = ["backtrack:inference=scan", "backtrack", f"{ARC},alldifferent=matching", "local", "sat"]
SIZE = 1440, 820
# What the page draws does not depend on the browser, so one is enough.
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("browser", [chromium], indirect=True)]

WALK = Path(__file__).with_name("drawn_reasons.js").read_text("utf-8")


@pytest.fixture
def show(browser, tmp_path):
    def load(replay):
        (tmp_path / "page.html").write_text(replay.html(), "utf-8")
        browser.load(tmp_path / "page.html", SIZE)
        page = Page(browser, SIZE)
        page.click("#panes [aria-pressed=false]:is([data-pane=reasons], [data-pane=domains])")
        page.click("#panes [aria-pressed=true]:is([data-pane=tree], [data-pane=graph], [data-pane=chart])")
        return page

    return load


def walk(page, moments):
    """Go by whole steps, and then by small steps. Returns how many claims were checked."""
    checked = 0
    for by_parts in (False, True):
        page.each("#parts", f"(each.checked = {str(by_parts).lower()}, each.dispatchEvent(new Event('change')))")
        page.click("#first")
        found = page.browser.run(WALK.replace("MOMENTS", str(moments)))
        assert found["faults"] == []
        checked += found["checked"]
    return checked


def test_at_every_dead_end_of_eight_queens(show):
    page = show(replay := trace(queens(8), solvers=ARC))
    assert replay.runs[0].last.dead_ends == 324 and walk(page, 1600) > 4000


def test_each_arc_of_australia_prunes_its_first_end(show):
    model = load_model("australia")
    model.add(model["WA"] == "red", model["Q"] == "green")
    assert walk(show(trace(model, solvers=ARC)), 20) > 10


@pytest.mark.parametrize("solver", KINDS)
def test_on_the_pictured_models(show, solver):
    names = [name for name in PICTURED if name not in ("roster", "nonogram", "flexible_jobshop", "pieces")]
    assert sum(walk(show(trace(pictured(name), solvers=solver, max_steps=15)), 20) for name in names) > 50


@pytest.mark.parametrize("solver", KINDS[:4])
def test_on_random_models(show, solver):
    assert sum(walk(show(replay), 20) for model in small_models(5, 12) for replay in replays(model, solver, 20))


def test_the_sentence_and_the_counter_agree_on_the_round(show):
    page = show(trace(load_model("sudoku"), solvers=ARC))
    page.click("#rounds")
    for number in range(1, 11):
        page.click("#step")
        assert page.texts(".sentence")[0].startswith(f"Round {number}: ")
        assert page.texts(".progress")[0].endswith(f"round {number} of 10")


@pytest.mark.parametrize("solver", ["backtrack", "sat"])
def test_the_last_step_shows_the_optimum_and_no_bound(show, solver):
    page = show(replay := trace(load_model("golomb", 4), solvers=solver))
    page.go_to(len(replay.runs[0].steps) - 1)
    counters = page.each(".counters div", "getComputedStyle(each).visibility === 'hidden' ? '' : each.textContent")
    assert "6optimum" in counters and not any("bound" in each or "best" in each for each in counters)
    assert page.texts(".domains .ranges")[-1] == "6"


def test_a_conflict_without_a_graph_says_why(show):
    replay = trace(load_model("send_more"), solvers="sat", max_steps=10)
    page, steps = show(replay), replay.runs[0].steps
    page.go_to(next(number for number, step in enumerate(steps) if step.conflict and not step.causes))
    assert "The implication graph is not drawn" in page.texts(".learning p")[0]


def test_a_grid_has_the_labels_of_its_axes_as_text(show):
    page = show(trace(pictured("ward")))
    assert page.texts(".grid > i") == ["3", "1", "2", "Ann", "<b id=x>", '"Cy, Jr"'] and page.texts("#x") == []
