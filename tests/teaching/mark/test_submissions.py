"""A model reaches the judge as data, and means the same there. These run in the test's own process."""

import json
import re
from contextlib import closing
from itertools import product
from pathlib import Path
from random import Random

import pytest

from benchmarks.marking import COLUMNS, MODEL
from cp_queens import AllDifferent, Constraint, InputError, Model, Predicate, Regular, Table, load_model, solutions
from cp_queens.inputs.recipe import Recipe
from cp_queens.modelling.globals import GLOBALS
from cp_queens.runtime.processes import guests
from cp_queens.teaching.mark.answering import Answering
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.forms import FORMS
from cp_queens.teaching.mark.helpers import substitution
from cp_queens.teaching.mark.judge import judge
from cp_queens.teaching.mark.marking import set_exercise
from cp_queens.teaching.mark.messages import Built
from cp_queens.teaching.mark.submission import Submission


def sent(model, change=lambda reply: reply):
    answering = Answering()
    submission = Submission(Path("student.py"), lambda question: change(answering(question)))
    return submission.rebuilt(submission.ask(Built, "described", model))


def example(template, model, random):
    x, b = model["x"], model["b"]
    slots = {
        "N": lambda: f"x[{random.randrange(3)}]",
        "I": lambda: f"x[{random.randrange(3)}]",
        "T": lambda: random.choice(["x[0] + 1", "2", "x[1] // x[2]", "abs(x[0] * x[1]) % 3"]),
        "B": lambda: random.choice(["b", "~b", "(x[0] < x[1]).implies(b ^ (x[2] == 1))"]),
        "K": lambda: str(random.randrange(3)),
    }
    text = re.sub(r"\b[NITBK]\b", lambda slot: f"({slots[slot[0]]()})", template)
    return eval(text, {kind.__name__: kind for kind in GLOBALS} | {"x": x, "b": b})


@pytest.mark.parametrize("kind", GLOBALS, ids=lambda kind: kind.__name__)
def test_each_constraint_keeps_its_text_and_its_meaning(kind):
    assert kind in FORMS or kind is Predicate
    for template, seed in product(kind.examples, range(3)):
        model = Model()
        model.int_vars("x", 3, [range(3), [0, 2], range(-1, 4, 2)]), model.bool_var("b")
        term = example(template, model, Random(seed))
        model.add(term if isinstance(term, Constraint) else term >= 1)
        twin = sent(model)
        (given,), (made,) = model.constraints, twin.constraints
        assert str(made) == str(given) or kind is Regular  # its states may get other numbers
        assert [x.domain for x in twin.variables] == [x.domain for x in model.variables]
        for values in product(*(x.domain for x in model.variables)):
            assert made.evaluate(twin.solution(values)) == given.evaluate(model.solution(values)), given


def test_labels_names_ranks_and_the_board_are_kept():
    model = Model()
    c, n = model.enum_vars("c", 2, ["red", "blue"]), model.int_var("n", [1, 10**30])
    model.add(Table([c[0], n], [("red", ...)]), AllDifferent(c, except_="red"), name="rule")
    model.add(c[1] == "red", weight=3)
    model.maximize(n)
    model.branch(c, "smallest", "descending")
    for given in model, load_model("peaceable", 3), load_model("queens", 4):
        if given.board:
            given.add(~given.board.at("a1"))
        twin = sent(given)
        assert list(map(twin.describe, twin.constraints)) == list(map(given.describe, given.constraints))
        assert (str(twin.cost), str(twin.phases)) == (str(given.cost), str(given.phases))


class Apart(Constraint):
    def __init__(self, x, y):
        self.x, self.y, self.terms = x, y, (x + 1, y)

    def holds(self, values):
        return values[0] < values[1]

    def decompose(self):
        return [self.x + 2 <= self.y]

    def propagate(self, domains):
        domains[0].at_most(domains[1].max - 1)


@pytest.mark.parametrize("solver", ["sat", "backtrack:inference=arc", "auto"])
def test_a_students_own_class_works_over_other_variables_too(solver):
    model = Model()
    model.add(Apart(*model.int_vars("x", 2, range(5))))
    x, y = (twin := sent(model))["x"]
    swapped = twin.keeping([substitution({x: y, y: x})[twin.constraints[0]]])
    right = {(a, b) for a, b in product(range(5), repeat=2) if a + 2 <= b}
    assert {each.flat for each in solutions(twin, solver=solver)} == right
    assert {each.flat[::-1] for each in solutions(swapped, solver=solver)} == right


