"""Labelled variables are shown, and read, by their labels."""

import enum
import json

import pytest

from cp_queens import Model, ModelError, certify, check, compare, load_model, propagate, solve, translate

MAP = "--model", "australia"
Colour = enum.Enum("Colour", "RED GREEN")


def pair(labels):
    model = Model()
    x = model.enum_vars("x", 2, labels)
    model.add(x[0] != x[1])
    return model


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("solve --all --json", '"WA": "red"'),
        ("explain", "Forced: WA = red, Q = red"),
        ("explain --json", '"WA": {"red": 6}'),
        ("trace", "NT = green"),
        ("trace --json", '"value": "green"'),
        ("translate", "NT in {red, green, blue}"),
        ("translate", "(NT=green)"),
        ("export --to dimacs", "means NT = green"),
    ],
)
def test_commands(cli, command, shown):
    assert shown in cli(*command.split(), *MAP, "--where", "WA == 'red'").out


def test_check_reads_labels(cli):
    text = "WA = red\nNT = \"green\"\nQ = 'red'\nNSW = green; V = red\nSA = blue\nT = red\n"
    assert cli("check", "-", *MAP, stdin=text).code == 0
    assert "breaks WA != NT" in cli("check", "-", *MAP, stdin=text.replace("WA = red", "WA = green")).out
    assert "labels red, green, blue, not 'pink'" in cli("check", "-", *MAP, stdin=text.replace("blue", "pink")).err
    assert cli("check", "-", *MAP, "--all", stdin=cli("solve", *MAP, "--all", "--json").out).code == 0
    model = pair(['say "a"', "é\\"])
    assert check(solve(model).solution, model)


def test_members_of_an_enum_go_by_name(tmp_path):
    model = pair(Colour)
    certify(model, output=tmp_path)
    assert json.loads((tmp_path / "solutions.jsonl").read_text().splitlines()[0]) == {"x": ["RED", "GREEN"]}
    assert certify(model, check=tmp_path).valid and check(solve(model).solution, model)
    domains = propagate(model.given(model["x"][0] == Colour.RED))
    assert domains[model["x"][1]] == domains["x"][1] == (Colour.GREEN,)
    assert "x[1] in {GREEN}" in domains._repr_html_()


def test_models_are_compared_by_label():
    first, second = (model.given(model["x"][0] == "a") for model in (pair(["a", "b"]), pair(["b", "a"])))
    assert compare(first, against=second, solvers="backtrack").agree
    report = compare(pair(["a", "b"]), against=pair(["a", "c"]), solvers="backtrack")
    assert report.disagreements[0].broken == "lies outside the variables' domains"
    (numbers := Model()).int_vars("x", 2, range(2))
    with pytest.raises(ModelError, match="labels in one model and numbers"):
        compare(first, against=numbers)


def test_a_split_names_its_labels(cli):
    assert "WA in {red, green}" in cli("trace", *MAP, "--solver", "backtrack:values=split").out


def test_each_elements_own_domain_is_shown():
    assert "x[0, 0] in {5}" in translate(load_model("sudoku"), solvers="backtrack").rows[0].subject
