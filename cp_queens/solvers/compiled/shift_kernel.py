"""Counts permutations with shift registers, many partial placements at a time.

A partial placement is a few words, with bit v for value v of the next variable. There is one register for each
`AllDifferent(x[i] + k*i)`, which holds the values that it forbids, and shifts by k from one variable to the next:

    value        7 6 5 4 3 2 1 0
    x[0] = 3     . . . . Q . . .
    k = 0        0 0 0 0 1 0 0 0    stays
    k = 1        0 0 0 0 0 1 0 0    moves right
    k = -1       0 0 0 1 0 0 0 0    moves left
    untried      1 1 1 0 0 0 1 1    what is left for x[1]

Each level has a stack of placements, with one array for each word. A step takes a block from one stack, gives
each placement its lowest untried value, and packs the surviving parents and children. No branch depends on the
data, so nothing is mispredicted and all lanes work at once.
"""

from typing import Any

import numpy as np

from cp_queens.solvers.compiled.lanes import load, nonzero, pack, popcount, splat
from cp_queens.solvers.jit import inlined, kernel

BLOCK = 256
CAPACITY = 2 * BLOCK + 48
"""A stack grows by at most a block, and only while it holds less than one. The rest is room for stray lanes."""

UNTRIED, USED, SLOPED = 0, 1, 2
"""The arrays of a level: the untried values, the register for k = 0, and then the other registers."""
CUBE, TOP, LEVEL = range(3)
"""Where the count stands: the cube, its shallowest level with work left (-1 before it starts), the current level."""


@inlined
def shifted(register: Any, slope: int, rows: int, lanes: Any) -> Any:
    """A register as it stands some variables further on."""
    return register << splat(max(-slope * rows, 0), lanes) >> splat(max(slope * rows, 0), lanes)


@inlined
def step(stacks: Any, sizes: Any, level: int, rows: Any, allowed: Any, slopes: Any, lanes: Any) -> None:
    """Try one more value in each placement of the top block of a level."""
    here = level * (SLOPED + len(slopes)) * CAPACITY
    below = here + (SLOPED + len(slopes)) * CAPACITY
    end = sizes[level]
    parents, children = max(end - BLOCK, 0), sizes[level + 1]
    gap, next_gap = rows[level + 1] - rows[level], rows[level + 2] - rows[level + 1]
    domain, next_domain, zero = splat(allowed[level + 1], lanes), splat(allowed[level + 2], lanes), splat(0, lanes)
    is_last = -np.int64(next_gap == 0)
    pack(stacks, here + end, zero, 0)  # lanes past the end have nothing to try
    for i in range(parents, end, len(lanes)):
        untried = load(stacks, here + i, lanes)
        value = untried & (zero - untried)
        untried = untried ^ value
        used = load(stacks, here + USED * CAPACITY + i, lanes)
        forbidden = next_forbidden = used | value
        for r in range(len(slopes)):
            register = shifted(load(stacks, here + (SLOPED + r) * CAPACITY + i, lanes) | value, slopes[r], gap, lanes)
            forbidden = forbidden | register
            next_forbidden = next_forbidden | shifted(register, slopes[r], next_gap, lanes)
        free = domain ^ (domain & forbidden)
        # A child is kept only if the variable after its own has a value left too.
        born = nonzero(value) & nonzero(free) & (nonzero(next_domain ^ (next_domain & next_forbidden)) | is_last)
        stay = nonzero(untried)
        for r in range(len(slopes)):
            register = load(stacks, here + (SLOPED + r) * CAPACITY + i, lanes)
            pack(stacks, here + (SLOPED + r) * CAPACITY + parents, register, stay)
            pack(
                stacks,
                below + (SLOPED + r) * CAPACITY + children,
                shifted(register | value, slopes[r], gap, lanes),
                born,
            )
        pack(stacks, here + USED * CAPACITY + parents, used, stay)
        pack(stacks, below + USED * CAPACITY + children, used | value, born)
        pack(stacks, here + parents, untried, stay)
        pack(stacks, below + children, free, born)
        parents += popcount(stay)
        children += popcount(born)
    sizes[level], sizes[level + 1] = parents, children


@kernel
def advance(
    rows: Any,
    allowed: Any,
    depths: Any,
    slopes: Any,
    lanes: Any,
    stacks: Any,
    sizes: Any,
    at: Any,
    counts: Any,
    steps: int,
) -> None:
    """Go on counting for a number of steps.

    Cube c has `depths[c]` variables left: `rows[c]` has their indices, with the last repeated, and `allowed[c]`
    their domains. Its count grows in `counts[c]`.
    """
    cube, top, level = at[CUBE], at[TOP], at[LEVEL]
    while cube < len(depths) and steps > 0:
        last, cube_rows, domains = depths[cube] - 1, rows[cube], allowed[cube]
        if top < 0:
            top = level = 0
            for word in range(SLOPED + len(slopes)):
                stacks[word * CAPACITY] = domains[0] if word == UNTRIED else 0
            sizes[0] = domains[0] != 0
        while top < last and steps > 0:
            if sizes[level + 1] >= BLOCK:
                level += 1
            elif sizes[level] >= BLOCK or (level == top and sizes[level] > 0):
                step(stacks, sizes, level, cube_rows, domains, slopes, lanes)
                counts[cube] += sizes[last]  # in a permutation, the last variable has one value at most
                sizes[last] = 0
                steps -= 1
            elif level > top:
                level -= 1
            else:
                top = level = top + 1
        if top >= last:
            counts[cube] += sizes[last]
            sizes[last] = 0
            cube, top = cube + 1, -1
    at[CUBE], at[TOP], at[LEVEL] = cube, top, level
