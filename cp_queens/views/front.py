"""The points of `pareto` for two objectives, as a plot."""

from collections.abc import Sequence

import matplotlib
from matplotlib.ticker import MaxNLocator

from cp_queens.modelling.errors import ModelError
from cp_queens.modelling.goals import Goal
from cp_queens.modelling.notation import shorten
from cp_queens.views.bench import style


def require_two(goals: Sequence[Goal]) -> None:
    if len(goals) != 2:
        raise ModelError(f"the plot needs two objectives, and this model has {len(goals)}")


def front_svg(goals: Sequence[Goal], points: Sequence[tuple[int, int]], is_complete: bool) -> str:
    """Each solution lies on the steps, or on their worse side."""
    require_two(goals)
    ordered = sorted(points, key=lambda point: goals[0].sign * point[0])
    xs, ys = ([float(point[axis]) for point in ordered] for axis in (0, 1))
    with matplotlib.rc_context(style.SETTINGS):
        figure, (axes,) = style.panels(1, 3.6)
        if is_complete:
            axes.step(xs, ys, where="post", color=style.GREY, linewidth=0.9)
        axes.plot(xs, ys, "o", color=style.COLOURS[0], markersize=6)
        for number, (axis, goal) in enumerate(zip((axes.xaxis, axes.yaxis), goals), 1):
            better = "more" if goal.maximizing else "less"
            axis.set_label_text(
                f"objective {number}, {better} is better\n{style.printable(shorten(str(goal.expression), 45))}"
            )
            axis.set_major_locator(MaxNLocator(integer=True))
        style.heading(
            figure, "The points that no solution beats" + ("" if is_complete else " (incomplete: there may be more)")
        )
        return style.svg(figure)
