"""The fewest queens that occupy or attack every square."""

from itertools import product

from cp_queens import AnyOf, Board, Model


def build(n: int) -> Model:
    model = Model("domination")
    x = model.bool_vars("x", (n, n))
    squares = list(product(range(n), repeat=2))
    for row, column in squares:
        guards = [x[r, c] for r, c in squares if r == row or c == column or abs(r - row) == abs(c - column)]
        model.add(AnyOf(guards), name="every square is covered")
    model.minimize(x.sum())
    model.board = Board.of_squares(x)
    return model
