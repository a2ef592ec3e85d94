"""Min-conflicts with O(1) moves.

Every value that an AllDifferent's terms can take has a cell in `load`, which counts the terms that take it now.
Variable x has the terms `start[x]:start[x + 1]`, and with the value v, term t is in cell `scale[t] * v + base[t]`.

Where one AllDifferent keeps all variables apart, the values form a pool: `values[x]` for x past the last variable
are the spare ones, and a move swaps two. That constraint then always holds. Elsewhere a move sets one value.
"""

from typing import Any, NamedTuple

import numpy as np

from cp_queens.solvers.jit import below, inlined, kernel

PLACED, SUSPECTS, STEPS, CURSOR = range(4)
GREEDY_TRIES = 40
UPHILL_ODDS = 256


class KernelState(NamedTuple):
    values: Any
    holder: Any
    """`holder[v - lowest]` is where the value v is in the pool. Without a pool, it is empty."""
    lowest: int
    load: Any
    suspects: Any
    listed: Any
    """For each variable, whether it is among the suspects."""
    rng: Any
    counters: Any
    hints: Any
    """The values that the first variables start with."""


@inlined
def outside(x: int, value: int, domains: Any) -> Any:
    """1 if the value is not in the variable's domain, which counts as a conflict."""
    domain_of, start, members = domains
    low, high = start[domain_of[x]], start[domain_of[x] + 1] - 1
    if members[high] - members[low] == high - low:
        return np.int64(not members[low] <= value <= members[high])
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if members[middle] < value else (low, middle)
    return np.int64(members[low] != value)


@inlined
def place(x: int, value: int, change: int, terms: Any, load: Any, domains: Any) -> Any:
    """Add (1) or take away (-1) a variable's terms. Returns the change in the number of conflicts."""
    start, scale, base = terms
    conflicts = outside(x, value, domains)
    for t in range(start[x], start[x + 1]):
        cell = scale[t] * value + base[t]
        conflicts += load[cell] - (change < 0)
        load[cell] += change
    return change * conflicts


@inlined
def crowded(x: int, value: int, own: int, terms: Any, load: Any) -> bool:
    """Whether a term of the variable would share its cell; `own` is 1 if it is counted there itself."""
    start, scale, base = terms
    shared = False
    for t in range(start[x], start[x + 1]):
        shared |= load[scale[t] * value + base[t]] > own
    return shared


@inlined
def size(x: int, domains: Any) -> Any:
    domain_of, start, _ = domains
    return start[domain_of[x] + 1] - start[domain_of[x]]


@inlined
def draw(x: int, domains: Any, rng: Any) -> Any:
    domain_of, start, members = domains
    return members[start[domain_of[x]] + below(rng, size(x, domains))]


@inlined
def suspect(x: int, state: Any) -> None:
    """List a variable that may be in conflict. Every conflict involves a listed one."""
    if not state.listed[x]:
        state.listed[x] = True
        state.suspects[state.counters[SUSPECTS]] = x
        state.counters[SUSPECTS] += 1


@inlined
def exchange(x: int, y: int, state: Any) -> None:
    """Swap two places in the pool."""
    values = state.values
    values[x], values[y] = values[y], values[x]
    state.holder[values[x] - state.lowest], state.holder[values[y] - state.lowest] = x, y


@inlined
def place_greedily(x: int, terms: Any, domains: Any, state: Any) -> None:
    """Take the hint. Or try a few random values, and keep the first that has no conflict, or else the last."""
    values, pooled, y, hinted = state.values, len(state.holder) > 0, x, x < len(state.hints)
    if hinted and pooled:
        y = max(state.holder[state.hints[x] - state.lowest], x)
    elif hinted:
        values[x] = state.hints[x]
    for _ in range(0 if hinted else GREEDY_TRIES):
        if not pooled:
            values[x] = draw(x, domains, state.rng)
        elif 2 * size(x, domains) < len(values) - x:  # draw from whichever is smaller: the domain, or the pool
            y = max(state.holder[draw(x, domains, state.rng) - state.lowest], x)
        else:  # the pool starts shuffled, so the next place has a random value, and is quicker to read than any other
            y = state.counters[CURSOR] + 1
            y = state.counters[CURSOR] = y if x <= y < len(values) else x
        if not crowded(x, values[y], 0, terms, state.load) and not outside(x, values[y], domains):
            break
    if pooled:
        exchange(x, y, state)
    if place(x, values[x], 1, terms, state.load, domains):
        suspect(x, state)


@inlined
def move(x: int, new: int, terms: Any, domains: Any, state: Any) -> Any:
    """Give x a new value, and its old one to whoever had that. Returns the change in conflicts."""
    old, load = state.values[x], state.load
    change = place(x, old, -1, terms, load, domains) + place(x, new, 1, terms, load, domains)
    if len(state.holder) == 0:
        state.values[x] = new
        return change
    y = state.holder[new - state.lowest]
    exchange(x, y, state)
    if y < len(state.listed):
        change += place(y, new, -1, terms, load, domains) + place(y, old, 1, terms, load, domains)
    return change


@inlined
def repair(terms: Any, domains: Any, state: Any) -> None:
    """Try one move on a random suspect. Keep it unless it adds conflicts, and now and then even so."""
    counters, count = state.counters, len(state.listed)
    at = below(state.rng, counters[SUSPECTS])
    x = state.suspects[at]
    old, new = state.values[x], draw(x, domains, state.rng)
    if not crowded(x, old, 1, terms, state.load) and not outside(x, old, domains):
        counters[SUSPECTS] -= 1
        state.suspects[at], state.listed[x] = state.suspects[counters[SUSPECTS]], False
        return
    counters[STEPS] += 1
    if counters[STEPS] % count == 0:  # a suspect may be unable to move, so now and then list its victims too
        for victim in range(count):
            if crowded(victim, state.values[victim], 1, terms, state.load):
                suspect(victim, state)
    if new != old:
        change = move(x, new, terms, domains, state)
        if change > 0 and below(state.rng, UPHILL_ODDS * change * change) != 0:
            move(x, old, terms, domains, state)
        elif len(state.holder) > 0 and state.holder[old - state.lowest] < count:
            suspect(state.holder[old - state.lowest], state)


@kernel
def advance(terms: Any, domains: Any, state: Any, steps: int) -> None:
    """Go on for a number of steps. It is solved when all variables are placed and no suspect is left."""
    counters = state.counters
    for _ in range(steps):
        if counters[PLACED] < len(state.listed):
            place_greedily(counters[PLACED], terms, domains, state)
            counters[PLACED] += 1
        elif counters[SUSPECTS]:
            repair(terms, domains, state)
