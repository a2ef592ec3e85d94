"""A sum inside another constraint, by bounds (Harvey and Schimpf, 2002)."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.intervals import scaled


def propagate(result: Domain, terms: Sequence[Domain]) -> None:
    """Each term must fit in what the others leave."""
    if not all(terms):
        raise Failure
    weights, constant = result.term.weights, result.term.constant
    spans = [scaled((term.min, term.max), weight) for term, weight in zip(terms, weights)]
    least, most = constant + sum(low for low, _ in spans), constant + sum(high for _, high in spans)
    for term, weight, (low, high) in zip(terms, weights, spans):
        if weight:
            first, last = divided(result.min - (most - high), result.max - (least - low), weight)
            term.at_least(first)
            term.at_most(last)


def divided(low: int, high: int, weight: int) -> tuple[int, int]:
    """The interval of the whole numbers x with `low <= weight * x <= high`."""
    low, high = (low, high) if weight > 0 else (high, low)
    return -(-low // weight), high // weight
