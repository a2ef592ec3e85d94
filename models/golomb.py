"""The shortest ruler with n marks on which no two pairs of marks are the same distance apart."""

from itertools import combinations

from cp_queens import AllDifferent, Model


def build(n: int) -> Model:
    model = Model("golomb")
    # Rulers of length n * n are known for every n that a solver could finish.
    mark = model.int_vars("mark", n, range(n * n + 1))
    model.add(mark[0] == 0, mark[:-1] < mark[1:])
    model.add(AllDifferent(b - a for a, b in combinations(mark, 2)), name="distinct distances")
    if n > 2:
        model.add(mark[1] - mark[0] < mark[-1] - mark[-2], name="not also its mirror image")
    for i in range(n - 1):  # k distinct gaps add up to at least 1 + 2 + ... + k
        gaps = n - 1 - i
        model.add(mark[-1] - mark[i] >= gaps * (gaps + 1) // 2, name="room for the other marks")
    model.minimize(mark[-1])
    return model
