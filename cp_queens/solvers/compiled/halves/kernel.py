"""Counts one cube: for each way to share out its free columns, it lists both halves and counts their pairs."""

from typing import Any

from cp_queens.solvers.compiled.halves.listing import DONE, FULL, list_halves, next_subset
from cp_queens.solvers.compiled.halves.pairing import BLOCK, count_block, sort_into_blocks, sort_keys
from cp_queens.solvers.compiled.lanes import popcount
from cp_queens.solvers.jit import inlined, kernel

PICK, LISTED, PAIRED, NEEDS_ROOM = range(4)
"""Where the count stands: the free columns that the upper half has now (DONE after the last), how many halves are in
blocks (0 before they are listed), how many of those are paired, and whether a list was too long for its buffer."""
UPPER, LOWER, BLOCKS = range(3)
"""The rows of `lists`."""

# Work is counted in tests of one key against a block.
WORK_PER_HALF = 8
WORK_PER_BLOCK = 500
WORK_PER_PICK = 2000


@inlined
def prepare(shape: Any, pick: int, quarters: Any, lists: Any, keys: Any, ends: Any, lanes: Any) -> int:
    """List and sort the halves for a pick. Returns how many are in blocks; 0 if there are no pairs; or FULL."""
    (half, outer_rows, free, _), (spans, words) = shape, quarters
    longer = more = fewer = 0
    for side in range(2):
        columns = pick | ((1 << half - popcount(pick)) - 1) << free
        size: int = list_halves(columns, outer_rows, spans[side], words, lists[side], lanes)
        if size == FULL or size == 0:
            return size
        longer, more, fewer = (side, size, more) if size > more else (longer, more, size)
        pick ^= (1 << free) - 1
    # The longer list goes into blocks, because the more blocks there are, the more lines each has in common.
    sort_into_blocks(lists[longer], more, ends, lists[BLOCKS])
    sort_keys(lists[1 - longer], fewer, ends, keys)
    return more


@kernel
def advance(shape: Any, quarters: Any, buffers: Any, at: Any, lanes: Any, work: int) -> int:
    """Go on counting until the work is used up. Returns the number of solutions that it found."""
    (_, _, free, field_lines), (lists, keys, ends, tables), found = shape, buffers, 0
    while work > 0 and at[PICK] != DONE:
        if at[LISTED] == 0:
            size = prepare(shape, at[PICK], quarters, lists, keys, ends, lanes)
            if size == FULL:
                at[NEEDS_ROOM] = True
                break
            at[LISTED], work = size, work - WORK_PER_PICK - WORK_PER_HALF * size
        else:
            pairs, tests = count_block(lists[BLOCKS], at[PAIRED], keys, ends, field_lines, tables)
            at[PAIRED], found, work = at[PAIRED] + BLOCK, found + pairs, work - WORK_PER_BLOCK - tests
        if at[PAIRED] >= at[LISTED]:
            at[PICK], at[LISTED], at[PAIRED] = next_subset(at[PICK], (1 << free) - 1), 0, 0
    return found
