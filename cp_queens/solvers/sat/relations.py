"""Linear comparisons as clauses. Each is written one way only: "if this literal holds, the comparison holds"."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from cp_queens.solvers.sat.cnf import FALSE, TRUE, Cnf
from cp_queens.solvers.sat.integers import EncodingName, Integer
from cp_queens.solvers.sat.sums import Summands, Sums, pair_clauses, sum_clauses

MAX_LISTED = 64
"""Between two integers in the log encoding, `!=` has a clause for each value up to this size, and adders beyond."""


class Relation(NamedTuple):
    """A weighted sum of integers is equal to the bound, or else at most the bound."""

    weights: tuple[tuple[Integer, int], ...]
    is_equation: bool
    bound: int


class Relations:
    def __init__(self, cnf: Cnf, encoding: EncodingName) -> None:
        self.cnf, self.encoding, self.sums = cnf, encoding, Sums(cnf, only_adders=encoding == "log")
        self._literals: dict[Relation, int] = {}
        self._written: set[tuple[Relation, bool]] = set()

    def by_value(self, terms: Sequence[Integer]) -> bool:
        """Whether a constraint on these terms is written with a literal for each value."""
        kinds = {term.kind for term in terms}
        return "log" not in kinds and (self.encoding == "direct" or (self.encoding == "auto" and "direct" in kinds))

    def half_reified(self, relation: Relation, truth: bool) -> int:
        """A literal that implies that the relation has this truth value. The two truth values get opposite literals."""
        if relation not in self._literals:
            self._literals[relation] = self._plain_literal(relation) or self.cnf.new()
        literal = self._literals[relation] if truth else -self._literals[relation]
        if (relation, truth) not in self._written and len(relation.weights) > 1 and abs(literal) != TRUE:
            self._written.add((relation, truth))
            self.require(relation, truth, literal)
        return literal

    def _plain_literal(self, relation: Relation) -> int | None:
        """The literal of a relation that the bounds decide, or that has only one integer."""
        terms, bound = _terms(relation, 1), relation.bound
        least, most = sum(term.low for term in terms), sum(term.high for term in terms)
        low = bound if relation.is_equation else least
        if bound < least or low > most:
            return FALSE
        if low <= least and most <= bound:
            return TRUE
        return terms[0].within(low, bound) if len(terms) == 1 else None

    def fewest_clauses(self, weights: dict[Integer, int], bound: int) -> int:
        """For a relation on two or more variables whose domains have no holes, before any of it is written."""
        least = sum(min(weight * x.low, weight * x.high) for x, weight in weights.items())
        most = sum(max(weight * x.low, weight * x.high) for x, weight in weights.items())
        overlap = min(bound - least, most - bound, *(x.size for x in weights)) - 1
        if overlap <= 0:
            return 0
        if len(weights) > 2:
            return sum_clauses(list(weights), most - least)
        if set(weights.values()) <= {1, -1}:
            return pair_clauses(1, overlap, any(x.kind == "log" for x in weights))
        return 0

    def require(self, relation: Relation, truth: bool, when: int = TRUE) -> None:
        """Where the literal `when` holds, the relation has this truth value."""
        terms, opposites, bound = _terms(relation, 1), _terms(relation, -1), relation.bound
        if not relation.is_equation:
            self._at_most(*((terms, opposites, bound) if truth else (opposites, terms, -bound - 1)), when)
        elif not truth:
            self._unequal(relation, terms, when)
        elif len(terms) == 2 and self.by_value(terms):
            for own, other in (terms, terms[::-1]):
                partner = other.by_value.get
                self.cnf.extend([[-when, -each, partner(bound - v, FALSE)] for v, each in own.by_value.items()])
        else:
            self._at_most(terms, opposites, bound, when)
            self._at_most(opposites, terms, -bound, when)

    def _unequal(self, relation: Relation, terms: Summands, when: int) -> None:
        bound = relation.bound
        if len(terms) == 1:
            self.cnf.extend([[-when, *clause] for clause in terms[0].outside(bound, bound)])
        elif len(terms) == 2 and self.by_value(terms):
            left, right = (term.by_value for term in terms)
            self.cnf.extend([[-when, -each, -right[bound - v]] for v, each in left.items() if bound - v in right])
        elif len(terms) == 2 and any(term.kind != "log" or term.size <= MAX_LISTED for term in terms):
            few, many = sorted(terms, key=lambda term: term.size)
            pairs = ((few.outside(v, v), many.outside(bound - v, bound - v)) for v in few.values)
            self.cnf.extend([[-when, *a[0], *b[0]] for a, b in pairs if a and b])
        else:
            below, up_to = (Relation(relation.weights, False, each) for each in (bound - 1, bound))
            self.cnf.add(-when, self.half_reified(below, True), self.half_reified(up_to, False))

    def _at_most(self, terms: Summands, opposites: Summands, bound: int, when: int) -> None:
        slack, excess = bound - sum(term.low for term in terms), sum(term.high for term in terms) - bound
        steps = [term.high - term.low for term in terms] if all(term.size == 2 for term in terms) else []
        if slack < 0:
            self.cnf.add(-when)
        elif excess <= 0:
            pass
        elif len(terms) == 1:
            self.cnf.extend([[-when, *clause] for clause in terms[0].outside(bound + 1, terms[0].high)])
        elif steps and excess <= min(steps):  # at least one is low
            self.cnf.add(-when, *(-term.within(term.high, term.high) for term in terms))
        elif steps and when == TRUE and max(steps) <= slack < 2 * min(steps):  # at most one is high
            self.cnf.at_most_one_of_any([term.within(term.high, term.high) for term in terms])
        elif len(terms) == 2 and self.encoding == "direct" and self.by_value(terms):
            self._supports(terms[0], terms[1], bound, when)
            self._supports(terms[1], terms[0], bound, when)
        else:
            self.sums.at_most(terms, opposites, bound, when)

    def _supports(self, own: Integer, other: Integer, bound: int, when: int) -> None:
        """Each value needs a value of the other integer that is small enough."""
        self.cnf.reserve(own.size * other.size // 16)  # these clauses are long
        partners = [other.by_value[value] for value in other.values]
        for value, literal in own.by_value.items():
            if value + other.high > bound:
                self.cnf.add(-when, -literal, *partners[: bisect_right(other.values, bound - value)])


def _terms(relation: Relation, sign: int) -> Summands:
    return tuple([integer.times(sign * weight) for integer, weight in relation.weights])
