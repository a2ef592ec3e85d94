"""The travelling salesperson: the shortest round trip through all cities."""

from collections.abc import Sequence
from pathlib import Path

from cp_queens import Circuit, Element, Model, ModelError, Solution, Sum

FIVE_CITIES = ((0, 3, 4, 2, 7), (3, 0, 4, 6, 3), (4, 4, 0, 5, 8), (2, 6, 5, 0, 6), (7, 3, 8, 6, 0))


def build(*, distances: Sequence[Sequence[int]] = FIVE_CITIES) -> Model:
    if {len(row) for row in distances} != {len(distances)}:
        raise ModelError("distances must be a square matrix, with a row and a column for each city")
    model = Model("tsp")
    following = model.int_vars("following", len(distances), range(len(distances)))
    model.add(Circuit(following))
    model.minimize(Sum(Element(row, city) for row, city in zip(distances, following)))
    return model


def show(solution: Solution) -> str:
    trip = [0]
    for _ in solution["following"]:
        trip.append(solution["following"][trip[-1]])
    return " -> ".join(map(str, trip))


def read(path: Path) -> dict[str, object]:
    from formats.tours import tour

    return tour(path)
