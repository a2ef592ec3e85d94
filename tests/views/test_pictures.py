"""A solution's picture shows what the solution says."""

import re
from xml.etree import ElementTree

import pytest

from cp_queens import Circuit, Model, ModelError, NoOverlap, draw, load_model, solutions, solve


def elements(picture, tag):
    return list(ElementTree.fromstring(picture).iter(f"{{http://www.w3.org/2000/svg}}{tag}"))


def texts(picture, tag="text"):
    return [each.text for each in elements(picture, tag)]


def test_a_gantt_chart_has_the_present_tasks_and_keeps_names_as_text():
    model = Model()
    starts = [model.int_var(name, [start]) for name, start in {"<a>": 0, "b&": 2, "absent": 1, "empty": 1}.items()]
    model.add(NoOverlap(starts, [2, 4, 3, 0], present=[True, True, False, True]), name="<script>")
    picture = draw(solve(model).solution, "svg")
    assert texts(picture, "title") == ["<a>: from 0 to 2", "b&: from 2 to 6"]
    assert {"<script>", "<a>", "b&"} <= set(texts(picture))
    first, second = (float(each.get("width")) for each in elements(picture, "rect")[1:])
    assert second == pytest.approx(2 * first)


def test_each_of_300_tasks_has_its_label():
    model = Model()
    model.add(NoOverlap(model.int_vars("start", (20, 15), range(300)), 1))
    picture = draw(model.solution(range(300)), "svg")
    assert {f"{i},{j}" for i in range(20) for j in range(15)} <= set(texts(picture))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("rcpsp", {"resource 0", "capacity 3", "(highest use 3)"}),
        ("tsp", {"4", "The places are estimated from the distances in the objective."}),
        ("vrp", {"0 (depot)", "5"}),
        ("packing", {"rectangles", "8"}),
        ("sudoku", {"9"}),
    ],
)
def test_each_kind_on_the_command_line_and_in_a_notebook(cli, name, words):
    assert words <= set(texts(cli("solve", "--model", name, "--format", "svg").out))
    assert "<img" in solve(load_model(name))._repr_html_()


def test_a_circuit_that_leaves_out_every_node():
    model = Model()
    model.add(Circuit(model.int_vars("x", 3, range(3)), optional=True))
    assert not elements(draw(model.solution([0, 1, 2]), "svg"), "polyline")


def test_a_model_file_draws_its_own(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from cp_queens import Model\n"
        "def build(): m = Model(); m.int_var('x', [7]); return m\n"
        "def picture(solution): return f'<svg>{solution[\"x\"]}</svg>'\n"
    )
    assert cli("solve", "--model", tmp_path / "mine.py", "--format", "svg").out == "<svg>7</svg>\n"


def test_what_has_no_picture_is_refused(cli):
    with pytest.raises(ModelError, match="NoOverlap"):
        draw(solve(load_model("knapsack")).solution, "svg")
    assert "draws one solution" in cli("solve", "--model", "jobshop", "--format", "svg", "--all").err


def test_a_task_has_the_same_colour_in_each_plan():
    model = Model()
    model.add(NoOverlap(model.int_vars("start", 3, range(3)), 1))
    charts = (draw(each, "svg") for each in solutions(model, solver="backtrack"))
    colours = [frozenset(re.findall(r'fill="([^"]+)"[^>]*><title>(start\[\d])', chart)) for chart in charts]
    assert len(colours) == 6 and len(set(colours)) == 1 and len(colours[0]) == 3
