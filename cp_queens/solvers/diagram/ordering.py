"""Orders of the variables. A rule is open from its first variable to its last, and only open rules widen a layer."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from cp_queens.modelling.expressions import Variable
from cp_queens.solvers.diagram.network import Network
from cp_queens.solvers.diagram.parts import Part
from cp_queens.solvers.diagram.rules import Rule, SumRule

Scopes = dict[frozenset[int], float]
"""Sets of variables, each with about how many bits its rules must remember."""


def orders(network: Network, part: Part, declared: Sequence[Variable]) -> list[list[int]]:
    """Several different orders, with the most promising first."""
    own = [x for x in part.variables if x not in network.inputs]
    candidates = [own]
    if len(own) > 2:
        scopes: Scopes = defaultdict(float)
        for rule in part.rules:
            scopes[frozenset(rule.variables)] += _bits(rule, network)
        candidates += [
            sorted(own, key=lambda x: _place_in_array(declared[x - 1])[::-1]),
            sorted(own, key=lambda x: _place_in_array(declared[x - 1])),
            _greedy(part, scopes, lambda age, change: (age, change), network),
            _greedy(part, scopes, lambda age, change: (change, age), network),
        ]
    different = list(dict.fromkeys(_completed(each, part, network) for each in candidates))
    if len(different) > 1:
        different.sort(key=lambda order: _expected_size(order, scopes, network))
    return list(map(list, different))


def _bits(rule: Rule, network: Network) -> float:
    if not isinstance(rule, SumRule):
        return math.log2(max(min(len(network.domains[x]) for x in rule.variables), 2))
    span = sum(int(gains.max()) for gains in rule.gains.values())
    low, high = (rule.allowed[0][0], rule.allowed[-1][1]) if len(rule.allowed) == 1 else (span // 2, span // 2)
    sums = 1 + min(span - low if high == span else high, high if low == 0 else span - low)
    return min(math.log2(max(sums, 2)), sum(math.log2(len(gains)) for gains in rule.gains.values()) / 2)


def _place_in_array(x: Variable) -> tuple[int, ...]:
    return tuple(map(int, np.unravel_index(x.index - x.declaration.start, x.declaration.shape or (1,))))


def _greedy(
    part: Part, scopes: Scopes, key: Callable[[float, float], tuple[float, float]], network: Network
) -> list[int]:
    """A variable's key has the age of its oldest open scope, and the bits that it opens less those that it closes."""
    scopes_with: dict[int, list[frozenset[int]]] = defaultdict(list)
    change, age = dict.fromkeys(part.variables, 0.0), dict.fromkeys(part.variables, math.inf)
    for scope, bits in scopes.items():
        for x in scope if len(scope) > 1 else ():
            scopes_with[x].append(scope)
            change[x] += bits
    placed: dict[int, None] = {}
    done = Counter[frozenset[int]]()
    heap = sorted((key(age[x], change[x]), x) for x in part.variables)
    while heap:
        if (x := heapq.heappop(heap)[1]) in placed:
            continue
        network.check()
        placed[x] = None
        for scope in scopes_with[x]:
            done[scope] += 1
            steps = (done[scope] == 1) + (
                done[scope] == len(scope) - 1
            )  # it has opened, or the next variable closes it
            for y in scope.difference(placed) if steps else ():
                change[y] -= steps * scopes[scope]
                if 2 * len(scope) <= len(part.variables):  # a scope that has most variables is always open
                    age[y] = min(age[y], len(placed))
                heapq.heappush(heap, (key(age[y], change[y]), y))
    return [x for x in placed if x not in network.inputs]


def _completed(own: Iterable[int], part: Part, network: Network) -> tuple[int, ...]:
    """The hidden variables come last, and each helper comes as soon as its value is decided."""
    missing = {x: len(network.inputs[x]) for x in part.variables if x in network.inputs}
    readers: dict[int, list[int]] = defaultdict(list)
    for helper in missing:
        for x in network.inputs[helper]:
            readers[x].append(helper)
    order, constants = [], [helper for helper, count in missing.items() if not count]
    for first in [*constants, *sorted(own, key=part.hidden.__contains__)]:
        waiting = [first]
        while waiting:
            order.append(x := waiting.pop())
            for helper in readers[x]:
                missing[helper] -= 1
                waiting += [] if missing[helper] else [helper]
    return tuple(order)


def _expected_size(order: Sequence[int], scopes: Scopes, network: Network) -> float:
    """The logarithm of the number of states. Both the open rules and their variables so far limit each layer."""
    place = {x: number for number, x in enumerate(order)}
    by_rules, by_variables, needed_until = np.zeros(len(order)), np.zeros(len(order)), np.arange(len(order))
    for scope, bits in scopes.items():
        places = sorted(map(place.__getitem__, scope))
        by_rules[places[0]] += bits
        by_rules[places[-1]] -= bits
        needed_until[places] = np.maximum(needed_until[places], places[-1])
    own_bits = np.log2([len(network.domains[x]) for x in order])
    np.subtract.at(by_variables, needed_until, own_bits)
    return float(np.logaddexp2.reduce(np.minimum(by_rules.cumsum(), (by_variables + own_bits).cumsum())))
