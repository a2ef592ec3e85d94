import os
import random
from dataclasses import replace

import pytest

from cp_queens import LimitError, Model, ModelError, pareto, queens
from cp_queens.harness.verify.random_models import random_model
from cp_queens.modelling.oracle import brute_force

MODELS = int(os.environ.get("CP_QUEENS_PARETO_MODELS", 60))
TWO = """
from cp_queens import Model

def build():
    model = Model()
    x, y = model.int_var("<x>", range(5)), model.int_var("y", range(9))
    model.add(x * y >= 4)
    model.minimize(x, y)
    return model
"""


def with_objectives(chance):
    model = replace(random_model(chance), objective=None, wishes=()).build()
    numbers = [x for x in model.variables if not x.labels] or [model.int_var("extra", range(3))]

    def objective():
        total = sum(chance.randint(-3, 3) * x for x in numbers)
        return total + chance.choice([0, 0, numbers[0] * numbers[-1], abs(numbers[0] - 1), 6 // numbers[-1]])

    chance.choice([model.minimize, model.maximize])(*(objective() for _ in range(chance.choice([2, 3]))))
    return model


def front_by_brute_force(model):
    sign, points = model.goals[0].sign, {model.objective_in(each) for each in brute_force(model)}
    return sorted(
        a for a in points if not any(a != b and all(sign * y <= sign * x for x, y in zip(a, b)) for b in points)
    )


@pytest.mark.parametrize("solver", ["auto", "sat", "cpsat", "lcg", "backtrack"])
def test_the_points_are_those_of_brute_force(solver):
    chance, sizes = random.Random(solver), set()
    for _ in range(MODELS if solver == "auto" else MODELS // 4):
        model = with_objectives(chance)
        points = list(pareto(model, solver=solver))
        assert sorted(each.objective for each in points) == front_by_brute_force(model)
        assert all(model.objective_in(each.solution) == each.objective for each in points)
        sizes.add(len(points))
    assert max(sizes) > 3


def test_soft_constraints_are_one_objective():
    model = Model()
    x = model.int_var("x", range(4))
    model.add(x >= 2, name="large", weight=5)
    model.minimize(x, model.penalty)
    assert {each.objective: each.broken for each in pareto(model)} == {(0, 5): {"large": 5}, (2, 0): {}}


def test_what_is_refused():
    model = queens(30)
    with pytest.raises(ModelError, match="two or more objectives"):
        pareto(model)
    model.minimize(model["q"][0], model["q"][1])
    with pytest.raises(LimitError, match="not a complete solver"):
        pareto(model, solver="local")
    with pytest.raises(TimeoutError):
        list(pareto(model, time_limit=0))


def test_the_command(cli, tmp_path):
    (path := tmp_path / "two.py").write_text(TWO)
    assert [each["objective"] for each in cli("pareto", "--model", path, "--json").json["points"]] == [
        [1, 4],
        [2, 2],
        [4, 1],
    ]
    assert cli("pareto", "--model", path).out.endswith("3 points that no solution beats.\n")
    assert "&lt;x&gt;" in cli("pareto", "--model", path, "--format", "svg").out
    assert cli("pareto", "--model", path, "--time-limit", 0).code == 3
