"""A closed knight's tour: visit every square of an n by n board once, and return to the first."""

from itertools import product
from math import isqrt

from cp_queens import Circuit, Model, Solution

JUMPS = [(down, across) for down, across in product(range(-2, 3), repeat=2) if abs(down * across) == 2]


def build(n: int = 6) -> Model:
    moves = [
        [(r + down) * n + c + across for down, across in JUMPS if 0 <= r + down < n and 0 <= c + across < n]
        for r, c in product(range(n), repeat=2)
    ]
    model = Model("knight")
    # A square with no move gets the successor -1, which no circuit has.
    following = model.int_vars("following", n * n, [each or [-1] for each in moves])
    model.add(Circuit(following))
    return model


def show(solution: Solution) -> str:
    """Each square with the number of the move that visits it."""
    following, square, visit = solution["following"], 0, {}
    for move, _ in enumerate(following, 1):
        visit[square], square = move, following[square]
    n = isqrt(len(following))
    return "\n".join(" ".join(f"{visit[row * n + column]:3}" for column in range(n)) for row in range(n))
