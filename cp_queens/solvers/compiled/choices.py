"""A sum over booleans of which exactly one is true, such as the lengths of the arcs that leave one node.

Term by term, such a sum has the lower bound 0 until its choice is made. As one lookup, it has the least weight that is
still possible.
"""

from collections.abc import Iterable, Sequence

from cp_queens.solvers.compiled.engine.layout import Layout
from cp_queens.solvers.compiled.engine.literals import ABOVE, AT_MOST, negation
from cp_queens.solvers.compiled.propagators import clause, lookup
from cp_queens.solvers.compiled.sums import Total


def with_lookups(layout: Layout, total: Total, choices: Iterable[Sequence[int]]) -> Total:
    """The same sum. In each choice, exactly one variable is 1 in every solution, and the others are 0."""
    weights = dict(total.weights)
    for choice in choices:
        layout.deadline.check()
        flags = sorted((x for x in choice if layout.bounds(x) != (0, 0)), key=lambda x: weights.get(x, 0))
        if len(set(flags)) == len(flags) > 1 and any(x in weights for x in flags):
            weights[_chosen_weight(layout, flags, [weights.pop(x, 0) for x in flags])] = 1
    return Total(weights, total.constant)


def _chosen_weight(layout: Layout, flags: Sequence[int], weights: Sequence[int]) -> int:
    index, weight = layout.variable(0, len(flags) - 1), layout.variable(weights[0], weights[-1])
    layout.allow_holes([index])
    for place, x in enumerate(flags):
        is_chosen = layout.equality(index, place)
        clause.post(layout, [is_chosen, (x, AT_MOST, 0)])
        clause.post(layout, [negation(is_chosen), (x, ABOVE, 0)])
    lookup.post(layout, weights, (index, 0), weight)
    return weight
