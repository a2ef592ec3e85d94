"""N-Queens with two constraints for each pair of rows, as the textbooks state it."""

from itertools import combinations

from cp_queens import Board, Model


def build(n: int) -> Model:
    model = Model("queens_pairwise")
    q = model.int_vars("q", n, range(n))
    for i, j in combinations(range(n), 2):
        model.add(q[i] != q[j], abs(q[i] - q[j]) != j - i)
    model.board = Board.of_columns(q)
    return model
