"""Sudoku. The givens are 81 characters, row by row, with 0 or . for an empty cell."""

from itertools import product

from cp_queens import AllDifferent, Model, ModelError, Solution

PUZZLE = "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79"


def build(*, givens: str = PUZZLE) -> Model:
    cells = "".join(givens.split()).replace(".", "0")
    if len(cells) != 81 or set(cells) - set("0123456789"):
        raise ModelError(f"givens must be 81 digits or dots, and {givens!r:.100} has {len(cells)} characters")
    domains = [[int(cell)] if cell != "0" else range(1, 10) for cell in cells]

    model = Model("sudoku")
    x = model.int_vars("x", (9, 9), [domains[start : start + 9] for start in range(0, 81, 9)])
    boxes = [x[row : row + 3, column : column + 3] for row, column in product((0, 3, 6), repeat=2)]
    model.add(AllDifferent(group) for group in [*x, *x.T, *boxes])
    model.branch(x, order="smallest")
    return model


def show(solution: Solution) -> str:
    rows = ["{} {} {} | {} {} {} | {} {} {}".format(*row) for row in solution["x"]]
    return "\n------+-------+------\n".join("\n".join(rows[start : start + 3]) for start in (0, 3, 6))
