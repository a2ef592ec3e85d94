"""Runs propagators until none has work left.

There are two queues, each a ring. A costly propagator moves from the first to the second, which waits until the first
is empty.
"""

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
    mask = store[QUEUE_MASK]
    queue, costly = cells_from(store, store[QUEUE]), cells_from(store, store[QUEUE] + mask + 1)
    while store[WORK_LEFT] > 0 and store[TRAIL_TOP] < store[TRAIL_LIMIT]:
        if store[HEAD] < store[TAIL]:
            propagator = queue[store[HEAD] & mask]
            store[HEAD] += 1
            if store[propagator + IS_COSTLY]:
                costly[store[COSTLY_TAIL] & mask] = propagator
                store[COSTLY_TAIL] += 1
                continue
        elif store[COSTLY_HEAD] < store[COSTLY_TAIL]:
            propagator = costly[store[COSTLY_HEAD] & mask]
            store[COSTLY_HEAD] += 1
        else:
            return SETTLED
        store[WORK_LEFT] -= store[propagator + EFFORT]
        store[PROPAGATIONS] += 1
        changes = store[CHANGES]
        outcome = call(store[propagator + KERNEL], (store, propagator))
        again = outcome == RAN and store[CHANGES] != changes
        queue[store[TAIL] & mask] = propagator
        store[TAIL] += again
        store[propagator + STATE] = BUSY if again else IDLE
        if outcome == ENTAILED:
            save(store, propagator + STATE, BUSY)
        elif outcome == FAILED:
            store[propagator + FAILURES] += 1
            return FAILED
    return PAUSED


@inlined
def clear(store: Store) -> None:
    """Empty both queues."""
    mask, queue = store[QUEUE_MASK], cells_from(store, store[QUEUE])
    for i in range(store[HEAD], store[TAIL]):
        store[queue[i & mask] + STATE] = IDLE
    for i in range(store[COSTLY_HEAD], store[COSTLY_TAIL]):
        store[queue[mask + 1 + (i & mask)] + STATE] = IDLE
    store[HEAD] = store[TAIL] = store[COSTLY_HEAD] = store[COSTLY_TAIL] = 0
