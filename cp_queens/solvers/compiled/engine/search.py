"""Depth-first search with branch and bound, and restarts. It can stop at any point, and go on from there.

A choice lies on the trail, below the changes that follow from it:

    ... | variable relation number CANDIDATE EARLIER_CHOICE | cell value | cell value | ...
          ^ store[CHOICE]                                                               ^ store[TRAIL_TOP]
"""

from typing import Any

from cp_queens.solvers.compiled.engine.branching import IS_GUIDED, decision, next_candidate
from cp_queens.solvers.compiled.engine.literals import make
from cp_queens.solvers.compiled.engine.queue import PAUSED, clear, propagate
from cp_queens.solvers.compiled.engine.store import (
    CHOICE,
    FAILED,
    HUGE,
    MIN,
    SETTLED,
    TRAIL_TOP,
    Store,
    within,
)
from cp_queens.solvers.running.jit import inlined

# In the header.
NODES, DEAD_ENDS, RESTARTS, FOUND = range(IS_GUIDED + 1, IS_GUIDED + 5)
DECLARED, DECLARED_COUNT, SOLUTIONS, BATCH, HIDDEN = range(FOUND + 1, FOUND + 6)
"""The list of declared variables; room for a batch of solutions; and the first candidate that is not shown."""
COST, CEILING, ROOT_BOUND, RESTART_AT, RUN_LENGTH = range(HIDDEN + 1, HIDDEN + 6)
"""The variable to minimise, and the most that it may be; and after how many dead ends the search starts again."""

CANDIDATE, EARLIER_CHOICE, CHOICE_SIZE = 3, 4, 5


def advance(store: Store) -> int:
    """Search until the work is used up or the batch is full, and return 1; or to the end, and return 0."""
    while True:
        # The ceiling moves with each solution, also one that another search has found.
        outcome = propagate(store) if within(store, store[COST], -HUGE, store[CEILING]) else FAILED
        if outcome == PAUSED:
            return 1
        if outcome == SETTLED:
            if not store[CHOICE]:
                store[ROOT_BOUND] = store[store[COST] + MIN]
            candidate = next_candidate(store)
            if candidate:
                _choose(store, candidate)
                continue
            _record(store)
            while store[CHOICE] and store[store[CHOICE] + CANDIDATE] >= store[HIDDEN]:
                _undo(store)  # another value of a hidden variable would give the same solution
        else:
            store[DEAD_ENDS] += 1
            clear(store)
        if not store[CHOICE]:
            return 0
        store[NODES] += 1
        if store[DEAD_ENDS] >= store[RESTART_AT]:
            _restart(store)
        else:
            make(store, _undo(store), False)
        if store[FOUND] == store[BATCH] != 0:
            return 1


@inlined
def _choose(store: Store, candidate: int) -> None:
    choice = store[TRAIL_TOP]
    store[choice] = store[candidate]
    store[choice + 1], store[choice + 2] = decision(store, candidate)
    store[choice + CANDIDATE], store[choice + EARLIER_CHOICE] = candidate, store[CHOICE]
    store[CHOICE], store[TRAIL_TOP] = choice, choice + CHOICE_SIZE
    store[NODES] += 1
    make(store, choice, True)


@inlined
def _undo(store: Store) -> Any:
    """Take back the last choice. Returns its place, where its literal stays until the next change."""
    choice, top = store[CHOICE], store[TRAIL_TOP]
    while top > choice + CHOICE_SIZE:
        top -= 2
        store[store[top]] = store[top + 1]
    store[CHOICE], store[TRAIL_TOP] = store[choice + EARLIER_CHOICE], choice
    return choice


@inlined
def _record(store: Store) -> None:
    """With no batch, a solution is only counted."""
    if store[BATCH]:
        row = store[SOLUTIONS] + store[FOUND] * (store[DECLARED_COUNT] + 1)
        for i in range(store[DECLARED_COUNT]):
            store[row + i] = store[store[store[DECLARED] + i] + MIN]
        store[row + store[DECLARED_COUNT]] = store[store[COST] + MIN]
    store[FOUND] += 1


@inlined
def _restart(store: Store) -> None:
    """Each run is longer than the last, so one of them reaches the end."""
    while store[CHOICE]:
        _undo(store)
    store[RESTARTS] += 1
    store[RUN_LENGTH] += 1 + store[RUN_LENGTH] // 8
    store[RESTART_AT] = store[DEAD_ENDS] + store[RUN_LENGTH]
