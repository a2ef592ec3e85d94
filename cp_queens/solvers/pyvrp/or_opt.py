"""Iterated local search for one tour.

A move replaces an arc by a shorter one to a near node, and mends the tour:

    2-opt     a | b ... c | d          becomes   a c ... b d           only if the distances are symmetric
    Or-opt    a | b ... c | d ... e | f    becomes   a d ... e b ... c f

In Or-opt the two parts may have any length. When no move shortens the tour, a kick reorders three short parts of it,
and only the nodes near the changes are looked at again (Martin, Otto and Felten, 1991; Bentley, 1992).
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cp_queens.runtime.deadline import Deadline
from cp_queens.solvers import jit
from cp_queens.solvers.jit import below, inlined, kernel
from cp_queens.structure.routing import Route, Routing, lengths

Cells = NDArray[np.int64]

NEIGHBOURS = 10
LONGEST_KICKED = 50
KICKS_PER_SLICE = 500
PATIENCE = 10
"""The search ends after this many kicks without a shorter tour, times the square of the number of nodes."""
LENGTH, KEPT_LENGTH, BEST_LENGTH, WAITING, KICKS, IMPROVED_AT = range(6)


class State(NamedTuple):
    distances: Cells
    """`distances[1]` has the arcs reversed, for a look at the tour from the other direction."""
    near: Cells
    is_symmetric: bool
    tour: Cells
    place: Cells
    kept: Cells
    """The tour before the last kick."""
    best: Cells
    waiting: Cells
    """A stack of the nodes to look at."""
    is_waiting: Cells
    counters: Cells
    rng: Any


def better_tours(routing: Routing, seed: int, deadline: Deadline, may_compile: bool) -> Iterator[list[Route] | None]:
    with deadline.timing("translation"):
        it = _first_state(lengths(routing), seed)
    yield _as_routes(it.best)
    with jit.compiling(may_compile):
        jit.load(advance, deadline, it, KICKS_PER_SLICE)
    counters, reported = it.counters, it.counters[BEST_LENGTH]
    while counters[KICKS] < counters[IMPROVED_AT] + PATIENCE * routing.size**2:
        deadline.check()
        advance(it, KICKS_PER_SLICE)
        deadline.stats["steps"] = int(counters[KICKS])
        is_new, reported = counters[BEST_LENGTH] != reported, counters[BEST_LENGTH]
        yield _as_routes(it.best) if is_new else None


def _as_routes(tour: Cells) -> list[Route]:
    return [np.roll(tour, -int(tour.argmin()))[1:].tolist()]


def _first_state(distances: Cells, seed: int) -> State:
    """The first tour always goes on to the nearest node that is left."""
    size, far = len(distances), np.iinfo(np.int64).max
    tour, is_left = np.zeros(size, dtype=np.int64), np.arange(size) > 0
    for place in range(1, size):
        tour[place] = np.where(is_left, distances[tour[place - 1]], far).argmin()
        is_left[tour[place]] = False
    both = np.stack([distances, distances.T])
    near = np.where(np.eye(size, dtype=bool), far, both).argsort(kind="stable")[:, :, : min(NEIGHBOURS, size - 1)]
    length = distances[tour, np.roll(tour, -1)].sum()
    counters = np.array([length, length, length, size, 0, 0], dtype=np.int64)
    tours, stack = (tour, tour.argsort(), tour.copy(), tour.copy()), (tour.copy(), np.ones_like(tour))
    return State(both, near.copy(), bool((both[0] == both[1]).all()), *tours, *stack, counters, jit.random_state(seed))


@kernel
def advance(it: State, kicks: int) -> None:
    """A longer tour is kept now and then, if it is longer than the best by less than an average arc or two."""
    counters, size = it.counters, len(it.tour)
    for _ in range(kicks):
        while counters[WAITING]:
            counters[WAITING] -= 1
            node = it.waiting[counters[WAITING]]
            it.is_waiting[node] = False
            for direction in (1, -1):
                if _improve(it, node, direction):
                    break
        if counters[LENGTH] < counters[BEST_LENGTH]:
            counters[BEST_LENGTH], counters[IMPROVED_AT] = counters[LENGTH], counters[KICKS]
            _copy(it.tour, it.best)
        is_near_best = counters[LENGTH] <= counters[BEST_LENGTH] + 2 * counters[BEST_LENGTH] // size
        if counters[LENGTH] <= counters[KEPT_LENGTH] or (is_near_best and not below(it.rng, 30)):
            counters[KEPT_LENGTH] = counters[LENGTH]
            _copy(it.tour, it.kept)
        else:
            counters[LENGTH] = counters[KEPT_LENGTH]
            for place in range(size):
                if it.tour[place] != it.kept[place]:
                    it.tour[place], it.place[it.kept[place]] = it.kept[place], place
        _kick(it)


@inlined
def _improve(it: State, a: int, direction: int) -> bool:
    """Make the first move that shortens the tour and takes out the arc from `a` in this direction."""
    distance, near, b = it.distances[int(direction < 0)], it.near[int(direction < 0)], _step(it, a, direction)
    for d in near[a]:
        gain = distance[a, b] - distance[a, d]
        if gain <= 0:
            return False
        if it.is_symmetric:
            after = _step(it, d, direction)
            if gain + distance[d, after] > distance[b, after]:
                it.counters[LENGTH] -= gain + distance[d, after] - distance[b, after]
                _wake(it, (a, b, d, after))
                _two_opt(it, b, d, direction)
                return True
        c = _step(it, d, -direction)
        for f in near[c]:
            second_gain = gain + distance[c, d] - distance[c, f]
            if second_gain <= 0:
                break
            e = _step(it, f, -direction)
            if second_gain + distance[e, f] > distance[e, b] and _steps(it, b, d, direction) < _steps(
                it, b, f, direction
            ):
                it.counters[LENGTH] -= second_gain + distance[e, f] - distance[e, b]
                _wake(it, (a, b, c, d, e, f))
                _exchange(it, (b, d, f) if direction > 0 else (e, c, a))
                return True
    return False


@inlined
def _kick(it: State) -> None:
    """The double bridge: three parts that follow each other come in the reverse order. No single move undoes that."""
    size, distance = len(it.tour), it.distances[0]
    longest, first = min(LONGEST_KICKED, (size - 1) // 3), below(it.rng, size)
    second = first + 1 + below(it.rng, longest)
    third = second + 1 + below(it.rng, longest)
    end = third + 1 + below(it.rng, longest)
    b, d, f, h = it.tour[first], it.tour[second % size], it.tour[third % size], it.tour[end % size]
    a, c, e, g = _step(it, b, -1), _step(it, d, -1), _step(it, f, -1), _step(it, h, -1)
    it.counters[LENGTH] += distance[a, f] + distance[g, d] + distance[e, b] + distance[c, h]
    it.counters[LENGTH] -= distance[a, b] + distance[c, d] + distance[e, f] + distance[g, h]
    for start, stop in ((first, second), (second, third), (third, end), (first, end)):
        _reverse(it, start, stop - start)
    _wake(it, (a, b, c, d, e, f, g, h))
    it.counters[KICKS] += 1


@inlined
def _two_opt(it: State, first: int, last: int, direction: int) -> None:
    """Reverse the part from `first` to `last`, or the rest of the tour if that is shorter."""
    start, count = it.place[first if direction > 0 else last], _steps(it, first, last, direction) + 1
    if 2 * count > len(it.tour):
        start, count = start + count, len(it.tour) - count
    _reverse(it, start, count)


@inlined
def _exchange(it: State, firsts: tuple[int, int, int]) -> None:
    """Three parts begin at these nodes. To exchange any two gives the same cycle, so the longest part stays."""
    a, b, c = firsts
    while _steps(it, c, a, 1) < max(_steps(it, a, b, 1), _steps(it, b, c, 1)):
        a, b, c = b, c, a
    start, one, other = it.place[a], _steps(it, a, b, 1), _steps(it, b, c, 1)
    for offset, count in ((0, one), (one, other), (0, one + other)):
        _reverse(it, start + offset, count)


@kernel
def _reverse(it: State, start: int, count: int) -> None:
    size = len(it.tour)
    left, right = start % size, (start + count - 1) % size
    for _ in range(count // 2):
        one, other = it.tour[left], it.tour[right]
        it.tour[left], it.tour[right], it.place[one], it.place[other] = other, one, right, left
        left, right = left + 1 if left + 1 < size else 0, right - 1 if right else size - 1


@inlined
def _step(it: State, node: int, direction: int) -> Any:
    place = it.place[node] + direction
    return it.tour[place if place < len(it.tour) else 0]


@inlined
def _steps(it: State, first: int, last: int, direction: int) -> Any:
    steps = (it.place[last] - it.place[first]) * direction
    return steps if steps >= 0 else steps + len(it.tour)


@inlined
def _wake(it: State, nodes: Any) -> None:
    for node in nodes:
        if not it.is_waiting[node]:
            it.is_waiting[node], it.waiting[it.counters[WAITING]] = True, node
            it.counters[WAITING] += 1


@inlined
def _copy(source: Cells, target: Cells) -> None:
    for place in range(len(source)):
        target[place] = source[place]
