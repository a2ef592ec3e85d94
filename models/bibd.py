"""A balanced incomplete block design: v points in blocks of k, where each two points share `pairs` blocks."""

from itertools import combinations, pairwise

from cp_queens import LexLessEq, Model, ModelError, Solution


def build(*, v: int = 7, k: int = 3, pairs: int = 1) -> Model:
    if pairs < 1 or not 1 < k <= v or pairs * (v - 1) % (k - 1) or pairs * v * (v - 1) % (k * (k - 1)):
        raise ModelError(f"no whole number of blocks fits v={v}, k={k} and pairs={pairs}")
    r = pairs * (v - 1) // (k - 1)  # each point is in r blocks
    model = Model("bibd")
    x = model.bool_vars("x", (v, v * r // k))  # x[point, block]
    model.add(x.sum(axis=1) == r, x.sum(axis=0) == k)
    model.add((a & b).sum() == pairs for a, b in combinations(x, 2))
    model.add((LexLessEq(b, a) for lines in (x, x.T) for a, b in pairwise(lines)), name="rows and columns in order")
    return model


def show(solution: Solution) -> str:
    return "\n".join(str([point for point, inside in enumerate(block) if inside]) for block in zip(*solution["x"]))
