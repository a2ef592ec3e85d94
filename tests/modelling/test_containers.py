"""A container is read as what it is, or refused. The natural ways to write a call all work."""

import copy
import re

import numpy as np
import pandas
import pytest

from cp_queens import (
    AllDifferent,
    AllEqual,
    AllOf,
    AnyOf,
    Board,
    Circuit,
    Count,
    Element,
    Increasing,
    LexLessEq,
    Max,
    Min,
    Model,
    ModelError,
    NValues,
    Predicate,
    Sum,
    Table,
    count,
)


@pytest.fixture
def names():
    model = Model()
    x, y, z = (model.int_var(name, range(3)) for name in "xyz")
    kinds = AllDifferent, AllOf, AnyOf, Board, Count, Element, LexLessEq, Max, Min, Predicate, Sum, Table
    kinds += AllEqual, Circuit, Increasing, NValues
    frame = pandas.DataFrame([[0, 1], [1, 2]])
    return {**{kind.__name__: kind for kind in kinds}, **locals(), "q": model.int_vars("q", 2, [0]), "np": np}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((f"{call}({{0: x, 1: y}})", ".values()") for call in ("AllDifferent", "Sum", "Max", "Board.of_columns")),
        ("Count({0: x}, 1)", ".values()"),
        ("Element({0: 5, 1: 6}, x)", ".values()"),
        ("Sum({0: x}.items())", ".values()"),
        ("Table([x, y], {(0, 1): 5})", ".values()"),
        ("Table([x, y], [{0: 2, 1: 2}])", ".values()"),
        ("q + {0: 5, 1: 6}", ".values()"),
        ("model.add({x == 1: 'first'})", ".values()"),
        ("model.int_var('w', {1: 'a'})", ".values()"),
        ("Element({30, 10, 20}, x)", "no order"),
        ("Table({x, y}, [(0, 1)])", "no order"),
        ("Table([x, y], [{1, 0}])", "no order"),
        ("LexLessEq({x, y}, [0, 1])", "no order"),
        ("Predicate(lambda a, b: a < b, {x, y})", "no order"),
        ("q * {3, 2}", "no order"),
        ("model.int_vars('w', {3, 2}, [0])", "len("),
        *(
            (f"{call}(zip([x, y], q))", "[*a, *b]. To say that no two pairs are equal, write AllDifferentRows")
            for call in (
                "AllDifferent",
                "AllEqual",
                "NValues",
                "Increasing",
                "Min",
                "Max",
                "Circuit",
                "x.isin",
                "q.isin",
            )
        ),
        *((text, "zip(a, b)") for text in ("AllDifferent([(x, 0), (y, 1)])", "AllDifferent((x, y), (z, 1))")),
        ("AllDifferent({(0, 0): x, (0, 1): y})", ".values()"),
        ("Table([x, y], frame)", ".to_numpy()"),
        ("Element(frame, x)", ".to_numpy()"),
        ("model.int_var('w', b'ab')", "range or a collection"),
        ("Sum(bytearray(b'ab'))", "list of terms"),
    ],
)
def test_a_container_that_could_be_misread_is_refused(names, text, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        eval(text, names)


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("(x == 0).implies([y == 0, z == 0])", 19),
        ("(x == 0).implies(q == 1)", 18),
        ("Max(x, 1) == Min(y, z, 1)", 8),
        ("AllDifferent(x, y, z)", 6),
        ("AllDifferent({x, y, z})", 6),
        ("AllDifferent({0: x, 1: y}.values())", 18),
        ("AllDifferent([[x, y], [z, 3]])", 6),
        ("AllDifferent((x, y), z)", 6),
        ("AllDifferent([3 * p + r for p, r in zip([x, y], [z, 0])])", 24),
        ("Sum(zip([x], [y])) == 4", 3),
        ("Sum(x, y, z) == 6", 1),
        ("AnyOf(x == 0, AllOf(y == 0, z == 0))", 11),
        ("Table([x, y], {(0, 1), (1, 2)})", 6),
        ("Table([x, y], frame.to_numpy())", 6),
        ("Sum([x, np.array(1)]) == 1", 9),
    ],
)
def test_natural_spellings(names, text, answer):
    names["model"].add(eval(text, names))
    assert count(names["model"]).count == answer


@pytest.mark.parametrize(
    "text", ["Max()", "q.length", "q.__setitem__(0, 1)", "(x == 1)[0]", "(x == 1) >> (y == 1)", "range(q)", "2**q"]
)
def test_no_message_names_an_inner_class(names, text):
    with pytest.raises((ModelError, AttributeError)) as caught:
        eval(text, names)
    assert not re.search("Views|Extremum|Comparison|Connective|__init__", str(caught.value))


def test_a_shallow_copy_is_independent(names):
    copy.copy(names["model"]).add(names["x"] == 0)
    assert count(names["model"]).count == 27
