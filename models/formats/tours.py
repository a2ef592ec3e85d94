"""Tours in the layout of TSPLIB, and vehicle routing in the layout of CVRPLIB, which extends it."""

import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cp_queens import InputError, LimitError
from cp_queens.modelling.globals import routes

from .distances import RULES, Distances
from .lines import Line, read_lines

MAX_NODES = 2000
DESCRIPTIONS = {"NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE", "DISPLAY_DATA_SECTION", "EOF"}
TOUR = {
    "TYPE",
    "DIMENSION",
    "VEHICLES",
    "EDGE_WEIGHT_TYPE",
    "EDGE_WEIGHT_FORMAT",
    "EDGE_WEIGHT_SECTION",
    "NODE_COORD_SECTION",
}
FLEET = {"CAPACITY", "DEMAND_SECTION", "DEPOT_SECTION"}
UNSUPPORTED = {
    "time windows": r"ready time|due date|time_window|type\W+\w*tw\b",  # the first two are Solomon's headings
    "limits on the length of a route": r"^(distance|vehicles_max_(distance|duration))\W",
}
"""Other problems that are published in similar files, each with a pattern for the line that shows it."""
TRIANGLES = {
    **dict.fromkeys(["UPPER_ROW", "LOWER_COL"], (np.triu_indices, 1)),
    **dict.fromkeys(["LOWER_ROW", "UPPER_COL"], (np.tril_indices, -1)),
    **dict.fromkeys(["UPPER_DIAG_ROW", "LOWER_DIAG_COL"], (np.triu_indices, 0)),
    **dict.fromkeys(["LOWER_DIAG_ROW", "UPPER_DIAG_COL"], (np.tril_indices, 0)),
}


def tour(path: Path) -> dict[str, object]:
    file = _File(path, ("TSP", "ATSP"), TOUR, MAX_NODES)
    if "VEHICLES" in file.parts and file.number("VEHICLES") != 1:
        raise file.part("VEHICLES")[0].error("a tour has one vehicle, so VEHICLES must be 1")
    return {"distances": file.distances()}


def vehicle_routing(path: Path) -> dict[str, object]:
    """A comment such as "No of trucks: 8" fixes the number of routes, as it does for the published optimum."""
    file = _File(path, ("CVRP", "ACVRP"), TOUR | FLEET, routes.MAX_NODES)
    demands = [line.numbers(1, "a node and its demand")[0] for line in file.by_node("DEMAND_SECTION")]
    title, *depots = file.part("DEPOT_SECTION")
    if " ".join(line.text for line in depots).split() not in (["1"], ["1", "-1"]):
        raise title.error("only one depot is supported, and it must be node 1")
    comment = " ".join(line.text for line in file.parts.get("COMMENT", []))
    trucks = re.search(r"no of trucks\s*:\s*([0-9]{1,9})", comment, re.IGNORECASE)
    fewest, most = [int(trucks[1])] * 2 if trucks else [0, file.count - 1]
    most = min(most, file.number("VEHICLES")) if "VEHICLES" in file.parts else most
    capacity = file.number("CAPACITY")
    return {"distances": file.distances(), "demands": demands, "capacity": capacity, "vehicles": [fewest, most]}


