"""On a phone, upright or sideways, no page has anything cut off: the replays, the bench report and the manual."""

import json
from functools import cache
from pathlib import Path

import pytest

from cp_queens import load_model, trace
from cp_queens.harness.bench.journal import read_records
from cp_queens.harness.bench.schedule import Benchmark
from cp_queens.views.bench.report import write_report
from tests.browsers import Page

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
CUT_OFF = Path(__file__).with_name("cut_off.js").read_text("utf-8")
SMALL_PHONE = [(360, 640), (640, 360)]
PHONES = [(390, 844), (844, 390), *SMALL_PHONE]
ARC, SCAN = "backtrack:inference=arc", "backtrack:inference=scan"
SIX_JOBS = {
    "machines": [[(job + task) % 6 for task in range(6)] for job in range(6)],
    "durations": [[1 + job * task % 7 for task in range(6)] for job in range(6)],
}
REPLAYS = {
    "sudoku": ("sudoku", {}, [ARC]),
    "job shop": ("jobshop", {}, ["backtrack"]),
    "map": ("australia", {}, [f"{SCAN},backjump=true"]),
    "clause learning": ("queens", {"n": 8}, ["sat"]),
    "min-conflicts": ("queens", {"n": 8}, ["local"]),
    "two runs": ("queens", {"n": 5}, [SCAN, ARC]),
}
"""The pictures of these fit the first screen."""
LARGE_REPLAYS = {
    "many variables": ("zebra", {}, [ARC]),
    "many tasks": ("jobshop", SIX_JOBS, ["backtrack"]),
    "words in a grid": ("roster", {}, ["backtrack"]),
    "each algorithm": ("rcpsp", {}, ["backtrack", "local", "sat:learning=false"]),
}


def cut_off(browser, **selectors):
    return browser.run(f"{CUT_OFF}; return cutOff({json.dumps(selectors)})")


def at_each_size(browser, file, sizes):
    """The page is loaded once, and then gets each size, as when a phone is turned."""
    browser.load(file, sizes[0])
    for size in sizes:
        browser.resize(size)
        yield Page(browser, size)


@cache
def replay_of(kind):
    name, keywords, solvers = (REPLAYS | LARGE_REPLAYS)[kind]
    return trace(load_model(name, **keywords), solvers=solvers, max_steps=30).html()


@pytest.mark.parametrize("kind", REPLAYS | LARGE_REPLAYS)
def test_a_replay(browser, kind, tmp_path):
    (file := tmp_path / "replay.html").write_text(replay_of(kind), "utf-8")
    rules = {"scrollers": ".reasons > *, .learning > div", "frames": "section, .picture > *, .panes > *, .counters"}
    for page in at_each_size(browser, file, SMALL_PHONE):
        page.settle()
        assert cut_off(browser, **rules) == [], page.size
        if kind in REPLAYS:
            (controls,) = page.boxes("nav")
            assert all(box["bottom"] <= controls["y"] for box in page.boxes("section:first-child .picture > *"))
    page.click("#panes [aria-pressed=false]")
    for size, step in zip(PHONES, (4, 12, 20, 30)):
        browser.resize(size)
        page.go_to(step)
        page.settle()
        assert cut_off(browser, **rules) == [], (size, step)


def test_the_bench_report(browser, report):
    for page in at_each_size(browser, report, PHONES):
        assert cut_off(browser, scrollers=".wide") == [], page.size
    assert "alldifferent=" in page.each(".overview th", "each.innerText")[1].split()


def test_the_manual(browser, site):
    # The theme keeps its menus beside the window until they are opened.
    hidden = ".sidebar-drawer, .toc-drawer, .visually-hidden, .skip-to-content"
    files = sorted(site.glob("*.html"))
    assert len(files) > 20
    problems = [
        (file.name, page.size, each)
        for file in files
        for page in at_each_size(browser, file, [(360, 640), (844, 390)])  # the theme has a layout for each
        for each in cut_off(browser, scrollers=".table-wrapper, pre", ignored=hidden)
    ]
    assert problems == []


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    stored = read_records(ROOT / "tests/release/samples/results-v1.jsonl")
    solvers = ["backtrack:alldifferent=matching,inference=arc", "sat:amo=sequential", "cpsat"]
    records = [record | {"solver": solver} for record in stored for solver in solvers]
    write_report(Benchmark(records), folder := tmp_path_factory.mktemp("report"))
    return folder / "report.html"
