"""Colour the nodes of a graph with the fewest colours, so that the two ends of each edge differ."""

from collections.abc import Sequence
from pathlib import Path

from cp_queens import LimitError, Model, ModelError, Solution

MAX_NODES = 100_000
WHEEL = ((0, 1), (1, 2), (2, 3), (3, 4), (4, 0), (0, 5), (1, 5), (2, 5), (3, 5), (4, 5))


def build(*, nodes: int = 6, edges: Sequence[Sequence[int]] = WHEEL) -> Model:
    if nodes > MAX_NODES:
        raise LimitError(f"the graph has {nodes:,} nodes, and the limit is {MAX_NODES:,}")
    if wrong := [edge for edge in edges if len(edge) != 2 or not 0 <= min(edge) <= max(edge) < nodes]:
        raise ModelError(f"each of the edges must be two nodes from 0 to {nodes - 1}, not {wrong[0]}")
    model = Model("colouring")
    # Colours can be numbered in the order in which they first appear, so node i needs none past i.
    colour = model.int_vars("colour", nodes, [range(i + 1) for i in range(nodes)])
    model.add(colour[a] != colour[b] for a, b in edges)
    model.minimize(colour.max() + 1)
    return model


def show(solution: Solution) -> str:
    colours = solution["colour"]
    return "\n".join(f"colour {k}: nodes {[i for i, c in enumerate(colours) if c == k]}" for k in sorted(set(colours)))


def read(path: Path) -> dict[str, object]:
    from formats.graphs import graph

    return graph(path, MAX_NODES)
