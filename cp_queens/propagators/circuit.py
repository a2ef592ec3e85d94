"""Circuit, by forbidding the step that would close a path too early (Caseau and Laburthe, 1997)."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure


def propagate(constraint: object, successors: Sequence[Domain]) -> None:
    """Give each node its own successor, and let no path close before it has every node."""
    n = len(successors)
    for successor in successors:
        successor.keep(range(n), ("there is no such node",))
    step = {node: successor.min for node, successor in enumerate(successors) if len(successor) == 1}
    for node, target in step.items():
        for other in (*successors[:node], *successors[node + 1 :]):
            other.remove(target, ("{} goes there", successors[node]))
    for first in range(n):
        last, length = first, 1
        while last in step and step[last] != first and length < n:
            last, length = step[last], length + 1
        if length < n:
            successors[last].remove(first, ("that would close a cycle of {} of the {} nodes", length, n))
    if unreached := set(range(n)) - _reachable(successors):
        raise Failure(("no path from node 0 reaches node {}", min(unreached)))


def _reachable(successors: Sequence[Domain]) -> set[int]:
    reached = {0}
    for node in (queue := [0] if successors else []):
        queue += (new := set(successors[node]) - reached)
        reached |= new
    return reached