def test_a_propagator_that_returns_false_is_refused():
    model = Model()
    model.add(type("Fails", (Apart,), {"propagate": lambda self, domains: False})(*model.int_vars("x", 2, range(5))))
    with pytest.raises(InputError, match=r"Fails\.propagate returned False"):
        list(solutions(sent(model), solver="backtrack:inference=arc"))


def test_the_first_answer_stands_and_few_questions_are_asked():
    model, calls, replies = Model(), iter(range(10**6)), []
    model.add(Predicate(lambda *values: next(calls) % 3 == 0, model.int_vars("x", 4, range(10))))
    (rule,) = sent(model, lambda reply: replies.append(reply) or reply).constraints
    rows = list(product(range(10), repeat=4))
    assert [rule.holds(row) for row in rows] == [rule.holds(row) for row in rows]
    assert len(replies) < 100 and next(calls) < 3 * len(rows)


ALL = "lambda *c: all(abs(c[i] - c[j]) not in (0, i - j) for i in rows for j in range(i))"
PICKY = "lambda *c: 1 // (len(set(c)) == n) and (" + ALL + ")(*c)"
ENDLESS = "lambda *c: all(iter(lambda: len(set(c)) < n, False)) and (" + ALL + ")(*c)"


@pytest.mark.parametrize(
    ("rules", "solver", "verdict", "words"),
    [
        (f"Predicate({ALL}, q)", "sat", "correct", ""),
        (f"Predicate({ALL}, q)", "backtrack:inference=arc", "correct", ""),
        (
            f"Predicate({ALL}, q), Predicate(lambda v: v != 1, q[:1])",
            "sat",
            "over-constrained",
            "Predicate(<lambda>, [c",
        ),
        (f"Predicate({PICKY}, q)", "sat", "error", "student.py, line 7: ZeroDivisionError"),
        (f"AllDifferent(q), Predicate({PICKY}, q)", "backtrack:inference=scan", "correct", ""),
        (f"AllDifferent(q), Predicate({ENDLESS}, q)", "backtrack:inference=scan", "correct", ""),
    ],
)
def test_one_predicate_over_all_the_queens(tmp_path, rules, solver, verdict, words):
    (path := tmp_path / "student.py").write_text(
        "from cp_queens import *\n" + MODEL.format(f"{COLUMNS}model += {rules}")
    )
    exercise = set_exercise(Recipe("queens"), [4], {}, None, Asker(solver))
    found, detail = judge(Submission(path, Answering()), exercise, lambda stage: None)
    assert found == verdict and words in detail, detail


@pytest.mark.parametrize(
    "node",
    [
        ["Comparison", [0, 1], ['== 1; include "x"'], None],
        ["Not", [0, 1], [], None],
        ["Table", [0, 1], [[[1, 2, 3]]], None],
        ["Table", [0, 1], [[[1, 0.5]]], None],
        ["Inverse", [0, 99], [1], None],
        ["os.system", [], [], None],
        "correct",
    ],
)
def test_data_that_is_no_model_costs_only_its_row(tmp_path, node):
    (path := tmp_path / "student.py").write_text(MODEL.format(COLUMNS + "model += q[0] != q[1]"))
    answering = Answering()

    def ask(question):
        reply = json.loads(answering(question))
        if question[0] == "build":
            reply["answer"]["nodes"][-1] = node
        return json.dumps(reply).encode()

    assert (
        judge(Submission(path, ask), set_exercise(Recipe("queens"), [4], {}, None, Asker("sat")), print)[0] == "error"
    )


def test_a_long_answer_is_refused(monkeypatch):
    monkeypatch.setattr(guests, "MAX_ANSWER_BYTES", 100)
    monkeypatch.delattr("os.fork", raising=False)  # the tests have threads
    with closing(guests.Guest(bytes)) as guest:
        assert guest.ask(3) == bytes(3)
        with pytest.raises(InputError, match="limit of 100 bytes"):
            guest.ask(1000)
