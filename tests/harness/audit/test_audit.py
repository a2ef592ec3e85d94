"""`audit` on a student's propagators, and on our own."""

import pytest

from cp_queens import Constraint, InputError, Model, audit
from cp_queens.modelling.globals import GLOBALS


class Apart(Constraint):
    def __init__(self, x, y, gap, slip=0):
        self.terms, self.gap, self.slip = (x, y), gap, slip

    def holds(self, values):
        return values[0] + self.gap <= values[1]

    def propagate(self, domains):
        x, y = domains
        x.at_most(y.max - self.gap - self.slip)
        y.at_least(x.min + self.gap)


class Equal(Constraint):
    def holds(self, values):
        return values[0] == values[1]


class ByBounds(Equal):
    def propagate(self, domains):
        for a, b in (domains, reversed(domains)):
            a.at_least(b.min)
            a.at_most(b.max)


class ByValues(Equal):
    def propagate(self, domains):
        domains[0].keep(domains[1])
        domains[1].keep(domains[0])


def two(size):
    model = Model()
    return model.int_var("x", range(size)), model.int_var("y", range(size))


@pytest.mark.parametrize("size", [4, 1000])
def test_a_propagator_that_is_off_by_one(size):
    result = audit(Apart(*two(size), 2, slip=1))
    (x,), (y,) = result.witness.domains.values()
    assert (result.sound, result.exhaustive, y - x) == (False, size == 4, 2)
    assert f"loses the solution x = {x}, y = {y}" in str(result)


def test_one_that_is_too_careful_is_sound_but_weak():
    assert [(r.sound, r.strength) for r in (audit(Apart(*two(4), 2, slip)) for slip in (0, -1))] == [
        (True, "domain"),
        (True, "weaker"),
    ]


def test_bounds_are_told_from_domain_strength():
    by_values, by_bounds, without = (audit(kind(two(4))) for kind in (ByValues, ByBounds, Equal))
    assert (by_values.strength, by_values.witness) == ("domain", None)
    assert (by_bounds.sound, by_bounds.strength, without.strength) == (True, "bounds", "weaker")
    assert sorted(by_bounds.witness.domains.values(), key=len) == [(0, 2), (0, 1, 2)]


@pytest.mark.parametrize(
    ("parts", "problem"),
    [(lambda x, y: x <= y, "accepts the wrong"), (lambda x, y: [x == y, x > 0], "rejects the solution")],
)
def test_a_wrong_decomposition(parts, problem):
    class Decomposed(ByValues):
        def decompose(self):
            return parts(*self.terms)

    result = audit(Decomposed(two(3)))
    assert not result and problem in result.witness.problem


def test_only_a_constraint_is_audited():
    with pytest.raises(InputError, match="one constraint"):
        audit(two(2)[0] + 1)


@pytest.mark.parametrize(
    ("text", "strength"),
    [
        ("x + y - z == 1", "bounds"),
        ("2 * x - 3 * y + z <= 0", "domain"),
        ("Element([x, 1, y], z) == w", "domain"),
        ("Max(x, y) == z", "bounds"),
        ("Min(x, y) == z", "bounds"),
        ("Table([x, y, z], [(0, 1, 2), (1, 1, 0), (2, 0, 2), (2, 2, 1)])", "domain"),
        ("LexLessEq([x, y], [z, w])", "domain"),
        ("LexLessEq([x, y, 0], [z, 1])", "domain"),
        ("AllDifferent(x, y, z)", "domain"),
        ("AllDifferent(x, y + 1, z, 3 - w)", "domain"),
        ("Regular([x, y, z], [(0, 0, 0), (0, 1, 1), (0, 1, 0), (1, 2, 1), (1, 0, 2)], 0, [1, 2])", "domain"),
        ("AllEqual(x, y, z)", "domain"),
        ("Increasing([x, y, z + 1], strict=True)", "domain"),
        ("Circuit([x + 1, y + y // 2, z, w])", "weaker"),
        ("Inverse([x, y, z], [w, 1 - w, 2])", "domain"),
        ("GlobalCardinality([x, y, z], {0: w, 1: range(1, 2)})", "weaker"),
        ("Cumulative([x, y, z], [2, 2, 1], [1, 1, 2], w + 1)", "weaker"),
        ("NoOverlap([2 * x, y, z], [1, 2, w])", "weaker"),
        ("AllDifferentRows([[x, y], [z, w]])", "domain"),
        ("AllDifferentRows([[x, 0], [y, 0], [z, w]])", "weaker"),
        ("NoOverlap2D([x, y], [0, 0], [2, 1], 1, present=[w == 1, True])", "bounds"),
    ],
)
def test_our_propagators_have_the_strength_that_they_claim(text, strength):
    model = Model()
    names = {name: model.int_var(name, range(2 if name == "w" else 3)) for name in "xyzw"}
    result = audit(eval(text, {**{kind.__name__: kind for kind in GLOBALS}, **names}))
    assert (result.sound, result.strength, result.exhaustive) == (True, strength, True), result
