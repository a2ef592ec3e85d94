"""The replay page and the notebook's replay, in headless Chromium."""

import shutil
from contextlib import ExitStack
from functools import cache
from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from cp_queens import Board, Model, Predicate, load_model, queens, solve, trace

SCAN, MARKS, ARC = (f"backtrack:inference={inference}" for inference in ("scan", "marks", "arc"))
LAPTOP, PROJECTOR, PHONE = (1440, 820), (1280, 720), (390, 720)
pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    if not (program := next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def device(browser):
    """A new page is slow to open, so the tests share one with a mouse and one with a touch screen."""
    return cache(lambda touch: browser.new_page(offline=True, has_touch=touch, is_mobile=touch))


@pytest.fixture
def show(device, tmp_path):
    """Open some HTML from a file. The test fails if that reports an error or asks for any other file."""
    problems, file = [], tmp_path / "page.html"
    listeners = {
        "pageerror": lambda error: problems.append(error),
        "console": lambda message: problems.append(message.text),
        "request": lambda request: request.url == file.as_uri() or problems.append(request.url),
    }
    with ExitStack() as stack:

        def load(html, size=PROJECTOR, page=None):
            page = page or device(size == PHONE)
            for event, listener in listeners.items():
                page.on(event, listener)
                stack.callback(page.remove_listener, event, listener)
            page.set_default_timeout(15_000)
            page.set_viewport_size({"width": size[0], "height": size[1]})
            file.write_text(html, encoding="utf-8")
            page.goto(file.as_uri())
            return page

        yield load
    assert problems == []


@cache
def html_of(name, n, *solvers):
    return trace(load_model(name, n), solvers=solvers or "backtrack").html()


def australia():
    model = load_model("australia")
    model.add(model["WA"] == "red", model["Q"] == "green")
    return model


def go_to(page, moment):
    page.locator("#slider").fill(str(moment))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def names(page, selector, key="variable"):
    return page.locator(selector).evaluate_all("(all, key) => all.map(each => each.dataset[key])", key)


def values(page, variable, state="left"):
    return texts(page, f'[data-variable="{variable}"] [data-state={state}]')


def overflow(page):
    """How many pixels are out of sight: to the right of the page, below it, and below the panels."""
    return page.evaluate(
        """() => {
          const [root, main] = [document.documentElement, document.querySelector("main")];
          const below = (each) => each.scrollHeight - each.clientHeight;
          return [root.scrollWidth - root.clientWidth, below(root), below(main)];
        }"""
    )


def steps(page):
    return [int(text.split()[1].replace(",", "")) for text in page.locator(".progress").all_inner_texts()]


def squares(page, state):
    return names(page, f"[data-square][data-state={state}]", "square")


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
    page = show(html_of("queens", 4))
    page.click("#step")  # the keys must still work after the mouse
    for key, step in [("ArrowRight", 2), ("PageDown", 3), ("ArrowLeft", 2), ("s", 10), ("End", 27), ("Home", 0)]:
        page.keyboard.press(key)
        assert steps(page) == [step], key
    page.keyboard.press("ArrowRight")
    page.focus(".board")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    assert page.inner_text("#tip").startswith("a3 was removed") and steps(page) == [1]


def test_play_keeps_its_speed_pauses_and_stops_at_the_end(show, browser):
    page = show(html_of("queens", 4), page=browser.new_page(offline=True))  # its own page, as it changes the clock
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
    replay = trace(queens(6), solvers=SCAN)
    page, (run,) = show(replay.html()), replay.runs
    route = [max(i for i, step in enumerate(run.steps) if step.kind == "solution")]
    while parent := run.steps[route[-1]].parent:
        route.append(parent)
    for step in reversed(route):
        page.click(f".tree [data-step='{step}'] .mark")
        assert steps(page) == [step]
    assert "completes solution 4" in page.inner_text(".sentence")
    assert page.locator(".tree g[data-step]").count() < run.last.nodes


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


def test_runs_keep_level_or_race_and_the_page_names_the_winner(show):
    page = show(html_of("queens", 4, SCAN, "backtrack"))
    left, right = (section.bounding_box() for section in page.locator("section").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    assert page.inner_text("#verdict").startswith("Forward checking wins")
    go_to(page, 3)
    assert steps(page) == [3, 1] and "skips" in texts(page, ".sentence")[1]
    for _ in range(2):
        press(page, "s")
        assert squares(page, "placed")[:4] == squares(page, "placed")[4:]
        for counter in ("nodes", "dead ends", "checks"):
            plain, forward = map(int, texts(page, f"[data-counter='{counter}'] dd"))
            assert forward < plain
    page.uncheck("#level")
    go_to(page, 40)
    assert steps(page) == [40, 27]


@pytest.mark.parametrize("solvers", [("backtrack", SCAN), (SCAN, "backtrack")])
def test_switching_level_twice_keeps_the_place(show, solvers):
    page = show(html_of("queens", 6, *solvers))
    for _ in ("level", "race"):
        go_to(page, 600)
        before = steps(page)
        press(page, "l")
        assert max(steps(page)) == 600 and steps(page) != before
        press(page, "l")
        assert steps(page) == before
        press(page, "l")


def test_space_plays_after_a_speed_is_chosen(show):
    page = show(html_of("queens", 4))
    page.focus("#speed")
    page.select_option("#speed", "0.5")
    press(page, "Space")
    assert page.inner_text("#play") == "Pause"
    press(page, "Space")
    assert page.inner_text("#play") == "Play"


def test_runs_in_different_orders_cannot_keep_level(show):
    page = show(trace(queens(6), solvers=["backtrack", "backtrack:order=smallest"]).html())
    expect(page.locator("#level")).to_be_hidden()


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


def test_in_a_notebook_the_board_and_play_are_in_sight_together(show):
    page = show("<meta charset=utf-8>" + trace(queens(6), solvers=[SCAN, "backtrack"])._repr_html_(), (900, 620))
    for selector in (".board", ".sentence", "#play"):
        expect(page.frame_locator("iframe").locator(selector).first).to_be_in_viewport(ratio=0.99)


def test_users_names_and_labels_stay_text_without_a_board(show):
    text = "</script><b id=x>$data"
    model = Model(text)
    a, b = model.enum_var(text, [text, "<i id=x>"]), model.enum_var("b", [text, "<i id=x>"])
    model.add(a != b, name=text)
    page = show(trace(model, solvers=["backtrack", "sat", "local"]).html())
    for pane in ("reasons", "graph", "learning"):
        page.click(f"[data-pane={pane}]")
    press(page, "ArrowRight")
    assert all(text in texts(page, pane)[0] for pane in (".domains", ".reasons", ".graph", ".tree", ".sentence"))
    assert page.locator("#x").count() == 0


# What the pictures say


def test_at_a_dead_end_no_square_is_open(show):
    page = show(trace(queens(8), max_steps=30).html())
    for step in (23, 4):
        go_to(page, step)
        assert squares(page, "open") == []
        assert "Inference stops here" in page.inner_text(".sentence")
    page.hover("[data-square=f1]")
    assert page.inner_text("#tip") == "f1 was not checked: inference stopped at the conflict."
    assert {"○ tried", "? not checked"} <= set(texts(page, ".legend li:visible"))


def test_forward_checking_leaves_only_blue_for_nt_and_sa(show):
    page = show(trace(australia()).html())
    assert values(page, "NT") == values(page, "SA") == ["blue"]
    assert names(page, ".domains .given") == ["WA", "Q"]
    page.hover("[data-variable=SA]")
    assert "green: removed before any choice by Q != SA, because Q = green." in page.inner_text("#tip")


def test_arc_consistency_shows_each_revision_with_its_queue_and_the_one_that_fails(show):
    page = show(trace(australia(), solvers=ARC).html())
    press(page, *["ArrowRight"] * 3)
    assert names(page, ".link.lit", "link") == ["WA != NT"]
    assert (values(page, "NT", "fresh"), values(page, "SA")) == (["red"], ["red", "green", "blue"])
    assert texts(page, ".queue span")[:3] == ["(NT, WA)", "(SA, WA)", "(WA, NT)"]
    press(page, *["ArrowRight"] * 8)
    assert page.inner_text(".sentence").endswith("SA has no value left, so this revision fails.")
    assert (names(page, ".link.broken", "link"), names(page, ".domains .failing")) == (["Q != SA"], ["SA"])


def test_a_backjump_marks_the_conflict_set_and_not_the_variable_that_it_skips(show):
    model = load_model("australia")
    model.branch([model[name] for name in ("Q", "NSW", "V", "T", "SA", "WA", "NT")])
    replay = trace(model, solvers=f"{SCAN},backjump=true")
    page = show(replay.html())
    go_to(page, [step.jumped for step in replay.runs[0].steps].index(True))
    assert (names(page, ".domains .blamed"), names(page, ".domains .failing")) == (["Q", "NSW", "V"], [])
    assert page.locator(".tree .jump.head").count() == 1


def test_sudoku_is_a_grid_with_boxes_givens_and_candidates(show):
    page = show(html_of("sudoku", None))
    assert len(names(page, ".grid .given")) == 30 and values(page, "x[0, 2]") == ["1", "2", "4"]
    walled = [f"x[{row}, {column}]" for row in range(9) for column in (0, 3, 6)]
    assert names(page, ".grid [data-walls~=left]") == walled
    press(page, "s")
    assert texts(page, ".big") == list(map(str, solve(load_model("sudoku"), solver="backtrack").solution.flat))


def test_send_more_ends_at_its_solution(show):
    page = show(html_of("send_more", None))
    press(page, "s")
    assert "".join(texts(page, ".domains [data-state=chosen]")) == "95671082"


def test_the_job_shop_has_a_schedule_and_a_bound(show):
    page = show(html_of("jobshop", None))
    assert texts(page, ".lane") == ["machine 0", "machine 1", "machine 2"]
    assert texts(page, "[data-counter='lower bound'] dd") == ["8"] and not page.locator("rect.certain").count()
    press(page, "s", "s")
    assert texts(page, "[data-counter=best] dd") == ["11"] and page.locator("rect.certain").count() == 9


def test_sat_shows_the_conflict_the_learnt_clause_and_the_backjump(show):
    page = show(html_of("queens", 6, "sat"))
    assert "not PySAT" in page.inner_text("#about")
    go_to(page, 3)
    assert texts(page, ".cause.decided") == ["e4 @3"] and "Conflict" in page.inner_text(".sentence")
    press(page, "ArrowRight")
    marked = {f"¬{text.split()[0]}".removeprefix("¬¬") for text in texts(page, ".cause.learnt")}
    assert marked == set(page.inner_text(".sentence").removeprefix("Learn clause 1: (").removesuffix(").").split(" ∨ "))
    press(page, "ArrowRight")
    assert page.inner_text(".sentence").startswith("Backjump to level 2") and page.locator(".jump.head").count() == 1
    press(page, "s")
    assert sorted(squares(page, "placed") + squares(page, "forced")) == ["a3", "b6", "c2", "d5", "e1", "f4"]


def test_min_conflicts_writes_the_conflicts_of_each_value_on_the_board(show):
    replay = trace(queens(6), solvers="local")
    page, move = show(replay.html()), replay.runs[0].steps[1]
    press(page, "ArrowRight")
    assert texts(page, ".score") == [str(score) for _, score in move.scores]
    assert page.locator(".attack").count() == len(move.clashes) > 0
    press(page, "End")
    assert len(squares(page, "placed")) == 6 and page.locator(".attack").count() == 0


# Screens


PAGES = [
    *((name, None) for name in ("australia", "sudoku", "send_more", "jobshop")),
    *(("queens", 6, *solvers) for solvers in (["sat"], ["local"], ["sat", "sat:learning=false"])),
    *(("queens", 6, *[SCAN, "backtrack", ARC, MARKS][:runs]) for runs in (2, 3, 4)),
]


@pytest.mark.parametrize("case", PAGES, ids=str)
def test_a_page_fits_a_projector_and_a_laptop(show, case):
    page = show(html_of(*case))
    press(page, "End")
    for width, height in (PROJECTOR, LAPTOP):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert overflow(page) == [0, 0, 0]
        boxes = page.locator(".counters div, .sentence").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
        for a, b in combinations(boxes, 2):
            assert a["right"] + 4 <= b["left"] or b["right"] + 4 <= a["left"] or a["bottom"] <= b["top"] + 1


@pytest.mark.parametrize("case", PAGES[:6], ids=str)
def test_a_phone_shows_the_picture_the_sentence_and_large_buttons(show, case):
    page = show(html_of(*case), PHONE)
    page.tap("#step")
    sentence = page.locator(".sentence").bounding_box()
    assert steps(page) == [1] and overflow(page)[0] == 0
    assert sentence["y"] + 60 < page.locator("nav").bounding_box()["y"]
    assert min(page.locator("button:visible").evaluate_all("all => all.map(each => each.offsetHeight)")) >= 44


def swipe(page, target, distance):
    """Drag a finger down from the middle of the target, and wait until the page has scrolled."""
    box, session = target.bounding_box(), page.context.new_cdp_session(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.evaluate("() => { window.scrolled = new Promise((done) => (onscrollend = () => done())) }")
    for i, kind in enumerate(["touchStart", *["touchMove"] * 4, "touchEnd"]):
        points = [] if kind == "touchEnd" else [{"x": x, "y": y + distance * i / 4}]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert page.evaluate("Promise.race([scrolled.then(() => true), new Promise((done) => setTimeout(done, 15000))])")


@pytest.mark.parametrize(
    ("case", "target"), [(("queens", 6), "[data-square=c3]"), (("sudoku", None), "[data-variable='x[4, 4]']")]
)
def test_a_tap_points_and_a_swipe_only_scrolls(show, case, target):
    page = show(html_of(*case), PHONE)
    page.tap(target)
    expect(page.locator("#tip")).to_be_visible()
    swipe(page, page.locator(target), -120)
    assert page.locator("#tip").is_hidden() and page.evaluate("scrollY") > 0


def test_a_swipe_on_the_tree_stays_at_the_step_and_a_tap_goes_to_the_node(show):
    page = show(html_of("queens", 6), PHONE)
    node = page.locator(".tree [data-step='1'] .mark")
    page.evaluate("scrollTo(0, 10000), new Promise((done) => (onscrollend = () => done()))")
    swipe(page, node, 120)
    assert steps(page) == [0]
    node.tap()
    assert steps(page) == [1]


def test_a_right_click_on_the_tree_stays_at_the_step(show):
    page = show(html_of("queens", 4))
    page.click(".tree [data-step='1'] .mark", button="right")
    assert steps(page) == [0]
