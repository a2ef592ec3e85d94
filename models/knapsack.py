"""Take the items of the most value whose weights fit in the knapsack."""

from collections.abc import Sequence

from cp_queens import Model, ModelError, Solution


def build(
    *, values: Sequence[int] = (4, 7, 9, 5, 13, 8), weights: Sequence[int] = (3, 5, 7, 4, 9, 6), capacity: int = 17
) -> Model:
    if len(values) != len(weights):
        raise ModelError(f"there are {len(values)} values, but {len(weights)} weights")
    model = Model("knapsack")
    take = model.bool_vars("take", len(values))
    model.add(weights @ take <= capacity, name="the items fit")
    model.maximize(values @ take)
    return model


def show(solution: Solution) -> str:
    return f"Take the items {[item for item, taken in enumerate(solution['take']) if taken]}"
