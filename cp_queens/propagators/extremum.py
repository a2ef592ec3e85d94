"""Min and Max, by bounds (Beldiceanu, 2001)."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure


def propagate_max(result: Domain, terms: Sequence[Domain]) -> None:
    if not all(terms):
        raise Failure
    for term in terms:
        term.at_most(result.max, ("the largest term is at most {}", result.max))
    if len(candidates := [term for term in terms if term.max >= result.min]) == 1:
        candidates[0].at_least(result.min, ("no other term can reach {}", result.min))


def propagate_min(result: Domain, terms: Sequence[Domain]) -> None:
    if not all(terms):
        raise Failure
    for term in terms:
        term.at_least(result.min, ("the smallest term is at least {}", result.min))
    if len(candidates := [term for term in terms if term.min <= result.max]) == 1:
        candidates[0].at_most(result.max, ("no other term can be as low as {}", result.max))
