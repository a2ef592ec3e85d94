"""The pickles in the studies of earlier releases still open.

Those releases wrote `pickles.json`. Its names are the public ones, the classes of their results, and all that a
model or a solver can hold. If one of them moves, give it a row in `cp_queens/inputs/migration.py`.
"""

import base64
import json
import pickle
from importlib import import_module
from pathlib import Path

import pytest

import cp_queens
from cp_queens import count, solve
from cp_queens.inputs.migration import MOVED_MODULES, MOVED_NAMES
from cp_queens.inputs.pickles import unpickled
from cp_queens.inputs.show import Show

STORED = json.loads((Path(__file__).parent / "samples" / "later" / "pickles.json").read_text(encoding="utf-8"))


def reference(module, name):
    """The pickle of a class or a function, which holds only its module and its name."""
    return pickle.GLOBAL + f"{module}\n{name}\n".encode() + pickle.STOP


def stored_model(version):
    return unpickled(base64.b64decode(STORED[f"model in format {version}"]))


def test_every_released_name_is_found():
    lost = []
    for module, name in (each.split(":") for each in STORED["names"]):
        try:
            assert unpickled(reference(module, name)).__name__ == name
        except (ImportError, AttributeError):
            lost.append(f"{module}:{name}")
    assert lost == []


def test_a_name_that_two_modules_have_is_the_public_one():
    assert unpickled(reference("cp_queens.questions.count", "count")) is cp_queens.count
    assert unpickled(reference("cp_queens.questions.trace.propagation", "propagate")) is cp_queens.propagate


def test_every_row_leads_somewhere():
    for old, module in MOVED_NAMES.items():
        assert hasattr(import_module(f"cp_queens.{module}"), old.partition(":")[2]), old
    for module in MOVED_MODULES.values():
        import_module(f"cp_queens.{module}")


def test_the_pickle_inside_a_show_function_follows_the_table_too():
    show = object.__new__(Show)
    vars(show)["_packed"] = reference("cp_queens.puzzles.queens", "queens")
    assert show._function is cp_queens.queens


@pytest.mark.parametrize(("version", "groups"), [(1, ["first", "last"]), (2, ["first", "last", "again", "cheap"])])
def test_a_stored_model_keeps_its_groups_and_its_objective(version, groups):
    model = stored_model(version)
    assert list(model.groups) == groups
    assert model.describe(model.constraints[2]) == "last: x[2] != 0"
    assert [str(goal.expression) for goal in model.goals if goal.maximizing] == ["x[2]"]
    assert count(model, solver="backtrack", optimal=False).count == 2
    assert count(model.without(groups), solver="backtrack", optimal=False).count == 6
    assert solve(model, solver="backtrack").solution["x"] == (0, 1, 2)


def test_the_limit_on_the_penalty_of_a_stored_model_covers_later_soft_constraints():
    model = stored_model(2)
    model.add(model["x"][1] == 1, weight=1)
    assert count(model, solver="backtrack", optimal=False).count == 1
