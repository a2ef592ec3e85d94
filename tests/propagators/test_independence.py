"""The reference uses no decomposition, so `compare` catches a wrong one."""

import pytest

from cp_queens import (
    AllDifferent,
    AllDifferentRows,
    AllEqual,
    AllOf,
    Circuit,
    Constraint,
    Count,
    Cumulative,
    GlobalCardinality,
    Increasing,
    Inverse,
    LexChain,
    LexLessEq,
    Model,
    NoOverlap,
    NoOverlap2D,
    NValues,
    Regular,
    Routes,
    Table,
    ValuePrecedence,
    compare,
    count,
)
from cp_queens.modelling.expressions import Expression
from cp_queens.modelling.globals import GLOBALS

USES = {
    AllDifferent: lambda x: AllDifferent(x[:3]) | (x[3] == 0),
    AllDifferentRows: lambda x: AllDifferentRows([x[:2], x[2:]]),
    AllEqual: AllEqual,
    Circuit: Circuit,
    Cumulative: lambda x: Cumulative(x, [2, 1, 2, 1], [1, 1, 1, 1], 2),
    GlobalCardinality: lambda x: GlobalCardinality(x[:3], {1: x[3]}),
    Increasing: Increasing,
    Inverse: lambda x: Inverse(x[:2], x[2:]),
    NoOverlap: lambda x: NoOverlap(x[:2], [1, x[3]]),
    NValues: lambda x: NValues(x) == 2,
    Regular: lambda x: Regular(x, [(0, 0, 0), (0, 1, 1), (1, 0, 0)], 0, [0]),
    Count: lambda x: Count(x, 1) == 2,
    LexLessEq: lambda x: LexLessEq(x[:2], x[2:]),
    LexChain: lambda x: LexChain([x[:2], x[2:]]),
    NoOverlap2D: lambda x: NoOverlap2D(x[:2], x[2:], 2, 2),
    Routes: lambda x: Routes([[x[0] == 0, x[1] == 0], [x[2] == 0, 0]], [0, x[3]], 2),
    Table: lambda x: Table(x[:2], [(..., 1)]),
    ValuePrecedence: lambda x: ValuePrecedence(x, [1, 2]),
}


def test_every_decomposition_is_tried():
    assert set(USES) == {kind for kind in GLOBALS if kind.decompose is not Expression.decompose}


@pytest.mark.parametrize("kind", USES, ids=lambda kind: kind.__name__)
def test_a_decomposition_that_is_too_strong_is_caught(kind, monkeypatch):
    model = Model()
    model.add(USES[kind](model.int_vars("x", 4, range(4))))
    truth, right = count(model, solver="sat").count, kind.decompose

    def wrong(node):
        extra = node.scope[0] != 1
        return AllOf([right(node), extra]) if isinstance(node, Constraint) else right(node) * extra

    monkeypatch.setattr(kind, "decompose", wrong)
    report = compare(model)
    assert report.agree is False
    assert [run.count for run in report.runs if run.solver == "backtrack"] == [truth]
