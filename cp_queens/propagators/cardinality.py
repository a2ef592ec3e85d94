"""GlobalCardinality, by counting the terms that have each value and those that still can (Régin, 1996, is stronger)."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.cardinality import GlobalCardinality


def propagate(constraint: GlobalCardinality, domains: Sequence[Domain]) -> None:
    """Remove a value that is taken often enough, and give a value to all who can take it if it needs them all."""
    terms, own_counts = domains[: len(constraint.counted)], iter(domains[len(constraint.counted) :])
    lacking: dict[int, int] = {}
    for value, wanted in constraint.counts:
        count = (
            Domain(wanted, wanted[:: 1 if wanted.step > 0 else -1]) if isinstance(wanted, range) else next(own_counts)
        )
        able = [term for term in terms if value in term]
        undecided = [term for term in able if len(term) > 1]
        taken = len(able) - len(undecided)
        if not count:
            raise Failure
        count.keep(
            range(taken, len(able) + 1), ("from {1} to {2} terms can be in {3}", able, taken, len(able), {value})
        )
        for term in undecided:
            if taken == count.max:
                term.remove(value, ("{1} is taken often enough", term, {value}))
            elif len(able) == count.min:
                term.keep([value], ("{1} needs every term that can take it", term, {value}))
        lacking[value] = count.min
    missing = {value: least - sum(list(t) == [value] for t in terms) for value, least in lacking.items()}
    needed, undecided = {value for value in missing if missing[value] > 0}, [term for term in terms if len(term) > 1]
    if (shortage := sum(missing[value] for value in needed)) > len(undecided):
        raise Failure(("too few terms are left for {1}", undecided, needed))
    for term in undecided if shortage == len(undecided) else ():
        term.keep(needed, ("all the terms that are left are needed for {1}", term, needed))