class _File:
    """Lines such as `DIMENSION : 14`, and sections of numbers that each begin with a keyword."""

    def __init__(self, path: Path, kinds: Sequence[str], keywords: set[str], max_nodes: int) -> None:
        self.path, self.parts, key = path, dict[str, list[Line]](), ""
        for line in _supported(read_lines(path)):
            if keyword := re.fullmatch(r"([A-Za-z_]\w*)\s*:?\s*(.*)", line.text):
                key, line = keyword[1].upper(), Line(line.place, keyword[2].strip('"'))
                if key in self.parts and key != "COMMENT":
                    raise line.error(f"{key} is given twice")
            if not keyword and not key.endswith("_SECTION"):
                raise line.error(f"expected a keyword such as DIMENSION, and found {line.text!r:.40}")
            self.parts.setdefault(key, []).append(line)
        self.choice("TYPE", kinds)
        for key in (key for key in self.parts if key not in keywords | DESCRIPTIONS):
            raise self.parts[key][0].error(f"{key:.40} is not supported")
        self.count = self.number("DIMENSION")
        if not 0 < self.count <= max_nodes:
            place = self.part("DIMENSION")[0].place
            raise LimitError(f"{place}: the file has {self.count:,} nodes, and it must have from 1 to {max_nodes:,}")

    def part(self, key: str) -> list[Line]:
        """First the rest of the keyword's own line, and then the lines below it."""
        if key not in self.parts:
            raise InputError(f"{self.path} has no {key}")
        return self.parts[key]

    def number(self, key: str) -> int:
        return self.part(key)[0].numbers(1, f"one number after {key}")[0]

    def choice(self, key: str, choices: Sequence[str]) -> str:
        line = self.part(key)[0]
        if (word := line.text.upper().partition("(")[0].strip()) not in choices:
            raise line.error(f"{key} {word:.40} is not supported here; it must be one of {', '.join(choices)}")
        return word

    def by_node(self, key: str) -> Iterator[Line]:
        """What each line of a section has after its node's number, in the order of the nodes."""
        title, *lines = self.part(key)
        words = [(line.place, *line.text.split()) for line in lines]
        rows = {Line(place, node).numbers()[0]: Line(place, " ".join(rest)) for place, node, *rest in words}
        if title.text or len(lines) != self.count or rows.keys() != set(range(1, self.count + 1)):
            raise title.error(f"{key} must have one line for each node from 1 to {self.count}, and it has {len(lines)}")
        return (rows[node] for node in sorted(rows))

    def distances(self) -> Any:
        if (rule := self.choice("EDGE_WEIGHT_TYPE", [*RULES, "EXPLICIT"])) == "EXPLICIT":
            return self._matrix(self.choice("EDGE_WEIGHT_FORMAT", [*TRIANGLES, "FULL_MATRIX"]))
        if "EDGE_WEIGHT_SECTION" in self.parts:
            raise self.part("EDGE_WEIGHT_SECTION")[0].error("with this section, EDGE_WEIGHT_TYPE must be EXPLICIT")
        axes = 3 if rule.endswith("3D") else 2
        points = np.array([_point(line, axes) for line in self.by_node("NODE_COORD_SECTION")])
        warnings.warn(
            f"distances are rounded to whole numbers, by TSPLIB's rule for {rule}. A published optimum that uses "
            "exact distances will differ",
            stacklevel=1,
        )
        return Distances(rule, points)

    def _matrix(self, layout: str) -> list[list[int]]:
        lines, matrix = self.part("EDGE_WEIGHT_SECTION"), np.zeros((self.count, self.count), dtype=np.int64)
        triangle, offset = TRIANGLES.get(layout, (np.tril_indices, self.count))
        rows, columns = triangle(self.count, offset)
        if len(numbers := [number for line in lines for number in line.numbers()]) != len(rows):
            raise lines[0].error(f"{layout} needs {len(rows):,} distances, and the section has {len(numbers):,}")
        matrix[columns, rows] = numbers
        matrix[rows, columns] = numbers  # a full matrix need not be symmetric, so this comes last
        np.fill_diagonal(matrix, 0)
        return matrix.tolist()


def _supported(lines: list[Line]) -> list[Line]:
    for line in lines:
        if line.text[0].isalpha() and not line.text.upper().startswith(("NAME", "COMMENT")):
            for feature, pattern in UNSUPPORTED.items():
                if re.search(pattern, line.text, re.IGNORECASE):
                    raise line.error(f"the file has {feature} ({line.text!r:.90}), which are not supported")
    return lines


def _point(line: Line, axes: int) -> list[float]:
    try:
        point = [float(word) for word in line.text.split()]
    except ValueError:
        point = []
    if len(point) != axes or not all(abs(x) < 1e15 for x in point):
        raise line.error(f"expected a node and {axes} coordinates such as 16.47, and found {line.text!r:.40}")
    return point
