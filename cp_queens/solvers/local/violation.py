"""Degrees of violation: how far a constraint is from holding, and which of its terms are to blame.

Only the plain meaning says whether a constraint holds. So a poor degree can slow the search, but cannot make it wrong.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, compress, pairwise
from operator import ne
from typing import Any

from cp_queens.modelling.expressions import AllOf, AnyOf, Comparison, Expression, Not, kind_of
from cp_queens.modelling.functions import Element
from cp_queens.modelling.globals.all_different import AllDifferent
from cp_queens.modelling.globals.all_different_rows import AllDifferentRows
from cp_queens.modelling.globals.all_equal import AllEqual
from cp_queens.modelling.globals.cardinality import GlobalCardinality
from cp_queens.modelling.globals.circuit import Circuit
from cp_queens.modelling.globals.cumulative import Cumulative
from cp_queens.modelling.globals.increasing import Increasing
from cp_queens.modelling.globals.inverse import Inverse
from cp_queens.modelling.globals.lex import LexLessEq
from cp_queens.modelling.globals.no_overlap import NoOverlap
from cp_queens.modelling.globals.regular import Regular
from cp_queens.modelling.globals.table import Table
from cp_queens.modelling.globals.tasks import Tasks


def distance(constraint: Any, holds: bool, values: Sequence[Any], distances: Iterable[int]) -> int:
    """How far a false constraint is from true, or a true one from false. It is at least 1.

    `values` and `distances` are those of its terms.
    """
    kind = kind_of(constraint)
    if None in values:
        return 1
    if kind is Comparison:
        gap: int = abs(values[0] - values[1])
        if constraint.symbol in ("==", "!="):
            return gap or 1
        must_pass_equality = holds == (constraint.symbol in ("<=", ">="))  # a true `<=`, or a false `<`
        return gap + 1 if must_pass_equality else gap
    if kind is Not or (kind is AllOf and holds) or (kind is AnyOf and not holds):
        return min(distances, default=1)  # it is enough that one term changes
    if kind is AllOf or kind is AnyOf:
        return sum(each for each, value in zip(distances, values) if value == holds)
    return 1 if holds or kind not in DEGREES else max(DEGREES[kind](constraint, values), 1)


def blamed(node: Expression, value: int | None, values: Sequence[int | None]) -> Iterable[int]:
    """The places of the terms that are worth changing, if the node is to get another value."""
    kind, places = kind_of(node), range(len(values))
    if kind is AllOf or kind is AnyOf:
        return [i for i in places if values[i] == value]
    if kind is Element:
        return [i for i in places if i in (values[-1], places[-1])]
    if kind is AllDifferent and not value:
        taken = Counter(values)
        return [i for i in places if taken[values[i]] > 1 or values[i] is None]
    if isinstance(node, AllDifferentRows) and kind is AllDifferentRows and not value:
        rows = node.rows(values)
        uses = Counter(rows)
        return [i for row, its in zip(rows, node.rows(places)) if uses[row] > 1 or None in row for i in its]
    return places


def _repeats(constraint: AllDifferent, values: Sequence[int]) -> int:
    others = values if constraint.except_ is None else [value for value in values if value != constraint.except_]
    return len(others) - len(set(others))


def _repeated_rows(constraint: AllDifferentRows, values: Sequence[int]) -> int:
    rows = constraint.rows(values)
    return len(rows) - len(set(rows))


def _odd_ones(constraint: AllEqual, values: Sequence[int]) -> int:
    return len(values) - max(Counter(values).values())


def _miscounts(constraint: GlobalCardinality, values: Sequence[int]) -> int:
    length = len(constraint.counted)
    taken, exact = Counter(values[:length]), iter(values[length:])
    allowed = ((value, count if isinstance(count, range) else [next(exact)]) for value, count in constraint.counts)
    return sum(max(counts[0] - taken[value], taken[value] - counts[-1], 0) for value, counts in allowed if counts)


def _pieces(constraint: Circuit, successors: Sequence[int]) -> int:
    """The nodes that are no node's successor, and the cycles."""
    walk_of, cycles = dict[int, int](), 0
    for start in range(len(successors)):
        node = start
        while node not in walk_of and 0 <= node < len(successors):
            walk_of[node], node = start, successors[node]
        cycles += walk_of.get(node) == start
    return len(walk_of.keys() - successors) + cycles


def _overload(starts: Sequence[int], durations: Sequence[int], demands: Sequence[int], capacity: int) -> int:
    """The demand above the capacity, added up over time; and the amounts that are negative."""
    ends = [(start + lasts, -demand) for start, lasts, demand in zip(starts, durations, demands)]
    events = sorted([*zip(starts, demands), *ends])
    periods = zip(pairwise(time for time, _ in events), accumulate(change for _, change in events))
    excess = sum((end - start) * (load - capacity) for (start, end), load in periods if load > capacity)
    return excess - sum(amount for amount in (*durations, *demands, capacity) if amount < 0)


def _overlap(constraint: NoOverlap, values: Sequence[int]) -> int:
    starts, durations = _of_present_tasks(constraint, values, 2)
    return _overload(starts, durations, [1] * len(starts), 1)


def _overuse(constraint: Cumulative, values: Sequence[int]) -> int:
    starts, durations, demands = _of_present_tasks(constraint, values, 3)
    return _overload(starts, durations, demands, values[-1])


def _of_present_tasks(constraint: Tasks, values: Sequence[int], lists: int) -> list[list[int]]:
    return [[*compress(constraint.column(values, place), constraint.flags(values, 1))] for place in range(lists)]


def _descents(constraint: Increasing, values: Sequence[int]) -> int:
    return sum(max(a - b + constraint.strict, 0) for a, b in pairwise(values))


def _unanswered(constraint: Inverse, values: Sequence[int]) -> int:
    a, b = values[: len(constraint.a)], values[len(constraint.a) :]
    return len(set(enumerate(a)) ^ {(i, j) for j, i in enumerate(b)})


def _first_difference(constraint: LexLessEq, values: Sequence[int]) -> int:
    return next((a - b for a, b in zip(values[: len(constraint.a)], values[len(constraint.a) :]) if a != b), 1)


def _changes_to_a_row(constraint: Table, values: Sequence[int]) -> int:
    return min((sum(map(ne, row, values)) for row in constraint.rows), default=1)


def _changes_to_a_word(constraint: Regular, values: Sequence[int]) -> int:
    """`changes[state]` is the least number of values that must change for the automaton to be in that state."""
    changes = {0: 0}
    for read in values:
        ways = [
            (changes[state] + (0 if value == read else 1), to)
            for state, value, to in constraint.arcs
            if state in changes
        ]
        changes = {to: count for count, to in sorted(ways, reverse=True)}
    return min((changes[state] for state in constraint.final if state in changes), default=1)


DEGREES: dict[type | None, Callable[[Any, Sequence[int]], int]] = {
    AllDifferent: _repeats,
    AllDifferentRows: _repeated_rows,
    AllEqual: _odd_ones,
    Circuit: _pieces,
    Cumulative: _overuse,
    GlobalCardinality: _miscounts,
    Increasing: _descents,
    Inverse: _unanswered,
    LexLessEq: _first_difference,
    NoOverlap: _overlap,
    Regular: _changes_to_a_word,
    Table: _changes_to_a_row,
}
"""The degree of a global constraint that does not hold. Any other constraint has the degree 1."""
