"""The fewest clauses that each piece of a model needs, whichever way the encoding goes on to write it."""

import math
from collections.abc import Sequence

from cp_queens.flat.sizes import Sizes
from cp_queens.modelling.errors import LimitError
from cp_queens.solvers.sat import cnf
from cp_queens.solvers.sat.integers import EncodingName
from cp_queens.solvers.sat.terms import MAX_PAIRS

FULL_ADDER = 14
"""The clauses that add three bits, and so leave one bit fewer."""


def may_be_log(encoding: EncodingName, length: int) -> bool:
    return encoding == "log" or (encoding == "auto" and length > cnf.PAIRWISE_UP_TO)


def _bits(length: int) -> int:
    return (length - 1).bit_length()


class ClauseSizes(Sizes):
    gate = 3
    translates_unused_terms = True

    def __init__(self, encoding: EncodingName) -> None:
        self.encoding, self.limit = encoding, cnf.MAX_CLAUSES

    def refusal(self) -> LimitError:
        return cnf.too_many_clauses()

    def comparisons(self, count: int, overlap: int, longest: int) -> int:
        """In unary each has a clause for each value. In binary they share one adder."""
        unary = count * (overlap - 1)
        if not may_be_log(self.encoding, longest):
            return unary
        return min(unary, FULL_ADDER * max(_bits(overlap) - 1, 0))

    def addition(self, lengths: Sequence[int], span: int) -> int:
        totalizer = sum(length - 2 for length in sorted(lengths)[:-1])
        return min(totalizer, FULL_ADDER * max(sum(map(_bits, lengths)) - span.bit_length() - 2, 0))

    def product(self, lengths: Sequence[int]) -> int:
        pairs, (left, right) = math.prod(lengths), map(_bits, lengths)
        if pairs <= MAX_PAIRS and not may_be_log(self.encoding, max(lengths)):
            return pairs
        return min(pairs, self.gate * left * right + FULL_ADDER * max(left * right - left - right - 1, 0))

    def row(self, columns: int) -> int:
        return columns + 1 if columns > 1 else 0
