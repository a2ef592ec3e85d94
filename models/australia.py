"""Colour the map of Australia so that neighbouring regions differ."""

from collections.abc import Sequence

from cp_queens import Model, Solution

REGIONS = ["WA", "NT", "Q", "NSW", "V", "SA", "T"]
BORDERS = [("WA", "NT"), ("NT", "Q"), ("Q", "NSW"), ("NSW", "V"), *((region, "SA") for region in REGIONS[:5])]


def build(*, colours: Sequence[str] = ("red", "green", "blue")) -> Model:
    model = Model("australia")
    colour = {region: model.enum_var(region, colours) for region in REGIONS}
    model.add(colour[a] != colour[b] for a, b in BORDERS)
    return model


def show(solution: Solution) -> str:
    return "\n".join(f"{region:<3} {colour}" for region, colour in solution.items())
