"""Runs propagators until none has work left.

There are two queues, each a ring. A costly propagator moves from the first to the second, which waits until the first
is empty.
"""

from typing import Any

from cp_queens.solvers.compiled.engine.machine import call, cells_from
from cp_queens.solvers.compiled.engine.store import (
    BUSY,
    CHANGES,
    COSTLY_HEAD,
    COSTLY_TAIL,
    EFFORT,
    ENTAILED,
    FAILED,
    FAILURES,
    HEAD,
    IDLE,
    IS_COSTLY,
    KERNEL,
    QUEUE,
    QUEUE_MASK,
    RAN,
    SEARCH_HEADER,
    SETTLED,
    STATE,
    TAIL,
    TRAIL_TOP,
    Store,
    save,
)
from cp_queens.solvers.jit import inlined

WORK_LEFT, TRAIL_LIMIT, PROPAGATIONS = range(SEARCH_HEADER, SEARCH_HEADER + 3)
PAUSED = RAN


@inlined
def propagate(store: Store) -> int:
    """Returns SETTLED or FAILED; or PAUSED, if the slice of work is over or the trail needs more room."""
    while not must_pause(store):
        propagator = next_propagator(store)
        if not propagator:
            return SETTLED
        if not run(store, propagator):
            return FAILED
    return PAUSED


@inlined
def must_pause(store: Store) -> Any:
    return store[WORK_LEFT] <= 0 or store[TRAIL_TOP] >= store[TRAIL_LIMIT]


@inlined
def next_propagator(store: Store) -> Any:
    """Take a propagator out of the queues. Returns 0 if both are empty."""
    mask = store[QUEUE_MASK]
    queue, costly = cells_from(store, store[QUEUE]), cells_from(store, store[QUEUE] + mask + 1)
    while store[HEAD] < store[TAIL]:
        propagator = queue[store[HEAD] & mask]
        store[HEAD] += 1
        if not store[propagator + IS_COSTLY]:
            return propagator
        costly[store[COSTLY_TAIL] & mask] = propagator
        store[COSTLY_TAIL] += 1
    if store[COSTLY_HEAD] == store[COSTLY_TAIL]:
        return 0
    store[COSTLY_HEAD] += 1
    return costly[(store[COSTLY_HEAD] - 1) & mask]


@inlined
def run(store: Store, propagator: int) -> Any:
    """Returns false if the propagator fails."""
    store[WORK_LEFT] -= store[propagator + EFFORT]
    store[PROPAGATIONS] += 1
    changes = store[CHANGES]
    outcome = call(store[propagator + KERNEL], (store, propagator))
    again = outcome == RAN and store[CHANGES] != changes
    store[store[QUEUE] + (store[TAIL] & store[QUEUE_MASK])] = propagator
    store[TAIL] += again
    store[propagator + STATE] = BUSY if again else IDLE
    if outcome == ENTAILED:
        save(store, propagator + STATE, BUSY)
    elif outcome == FAILED:
        store[propagator + FAILURES] += 1
    return outcome != FAILED


@inlined
def clear(store: Store) -> None:
    """Empty both queues."""
    mask, queue = store[QUEUE_MASK], cells_from(store, store[QUEUE])
    for i in range(store[HEAD], store[TAIL]):
        store[queue[i & mask] + STATE] = IDLE
    for i in range(store[COSTLY_HEAD], store[COSTLY_TAIL]):
        store[queue[mask + 1 + (i & mask)] + STATE] = IDLE
    store[HEAD] = store[TAIL] = store[COSTLY_HEAD] = store[COSTLY_TAIL] = 0
