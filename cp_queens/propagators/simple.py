"""Small propagators, which follow straight from the meaning of their constraints."""

from collections.abc import Sequence
from itertools import pairwise

from cp_queens.modelling.domain import Domain
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse


def equal(constraint: object, terms: Sequence[Domain]) -> None:
    """Keep the values that all the terms have."""
    for a, b in [*pairwise(terms), *pairwise(reversed(terms))]:
        b.keep(a)


def increasing(constraint: Increasing, terms: Sequence[Domain]) -> None:
    """Pass the least values forward, and the greatest values back."""
    for a, b in pairwise(terms):
        b.at_least(a.min + constraint.strict, ("{} comes after {}", b, a))
    for b, a in pairwise(reversed(terms)):
        a.at_most(b.max - constraint.strict, ("{} comes before {}", a, b))


def inverse(constraint: Inverse, terms: Sequence[Domain]) -> None:
    """Keep `a[i] = j` only while `b[j] = i` is possible, and the other way round."""
    a, b = terms[: len(constraint.a)], terms[len(constraint.a) :]
    for side, other in ((a, b), (b, a)):
        for i, term in enumerate(side):
            term.keep([j for j, partner in enumerate(other) if i in partner], ("the other list cannot point back",))
            if len(term) == 1:
                other[term.min].keep([i], ("{} points to {}", term, other[term.min]))


def different_except(constraint: AllDifferent, terms: Sequence[Domain]) -> None:
    """Remove a term's only value from the other terms, unless it is the value that may repeat."""
    for term in terms:
        for other in terms if len(term) == 1 and term.min != constraint.except_ else ():
            if other is not term:
                other.remove(term.min, ("{} uses up {}", term, {term.min}))
