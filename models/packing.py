"""Strip packing: put rectangles, without turning them, into a strip of a given width and the least height."""

from collections.abc import Sequence

import numpy as np

from cp_queens import Cumulative, Model, ModelError, NoOverlap2D, Solution

SIZES = ((5, 3), (3, 4), (2, 4), (4, 2), (2, 3), (3, 2), (6, 1), (1, 4), (3, 3))


def build(*, width: int = 10, sizes: Sequence[Sequence[int]] = SIZES) -> Model:
    """`sizes` has a pair (width, height) for each rectangle."""
    if not sizes or any(len(size) != 2 or min(size) < 1 or size[0] > width for size in sizes):
        raise ModelError(f"sizes must be pairs (width, height) of positive numbers, and no width may pass {width}")
    widths, heights = np.array(sizes, dtype=object).T
    model = Model("packing")
    x = model.int_vars("x", len(sizes), [range(width - w + 1) for w in widths])  # the lower left corners
    y = model.int_vars("y", len(sizes), range(sum(heights)))
    model.add(NoOverlap2D(x, y, widths, heights), name="rectangles")
    # These are implied, and help solvers: the rectangles that a line cuts must fit along that line.
    height = (y + heights).max()
    model.add(Cumulative(y, heights, widths, width), name="width in use")
    model.add(Cumulative(x, widths, heights, height), name="height in use")
    model.add(width * height >= sum(widths * heights), name="area")
    model.minimize(height)
    return model


def show(solution: Solution) -> str:
    return "\n".join(f"rectangle {i} is at {corner}" for i, corner in enumerate(zip(solution["x"], solution["y"])))
