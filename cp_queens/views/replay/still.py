"""One picture of a replay, for viewers that cannot run its script: each run's last board and its whole tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cp_queens.modelling.model import Model
from cp_queens.modelling.squares import Position
from cp_queens.questions.trace.recording import Recording, Step
from cp_queens.views import svg
from cp_queens.views.narration import Narrator

WIDTH, ROW, BOARD, TITLE, GAP = 760, 215, 175, 28, 14
MAX_DRAWN = 1500
"""The picture has the nodes of this many steps at most."""
COLOURS = {"node": "#5f6368", "dead end": svg.ALERT, "solution": "#17803d"}


def still(model: Model, runs: Sequence[Recording]) -> str:
    parts = []
    for i, run in enumerate(runs):
        position = _last_position(model, run.steps)
        caption = Narrator(model, run).title + (
            f" (the first {MAX_DRAWN:,} steps)" if len(run.steps) > MAX_DRAWN else ""
        )
        parts.append(
            f'<g transform="translate({GAP} {i * ROW + TITLE})">'
            f'<text y="-8" font-size="14" font-weight="bold" text-anchor="start">{svg.text(caption)}</text>'
            f'<g transform="scale({BOARD / max(svg.size(position)):.3f})">{svg.board_svg(position)}</g>'
            f'<g transform="translate({BOARD + GAP} 0)">{_tree(run.steps[:MAX_DRAWN])}</g></g>'
        )
    return svg.document(WIDTH, ROW * len(runs), "\n".join(parts))


def _last_position(model: Model, steps: Sequence[Step]) -> Position:
    """The last solution; or without one, the deepest node."""
    nodes = [step for step in steps if step.kind in ("node", "solution")]
    step = max(reversed(nodes), key=lambda step: step.depth, default=Step())
    pieces = set(step.placed)
    while step.parent is not None:
        step = steps[step.parent]
        pieces.update(step.placed)
    return replace(model.position(), pieces=tuple(sorted(pieces)))


def _lay_out(steps: Sequence[Step]) -> dict[int, float]:
    """The x of each node. Leaves are at 0, 1, 2 and so on, and a parent is above the middle of its children."""
    nodes = [i for i, step in enumerate(steps) if step.kind != "backtrack"]
    children = defaultdict(list)
    for i in nodes:
        children[steps[i].parent].append(i)
    places: dict[int, float] = {leaf: x for x, leaf in enumerate(i for i in nodes if i not in children)}
    for i in reversed(nodes):
        if i in children:
            places[i] = (places[children[i][0]] + places[children[i][-1]]) / 2
    return places


def _tree(steps: Sequence[Step]) -> str:
    places = _lay_out(steps)
    pitch = min((WIDTH - BOARD - 3 * GAP) / (1 + max(places.values(), default=0)), 16)
    level = (BOARD - GAP) / max([1, *(steps[i].depth for i in places)])
    points = {i: f"{(x + 0.5) * pitch:.0f} {GAP / 2 + steps[i].depth * level:.0f}" for i, x in places.items()}
    edges = "".join(f"M{points[parent]} {points[i]}" for i in points if (parent := steps[i].parent) is not None)
    dots = (
        f'<path d="{"".join(f"M{point}h0" for i, point in points.items() if steps[i].kind == kind)}" stroke="{colour}" '
        f'stroke-width="{9 if kind == "solution" else max(2, min(pitch - 1, 7)):.1f}" stroke-linecap="round"/>'
        for kind, colour in COLOURS.items()
    )
    return f'<path d="{edges}" stroke="#8a8f98" stroke-width=".7"/>{"".join(dots)}'
