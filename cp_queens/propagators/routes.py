"""Routes, by the degree of each node, and by the paths that the chosen arcs already make."""

from collections.abc import Sequence

from cp_queens.modelling.domain import Domain, Failure
from cp_queens.modelling.globals.routes import Routes


def propagate(constraint: Routes, domains: Sequence[Domain]) -> None:
    """Give each customer one arc in and one out, and join no paths that would close a cycle or pass the capacity."""
    arcs, demands, capacity = constraint.parts(domains)
    customers = range(1, len(arcs))
    for node, row in enumerate(arcs):
        row[node].at_most(0, ("no node has an arc to itself",))
        demands[node].at_least(0, ("a demand cannot be negative",))
    for node in customers:
        _exactly_one(arcs[node], node)
        _exactly_one([row[node] for row in arcs], node)
    step = {i: j for i in customers for j in customers if arcs[i][j].min}
    paths = [[first] for first in customers if first not in step.values()]
    for path in paths:
        while path[-1] in step and len(path) < len(arcs):
            path.append(step[path[-1]])
    if sum(map(len, paths)) != len(customers):
        raise Failure(("the chosen arcs make a cycle without the depot",))
    loads = [sum(demands[node].min for node in path) for path in paths]
    for path, load in zip(paths, loads):
        capacity.at_least(load, ("the path {} has that load", str(path)))
        for other, more in zip(paths, loads):
            if other is path:
                arcs[path[-1]][path[0]].at_most(0, ("that would close a cycle without the depot",))
            elif load + more > capacity.max:
                arcs[path[-1]][other[0]].at_most(0, ("the load would be {}", load + more))


def _exactly_one(arcs: Sequence[Domain], node: int) -> None:
    why = ("node {} has one arc in and one out", node)
    if chosen := [arc for arc in arcs if arc.min]:
        for arc in arcs:
            arc.at_most(arc is chosen[0], why)
    elif len(possible := [arc for arc in arcs if arc.max]) < 2:
        (possible or arcs)[0].at_least(1, why)
