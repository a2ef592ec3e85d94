"""ValuePrecedence and LexChain, which put the terms in an order to break a symmetry."""

from collections.abc import Sequence
from itertools import pairwise

from cp_queens.modelling.domain import Domain
from cp_queens.modelling.globals.lex_chain import LexChain
from cp_queens.modelling.globals.value_precedence import ValuePrecedence


def precedence(constraint: ValuePrecedence, terms: Sequence[Domain]) -> None:
    """Remove each listed value up to the first term that can take the value before it."""
    for earlier, later in pairwise(constraint.values):
        for term in terms:
            term.remove(later, ("no term before {} can be in {}", term, {earlier}))
            if earlier in term:
                break


def chain(constraint: LexChain, terms: Sequence[Domain]) -> None:
    """In two rows that follow each other, hold the first pair of terms that may differ to <=."""
    for row, following in pairwise(constraint.rows(terms)):
        for x, y in zip(row, following):
            x.at_most(y.max, why := ("the pairs before {} and {} are equal", x, y))
            y.at_least(x.min, why)
            if x.min < y.max:
                break
