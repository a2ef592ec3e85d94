"""Graphs in the DIMACS layout: `p edge NODES EDGES`, then `e A B` for each edge. Nodes count from 1."""

from pathlib import Path

from cp_queens import InputError

from .lines import Line, read_lines


def graph(path: Path, max_nodes: int) -> dict[str, object]:
    lines = [line for line in read_lines(path) if line.text.split()[0].lower() != "c"]
    words = lines[0].text.lower().split() if lines else []
    if words[:2] not in (["p", "edge"], ["p", "edges"], ["p", "col"]):
        raise InputError(
            f"{lines[0].place if lines else path}: a DIMACS graph must begin with a line such as `p edge 5 7`"
        )
    nodes, count = Line(lines[0].place, " ".join(words[2:])).numbers(2, "the numbers of nodes and of edges")
    lines[0].require_at_most(max_nodes, nodes=nodes)
    edges = [_edge(line, nodes) for line in lines[1:]]
    distinct = list(dict.fromkeys(edges))
    if count not in (len(edges), len(distinct), 2 * len(distinct)):  # some files count each edge in both directions
        raise lines[0].error(f"the graph should have {count} edges, but the file lists {len(edges)}")
    if loops := [(line, a + 1) for line, (a, b) in zip(lines[1:], edges) if a == b]:
        texts = " and ".join(dict.fromkeys(f"`{line.text}`" for line, _ in loops[:10]))
        raise loops[0][0].error(
            f"node {loops[0][1]} has an edge to itself, which no colouring allows. To leave such edges out, delete "
            f"each line whose two nodes are the same ({len(loops)} in all: {texts}), and change `{lines[0].text}` to "
            f"`p edge {nodes} {len(edges) - len(loops)}`"
        )
    return {"nodes": nodes, "edges": distinct}


def _edge(line: Line, nodes: int) -> tuple[int, int]:
    kind, *ends = line.text.split()
    if kind.lower() != "e":
        raise line.error(f"lines that begin with {kind!r:.20} are not supported; an edge is written as `e 1 2`")
    a, b = sorted(Line(line.place, " ".join(ends)).numbers(2, "the two ends of an edge, and no weight"))
    if not 1 <= a <= b <= nodes:
        raise line.error(f"the nodes must be from 1 to {nodes}")
    return a - 1, b - 1
