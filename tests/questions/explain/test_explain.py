from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cp_queens import AllDifferent, Board, Model, Predicate, count, explain, generate, load_model, queens
from cp_queens.inputs.where import add_where
from cp_queens.modelling.oracle import brute_force
from cp_queens.views.explanation import picture, sentences

SQUARES = st.tuples(st.integers(0, 4), st.integers(0, 4))
WHERES = ["q[0] < q[1]", "q[1] < q[2]", "q[2] < q[0]", "q % 2 == 0", "q[3] // q[4] == 1", "q[0] > 9", "q[:2] > 1"]
RULES = list(brute_force(queens(5)))


def holding(constraints):
    return [solution for solution in RULES if all(constraint.evaluate(solution) for constraint in constraints)]


@pytest.mark.parametrize("solver", ["auto", "backtrack"])
@settings(max_examples=40)
@given(st.lists(SQUARES, max_size=2), st.lists(SQUARES, max_size=10), st.sets(st.sampled_from(WHERES), max_size=3))
def test_conflicts_are_minimal_and_counts_are_right(solver, placed, blocked, wheres):
    model = queens(5)
    model.add([model.board.at(*square) for square in placed], [~model.board.at(*square) for square in blocked])
    for text in sorted(wheres):
        add_where(model, text, 5)
    explanation, left = explain(model, solver=solver), holding(model.constraints)
    assert (explanation.satisfiable, explanation.count) == (bool(left), len(left))
    assert +Counter(explanation.usage) == Counter(square for each in left for square in enumerate(each["q"]))
    if not left:
        units = [member.constraints for member in explanation.conflict]
        assert not holding(sum(units, ()))
        assert all(holding(sum(units[:i] + units[i + 1 :], ())) for i in range(len(units)))


def test_a_larger_conflict_is_minimal():
    model = generate(12, seed=1, blocked=85).model()
    units = [member.constraints for member in explain(model).conflict]
    assert len(units) > 5
    rules = model.keeping(model.constraints[:3])
    assert count(rules.given(units), solver="backtrack").count == 0
    assert all(count(rules.given(units[:i], units[i + 1 :]), solver="backtrack").count for i in range(len(units)))


@pytest.mark.parametrize("solver", ["auto", "cpsat"])
def test_an_attack_is_put_in_words(cli, solver):
    outcome = cli("explain", 8, "--place", "a1,c2,h8", "--block", "d4", "--solver", solver)
    assert (outcome.code, "queen on a1 and queen on h8 share a diagonal" in outcome.out) == (0, True)
    assert "c2" not in outcome.out


def test_a_clue_does_not_say_which_piece_stands_there():
    model = Model()
    model.board = Board.of_squares(x := model.int_vars("x", (1, 3), range(3)))
    model.add(AllDifferent(x))
    model.rule_count = 1
    model.add(model.board.at(0, column) for column in range(3))
    assert len(explain(model).conflict) == 3


def test_each_where_is_one_unit(cli):
    outcome = cli("explain", 6, "--where", "q[:2] < 2", "--where", "q[5] >= 0", "--json")
    assert outcome.json["conflict"] == ["q[:2] < 2"]


def test_rules_that_conflict_alone():
    model = queens(3)
    model.add(model.board.at("a1"))
    explanation = explain(model)
    assert [member.constraints[0] for member in explanation.conflict] == list(model.constraints[:3])
    assert "own rules" in sentences(explanation)[0]


def test_a_model_without_rules_or_board():
    model = Model()
    x, y = model.int_var("x", range(3)), model.int_var("y", range(3))
    model.add(x < y, Predicate(lambda value: value != 1, [x]))
    assert explain(model).values == {"x": {0: 2}, "y": {1: 1, 2: 1}}
    assert "Forced: x = 0." in sentences(explain(model))
    model.add(y == 0, name="y is nought")
    assert (list(map(str, explain(model).conflict)), picture(explain(model))) == (["x < y", "y is nought"], None)


def test_forced_and_impossible_squares(cli):
    document = cli("explain", 4, "--block", "b4", "--json").json
    assert (document["count"], document["forced"], len(document["impossible"])) == (1, ["a3", "b1", "c4", "d2"], 12)
    assert "4 | 0 1 1 0\n" in cli("explain", 4).out


def test_with_an_objective_the_best_solutions_count():
    assert explain(load_model("domination", 3)).forced == ("b2",)
    assert explain(load_model("domination", 3), optimal=False).forced == ()


def test_a_cut_off_claims_nothing(cli):
    outcome = cli("explain", 20, "--time-limit", 0.2, "--json")
    assert (outcome.code, outcome.json["complete"], outcome.json["forced"], outcome.json["impossible"]) == (
        3,
        False,
        [],
        [],
    )


@pytest.mark.parametrize("options", [(), ("--place", "a1,b2")])
def test_pictures_are_svg(cli, options):
    assert ElementTree.fromstring(cli("explain", 5, *options, "--format", "svg").out).tag.endswith("svg")


def test_users_words_stay_text(cli, tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "from cp_queens import queens\n"
        "def build(n):\n"
        "    model = queens(n)\n"
        "    model.add(model['q'][0] < 0, name='[red]<b>\\x1b[2J')\n"
        "    return model\n"
    )
    assert "[red]<b>\\x1b[2J" in cli("explain", 4, "--model", path).out
    assert "[red]<b>\\x1b[2J" in cli("check", "-", "--model", path, stdin="1 3 0 2").out


def test_without_a_board_the_forced_values_are_named():
    model = Model()
    model.add(model.int_vars("x", 2, range(3))[0] == 1)
    explanation = explain(model)
    assert (explanation.complete, explanation.forced, explanation.impossible) == (
        True,
        ("x[0] = 1",),
        ("x[0] = 0", "x[0] = 2"),
    )
