"""One picture of a replay, for viewers that cannot run its script: each run's last board or values, and its tree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cp_queens.modelling.expressions import shown
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import shorten
from cp_queens.teaching.trace.learning import SatStep
from cp_queens.teaching.trace.min_conflicts import Move
from cp_queens.teaching.trace.open_squares import SquareFinder
from cp_queens.teaching.trace.steps import Step, Value
from cp_queens.views import svg
from cp_queens.views.narration.story import Narrator

WIDTH, ROW, BOARD, TITLE, GAP = 760, 215, 175, 28, 14
MAX_LINES = 11
MAX_DRAWN = 1500
"""The picture has the nodes of this many steps at most."""
COLOURS = {"node": "#5f6368", "dead end": svg.ALERT, "solution": "#17803d"}


def still(model: Model, narrators: Sequence[Narrator]) -> str:
    parts = []
    for i, narrator in enumerate(narrators):
        steps = narrator.run.steps
        caption = narrator.title + (f" (the first {MAX_DRAWN:,} steps)" if len(steps) > MAX_DRAWN else "")
        history = _chart if narrator.run.algorithm == "min-conflicts" else _tree
        parts.append(
            f'<g transform="translate({GAP} {i * ROW + TITLE})">'
            f'<text y="-8" font-size="14" font-weight="bold" text-anchor="start">{svg.text(caption)}</text>'
            f"{_state(model, _last_values(steps))}"
            f'<g transform="translate({BOARD + GAP} 0)">{history(steps[:MAX_DRAWN])}</g></g>'
        )
    return svg.document(WIDTH, ROW * len(narrators), "\n".join(parts))


def _last_values(steps: Sequence[Step]) -> dict[str, Value]:
    """The last solution; or without one, the deepest node."""
    nodes = [step for step in steps if step.kind not in ("dead end", "backtrack", "learn")]
    step: Step | None = max(
        reversed(nodes), key=lambda each: each.kind == "solution" or each.depth / len(steps), default=None
    )
    values: dict[str, Value] = {}
    while step is not None:
        chosen = [] if step.variable is None or step.value is None else [(step.variable, step.value)]
        if isinstance(step, Move):
            chosen = [*step.changes]
        elif isinstance(step, SatStep):
            chosen = [*step.fixed, *(pair for each in step.implications for pair in each.effect.fixed)]
        values = dict([*step.givens, *chosen]) | values
        step = None if step.parent is None else steps[step.parent]
    return values


def _state(model: Model, values: dict[str, Value]) -> str:
    if model.board:
        domains = {
            x: [v for v in x.domain if values.get(x.name) in (None, shown(v, x.labels))] for x in model.variables
        }
        position = replace(model.position(), pieces=SquareFinder(model.board).whole(domains).certain)
        return f'<g transform="scale({BOARD / max(svg.size(position)):.3f})">{svg.board_svg(position)}</g>'
    lines = [f"{shorten(x.name, 20)} = {shorten(str(values[x.name]), 10)}" for x in model.variables if x.name in values]
    lines[MAX_LINES - 1 :] = lines[MAX_LINES - 1 :] if len(lines) <= MAX_LINES else ["…"]
    return "".join(
        f'<text y="{16 * (i + 1)}" font-size="13" text-anchor="start">{svg.text(line)}</text>'
        for i, line in enumerate(lines)
    )


def _chart(steps: Sequence[Step]) -> str:
    """The conflicts after each move. The grey line is at none."""
    conflicts, width, floor = (
        [len(step.clashes) for step in steps if isinstance(step, Move)],
        WIDTH - BOARD - 3 * GAP,
        BOARD - GAP,
    )
    pitch, height = width / max(len(conflicts) - 1, 1), (floor - GAP) / max([1, *conflicts])
    points = " ".join(f"{i * pitch:.0f},{floor - count * height:.0f}" for i, count in enumerate(conflicts))
    line = f'<polyline points="{points}" fill="none" stroke="{svg.ALERT}" stroke-width="2"/>'
    return f'<path d="M0 {floor}h{width}" stroke="#8a8f98"/>{line}'


def _lay_out(steps: Sequence[Step]) -> dict[int, float]:
    """The x of each node. Leaves are at 0, 1, 2 and so on, and a parent is above the middle of its children."""
    nodes = [i for i, step in enumerate(steps) if step.kind not in ("backtrack", "learn")]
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
