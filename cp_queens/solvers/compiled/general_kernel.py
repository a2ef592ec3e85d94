"""Forward checking on bitset domains. `layout.py` describes the arrays.

`domains[depth]` holds every domain at that depth, so going back is free. An assignment ANDs the domains with its
supports, which settles all binary constraints at once; then the variable's sums and tables prune.
"""

from typing import Any

import numpy as np

from cp_queens.solvers.compiled.lanes import lowest, popcount
from cp_queens.solvers.running.jit import inlined, kernel

TOP, NODES, FOUND = range(3)
"""The counters. `choices[: top + 1]` are the depths that have a value left to try; at -1, the search is over."""
HIDDEN, HELPER = 1 << 40, 1 << 41
"""Added to a variable's rank, so that it is chosen only after the others. The rank's low bits are its index."""
SIZE_WEIGHT = 1 << 20
ONE = np.uint64(1)


@inlined
def has(domains: Any, x: int, place: int, words: int) -> Any:
    return domains[x * words + place // 64] >> np.uint64(place % 64) & ONE != 0


@inlined
def drop(domains: Any, x: int, place: int, words: int) -> None:
    domains[x * words + place // 64] &= ~(ONE << np.uint64(place % 64))


@inlined
def size(domains: Any, x: int, words: int) -> Any:
    total = 0
    for w in range(words):
        total += popcount(domains[x * words + w])
    return total


@inlined
def extremes(domains: Any, x: int, amounts: Any, start: int, words: int) -> tuple[int, int]:
    """The least and the most that a variable can still add to a sum."""
    least, most = 1 << 61, -(1 << 61)
    for w in range(words):
        bits = domains[x * words + w]
        while bits:
            amount = amounts[start + 64 * w + lowest(bits)]
            least, most = min(least, amount), max(most, amount)
            bits &= bits - ONE
    return least, most


@kernel
def prune_sums(domains: Any, assigned: int, sums: Any, words: int) -> bool:
    """Remove each value that would take a sum out of its window, whatever the other variables do."""
    amounts = sums.amounts
    for s in sums.watchers[sums.watch_start[assigned] : sums.watch_start[assigned + 1]]:
        least = most = widest = 0
        for t in range(sums.start[s], sums.start[s + 1]):
            low, high = extremes(domains, sums.variables[t], amounts, sums.amount_start[t], words)
            if low > high:
                return False
            least, most, widest = least + low, most + high, max(widest, high - low)
        above, below = sums.high[s] - least, most - sums.low[s]
        if min(above, below) < 0:
            return False
        if min(above, below) < widest:
            for t in range(sums.start[s], sums.start[s + 1]):
                x, start = sums.variables[t], sums.amount_start[t]
                low, high = extremes(domains, x, amounts, start, words)
                for place in range(sums.amount_start[t + 1] - start if high - low > min(above, below) else 0):
                    if amounts[start + place] - low > above or high - amounts[start + place] > below:
                        drop(domains, x, place, words)
    return True


@kernel
def prune_tables(domains: Any, assigned: int, place: int, tables: Any, words: int, supported: Any) -> bool:
    """Go through the rows that match an assignment. Allowed rows support values; forbidden ones remove them."""
    cells, variables = tables.cells, tables.variables
    for column in tables.watchers[tables.watch_start[assigned] : tables.watch_start[assigned + 1]]:
        table, key = tables.table_of[column], tables.key[column] + place
        start, arity = tables.start[table], tables.start[table + 1] - tables.start[table]
        undecided, open_column = 0, column - start
        for c in range(arity):
            if size(domains, variables[start + c], words) > 1:
                undecided, open_column = undecided + 1, c
        if undecided > 1 and not tables.allowed[table]:
            continue
        for w in range(arity * words):
            supported[w] = 0
        for m in range(tables.match_start[key], tables.match_start[key + 1]):
            row, c = tables.matches[m], 0
            while c < arity and has(domains, variables[start + c], cells[row + c], words):
                c += 1
            if c == arity:
                for c in range(arity):
                    supported[c * words + cells[row + c] // 64] |= ONE << np.uint64(cells[row + c] % 64)
        for c in range(arity):
            x = variables[start + c]
            for w in range(words):
                if tables.allowed[table]:
                    domains[x * words + w] &= supported[c * words + w]
                elif c == open_column:
                    domains[x * words + w] &= ~supported[c * words + w]
            if size(domains, x, words) == 0:
                return False
    return True


@inlined
def narrow(here: Any, support: Any, below: Any, order: Any, start: int, ranking: Any, words: int) -> Any:
    """AND the domains of `order[start:]` with a support. Returns the place of the one to assign next, or -1.

    A variable with one value comes first, then the best ranked. Scores carry their place in the low bits.
    """
    ranks, size_weight = ranking
    best = 1 << 62
    for i in range(max(start, 0), len(order)):  # max() lets LLVM drop the code for negative indices
        x, values = order[i], 0
        for w in range(words):
            below[x * words + w] = kept = here[x * words + w] & support[x * words + w]
            values += popcount(kept)
        score = values if values <= 1 else ranks[x] + values * size_weight + 2
        best = min(best, score << 12 | i)
    return best & 4095 if best >> 12 else -1


@kernel
def advance(layout: Any, shape: Any, ranking: Any, state: Any, found: Any, steps: int) -> None:
    """Go on searching for a number of steps, or until `found` is full. If it has no rows, only count.

    `shape` has one item for each word of a domain, which makes that number known at compile time.
    """
    domains, order, choices, chosen, supported, counters = state
    supports, first, sums, tables = layout.supports, layout.first, layout.sums, layout.tables
    words, count, general = len(shape), len(order), len(sums.low) + len(tables.allowed) > 0
    top, nodes, solutions = counters[TOP], counters[NODES], 0
    if nodes == 0:
        best = narrow(domains[0], domains[0], domains[0], order, 0, ranking, words)
        nodes, top, order[0], order[best] = 1, min(best, 0), order[best], order[0]
    while top >= 0 and steps > 0:
        steps -= 1
        depth = choices[top]
        here, x, w = domains[depth], order[depth], 0
        while w < words - 1 and here[x * words + w] == 0:
            w += 1
        place = chosen[x] = 64 * w + lowest(here[x * words + w])
        below, support = domains[depth + 1], supports[first[x] + place]
        best = narrow(here, support, below, order, 0 if general else depth + 1, ranking, words)
        here[x * words + w] &= here[x * words + w] - ONE
        top -= size(here, x, words) == 0
        if general and best >= 0:
            holds = prune_sums(below, x, sums, words) and prune_tables(below, x, place, tables, words, supported)
            best = narrow(below, below, below, order, depth + 1, ranking, words) if holds else -1
        if best < 0:
            continue
        nodes += 1
        if depth + 1 < count:
            top += 1
            choices[top], order[depth + 1], order[best] = depth + 1, order[best], order[depth + 1]
            continue
        solutions += 1
        while top >= 0 and ranking[0][order[choices[top]]] >= HIDDEN:  # another value would be the same solution
            top -= 1
        if len(found):
            for y in range(count):
                found[solutions - 1, y] = chosen[y]
            if solutions == len(found):
                break
    counters[TOP], counters[NODES], counters[FOUND] = top, nodes, solutions
