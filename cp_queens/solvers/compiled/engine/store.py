"""The store: one array of 64-bit cells that holds the whole state of a search.

    | header | variables and propagators | watch lists | two queues | candidates | solutions | trail ... |

A variable or a propagator is named by the place of its first cell, so `store[x + MIN]` is the least value of x.

    a variable      MIN MAX STAMP BASE IS_WIDE WIPEOUTS GUIDE SIDE NAMES | where its watch lists lie | BITS ...
    a propagator    SCOPE REFUTE KERNEL STATE IS_COSTLY EFFORT FAILURES | its own cells ...

A domain is the values from MIN to MAX whose bit is set. Bit 0 stands for the value BASE. Bits outside the bounds
mean nothing, so moving a bound clears none. A wide variable has no bits, and cannot lose a value between its bounds.

    value   10 11 12 13 14 15 16 17       BASE = 10, MIN = 12, MAX = 16
    bit      1  1  1  0  1  0  1  1       the domain is {12, 14, 16}

The trail is a stack of pairs: a cell, and the value that it had. Backtracking writes those values back.

A propagator changes a domain only through the three kernels whose addresses begin the header. This file has those of
the search without learning. `lcg/events.py` has three others, which also note the cause of each change.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.machine import call, cells_from, highest, lowest, popcount, shift_down, straddle
from cp_queens.solvers.jit import inlined

Store = Any

# The header.
NARROW, ERASE, ASSIGN, TRAIL_TOP, CHOICE, CHANGES, QUEUE, QUEUE_MASK, HEAD, TAIL, COSTLY_HEAD, COSTLY_TAIL = range(12)
SEARCH_HEADER, LEARNING_HEADER, HEADER_SIZE = 12, 40, 120

# A variable. Its four watch lists lie end to end, and hold the propagators that each kind of change wakes.
# SIDE and NAMES are for learning: see `atoms.py`.
MIN, MAX, STAMP, BASE, IS_WIDE, WIPEOUTS, GUIDE, SIDE, NAMES = range(9)
ON_FIX, ON_MIN, ON_ANY, ON_MAX, WATCH_END, BITS = range(9, 15)

# A propagator. These cells stand before its own. EFFORT is about how many steps one run takes.
SCOPE, REFUTE, KERNEL, STATE, IS_COSTLY, EFFORT, FAILURES = range(-7, 0)
IDLE, BUSY = 0, 1
"""A busy propagator is not woken: it is in a queue, or running, or entailed."""

FAILED, RAN, SETTLED, ENTAILED = range(4)
"""What a propagator returns. After RAN it runs again if it changed a domain, and after SETTLED it has no need to.
After ENTAILED its constraint holds whatever happens, so it sleeps until the search backtracks."""

HUGE = 2**62
"""Larger than any value or sum."""


@inlined
def is_fixed(store: Store, x: int) -> Any:
    return store[x + MIN] == store[x + MAX]


@inlined
def contains(store: Store, x: int, value: int) -> Any:
    if value < store[x + MIN] or value > store[x + MAX]:
        return False
    place = value - store[x + BASE]
    return store[x + IS_WIDE] != 0 or store[x + BITS + (place >> 6)] >> (place & 63) & 1 != 0


@inlined
def window(store: Store, x: int, start: int) -> Any:
    """The part of a domain from `start` to `start + 63`, as a word."""
    low, high = max(store[x + MIN], start), min(store[x + MAX], start + 63)
    if low > high:
        return 0
    bits = shift_down(-1, 63 - (high - low))
    if not store[x + IS_WIDE]:
        place = low - store[x + BASE]
        bits &= straddle(store[x + BITS + (place >> 6) + 1], store[x + BITS + (place >> 6)], place)
    return bits << (low - start)


@inlined
def size(store: Store, x: int) -> Any:
    start, high, total = store[x + MIN], store[x + MAX], 0
    if store[x + IS_WIDE]:
        return high - start + 1
    while start <= high:
        total += popcount(window(store, x, start))
        start += 64
    return total


@inlined
def save(store: Store, cell: int, value: int) -> None:
    """Write to a cell so that backtracking undoes it."""
    top = store[TRAIL_TOP]
    store[top], store[top + 1], store[TRAIL_TOP] = cell, store[cell], top + 2
    store[cell] = value


@inlined
def restore(store: Store, place: int) -> None:
    """Undo what lies on the trail from a place on."""
    top = store[TRAIL_TOP]
    while top > place:
        top -= 2
        store[store[top]] = store[top + 1]
    store[TRAIL_TOP] = place


@inlined
def swap_pairs(pairs: Any, i: int, j: int) -> None:
    """Moving an item past the end of a list removes it. Undoing the length is then enough to bring it back."""
    pairs[2 * i], pairs[2 * j] = pairs[2 * j], pairs[2 * i]
    pairs[2 * i + 1], pairs[2 * j + 1] = pairs[2 * j + 1], pairs[2 * i + 1]


# Each of these five returns false if it would leave the domain empty.


@inlined
def within(store: Store, x: int, low: int, high: int) -> Any:
    return (low <= store[x + MIN] and store[x + MAX] <= high) or call(store[NARROW], (store, x, low, high)) != 0


@inlined
def fix(store: Store, x: int, value: int) -> Any:
    return store[x + MIN] == value == store[x + MAX] or call(store[ASSIGN], (store, x, value)) != 0


@inlined
def remove(store: Store, x: int, value: int) -> Any:
    return not contains(store, x, value) or call(store[ERASE], (store, x, value, 1)) != 0


@inlined
def keep(store: Store, x: int, start: int, bits: int) -> Any:
    """Of the values from `start` to `start + 63`, keep only those whose bit is set."""
    gone = window(store, x, start) & ~bits
    return gone == 0 or call(store[ERASE], (store, x, start, gone)) != 0


@inlined
def remove_between(store: Store, x: int, below: int, above: int) -> Any:
    """Remove the values that lie strictly between two numbers."""
    if below < store[x + MIN]:
        return within(store, x, above, HUGE)
    while below + 1 < above and not store[x + IS_WIDE]:
        if not keep(store, x, below + 1, -2 << min(above - below - 2, 63)):
            return False
        below += 64
    return True


def narrow(store: Store, x: int, low: int, high: int) -> int:
    """The kernel behind `within`."""
    low, high = max(low, store[x + MIN]), min(high, store[x + MAX])
    if low <= high and not store[x + IS_WIDE]:
        low, high = value_from(store, x, low), value_up_to(store, x, high)
    return _change(store, x, low, high)  # type: ignore[no-any-return]


def assign(store: Store, x: int, value: int) -> int:
    """The kernel behind `fix`."""
    return call(store[NARROW], (store, x, value, value))  # type: ignore[no-any-return]


def erase(store: Store, x: int, start: int, gone: int) -> int:
    """The kernel behind `remove` and `keep`. Every value in the word `gone` is in the domain."""
    low, high = store[x + MIN], store[x + MAX]
    first, last = start + lowest(gone), start + highest(gone)
    if store[x + IS_WIDE]:
        low, high = bounds_without(store, x, start, gone)
        if low == store[x + MIN] and high == store[x + MAX]:
            return 1
    else:
        place, gone = first - store[x + BASE], shift_down(gone, first - start)
        cell = x + BITS + (place >> 6)
        save(store, cell, store[cell] & ~(gone << (place & 63)))
        spill = shift_down(shift_down(gone, 1), ~place & 63)
        if spill:
            save(store, cell + 1, store[cell + 1] & ~spill)
        if first == low:
            low = value_from(store, x, low)
        if last == high and low <= high:
            high = value_up_to(store, x, high)
    return _change(store, x, low, high)  # type: ignore[no-any-return]


@inlined
def bounds_without(store: Store, x: int, start: int, gone: int) -> tuple[int, int]:
    """The bounds of a wide variable after it has lost the values of a word."""
    low, high = store[x + MIN], store[x + MAX]
    while 0 <= low - start < 64 and gone >> (low - start) & 1:
        low += 1
    while 0 <= high - start < 64 and gone >> (high - start) & 1:
        high -= 1
    return low, high


@inlined
def value_from(store: Store, x: int, value: int) -> Any:
    """The first value whose bit is set, from this one on. A set bit follows the last value, so there is one."""
    place = value - store[x + BASE]
    bits = shift_down(store[x + BITS + (place >> 6)], place & 63)
    while bits == 0:
        place = (place | 63) + 1
        bits = store[x + BITS + (place >> 6)]
    return store[x + BASE] + place + lowest(bits)


@inlined
def value_up_to(store: Store, x: int, value: int) -> Any:
    place = value - store[x + BASE]
    bits = store[x + BITS + (place >> 6)] << (~place & 63)
    while bits == 0:
        place = (place & ~63) - 1
        bits = store[x + BITS + (place >> 6)]
    return store[x + BASE] + place - (63 - highest(bits))


@inlined
def _change(store: Store, x: int, low: int, high: int) -> int:
    """Give a domain that has lost values its new bounds, so that backtracking undoes it."""
    if low > high:
        store[x + WIPEOUTS] += 1
        return 0
    has_moved = low > store[x + MIN] or high < store[x + MAX]
    if has_moved and store[x + STAMP] != store[CHOICE]:  # bounds go on the trail once for each choice
        trail = cells_from(store, store[TRAIL_TOP])
        for field in range(STAMP + 1):
            trail[2 * field], trail[2 * field + 1] = x + field, store[x + field]
        store[TRAIL_TOP] += 2 * (STAMP + 1)
        store[x + STAMP] = store[CHOICE]
    announce(store, x, low, high)
    return 1


@inlined
def announce(store: Store, x: int, low: int, high: int) -> None:
    """Write the bounds of a domain that has lost values, and wake the propagators that watch such a change."""
    rose, fell = low > store[x + MIN], high < store[x + MAX]
    store[x + MIN], store[x + MAX] = low, high
    store[CHANGES] += 1
    if low == high:
        _wake(store, store[x + ON_FIX], store[x + ON_MIN])
    _wake(store, store[x + ON_ANY - rose], store[x + ON_MAX + fell])


@inlined
def _wake(store: Store, watch: int, end: int) -> None:
    """Queue the idle propagators of a watch list. An `if` here would often be mispredicted, so there is none."""
    queue, mask, tail = cells_from(store, store[QUEUE]), store[QUEUE_MASK], store[TAIL]
    while watch < end:
        queue[tail & mask] = propagator = store[watch]
        tail += BUSY - store[propagator + STATE]
        store[propagator + STATE] = BUSY
        watch += 1
    store[TAIL] = tail
