"""Expressions that share their parts, or that are very deep. A walk that treats them as trees never ends."""

import functools
import pickle

import pytest

from cp_queens import Element, LexLessEq, LimitError, Model, count, export, solutions, solve, translate
from cp_queens.flat.model import FlatModel

COMPLETE = ["cpsat", "sat", "backtrack", "compiled"]


def shared(times):
    model = Model()
    e, y = model.int_var("x", range(-3, 4)), model.int_var("y", range(-3, 4))
    for _ in range(times):
        e = Element([e, y], e % 2)
    model.add(e == 1)
    return model


def automaton(steps):
    """The binary number that the bits spell leaves 2 when it is divided by 3."""
    model, state = Model(), 0
    for bit in model.int_vars("bit", steps, range(2)):
        state = Element([0, 1, 2, 0, 1, 2], 2 * state + bit)
    model.add(state == 2)
    return model


@pytest.mark.parametrize("solver", COMPLETE)
def test_a_shared_part_is_worked_out_once(solver):
    assert sorted(each.flat for each in solutions(shared(40), solver=solver)) == [(-3, 1), (-1, 1), (1, 1), (3, 1)]


@pytest.mark.parametrize("solver", COMPLETE)
def test_a_long_automaton(solver):
    bits = solve(automaton(600), solver=solver).solution["bit"]
    assert int("".join(map(str, bits)), 2) % 3 == 2


@pytest.mark.parametrize("solver", COMPLETE)
@pytest.mark.parametrize("wrap", [lambda c, y: ~c, lambda c, y: ~(~c | (y == 5)), lambda c, y: abs(c + 0) == 1])
def test_more_levels_than_python_can_recurse(solver, wrap):
    model = Model()
    x, y = model.int_var("x", range(3)), model.int_var("y", range(3))
    deep = x < y
    for _ in range(1200):
        deep = wrap(deep, y)
    model.add(deep)
    assert sorted(each.flat for each in solutions(model, solver=solver)) == [(0, 1), (0, 2), (1, 2)]


def test_a_deep_model_is_printed_exported_pickled_and_checkpointed(tmp_path):
    model = shared(400)
    assert str(model.constraints[0]).startswith("Element([Element([..., y], ...), y], ")
    assert len(export(model, to="minizinc")) < 1_000_000
    assert "..." in translate(model).rows[-1].subject
    assert count(pickle.loads(pickle.dumps(model)), solver="sat").count == 4
    assert count(shared(40), solver="sat", checkpoint=tmp_path / "count.db").count == 4


def test_a_sum_or_a_conjunction_that_doubles_stays_small():
    model = Model()
    x, y = model.int_var("x", range(3)), model.int_var("y", range(3))
    total = functools.reduce(lambda e, _: e + e, range(40), x - y)
    both = functools.reduce(lambda c, _: c & c, range(40), x > 0)
    model.add(total == 2**40, both)
    assert sorted(each.flat for each in solutions(model, solver="sat")) == [(1, 0), (2, 1)]


def test_a_product_that_is_squared_again_and_again_is_refused():
    model = Model()
    model.add(functools.reduce(lambda e, _: e * e, range(40), model.int_vars("x", 2, range(3)).sum()) == 1)
    with pytest.raises(LimitError, match="binary digits"):
        count(model, solver="sat")


@pytest.mark.parametrize("simplify", [False, True])
@pytest.mark.parametrize("build", ["lex", "undefined"])
def test_the_flat_model_grows_in_proportion(build, simplify):
    def size(length):
        model = Model()
        a, b = model.bool_vars("a", length), model.bool_vars("b", length)
        chain = functools.reduce(lambda e, x: Element([1, 0], e + x), a, 0)
        model.add(LexLessEq(a, b) if build == "lex" else (chain == 1) | b[0])
        posted = FlatModel(model, lambda constraint: False, lambda: None, simplify=simplify).constraints
        return sum(len(node.operands) for each in posted for node in (*each.definitions, each.constraint))

    assert size(1000) < 10.5 * size(100)
