"""Queens that also move like knights."""

from cp_queens import Model, queens


def build(n: int) -> Model:
    model = queens(n)
    q = model["q"]
    model.add(abs(q[1:] - q[:-1]) != 2, abs(q[2:] - q[:-2]) != 1, name="no knight's move")
    return model
