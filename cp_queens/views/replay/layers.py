"""Places the nodes of an implication graph in columns, so that no edge has to pass behind a node."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

Place = tuple[int, float]
"""A column, and a height in rows."""
Route = tuple[Place, ...]


@lru_cache(maxsize=1000)
def layout(antecedents: Sequence[Sequence[int]]) -> tuple[tuple[Place, ...], tuple[Route, ...]]:
    """The place of each node, and the places along each edge. A node comes after its antecedents.

    A long edge gets a place of its own in each column that it crosses. The library orders and aligns the places.
    """
    from fast_sugiyama import from_edges

    columns: list[int] = []
    for before in antecedents:
        columns.append(1 + max((columns[each] for each in before), default=-1))
    for node in (node for node, before in enumerate(antecedents) if not before):  # it stands next to its first use
        uses = (columns[other] for other, before in enumerate(antecedents) if node in before)
        columns[node] = min(uses, default=1) - 1
    paths = []
    for head, before in enumerate(antecedents):
        for tail in dict.fromkeys(before):
            crossed = range(columns[tail] + 1, columns[head])
            paths.append([tail, *range(len(columns), len(columns) + len(crossed)), head])
            columns += crossed
    edges = [edge for path in paths for edge in pairwise(path)]
    found = from_edges(edges, vertex_spacing=1, dummy_vertices=False).to_dict() if edges else {}  # type: ignore[no-untyped-call]
    # Two places in one column must be a row apart, even if the library has put them in different columns.
    heights, lowest = [0.0] * len(columns), dict[int, float]()
    for node in sorted(range(len(columns)), key=lambda node: found.get(node, (0,))[0]):
        heights[node] = max(found.get(node, (0,))[0], lowest.get(columns[node], -1) + 1)
        lowest[columns[node]] = heights[node]
    places = [(column, round(height, 2)) for column, height in zip(columns, heights)]
    return tuple(places[: len(antecedents)]), tuple(tuple(places[node] for node in path) for path in paths)
