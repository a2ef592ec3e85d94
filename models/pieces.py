"""The most pieces of one kind that do not attack each other."""

from itertools import product

from cp_queens import Board, Model, ModelError, Sum

GLYPHS = {"queen": "♛", "rook": "♜", "bishop": "♝", "knight": "♞", "king": "♚"}


def build(n: int, piece: str = "queen", columns: int | None = None) -> Model:
    if piece not in GLYPHS:
        raise ModelError(f"piece must be one of {', '.join(GLYPHS)}, not {piece!r}")
    width = n if columns is None else columns
    model = Model("pieces")
    x = model.bool_vars("x", (n, width))

    groups = []  # the squares of a group all attack each other
    if piece in ("queen", "rook"):
        groups += [*x, *x.T]
    if piece in ("queen", "bishop"):
        groups += [side.diagonal(k) for side in (x, x[::-1]) for k in range(1 - n, width)]
    for row, column in product(range(n), range(width)):
        if piece == "king":
            groups.append(x[row : row + 2, column : column + 2])
        if piece == "knight":
            jumps = [(row + down, column + across) for down, across in ((1, -2), (1, 2), (2, -1), (2, 1))]
            groups += [[x[row, column], x[r, c]] for r, c in jumps if r < n and 0 <= c < width]

    model.add((Sum(group) <= 1 for group in groups), name="no attack")
    model.maximize(x.sum())
    model.board = Board.of_squares(x, glyphs={1: GLYPHS[piece]})
    return model
