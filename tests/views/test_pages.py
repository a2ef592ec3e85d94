"""The replay page and the notebook's replay, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from cp_queens import Board, Predicate, load_model, queens, trace

SCAN = "backtrack:inference=scan"


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def show(browser, tmp_path):
    """Open some HTML from a file. The test fails if that reports an error or asks for any other file."""
    page, problems, file = browser.new_page(offline=True), [], tmp_path / "page.html"
    page.set_default_timeout(15_000)
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))

    def load(html):
        file.write_text(html, encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield load
    page.close()
    assert problems == []


def steps(page):
    return [int(text.split()[1].replace(",", "")) for text in page.locator(".progress").all_inner_texts()]


def squares(page, state):
    return page.locator(f"[data-state={state}]").evaluate_all("all => all.map(each => each.dataset.square)")


def test_the_board_the_counters_and_the_sentence_follow_the_steps(show):
    page = show((replay := trace(queens(4))).html())
    assert len(squares(page, "open")) == 16
    page.click("#step")
    assert (squares(page, "placed"), squares(page, "open")) == (["a4"], ["c3", "d3", "b2", "d2", "b1", "c1"])
    assert page.inner_text(".sentence") == "Queen on a4 (q[0] = 0) removes 6 squares."
    page.click("#solution")
    assert squares(page, "placed") == ["b4", "d3", "a2", "c1"]
    assert page.locator("dd").all_inner_texts() == ["7", "2", "2", str(replay.runs[0].steps[10].checks), "1"]
    assert page.locator(".tree g.on-path text").all_text_contents() == ["start", "b4", "d3", "a2", "c1"]
    page.click("#back")
    assert (steps(page), squares(page, "forced")) == ([9], ["c1"])
    page.locator("#slider").fill("27")
    assert "search is over" in page.inner_text(".sentence")


def test_the_keyboard(show):
    page = show(trace(queens(4)).html())
    page.click("#step")  # the keys must still work after the mouse
    for key, step in [("ArrowRight", 2), ("PageDown", 3), ("ArrowLeft", 2), ("s", 10), ("End", 27), ("Home", 0)]:
        page.keyboard.press(key)
        assert steps(page) == [step], key
    page.keyboard.press("ArrowRight")
    page.focus(".board")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#tip").startswith("a3 was removed") and steps(page) == [1]


def test_play_keeps_its_speed_pauses_and_stops_at_the_end(show):
    page = show(trace(queens(4)).html())
    page.clock.install(time=0)
    page.clock.pause_at(60)
    page.keyboard.press("Space")
    page.clock.run_for(1100)
    assert steps(page) == [2]
    page.keyboard.press("+")
    page.clock.run_for(1100)
    page.click("#play")
    page.clock.run_for(1100)
    assert steps(page) == [7]
    page.select_option("#speed", "100")
    page.click("#play")
    page.clock.run_for(1000)
    assert (steps(page), page.inner_text("#play")) == ([27], "Play")


def test_clicks_reach_any_node_of_a_tree_too_large_to_draw_whole(show):
    replay = trace(queens(7), solvers=SCAN)
    page, (run,) = show(replay.html()), replay.runs
    route = [max(i for i, step in enumerate(run.steps) if step.kind == "solution")]
    while parent := run.steps[route[-1]].parent:
        route.append(parent)
    for step in reversed(route):
        page.click(f".tree [data-step='{step}'] .mark")
        assert steps(page) == [step]
    assert "completes solution 40" in page.inner_text(".sentence")
    assert page.locator(".tree g[data-step]").count() < 300


def test_pointing_names_the_users_constraint_and_the_queen(show):
    model = queens(5)
    q = model["q"]
    model.add(Predicate(lambda a, b: abs(a - b) != 2, [q[0], q[1]]), name="no knight's move")
    page = show(trace(model).html())
    page.click("#step")
    page.hover("[data-square=c4]")
    tip = page.inner_text("#tip")
    assert tip.startswith('c4 was removed at step 1 by "no knight\'s move"') and tip.endswith("the queen on a5.")
    page.hover("[data-square=e1]")
    assert "AllDifferent(q[i] - i)" in page.inner_text("#tip")
    page.hover("h1")
    expect(page.locator("#tip")).to_be_hidden()


def test_runs_race_or_keep_level(show):
    page = show(trace(queens(4), solvers=[SCAN, "backtrack"]).html())
    left, right = (section.bounding_box() for section in page.locator("section").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    page.locator("#slider").fill("40")
    assert steps(page) == [40, 27]
    page.click("#first")
    page.check("#level")
    page.locator("#slider").fill("3")
    assert steps(page) == [3, 1] and "skips" in page.locator(".sentence").last.inner_text()
    page.click("#solution")
    assert squares(page, "placed") == ["b4", "d3", "a2", "c1"] * 2


def test_runs_in_different_orders_cannot_keep_level(show):
    page = show(trace(queens(6), solvers=["backtrack", "backtrack:order=smallest"]).html())
    expect(page.locator("#level")).to_be_hidden()


@pytest.mark.parametrize(("width", "height"), [(320, 600), (800, 600), (1280, 720), (1920, 1080)])
def test_the_page_fits_its_window(show, width, height):
    page = show(trace(queens(6), solvers=[SCAN, "backtrack"]).html())
    page.set_viewport_size({"width": width, "height": height})
    page.click("#solution")
    full = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
    assert full[0] <= width and (full[1] <= height or width < 1000)
    expect(page.locator("#play")).to_be_in_viewport()


@pytest.mark.parametrize("options", [{"max_steps": 30}, {"time_limit": 0}])
def test_a_cut_trace_says_so(show, options):
    page = show(trace(load_model("peaceable", 3), **options).html())
    page.keyboard.press("End")
    assert "incomplete" in page.inner_text(".summary.cut")


def test_a_replay_that_loads_hidden_draws_its_tree_when_shown(show):
    page = show(f"<meta charset=utf-8><div hidden>{trace(queens(4))._repr_html_()}</div>")
    page.evaluate("document.querySelector('div').hidden = false")
    expect(page.frame_locator("iframe").locator(".tree .current")).to_be_visible()


def test_users_text_stays_text(show):
    text = "</script><!--<b id=x>$title & \"'"
    model = load_model("queens_boolean", 4)
    model.name, model.board = text, Board.of_squares(model["x"], glyphs=[text])
    model.add(model["x"][0, 0] == 0, name=text)
    page = show(trace(model).html())
    page.click("#solution")
    page.hover("[data-square=a4]")
    assert text in page.inner_text("h1") and text in page.inner_text("#tip") and text in page.text_content(".placed")
    assert page.locator("#x").count() == 0


def test_in_a_notebook_the_replay_plays_and_its_still_shows_only_without_the_frame(show):
    page = show("<meta charset=utf-8>" + trace(queens(4))._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator("#step").click()
    expect(frame.locator(".sentence")).to_contain_text("Queen on a4")
    expect(page.locator("img")).to_be_hidden()
    page.evaluate("document.querySelector('iframe').remove()")
    expect(page.locator("img")).to_be_visible()
    assert page.evaluate("document.querySelector('img').naturalWidth") > 0
