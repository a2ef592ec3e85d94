"""Queens whose permutation is one cycle: from each row, go to the row with the number of its queen's column."""

from cp_queens import Circuit, Model, queens


def build(n: int) -> Model:
    model = queens(n)
    model.add(Circuit(model["q"]), name="one cycle")
    return model
