"""Depth-first search with branch and bound, and restarts. It can stop at any point, and go on from there.

A choice lies on the trail, below the changes that follow from it:

    ... | variable relation number CANDIDATE EARLIER_CHOICE | cell value | cell value | ...
          ^ store[CHOICE]                                                               ^ store[TRAIL_TOP]
"""

from typing import Any

from cp_queens.solvers.compiled.engine.branching import DRAWS_LEFT, IS_GUIDED, decision, next_candidate, random_bits
from cp_queens.solvers.compiled.engine.literals import AT_MOST, make
from cp_queens.solvers.compiled.engine.queue import PAUSED, clear, propagate
from cp_queens.solvers.compiled.engine.store import (
    CHOICE,
    FAILED,
    HUGE,
    MAX,
    MIN,
    SETTLED,
    TRAIL_TOP,
    Store,
    restore,
    within,
)
from cp_queens.solvers.jit import inlined

# In the header.
NODES, DEAD_ENDS, RESTARTS, FOUND = range(IS_GUIDED + 1, IS_GUIDED + 5)
DECLARED, DECLARED_COUNT, SOLUTIONS, BATCH, HIDDEN = range(FOUND + 1, FOUND + 6)
"""The list of declared variables; room for a batch of solutions; and the first candidate that is not shown."""
COST, CEILING, ROOT_BOUND, RESTART_AT = range(HIDDEN + 1, HIDDEN + 5)
"""The variable to minimise, and the most that it may be; and after how many dead ends the search starts again."""
RUN_UNIT, RUN_LENGTH, RUN_ROUND, AIM = range(RESTART_AT + 1, RESTART_AT + 5)
"""A run may meet RUN_UNIT * RUN_LENGTH dead ends. In each round the length starts at 1, and doubles.
A run first looks for a cost of at most AIM."""
LARGE_GAP = 1000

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
                if store[ROOT_BOUND] <= store[AIM] < store[store[COST] + MAX]:
                    _choose(store, 0, store[COST], AT_MOST, store[AIM])
                    continue
            candidate = next_candidate(store)
            if candidate:
                relation, number = decision(store, candidate)
                _choose(store, candidate, store[candidate], relation, number)
                continue
            record(store)
            while store[CHOICE] and store[store[CHOICE] + CANDIDATE] >= store[HIDDEN]:
                _undo(store)  # another value of a hidden variable would give the same solution
        else:
            store[DEAD_ENDS] += 1
            clear(store)
        if not store[CHOICE]:
            return 0
        store[NODES] += 1
        has_restarts = store[RESTART_AT] < HUGE
        if has_restarts and (outcome == SETTLED or store[DEAD_ENDS] >= store[RESTART_AT]):
            _restart(store)
        else:
            make(store, _undo(store), False)
        if store[FOUND] == store[BATCH] != 0:
            return 1


@inlined
def _choose(store: Store, candidate: int, x: int, relation: int, number: int) -> None:
    choice = store[TRAIL_TOP]
    store[choice], store[choice + 1], store[choice + 2] = x, relation, number
    store[choice + CANDIDATE], store[choice + EARLIER_CHOICE] = candidate, store[CHOICE]
    store[CHOICE], store[TRAIL_TOP] = choice, choice + CHOICE_SIZE
    store[NODES] += 1
    make(store, choice, True)


@inlined
def _undo(store: Store) -> Any:
    """Take back the last choice. Returns its place, where its literal stays until the next change."""
    choice = store[CHOICE]
    restore(store, choice + CHOICE_SIZE)
    store[CHOICE], store[TRAIL_TOP] = store[choice + EARLIER_CHOICE], choice
    return choice


@inlined
def record(store: Store) -> None:
    """With no batch, a solution is only counted."""
    if store[BATCH]:
        row = store[SOLUTIONS] + store[FOUND] * (store[DECLARED_COUNT] + 1)
        for i in range(store[DECLARED_COUNT]):
            store[row + i] = store[store[store[DECLARED] + i] + MIN]
        store[row + store[DECLARED_COUNT]] = store[store[COST] + MIN]
    store[FOUND] += 1


@inlined
def begin_run(store: Store) -> None:
    """The lengths are Luby's: 1, 1, 2, 1, 1, 2, 4, 1, ... They have no limit, so some run reaches the end."""
    store[RESTARTS] += 1
    if store[RUN_LENGTH] == store[RUN_ROUND] & -store[RUN_ROUND]:
        store[RUN_ROUND], store[RUN_LENGTH] = store[RUN_ROUND] + 1, 1
    else:
        store[RUN_LENGTH] *= 2
    store[RESTART_AT] = store[DEAD_ENDS] + store[RUN_UNIT] * store[RUN_LENGTH]


@inlined
def _restart(store: Store) -> None:
    while store[CHOICE]:
        _undo(store)
    begin_run(store)
    is_short = store[IS_GUIDED] and store[RUN_LENGTH] <= 8
    store[DRAWS_LEFT] = random_bits(store) % (2 * store[DECLARED_COUNT]) if is_short else 0
    # Each solution may be only a little better than the last, so some runs ask for half of what is left to gain.
    low, high = store[ROOT_BOUND], min(store[CEILING], store[store[COST] + MAX])
    store[AIM] = (low + high) >> 1 if high - low > LARGE_GAP and random_bits(store) % 4 == 0 else HUGE
