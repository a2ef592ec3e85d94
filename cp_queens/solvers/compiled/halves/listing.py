"""Lists placements as words. One step makes them all: join each word of one list with each of another that it misses.

A quarter is the outer or the inner rows of a half. Its table lists its placements for each set of columns, and grows
row by row. The halves on a set of columns come from every way to divide those columns between the two quarters:

    columns of the half    outer quarter    inner quarter
    {0, 2, 5, 6}           {0, 2}           {5, 6}
                           {0, 5}           {2, 6}
                           ...

All tables share the array `words`. `spans[columns]` says where the list for a set of columns starts and ends.
A function returns the new end of what it writes to, or FULL if there may be too little room.
"""

from typing import Any

import numpy as np

from cp_queens.solvers.compiled.halves.layout import ABSENT
from cp_queens.solvers.compiled.lanes import is_zero, load, lowest, pack, popcount, splat
from cp_queens.solvers.jit import inlined, kernel

FULL = -1
MARGIN = 512
"""Every buffer ends with this many spare words, for stray lanes and for the padding of a block."""
START, END = 0, 1
DONE = -1


@inlined
def filled(subset: int, size: int, whole: int) -> int:
    """The subset, with the lowest members of `whole` added until it has this size."""
    for _ in range(size - popcount(subset)):
        subset |= whole & -whole
        whole &= whole - 1
    return subset


@inlined
def next_subset(subset: int, whole: int) -> int:
    """The next larger subset of the same size, or DONE. A carry moves one member up, and those below it start again."""
    carried = ((subset | ~whole) + (subset & -subset)) & whole
    return filled(carried, popcount(subset), whole) if carried else DONE


@inlined
def join(few: Any, first: int, last: int, words: Any, start: int, end: int, target: Any, size: int, lanes: Any) -> int:
    """Append `a | b` for each a in `few[first:last]` and b in `words[start:end]` that have no line in common."""
    for i in range(start, end, len(lanes)):
        many, within = load(words, i, lanes), (1 << min(end - i, len(lanes))) - 1
        for j in range(first, last):
            one = splat(few[np.uint64(j)], lanes)
            keep = is_zero(many & one) & within
            pack(target, size, many | one, keep)
            size += popcount(keep)
    return size


@kernel
def tabulate(squares: Any, free: int, share: int, half: int, spans: Any, words: Any, size: int, lanes: Any) -> int:
    """Append the table of the quarter with these rows of squares. Its half takes `share` of the `free` columns."""
    all_columns, free_columns = (1 << half + free - share) - 1, (1 << free) - 1
    if size + 1 + MARGIN > len(words):
        return FULL
    words[size], spans[0, START], spans[0, END] = 0, size, size + 1
    size += 1
    for row in range(len(squares)):
        line, columns = squares[row], (2 << row) - 1
        while columns != DONE:
            spans[columns, START] = size
            untried = columns if popcount(columns & free_columns) <= share else 0
            while untried:
                column = lowest(untried)
                untried &= untried - 1
                start, end = spans[columns ^ 1 << column, START], spans[columns ^ 1 << column, END]
                if size + end - start + MARGIN > len(words):
                    return FULL
                if line[column] != ABSENT:
                    size = join(line, column, column + 1, words, start, end, words, size, lanes)
            spans[columns, END] = size
            columns = next_subset(columns, all_columns)
    return size


@inlined
def list_halves(columns: int, outer_rows: int, spans: Any, words: Any, halves: Any, lanes: Any) -> int:
    """Write every half on these columns to `halves`. `spans` has those of the outer quarter, then of the inner."""
    size, some = 0, filled(0, outer_rows, columns)
    while some != DONE:
        first, last = spans[0, some, START], spans[0, some, END]
        start, end = spans[1, columns ^ some, START], spans[1, columns ^ some, END]
        if size + (last - first) * (end - start) + MARGIN > len(halves):
            return FULL
        size = join(words, first, last, words, start, end, halves, size, lanes)
        some = next_subset(some, columns)
    return size
