"""A few holes in a wide domain stay a constraint, because a list of the other values would be long."""

import pytest

from cp_queens import Model, solutions
from cp_queens.flat.model import FlatModel

RULES = {
    "a gap": (lambda x: (x < 4990) | (x > 4995), range(10_000), 1),
    "one value": (lambda x: x != 4991, range(10_000), 1),
    "an end": (lambda x: x != 0, range(1, 10_000), 0),
    "a bound": (lambda x: x >= 4991, range(4991, 10_000), 0),
    "a bound and a gap": (lambda x: ((x > 9) & (x < 4990)) | (x > 4995), range(10, 10_000), 1),
    "many holes": (lambda x: x % 7 == 0, tuple(range(0, 10_000, 7)), 0),
}


@pytest.mark.parametrize("name", RULES)
def test_what_goes_into_the_domain(name):
    rule, domain, constraints = RULES[name]
    model = Model()
    model.add(rule(x := model.int_var("x", range(10_000))))
    flat = FlatModel(model, lambda _: False, lambda: None, simplify=False)
    assert (flat.domains[x], len(flat.constraints)) == (domain, constraints)


@pytest.mark.parametrize("solver", ["cpsat", "sat", "compiled", "lcg"])
@pytest.mark.parametrize("name", RULES)
def test_the_solutions_are_the_same(name, solver):
    model = Model()
    x, y = model.int_var("x", range(10_000)), model.int_var("y", range(20))
    model.add(rule := RULES[name][0](x), x == y + 4980)
    wanted = [(value, value - 4980) for value in range(4980, 5000) if rule.evaluate({x: value})]
    assert sorted(each.flat for each in solutions(model, solver=solver)) == wanted
