"""A quicker way to count the default search's tree, for models made of `AllDifferent(x + c)` and unary constraints.

All domains share one Python integer, with a bit for each value and a spare bit after each variable. Forward
checking is then one AND. Adding 1s to every field carries into the spare bit unless the field is empty:

    domains    0 0110 0 0000 0 1001
    + ones     0 1111 0 1111 0 1111
    =          1 0101 0 1111 1 1000      the middle domain is wiped out

It visits the nodes that `search.py` visits, and reports the same counters.
"""

from collections.abc import Iterator

from cp_queens.solvers.backtrack.propagators import DistinctOffsets
from cp_queens.solvers.backtrack.search import Search

MAX_SIZE = 64
NODES_PER_PART = 4096


def applies(search: Search) -> bool:
    return (
        (search.inference, search.order, search.ties, search.values) == ("forward", "input", "input", "input")
        and 0 < len(search.variables) <= MAX_SIZE
        and all(len(variable.domain) <= MAX_SIZE for variable in search.variables)
        and all(isinstance(each, DistinctOffsets) or len(each.scope) <= 1 for each in search.propagators)
    )


def count(search: Search) -> Iterator[int]:
    """Yield the number of solutions in parts."""
    state, last = search.state, len(search.variables) - 1
    width = 1 + max(len(variable.domain) for variable in search.variables)
    stack = [(0, _pack(search, width))] if search.start() else []
    field = (1 << width - 1) - 1
    ones = [sum(field << width * i for i in range(last - depth)) for depth in range(last + 1)]
    spares = [sum(1 << width * (i + 1) - 1 for i in range(last - depth)) for depth in range(last + 1)]
    moves = [_moves(search, depth, width) for depth in range(last + 1)]
    nodes, checks, solutions, reported = 0, state.checks, 0, 0
    try:
        while stack:
            depth, domains = stack.pop()
            nodes += 1
            if nodes % NODES_PER_PART == 0:
                yield solutions - reported
                reported = solutions
                state.deadline.check()
            untried, later, one, spare = domains & field, domains >> width, ones[depth], spares[depth]
            if depth == last:
                solutions += untried.bit_count()
                continue
            while untried:
                value = untried & -untried
                untried ^= value
                leaves, cost, steps = moves[depth][value]
                left = later & leaves
                if (left + one) & spare == spare:
                    stack.append((depth + 1, left))
                    checks += cost
                    continue
                for leaves, costs in steps:  # the plain search stops checking at the first wipe-out
                    if wiped := ~((later & leaves) + one) & spare:
                        checks += costs[wiped & -wiped]
                        break
        yield solutions - reported
    finally:
        state.deadline.tally(nodes=max(nodes, 1) + solutions, backtracks=max(nodes - 1, 0), checks=checks)


def _pack(search: Search, width: int) -> int:
    places = ((x.index, x.domain.index(value)) for x, domain in search.state.domains.items() for value in domain)
    return sum(1 << width * index + place for index, place in places)


def _moves(search: Search, depth: int, width: int) -> dict[int, tuple[int, int, list[tuple[int, dict[int, int]]]]]:
    """For each value's bit: what it leaves of the later domains and at how many checks; then the same, one
    constraint at a time, with the checks made by the time that each variable is reached."""
    variable, moves = search.variables[depth], {}
    search.state.deadline.check()
    for place, value in enumerate(variable.domain):
        leaves, cost, steps = -1, 0, []
        for each in search.watchers[variable]:
            offsets, costs = each.offsets if isinstance(each, DistinctOffsets) else {}, {}
            for other in (x for x in offsets if x.index > depth):
                start, clash = width * (other.index - depth - 1), value + offsets[variable] - offsets[other]
                if clash in other.domain:
                    leaves &= ~(1 << start + other.domain.index(clash))
                costs[1 << start + width - 1] = cost = cost + 1
            steps.append((leaves, costs))
        moves[1 << place] = leaves, cost, steps
    return moves
