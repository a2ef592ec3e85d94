"""Vehicle routing: the shortest routes from a depot, node 0, that bring each customer's demand within a capacity."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cp_queens import Model, ModelError, Routes, Solution

DISTANCES = (
    *((0, 4, 5, 3, 6, 4), (4, 0, 2, 6, 9, 7), (5, 2, 0, 5, 10, 9)),
    *((3, 6, 5, 0, 5, 6), (6, 9, 10, 5, 0, 3), (4, 7, 9, 6, 3, 0)),
)


def build(
    *,
    distances: Sequence[Sequence[int]] = DISTANCES,
    demands: Sequence[int] = (0, 4, 3, 2, 4, 3),
    capacity: int = 9,
    vehicles: Sequence[int] = (1, 3),
) -> Model:
    """`vehicles` is the least and the greatest number of routes."""
    if {len(row) for row in distances} | {len(demands)} != {len(distances)}:
        raise ModelError("distances must be a square matrix, with a row and a column for each of the demands")
    if len(vehicles) != 2 or capacity < 1 or min(demands) < 0:
        raise ModelError("vehicles must be [fewest, most], capacity must be positive, and no demand may be negative")
    model = Model("vrp")
    drives = model.bool_vars("drives", (len(demands), len(demands)))  # drives[i, j]: a vehicle goes from i to j
    model.add(Routes(drives, demands, capacity), name="routes")
    model.add(vehicles[0] <= drives[0].sum(), drives[0].sum() <= vehicles[1], name="vehicles")
    model.add(capacity * drives[0].sum() >= sum(demands[1:]), name="enough vehicles")  # implied, and helps solvers
    model.minimize((drives * np.array(distances)).sum())
    return model


def show(solution: Solution) -> str:
    return "\n".join(" -> ".join(map(str, [0, *route, 0])) for route in Routes.routes(solution["drives"]))


def read(path: Path) -> dict[str, object]:
    from formats.tours import vehicle_routing

    return vehicle_routing(path)
