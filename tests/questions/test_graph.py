import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from cp_queens import LimitError, Model, load_model, queens
from cp_queens.questions.graph import constraint_graph, dot


def drawn(model):
    """The texts in Graphviz's picture of the model."""
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    done = subprocess.run(["dot", "-Tsvg"], input=dot(model).encode(), capture_output=True, check=True, timeout=60)
    assert not done.stderr
    return [each.text for each in ElementTree.fromstring(done.stdout).iterfind(".//{*}text")]


def test_australia_has_an_edge_for_each_border():
    model = load_model("australia")
    assert dot(model).count(" -- ") == 9 and "box" not in dot(model)
    assert {"WA", "T", "WA != NT"} <= set(drawn(model))


def test_a_global_constraint_and_the_objective_are_nodes():
    model = load_model("jobshop")
    assert [len(link.variables) for link in constraint_graph(model)] == [2] * 6 + [3] * 4
    assert (dot(model).count("shape=box"), dot(model).count("shape=hexagon")) == (3, 1)


def test_the_parts_of_a_conjunction_are_separate_links():
    model = Model()
    x = model.int_vars("x", 3, range(3))
    model.add((x[0] < x[1]) & (x[1] < x[2]), name="rising")
    assert [link.name for link in constraint_graph(model)] == ["rising: x[0] < x[1]", "rising: x[1] < x[2]"]


@pytest.mark.parametrize("name", ['a" ]; b [label="c', "\\N \\l é\\", "<b>&lt;</b>", "node"])
def test_names_stay_text(name):
    model = Model(name)
    model.int_var(name, range(2))
    assert drawn(model) == [name, name]


def test_a_huge_model_is_refused():
    with pytest.raises(LimitError, match="100,000 variables"):
        dot(queens(1_000_000))
