"""Other orders for single variables that a submission has named in its own way, such as the regions of a map.

Equal solutions after some reordering prove little: the solution of any wrong zebra puzzle is a reordering of the right
one. So an order must also link the same variables by constraints as the reference does.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from cp_queens.modelling.expressions import Expression, Variable
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.helpers import conjuncts
from cp_queens.teaching.mark.key import ANSWER, Key, with_variables
from cp_queens.teaching.mark.readings import Reading

MAX_ORDERS = 12
MAX_VARIABLES = 40
MAX_LINKS_APART = 2
"""A submission may have this many links more or fewer than the reference: implied ones, or its mistakes."""

Links = set[tuple[int, int]]


def reorderings(key: Key, model: Model, reading: Reading, asker: Asker) -> Iterator[Reading]:
    cells, terms = reading.loose, [reading.terms[cell] for cell in reading.loose]
    if not 1 < len(cells) <= MAX_VARIABLES or len({getattr(cell, "labels", None) for cell in cells}) > 1:
        return
    for order in _orders(key, model, reading, asker):
        moved = {cell: terms[i] for cell, i in zip(cells, order)}
        note = shorten(", ".join(f"{_name(term)} as {cell}" for cell, term in moved.items()), 300)
        yield replace(reading, terms=reading.terms | moved, notes=(note,))


def _orders(key: Key, model: Model, reading: Reading, asker: Asker) -> Iterator[Sequence[int]]:
    """The single variables that were found by name keep their places, and their links help to place the others."""
    loose = set(reading.loose)
    named = [part.cells[0] for part in key.parts if not part.shape and part.cells[0] not in loose]
    cells = [*reading.loose, *named[:MAX_VARIABLES]]
    wanted, given = _links(key.model, cells), _links(model, [reading.terms[cell] for cell in cells])
    if abs(len(wanted) - len(given)) > 2 * MAX_LINKS_APART:
        return
    pairing = Model()
    place = pairing.int_vars("place", len(cells), range(len(cells)))  # cells[i] takes the term of cells[place[i]]
    pairing.add(AllDifferent(place), (place[i] == i for i in range(len(loose), len(cells))))
    for a, b in combinations(range(len(cells)), 2):
        if a >= len(loose):
            break
        if (a, b) in wanted and len(given) >= len(wanted):
            pairing.add(Table([place[a], place[b]], given))
        elif (a, b) not in wanted and len(given) <= len(wanted):
            pairing.add(~Table([place[a], place[b]], given))
    alike = pairing.given(x.isin(places) for x, places in zip(place, _alike(key, model, reading, asker)))
    # Where no order gives the right values, one that gives the right links still makes the best witness.
    has_unlinked_pair = len(wanted) < len(cells) * (len(cells) - 1)
    found = asker.listed(alike, ["place"], MAX_ORDERS) or asker.listed(
        pairing, ["place"], MAX_ORDERS if has_unlinked_pair else 0
    )
    yield from sorted(solution.part("place") for solution in found)


def _name(term: Expression) -> str:
    return f"{term.scope[0]}, ..." if len(term.scope) > 1 else str(term.scope[0])


def _links(model: Model, terms: Sequence[Expression]) -> Links:
    """The pairs of terms that share a constraint, each in both orders."""
    places: dict[Variable, set[int]] = defaultdict(set)
    for i, term in enumerate(terms):
        for x in term.scope:
            places[x].add(i)
    groups = ({i for x in constraint.scope for i in places[x]} for constraint in conjuncts(model.constraints))
    return {(a, b) for group in groups for a in group for b in group if a != b}


def _alike(key: Key, model: Model, reading: Reading, asker: Asker) -> list[list[int]]:
    """For each cell, the places of the terms that take each value in as many solutions as the cell does."""
    if key.is_sample or key.horizons:  # the numbers of solutions are unknown, or may rightly differ
        return [list(range(len(reading.loose)))] * len(reading.loose)
    view, _ = with_variables(model.without_objective(), ANSWER, [reading.terms[cell] for cell in key.cells])
    found = [solution.part(ANSWER) for solution in asker.listed(view, [ANSWER], len(key.costs) + 1)]
    columns = {cell: i for i, cell in enumerate(key.cells)}
    wanted, given = (
        [Counter(answer[columns[cell]] for answer in answers) for cell in reading.loose]
        for answers in (key.costs, found)
    )
    return [[i for i, counts in enumerate(given) if counts == each] for each in wanted]
