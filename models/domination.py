"""The fewest queens that occupy or attack every square."""

from itertools import product

from cp_queens import AnyOf, Board, Model


def build(n: int) -> Model:
    model = Model("domination")
    x = model.bool_vars("x", (n, n))
    rows = [list(row) for row in x]
    for row, column in product(range(n), repeat=2):
        guards = []
        for r in range(n):
            gap = abs(r - row)
            guards += [rows[r][c] for c in (column - gap, column, column + gap) if 0 <= c < n] if gap else rows[r]
        model.add(AnyOf(guards), name="every square is covered")
    model.minimize(x.sum())
    model.board = Board.of_squares(x)
    return model
