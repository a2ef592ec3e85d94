"""Graphs in the DIMACS layout: `p edge NODES EDGES`, then `e A B` for each edge. Nodes count from 1."""

from pathlib import Path
from typing import Any

from cp_queens import InputError

from .lines import Line, read_lines


def graph(path: Path) -> dict[str, Any]:
    lines = [line for line in read_lines(path) if line.text.split()[0].lower() != "c"]
    words = lines[0].text.lower().split() if lines else []
    if words[:2] not in (["p", "edge"], ["p", "edges"], ["p", "col"]):
        raise InputError(f"{path} must begin with a line such as `p edge 5 7`, as a DIMACS graph does")
    nodes, count = Line(lines[0].place, " ".join(words[2:])).numbers(2, "the numbers of nodes and of edges")
    edges = [_edge(line, nodes) for line in lines[1:]]
    distinct = list(dict.fromkeys(edges))
    if count not in (len(edges), len(distinct), 2 * len(distinct)):  # some files count each edge in both directions
        raise lines[0].error(f"the graph should have {count} edges, but the file lists {len(edges)}")
    return {"nodes": nodes, "edges": distinct}


def _edge(line: Line, nodes: int) -> tuple[int, int]:
    kind, *ends = line.text.split()
    if kind.lower() != "e":
        raise line.error(f"lines that begin with {kind!r:.20} are not supported; an edge is written as `e 1 2`")
    a, b = sorted(Line(line.place, " ".join(ends)).numbers(2, "the two ends of an edge, and no weight"))
    if not 1 <= a <= b <= nodes:
        raise line.error(f"the nodes must be from 1 to {nodes}")
    if a == b:
        raise line.error(f"node {a} has an edge to itself, which no colouring allows; delete the line")
    return a - 1, b - 1
