"""The largest equal armies of white and black queens that do not attack each other."""

from cp_queens import AnyOf, Board, Count, Model

EMPTY, WHITE, BLACK = range(3)


def build(n: int) -> Model:
    model = Model("peaceable")
    x = model.int_vars("x", (n, n), [EMPTY, WHITE, BLACK])
    diagonals = [side.diagonal(k) for side in (x, x[::-1]) for k in range(2 - n, n - 1)]
    for line in [*x, *x.T, *diagonals]:
        model.add(~(AnyOf(line == WHITE) & AnyOf(line == BLACK)), name="one colour on a line")
    model.add(Count(x, WHITE) == Count(x, BLACK), name="equal armies")
    model.maximize(Count(x, WHITE))
    model.board = Board.of_squares(x, glyphs={WHITE: "♕", BLACK: "♛"})
    return model
