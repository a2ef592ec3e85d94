"""Each encoded integer means what it says, under every assignment to its literals."""

from itertools import product

import pytest
from pysat.solvers import Solver

from cp_queens.solvers.sat.cnf import FALSE, TRUE, Cnf
from cp_queens.solvers.sat.integers import NEW

DOMAINS = [(4,), (0, 1), range(-2, 3), range(1, 11, 3), (-7, -1, 2, 3), (0, 6, 18)]


def assignments(cnf):
    with Solver(name="glucose4", bootstrap_with=[*cnf.clauses, [cnf.new()]]) as solver:
        return [{TRUE, *each} for each in solver.enum_models()]


def value_of(number, true):
    return number.base + sum(amount for amount, literal in number.amounts if literal in true)


@pytest.mark.parametrize(("kind", "domain"), list(product(NEW, DOMAINS)))
@pytest.mark.parametrize(("weight", "offset"), [(1, 0), (-2, 5)])
def test_every_form_agrees_with_the_value(kind, domain, weight, offset):
    cnf = Cnf("pairwise", lambda: None)
    source = NEW[kind](cnf, domain)
    source.restrict()
    integer = source.times(weight, offset)
    ends = sorted({value + step for value in integer.values for step in (-1, 0, 1)})
    stretches = {(low, high): integer.within(low, high) for low, high in product(ends, ends)}
    by_value, ladder, binary = integer.by_value, integer.ladder, integer.binary
    found = assignments(cnf)
    assert sorted(value_of(source.own(), true) for true in found) == list(domain)
    for true in found:
        value = weight * value_of(source.own(), true) + offset
        assert value_of(binary, true) == value
        assert [v for v, literal in by_value.items() if literal in true] == [value]
        assert all((literal in true) == (value >= v) for v, literal in ladder)
        for (low, high), literal in stretches.items():
            assert (literal in true) == (low <= value <= high)
            assert all(true.intersection(clause) for clause in integer.outside(low, high)) != (low <= value <= high)
    assert FALSE not in by_value.values()
