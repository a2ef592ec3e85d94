"""Queens that look the same after a turn of 180 or 90 degrees."""

from cp_queens import Model, ModelError, queens


def build(n: int, degrees: int = 180) -> Model:
    if degrees not in (90, 180):
        raise ModelError(f"degrees must be 90 or 180, not {degrees!r}")
    model = queens(n)
    q, last = model["q"], n - 1
    model.add(q + q[::-1] == last, name="half turn")
    if degrees == 90:  # a quarter turn takes (row, column) to (column, last - row)
        turns = ((q[row] == column) == (q[column] == last - row) for row in range(n) for column in range(n))
        model.add(turns, name="quarter turn")
    return model
