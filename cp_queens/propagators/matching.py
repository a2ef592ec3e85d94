"""AllDifferent by matching (Régin, 1994). On distinct variables it has domain strength.

A matching gives each term a value of its own. If k terms have only k values among them, they are a Hall set: they
use up those values, so no other term can have one.
"""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure


def propagate(constraint: object, terms: Sequence[Domain]) -> None:
    """Remove the values of each Hall set from the terms outside it."""
    scarce = [term for term in terms if len(term) < len(terms)]  # the others always have a value to spare
    owner: dict[int, Domain] = {}
    for term in scarce:
        _match(term, owner)
    hall_sets = {frozenset(values): members for members, values in filter(None, (_hall_set(t, owner) for t in scarce))}
    for values, members in sorted(hall_sets.items(), key=lambda pair: len(pair[0])):
        why = "the Hall set {} uses up {}", [term for term in terms if term in members], set(values)
        for term in terms:
            for value in () if term in members else sorted(values):
                term.remove(value, why)


def _match(start: Domain, owner: dict[int, Domain]) -> None:
    """Find a value for one more term. Along an augmenting path, each term takes the value of the next."""
    wanted_by: dict[int, Domain] = {}
    gives_up: dict[Domain, int | None] = {start: None}
    for term in (queue := [start]):
        for value in term:
            if value in wanted_by:
                continue
            wanted_by[value] = term
            if value in owner:
                gives_up[owner[value]] = value
                queue.append(owner[value])
                continue
            free: int | None = value
            while free is not None:
                owner[free] = wanted_by[free]
                free = gives_up[owner[free]]
            return
    raise Failure(("{} can take only values in {}", queue, set(wanted_by)))


def _hall_set(start: Domain, owner: dict[int, Domain]) -> tuple[list[Domain], set[int]] | None:
    """The smallest Hall set with this term in it: follow each value to its owner, unless some value has none."""
    members, values = [start], set[int]()
    for term in members:
        for value in term:
            if value not in owner:
                return None
            if value not in values and owner[value] is not start:
                members.append(owner[value])
            values.add(value)
    return members, values
