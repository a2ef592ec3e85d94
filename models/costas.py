"""Costas arrays: one dot in each row and column, with no two pairs of dots the same step apart."""

from cp_queens import AllDifferent, Board, Model


def build(n: int) -> Model:
    model = Model("costas")
    q = model.int_vars("q", n, range(n))
    model.add(AllDifferent(q))
    for gap in range(1, n - 1):
        model.add(AllDifferent(q[gap:] - q[:-gap]), name=f"distinct steps across {gap} rows")
    model.board = Board.of_columns(q)
    return model
