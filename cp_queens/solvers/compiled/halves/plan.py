"""Splits a count into cubes for the halves engine, and keeps one cube of each orbit of the symmetries.

A cube says which half has each of the outer columns. The kernel tries every way to share out the other, free columns:

    column    0 1 2 3 4 5 6 7 8 9
    half      U L U ? ? ? ? L L U      the upper rows lose the values 1, 7 and 8, and the lower rows 0, 2 and 9
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from cp_queens.solvers.compiled.permutation import Ints, Permutation
from cp_queens.solvers.cubes import Cube, Exclusion

MAX_FREE_COLUMNS = 11
MIN_DECIDED_COLUMNS = 6, 2
"""For an even and an odd size. There must be cubes enough for the workers, and a middle row already makes several."""
MIN_FREE_COLUMNS = 4
"""A cube that is its own image saves nothing by symmetry, so it is split further, down to this many free columns."""


class Reflection(NamedTuple):
    """A symmetry that maps rows to rows."""

    swaps_halves: bool
    reverses_columns: bool


def usable(permutation: Permutation, symmetries: Sequence[Ints]) -> list[Ints]:
    """A symmetry that maps rows to columns does not map halves to halves. It can only serve to fix a middle row."""
    n = len(permutation.allowed)
    return [each for each in symmetries if n % 2 or _keeps_rows(each, n)]


def plan(permutation: Permutation, symmetries: Sequence[Ints]) -> list[Cube]:
    n, base = len(permutation.allowed), permutation.base
    upper_rows, lower_rows = tuple(range(n // 2)), tuple(range(n - n // 2, n))

    @cache
    def without(rows: tuple[int, ...], columns: int) -> Exclusion:
        return rows, tuple(base + column for column in range(n) if columns >> column & 1)

    reflections = [Reflection(bool(each[0] // n), bool(each[0] % n)) for each in symmetries if _keeps_rows(each, n)]
    starts = list(_crosses(permutation, symmetries)) if n % 2 else [(Cube(()), True)]
    cubes = []
    for (start, is_symmetric), domains in zip(starts, permutation.domains([start for start, _ in starts])):
        above, below = (int(np.bitwise_or.reduce(domains[list(rows)])) for rows in (upper_rows, lower_rows))
        for upper, lower, weight in _shares(n, above, below, reflections if is_symmetric else reflections[:1]):
            excluded = (*start.excluded, without(upper_rows, lower), without(lower_rows, upper))
            cubes.append(Cube(start.pins, start.weight * weight, excluded))
    return cubes


def _keeps_rows(symmetry: Ints, n: int) -> bool:
    return bool(symmetry[0] // n == symmetry[n - 1] // n)


def _crosses(permutation: Permutation, symmetries: Sequence[Ints]) -> Iterator[tuple[Cube, bool]]:
    """Cubes that fix the middle row, and whether each still has the symmetries. Only that of the centre has.

    Every symmetry maps the two pieces in the middle row and the middle column to two such pieces. Of each orbit, the
    pair is kept whose piece in the middle row is nearest to the centre, where it attacks most. Pairs that differ only
    in the middle column go into one cube.
    """
    n, middle = len(permutation.allowed), len(permutation.allowed) // 2
    yield Cube(((middle, permutation.base + middle),)), True
    rows_of: dict[tuple[int, int], set[int]] = defaultdict(set)
    maps, others = [each.tolist() for each in symmetries], [i for i in range(n) if i != middle]
    for column in others:
        for row in others:
            images = [(each[middle * n + column], each[row * n + middle]) for each in maps]
            orbit = {(a % n, b // n) if a // n == middle else (b % n, a // n) for a, b in images}
            if (column, row) == min(orbit, key=lambda pair: (abs(pair[0] - middle), pair)):
                rows_of[column, len(orbit)].add(row)
    for (column, weight), rows in rows_of.items():
        elsewhere = tuple(row for row in others if row not in rows), (permutation.base + middle,)
        yield Cube(((middle, permutation.base + column),), weight, (elsewhere,)), False


def _shares(
    n: int, upper_reach: int, lower_reach: int, reflections: Sequence[Reflection]
) -> Iterator[tuple[int, int, int]]:
    """The columns that are given to the upper half and to the lower, as bitsets, and the size of that choice's orbit.

    A half's reach is the columns that its rows may use.
    """
    half, free = n // 2, upper_reach & lower_reach
    if (upper_reach | lower_reach).bit_count() < 2 * half:
        return
    wanted = min(max(free.bit_count() - MIN_DECIDED_COLUMNS[n % 2], MIN_FREE_COLUMNS), MAX_FREE_COLUMNS)

    @cache
    def reverse(columns: int) -> int:
        return int(f"{columns:0{n}b}"[::-1], 2)

    def image(upper: int, lower: int, reflection: Reflection) -> tuple[int, int]:
        upper, lower = (lower, upper) if reflection.swaps_halves else (upper, lower)
        return (reverse(upper), reverse(lower)) if reflection.reverses_columns else (upper, lower)

    stack = [(upper_reach ^ free, lower_reach ^ free, 1, reflections)]
    while stack:
        upper, lower, weight, fixers = stack.pop()
        left = free & ~(upper | lower)
        if max(upper.bit_count(), lower.bit_count()) > half:
            continue
        if left.bit_count() <= (wanted if len(fixers) == 1 else max(wanted - 4, MIN_FREE_COLUMNS)):
            yield upper, lower, weight
            continue
        first, last = left & -left, 1 << left.bit_length() - 1
        for up in (0, first, last, first | last):
            child = upper | up, lower | (first | last) ^ up
            images = [image(*child, each) for each in fixers] if len(fixers) > 1 else [child]
            if child == min(images):
                kept = [each for each, moved in zip(fixers, images) if moved == child]
                stack.append((*child, weight * len(fixers) // len(kept), kept))
