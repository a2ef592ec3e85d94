"""Counts the pairs of halves, one from each of two lists, that have no line in common: the method of four Russians.

One list is taken a block at a time. A block is transposed, so that each line has a vector with a bit for each half that
lacks the line. Then each field of the key gets a table, with the AND of those vectors for each of its values:

    half    lines 1, 0    lacks 1    lacks 0        field    halves that fit it
    A       0 1           1          0              0 0      A B C
    B       1 0           0          1              0 1      . B C
    C       0 0           1          1              1 0      A . C
                                                    1 1      . . C

A key of the other list looks up one row for each field. The bits that are set in all these rows are its partners.

Both lists are sorted by prefix. The halves of a block then have some lines in common, and all keys whose prefix has one
of those lines are skipped.
"""

from typing import Any

import numpy as np

from cp_queens.solvers.compiled.halves.layout import FIELD_BITS, FIELDS, PREFIX_START
from cp_queens.solvers.compiled.lanes import added_up, load, nonzero, popcount, popcounts, splat, store
from cp_queens.solvers.jit import inlined

WIDTH = 4
"""The words in a vector. With 8, the tables would not fit in the processor's fastest cache."""
VECTOR = (0,) * WIDTH
BLOCK = 64 * WIDTH
FIELD_ROWS = 1 << FIELD_BITS
IS_HALF = 63
"""The bit that tells a half from the padding of the last block. No line of the key has this place."""


@inlined
def gray(rank: int) -> int:
    """The prefix at this place in the sorted order. Neighbours differ in one line, so a block has more in common."""
    return rank ^ rank >> 1


@inlined
def take_place(word: int, places: Any) -> Any:
    """The next place for a word with this prefix. An unsigned index spares Numba the test for a negative one."""
    prefix = np.uint64(word >> PREFIX_START & len(places) - 1)
    place = places[prefix]
    places[prefix] = place + 1
    return np.uint64(place)


@inlined
def find_starts(halves: Any, size: int, places: Any) -> None:
    """The first part of a counting sort: set `places[prefix]` to where the halves with that prefix will start."""
    for prefix in range(len(places)):
        places[prefix] = 0
    for i in range(size):
        take_place(halves[i], places)
    start = 0
    for rank in range(len(places)):
        places[gray(rank)], start = start, start + places[gray(rank)]


@inlined
def sort_into_blocks(halves: Any, size: int, places: Any, blocks: Any) -> None:
    """A word in `blocks` has a bit for each line that the half lacks."""
    find_starts(halves, size, places)
    for i in range(size):
        blocks[take_place(halves[i], places)] = ~halves[i] | -1 << IS_HALF
    for i in range(size, size + BLOCK):
        blocks[np.uint64(i)] = 0


@inlined
def sort_keys(halves: Any, size: int, ends: Any, keys: Any) -> None:
    """`keys` has 32 bits, so it keeps only the fields. `ends[prefix]` says where the keys with that prefix end."""
    find_starts(halves, size, ends)
    for i in range(size):
        keys[take_place(halves[i], ends)] = halves[i]


@inlined
def transpose(words: Any, first: int) -> None:
    """Vector b of the block gets bit b of every word. Each round swaps squares of bits that are half as wide."""
    mask = (1 << 32) - 1
    for step in (32, 16, 8, 4, 2, 1):
        places, low_bits = splat(step, VECTOR), splat(mask, VECTOR)
        for pair in range(32):
            here = first + (pair + (pair & -step)) * WIDTH
            a, b = load(words, here, VECTOR), load(words, here + step * WIDTH, VECTOR)
            swapped = (a >> places ^ b) & low_bits
            store(words, here, a ^ swapped << places)
            store(words, here + step * WIDTH, b ^ swapped)
        mask ^= mask << step // 2


@inlined
def fill_table(tables: Any, start: int, blocks: Any, first: int, lines: int, everyone: Any) -> None:
    """Row r of the table gets the halves that lack each line of r. The lines' vectors start at `blocks[first]`."""
    store(tables, start, everyone)
    for line in range(lines):
        lacking, known = load(blocks, first + line * WIDTH, VECTOR), WIDTH << line
        for i in range(start, start + known, WIDTH):
            store(tables, i + known, load(tables, i, VECTOR) & lacking)


@inlined
def count_block(blocks: Any, first: int, keys: Any, ends: Any, field_lines: int, tables: Any) -> tuple[int, int]:
    """The number of pairs with the block at `blocks[first]`, and how many keys had to be tested."""
    transpose(blocks, first)
    everyone = load(blocks, first + IS_HALF * WIDTH, VECTOR)
    for field in range(FIELDS + 1):  # the last table is for the prefix
        lines = popcount(len(ends) - 1) if field == FIELDS else (field_lines + FIELDS - 1 - field) // FIELDS
        fill_table(tables, field * FIELD_ROWS * WIDTH, blocks, first + field * FIELD_BITS * WIDTH, lines, everyone)
    pairs, start, tests = splat(0, VECTOR), 0, 0
    for rank in range(len(ends)):
        candidates, end = load(tables, (FIELDS * FIELD_ROWS + gray(rank)) * WIDTH, VECTOR), ends[gray(rank)]
        if nonzero(candidates):
            tests += end - start
            for i in range(start, end):
                key, partners = np.int64(keys[np.uint64(i)]), candidates
                for field in range(FIELDS):
                    row = key >> field * FIELD_BITS & FIELD_ROWS - 1
                    partners = partners & load(tables, (field * FIELD_ROWS + row) * WIDTH, VECTOR)
                pairs = pairs + popcounts(partners)
        start = end
    return added_up(pairs), tests
