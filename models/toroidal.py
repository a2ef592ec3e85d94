"""Queens on a torus, where the diagonals wrap around the edges."""

from cp_queens import AllDifferent, Model, queens


def build(n: int) -> Model:
    model = queens(n)
    q, rows = model["q"], range(n)
    model.add(AllDifferent((q + rows) % n), AllDifferent((q - rows) % n))
    return model
