"""Circuit, by forbidding the step that would close a path too early (Caseau and Laburthe, 1997)."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.circuit import Circuit


def propagate(constraint: Circuit, successors: Sequence[Domain]) -> None:
    """Give each node its own successor, and let no path close before it has every node that must be in the cycle."""
    n = len(successors)
    for successor in successors:
        successor.keep(range(n), ("there is no such node",))
    step = {node: successor.min for node, successor in enumerate(successors) if len(successor) == 1}
    for node, target in step.items():
        for other in (*successors[:node], *successors[node + 1 :]):
            other.remove(target, ("{} goes there", successors[node]))
    needed = {node for node, successor in enumerate(successors) if not (constraint.optional and node in successor)}
    for first in sorted(needed):
        path = [first]
        while step.get(path[-1], first) != first and len(path) < n:
            path.append(step[path[-1]])
        if needed.difference(path) and len(path) < n:
            successors[path[-1]].remove(first, ("that would close a cycle of {} of the {} nodes", len(path), n))
    if not constraint.optional and (unreached := needed - _reachable(successors)):
        raise Failure(("no path from node 0 reaches node {}", min(unreached)))


def _reachable(successors: Sequence[Domain]) -> set[int]:
    reached = {0}
    for node in (queue := [0] if successors else []):
        queue += (new := set(successors[node]) - reached)
        reached |= new
    return reached
