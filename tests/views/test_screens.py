"""The replay on each kind of screen, with touch, in Chromium and in Firefox."""

import shutil
import socket
import subprocess
from functools import cache
from html import escape
from itertools import combinations, pairwise

import pytest
from marionette_driver.marionette import Marionette
from playwright.sync_api import sync_playwright

from cp_queens import load_model, trace

ARC = "backtrack:inference=arc"
SCREENS = {"desktop": (1440, 820), "projector": (1280, 720), "upright": (390, 720), "sideways": (844, 390)}
pytestmark = [pytest.mark.slow, pytest.mark.parametrize("screen", SCREENS)]


class Chromium:
    def __init__(self, page):
        self.page = page

    def load(self, file, size):
        self.page.set_viewport_size({"width": size[0], "height": size[1]})
        self.page.goto(file.as_uri())
        self.frame = self.page

    def enter_frame(self):
        self.frame = self.page.query_selector("iframe").content_frame()
        self.frame.wait_for_selector("section")

    def run(self, script):
        return self.frame.evaluate(f"() => {{ {script} }}")

    def touch(self, x, y):
        self.page.touchscreen.tap(x, y)


class Firefox:
    """Its window cannot be as narrow as a phone, so the page is in a frame of the screen's size."""

    def __init__(self, client):
        self.client = client

    def load(self, file, size):
        style = f"position:fixed;left:0;top:0;border:0;width:{size[0]}px;height:{size[1]}px"
        frame = f'<meta charset=utf-8><iframe style="{style}" srcdoc="{escape(file.read_text("utf-8"))}"></iframe>'
        file.write_text(frame, "utf-8")
        self.client.navigate(file.as_uri())
        self.enter_frame()

    def enter_frame(self):
        self.client.switch_to_frame(0)

    def run(self, script):
        return self.client.execute_script(script, sandbox=None)

    def touch(self, x, y):
        finger = self.client.actions.sequence("pointer", "finger", {"pointerType": "touch"})
        finger.pointer_move(int(x), int(y)).pointer_down().pointer_up().perform()


def chromium(program, profile):
    with sync_playwright() as playwright:
        yield Chromium(
            playwright.chromium.launch(executable_path=program).new_page(
                offline=True, has_touch=True, color_scheme="null"
            )
        )


def firefox(program, profile):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (profile / "user.js").write_text(
        f'user_pref("marionette.port", {port}); user_pref("network.manage-offline-status", false);'
    )
    command = [program, "--headless", "--offline", "--marionette", "--profile", profile, "--window-size", "1500,1000"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            (client := Marionette("127.0.0.1", port=port)).start_session(timeout=120)
            client.set_window_rect(width=1500, height=1000)
            yield Firefox(client)
            client.delete_session()
        finally:
            process.terminate()


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request, tmp_path_factory):
    name = request.param.__name__
    if not (program := shutil.which(name) or shutil.which(f"{name}-esr")):
        pytest.skip(f"{name} is not installed")
    yield from request.param(program, tmp_path_factory.mktemp("profile"))


class Page:
    def __init__(self, browser, size):
        self.browser, self.size = browser, size

    def each(self, selector, value):
        return self.browser.run(f'return [...document.querySelectorAll("{selector}")].map((each) => {value})')

    def texts(self, selector):
        return self.each(selector, "each.textContent")

    def boxes(self, selector):
        return [box for box in self.each(selector, "each.getBoundingClientRect().toJSON()") if box["width"]]

    def click(self, selector, times=1):
        for _ in range(times):
            self.each(selector, "each.click()")

    def go_to(self, step):
        self.each("#slider", f"(each.value = {step}, each.dispatchEvent(new Event('input')))")

    def tap(self, selector):
        self.each(selector, "each.scrollIntoView({block: 'center'})")
        (box,) = self.boxes(selector)
        self.browser.touch(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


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


def test_no_edge_passes_behind_a_literal_and_the_graph_fits_or_zooms(show):
    page = show((run := replay("queens", 8, "sat")).html())
    page.go_to(max(range(len(steps := run.runs[0].steps)), key=lambda number: len(steps[number].causes)))
    fits = "each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight"
    assert page.each(".learning", fits) == [True]
    page.click(".learning button")
    boxes, (canvas,) = page.boxes(".cause rect"), page.boxes(".learning svg")
    scale = canvas["width"] / page.each(".learning svg", "each.viewBox.baseVal.width")[0]
    assert min(box["height"] for box in boxes) >= 16 and not any(overlap(a, b) for a, b in combinations(boxes, 2))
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
    antecedents = max(steps, key=lambda step: len(step.causes)).causes[-1].antecedents
    assert len(page.each(".learning path.chosen", "1")) == len(antecedents) > 0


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
