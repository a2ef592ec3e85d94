"""What a notebook shows, from a real kernel."""

import re

import pytest
from jupyter_client.manager import start_new_kernel

from tests.manual import ROOT, blocks

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def run_cell(tmp_path_factory):
    """Run a cell, and press the stop button when it prints "press". Gives its status, displays and traceback."""
    kernel, client = start_new_kernel(cwd=tmp_path_factory.mktemp("kernel"))

    def run(source):
        displays, traceback = [], []

        def receive(message):
            content = message["content"]
            if "press" in content.get("text", ""):
                kernel.interrupt_kernel()
            displays.extend(filter(None, [content.get("data")]))
            traceback.extend(content.get("traceback", ()))

        reply = client.execute_interactive(source, output_hook=receive, timeout=120, stop_on_error=False)
        return reply["content"]["status"], displays, traceback

    run("import sys, threading\nfrom cp_queens import *\ndef press(*_): print('press', flush=True)")
    yield run
    client.stop_channels()
    kernel.shutdown_kernel(now=True)


@pytest.mark.parametrize("solver", ["auto", "cpsat", "backtrack"])
def test_the_stop_button_shows_the_best_solution_and_no_traceback(run_cell, solver):
    run_cell("pressed = []\ndef press_once(solution): pressed or press(pressed.append(solution))")
    status, (shown,), traceback = run_cell(
        f"solve(load_model('golomb', 14), solver={solver!r}, on_solution=press_once)\ndisplay('not reached')"
    )
    assert status == "error" and len(traceback) == 1 and traceback[0].startswith("KeyboardInterrupt: the result")
    objective = re.search(r"objective (\d+), not proved best", shown["text/html"])[1]
    _, (kept,), _ = run_cell("isinstance(sys.last_value, KeyboardInterrupt), sys.last_value.result.objective")
    assert kept["text/plain"] == f"(True, {objective})"


def test_the_stop_button_shows_a_count_as_a_lower_bound(run_cell):
    _, (shown,), traceback = run_cell("threading.Timer(2, press).start()\ncount(queens(30), solver='backtrack')")
    assert "At least" in shown["text/html"] and len(traceback) == 1


def test_the_tutorial_shows_a_picture_where_it_says_so(run_cell):
    cells = blocks(ROOT / "docs" / "tutorial.md", "python")
    pictures = [any("<img" in each.get("text/html", "") for each in run_cell(cell)[1]) for cell in cells]
    assert any(pictures) and pictures == ["as a picture" in cell for cell in cells]
