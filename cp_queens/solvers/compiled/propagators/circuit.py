"""Successors that all differ make one cycle, not several (Caseau and Laburthe, 1997).

A path of fixed successors may not close before it has every node, and every node must be within reach of the first.

    COUNT | successors | has_predecessor for each node | a stack of nodes | a bitset of the nodes that were reached
"""

from collections.abc import Sequence
from typing import Any

from cp_queens.solvers.compiled.engine.layout import Explainer, Layout
from cp_queens.solvers.compiled.engine.literals import Assignment
from cp_queens.solvers.compiled.engine.machine import cells_from, lowest
from cp_queens.solvers.compiled.engine.reasons import (
    FOCUS,
    because_fixed,
    because_missing,
)
from cp_queens.solvers.compiled.engine.store import (
    FAILED,
    MAX,
    MIN,
    ON_ANY,
    RAN,
    Store,
    is_fixed,
    remove,
    window,
    within,
)
from cp_queens.solvers.jit import inlined

COUNT, SUCCESSORS = range(2)


def post(layout: Layout, successors: Sequence[int]) -> None:
    count, watches = len(successors), [x + ON_ANY for x in successors]

    def holds(values: Assignment) -> bool:
        node, visited = 0, set()
        while 0 <= node < count and node not in visited:
            visited.add(node)
            node = values[successors[node]]
        return node == 0 and len(visited) == count

    layout.allow_holes(successors)
    effort = count * (4 + count // 64)
    layout.post(propagate, [count, *successors], watches, Explainer(refute, holds), scratch=3 * count, effort=effort)


def propagate(store: Store, own: int) -> int:
    count, successors = store[own + COUNT], cells_from(store, own + SUCCESSORS)
    has_predecessor = cells_from(successors, count)
    for node in range(count):
        has_predecessor[node] = False
        if not within(store, successors[node], 0, count - 1):
            return FAILED
    for node in range(count):
        if is_fixed(store, successors[node]):
            has_predecessor[store[successors[node] + MIN]] = True
    for first in range(count):
        if not has_predecessor[first]:
            last, length = first, 1
            while length < count and is_fixed(store, successors[last]):
                last, length = store[successors[last] + MIN], length + 1
            if length < count and not remove(store, successors[last], first):
                return FAILED
    return RAN if _reaches_all(store, successors, count) else FAILED


@inlined
def _reaches_all(store: Store, successors: Any, count: int) -> Any:
    """Whether every node, the first included, is one or more steps from the first."""
    stack, reached, words = cells_from(successors, 2 * count), cells_from(successors, 3 * count), (count + 63) >> 6
    for w in range(words):
        reached[w] = 0
    node = done = found = 0
    while True:
        for w in range(words):
            fresh = window(store, successors[node], 64 * w) & ~reached[w]
            reached[w] |= fresh
            while fresh:
                stack[found] = 64 * w + lowest(fresh)
                found, fresh = found + 1, fresh & (fresh - 1)
        if found in (done, count):
            return found == count
        node, done = stack[done], done + 1


def refute(store: Store, own: int) -> int:
    """A successor is no node; or the focus closes a cycle too early; or no arc leaves the nodes that were reached."""
    count, successors = store[own + COUNT], cells_from(store, own + SUCCESSORS)
    for node in range(count):
        x = successors[node]
        if store[x + MIN] < 0 or store[x + MAX] >= count:  # this is so only until the first run has ended
            return False
    for first in range(count):
        if successors[first] == store[FOCUS] and _is_on_short_cycle(store, successors, count, first):
            node = first
            while True:
                because_fixed(store, successors[node])
                node = store[successors[node] + MIN]
                if node == first:
                    return True
    if _reaches_all(store, successors, count):
        return False
    reached = cells_from(successors, 3 * count)
    for node in range(count):
        if node == 0 or reached[node >> 6] >> (node & 63) & 1:
            for other in range(count):
                if not reached[other >> 6] >> (other & 63) & 1:
                    because_missing(store, successors[node], other)
    return True


@inlined
def _is_on_short_cycle(store: Store, successors: Any, count: int, first: int) -> bool:
    node = first
    for _ in range(count - 1):
        if not is_fixed(store, successors[node]):
            return False
        node = store[successors[node] + MIN]
        if node == first:
            return True
    return False
