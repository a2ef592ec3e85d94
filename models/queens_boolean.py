"""N-Queens with one boolean for each square."""

from cp_queens import Board, Model


def build(n: int) -> Model:
    model = Model("queens_boolean")
    x = model.bool_vars("x", (n, n))
    model.add(x.sum(axis=1) == 1, name="one queen in each row")
    model.add(x.sum(axis=0) == 1, name="one queen in each column")
    for k in range(2 - n, n - 1):
        model.add(x.diagonal(k).sum() <= 1, x[::-1].diagonal(k).sum() <= 1, name="at most one on a diagonal")
    model.board = Board.of_squares(x)
    return model
