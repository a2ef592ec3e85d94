"""Chooses the next decision, which is a literal. The search tries it, and then its opposite.

The candidates are the variables to branch on, phase after phase. Each takes four cells:

    VARIABLE ORDER VALUES PHASE_END
"""

from typing import Any

from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, EQUAL
from cp_queens.solvers.compiled.engine.machine import shift_down
from cp_queens.solvers.compiled.engine.queue import PROPAGATIONS, WORK_LEFT
from cp_queens.solvers.compiled.engine.store import (
    FAILURES,
    GUIDE,
    IDLE,
    IS_WIDE,
    MAX,
    MIN,
    ON_FIX,
    STATE,
    WATCH_END,
    WIPEOUTS,
    Store,
    contains,
    is_fixed,
    save,
    size,
)
from cp_queens.solvers.jit import inlined

FIRST_OPEN, CANDIDATES_END, RANDOM_STATE, DRAWS_LEFT, HALVE_FROM, IS_GUIDED = range(PROPAGATIONS + 1, PROPAGATIONS + 7)
"""In the header. A guided search first tries the value that a variable had in the best solution. While it has draws
left, it takes variables at random. That keeps a random part of the solution, and the search then changes the rest.
A wide domain is cut in half if its bounds are at least HALVE_FROM apart."""

VARIABLE, ORDER, VALUES, PHASE_END, CANDIDATE_SIZE = range(5)
ORDERS = ("input", "smallest", "lowest", "dom_wdeg")
INPUT, SMALLEST, LOWEST, DOM_WDEG = range(4)
VALUE_ORDERS = ("input", "descending", "split", "random")
ASCENDING, DESCENDING, SPLIT, RANDOM = range(4)


@inlined
def next_candidate(store: Store) -> Any:
    """The best open candidate of the first phase that has one, or 0. Of equals, the first is best."""
    first = store[FIRST_OPEN]
    while first < store[CANDIDATES_END] and is_fixed(store, store[first]):
        first += CANDIDATE_SIZE
    if first == store[CANDIDATES_END]:
        return 0
    if first != store[FIRST_OPEN]:
        save(store, FIRST_OPEN, first)
    order, best, candidate, end = store[first + ORDER], first, first, store[first + PHASE_END]
    while store[DRAWS_LEFT] > 0:
        store[DRAWS_LEFT] -= 1
        drawn = first + CANDIDATE_SIZE * (random_bits(store) % ((end - first) // CANDIDATE_SIZE))
        if not is_fixed(store, store[drawn]) and contains(store, store[drawn], store[store[drawn] + GUIDE]):
            return drawn
    least, best_weight = 1 << 62, 1
    while order != INPUT and candidate < end:
        x = store[candidate]
        if not is_fixed(store, x):
            score = store[x + MIN] if order == LOWEST else size(store, x)
            if order == DOM_WDEG:
                weight = _weighted_degree(store, x)
                if float(score) * best_weight < float(least) * weight:
                    best, least, best_weight = candidate, score, weight
            elif score < least:
                best, least = candidate, score
                if order == SMALLEST and score == 2:
                    break
        candidate += CANDIDATE_SIZE
    store[WORK_LEFT] -= 1 + (candidate - first) // CANDIDATE_SIZE
    return best


@inlined
def _weighted_degree(store: Store, x: int) -> Any:
    """The failures of a variable, and of its propagators that are not entailed (Boussemart and others, 2004)."""
    weight = 1 + store[x + WIPEOUTS]
    for watch in range(store[x + ON_FIX], store[x + WATCH_END]):
        weight += (store[store[watch] + STATE] == IDLE) * (1 + store[store[watch] + FAILURES])
    store[WORK_LEFT] -= (store[x + WATCH_END] - store[x + ON_FIX]) >> 1
    return weight


@inlined
def decision(store: Store, candidate: int) -> tuple[int, int]:
    """The relation and the number of the literal. It and its opposite both shrink the domain, even a wide one."""
    x, values = store[candidate], store[candidate + VALUES]
    low, high, guide = store[x + MIN], store[x + MAX], store[x + GUIDE]
    if store[IS_GUIDED] and contains(store, x, guide):
        if high - low < 64 and not store[x + IS_WIDE]:
            return EQUAL, guide
        return (AT_MOST, guide) if guide < high else (ABOVE, guide - 1)
    # Halving meets the values in the same order, and refutes many at once.
    if values == SPLIT or (store[x + IS_WIDE] and (values == RANDOM or high - low >= store[HALVE_FROM])):
        is_upper = values == DESCENDING or (values == RANDOM and random_bits(store) & 1 == 1)
        return ABOVE if is_upper else AT_MOST, (low + high) >> 1
    if values == ASCENDING:
        return AT_MOST, low
    if values == DESCENDING:
        return ABOVE, high - 1
    while True:
        value = low + random_bits(store) % (high - low + 1)
        if contains(store, x, value):
            return EQUAL, value


@inlined
def random_bits(store: Store) -> Any:
    """31 random bits from a linear congruential generator, with Knuth's constants."""
    store[RANDOM_STATE] = store[RANDOM_STATE] * 6364136223846793005 + 1442695040888963407
    return shift_down(store[RANDOM_STATE], 33)
