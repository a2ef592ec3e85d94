"""Queens with no three on any straight line, whatever its slope."""

from itertools import combinations

from cp_queens import Model, queens


def build(n: int) -> Model:
    model = queens(n)
    q = model["q"]
    for a, b, c in combinations(range(n), 3):
        model.add((q[b] - q[a]) * (c - a) != (q[c] - q[a]) * (b - a), name="no three in line")
    return model
