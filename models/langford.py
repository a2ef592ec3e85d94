"""Langford pairings: arrange 1, 1, ..., n, n so that k numbers stand between the two k's."""

from cp_queens import AllDifferent, Model


def build(n: int) -> Model:
    model = Model("langford")
    first = model.int_vars("first", n, range(2 * n))  # first[k - 1] is the place of the first k
    second = first + range(2, n + 2)
    model.add(second < 2 * n, AllDifferent([first, second]))
    model.add(first[0] + second[0] < 2 * n - 1, name="not also its reversal")
    return model
