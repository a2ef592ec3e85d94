"""AllDifferentRows, by comparing each row with the rows that are fixed.

It looks at two rows at a time, and does not count. So it removes nothing from five rows of two booleans.
"""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.all_different_rows import AllDifferentRows


def propagate(constraint: AllDifferentRows, domains: Sequence[Domain]) -> None:
    """Where a row has one open term, remove each value that would make the row equal to a fixed row."""
    fixed: dict[tuple[int, ...], list[Domain]] = {}
    nearly_fixed = []
    for row in map(list, constraint.rows(domains)):
        values = tuple(term.min for term in row)
        open_places = [place for place, term in enumerate(row) if term.min < term.max]
        if len(open_places) == 1:
            nearly_fixed.append((row, values, open_places[0]))
        elif not open_places:
            if values in fixed:
                raise Failure(("the rows ({}) and ({}) are equal", fixed[values], row))
            fixed[values] = row
    for row, values, place in nearly_fixed:
        for taken, other in fixed.items():
            if taken[:place] == values[:place] and taken[place + 1 :] == values[place + 1 :]:
                row[place].remove(taken[place], ("the row ({}) would equal the row ({})", row, other))
