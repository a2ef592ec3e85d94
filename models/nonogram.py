"""A nonogram: fill squares so that each row and column has the given runs of filled squares."""

from collections.abc import Sequence

from cp_queens import Model, ModelError, Regular, Solution

Clues = Sequence[Sequence[int]]


def build(*, rows: Clues = ((1, 1), (5,), (5,), (3,), (1,)), columns: Clues = ((2,), (4,), (4,), (4,), (2,))) -> Model:
    if any(run < 0 for runs in [*rows, *columns] for run in runs):
        raise ModelError("a run in rows or columns cannot be negative")
    model = Model("nonogram")
    x = model.bool_vars("x", (len(rows), len(columns)))
    for line, runs in zip([*x, *x.T], [*rows, *columns]):
        # The runs 2, 1 make the pattern 0 1 1 0 1 0. State i has just read its symbol i, and a 0 may repeat.
        lengths = [min(run, len(line) + 1) for run in runs if run]  # a longer run cannot fit either
        pattern = [0, *(symbol for length in lengths for symbol in [1] * length + [0])]
        forward = [(i, symbol, i + 1) for i, symbol in enumerate(pattern[1:])]
        stay = [(i, 0, i) for i, symbol in enumerate(pattern) if symbol == 0]
        model.add(Regular(line, forward + stay, 0, [len(pattern) - 2, len(pattern) - 1]))
    return model


def show(solution: Solution) -> str:
    return "\n".join(" ".join(".#"[filled] for filled in row) for row in solution["x"])
