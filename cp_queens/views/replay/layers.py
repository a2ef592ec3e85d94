"""Places the nodes of an implication graph in columns, so that no edge has to pass behind a node."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from types import SimpleNamespace

Place = tuple[int, float]
"""A column, and a height in rows."""
Route = tuple[Place, ...]
EDGE_ROOM = 0.25
"""The height, in rows, that an edge takes where it crosses a column. A node takes one row."""


@lru_cache(maxsize=1000)
def layout(antecedents: Sequence[Sequence[int]]) -> tuple[tuple[Place, ...], tuple[Route, ...]]:
    """The place of each node, and the places along each edge. A node comes after its antecedents.

    The long edges from one node share a place in each column that they cross. The library orders and aligns the places.
    """
    columns: list[int] = []
    for before in antecedents:
        columns.append(1 + max((columns[each] for each in before), default=-1))
    for node in (node for node, before in enumerate(antecedents) if not before):  # it stands next to its first use
        uses = (columns[other] for other, before in enumerate(antecedents) if node in before)
        columns[node] = min(uses, default=1) - 1
    paths, crossings = [], dict[tuple[int, int], int]()
    for head, before in enumerate(antecedents):
        for tail in dict.fromkeys(before):
            crossed = [(tail, column) for column in range(columns[tail] + 1, columns[head])]
            shared = [crossings.setdefault(each, len(antecedents) + len(crossings)) for each in crossed]
            paths.append([tail, *shared, head])
    columns += [column for _, column in crossings]
    rooms = [1.0] * len(antecedents) + [EDGE_ROOM] * len(crossings)
    found = _heights(rooms, list(dict.fromkeys(edge for path in paths for edge in pairwise(path))))
    # Two places in one column must not overlap, even if the library has put them in different columns.
    heights, filled = [0.0] * len(columns), dict[int, float]()
    for node in sorted(range(len(columns)), key=found.__getitem__):
        heights[node] = max(found[node], filled.get(columns[node], -0.5) + rooms[node] / 2)
        filled[columns[node]] = heights[node] + rooms[node] / 2
    places = [(column, round(height, 2)) for column, height in zip(columns, heights)]
    return tuple(places[: len(antecedents)]), tuple(tuple(places[node] for node in path) for path in paths)


def _heights(rooms: Sequence[float], edges: Sequence[tuple[int, int]]) -> list[float]:
    """The height of each node in a drawing with few crossings. The library draws downwards, so this is its x."""
    from grandalf.graphs import Edge, Graph, Vertex
    from grandalf.layouts import SugiyamaLayout

    nodes = [Vertex() for _ in rooms]
    for node, room in zip(nodes, rooms):
        node.view = SimpleNamespace(w=room, h=1)
    heights, top = dict[object, float](), 0.0
    # The library counts layers from where edges start. Reversed, they all start at the conflict, so our columns stay.
    for part in Graph(nodes, [Edge(nodes[head], nodes[tail]) for tail, head in edges]).C:
        drawing = SugiyamaLayout(part)
        drawing.xspace = 0
        drawing.init_all(inverted_edges=[])
        drawing.draw(3)  # rounds of reordering
        least = min(node.view.xy[0] for node in part.sV)
        heights |= {node: top + node.view.xy[0] - least for node in part.sV}
        top = max(heights.values()) + 1
    return [heights[node] for node in nodes]
