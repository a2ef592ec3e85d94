"""A decision diagram as SVG, with one layer below the other."""

from collections.abc import Sequence

from cp_queens.modelling.notation import shorten
from cp_queens.teaching.translate.layers import DrawnLayer
from cp_queens.views.svg import INK, PAPER, document, text

ROW, COLUMN, RADIUS, TOP = 78, 62, 13, 30
ALIVE, MERGED, DEAD = "#cfe3ff", "#ffc992", "#9a9a9a"
KEY = (
    "An arc is a value. A circle is a state, with the number of ways to reach it.",
    "Orange: several ways have merged here. Dashed: it leads to no solution.",
)


def diagram_svg(layers: Sequence[DrawnLayer]) -> str:
    margin = 20 + 7 * max(len(shorten(layer.variable, 30)) for layer in layers)
    inner = max(COLUMN * max(len(layer.ways) for layer in layers), 460 - margin)
    above = [margin + inner / 2]
    lines, labels, circles = [], [], [_state(above[0], TOP, 1, True, False)]
    for number, layer in enumerate(layers):
        top, bottom = TOP + number * ROW, TOP + (number + 1) * ROW
        here = _places(layer, above, margin, inner)
        name = text(shorten(layer.variable, 30))
        labels.append(
            f'<text x="10" y="{top + ROW / 2 + 4}" text-anchor="start" font-size="12" fill="{INK}">{name}</text>'
        )
        for parent, child, values in layer.arcs:
            ink = INK if layer.is_alive[child] else DEAD
            lines.append(
                f'<path d="M{above[parent]:.1f} {top}L{here[child]:.1f} {bottom}" {_stroke(layer.is_alive[child])}/>'
            )
            along = 0.6 if len(here) > len(above) else 0.3
            place = f'x="{above[parent] + along * (here[child] - above[parent]):.1f}" y="{top + along * ROW + 4:.1f}"'
            for style in f'fill="{PAPER}" stroke="{PAPER}" stroke-width="4"', f'fill="{ink}"':
                labels.append(f'<text {place} font-size="11" {style}>{text(shorten(values, 14))}</text>')
        for state, (ways, is_alive) in enumerate(zip(layer.ways, layer.is_alive)):
            arriving = sum(1 + values.count(",") for _, child, values in layer.arcs if child == state)
            circles.append(_state(here[state], bottom, ways, is_alive, arriving > 1))
        above = here
    height, middle = TOP + len(layers) * ROW + 66, (margin + inner) / 2
    key = (
        f'<text x="{middle}" y="{height - 28 + 16 * i}" font-size="11" fill="{INK}">{line}</text>'
        for i, line in enumerate(KEY)
    )
    return document(margin + inner + 10, height, "\n".join([*lines, *labels, *circles, *key]))


def _places(layer: DrawnLayer, above: Sequence[float], left: int, width: int) -> list[float]:
    """The states are spread evenly, in the order of the mean places of their parents. So fewer arcs cross."""
    states = range(len(layer.ways))
    parents = [[above[parent] for parent, child, _ in layer.arcs if child == state] for state in states]
    order = sorted(states, key=lambda state: sum(parents[state]) / len(parents[state]))
    return [left + width * (order.index(state) + 0.5) / len(order) for state in states]


def _stroke(is_alive: bool) -> str:
    return f'stroke="{INK}"' if is_alive else f'stroke="{DEAD}" stroke-dasharray="3 3"'


def _state(x: float, y: int, ways: int, is_alive: bool, has_merged: bool) -> str:
    fill, half = MERGED if has_merged else ALIVE if is_alive else PAPER, max(RADIUS, 4 * len(str(ways)) + 4)
    shape = f'<ellipse cx="{x:.1f}" cy="{y}" rx="{half}" ry="{RADIUS}" fill="{fill}" {_stroke(is_alive)}/>'
    return f'{shape}<text x="{x:.1f}" y="{y + 4}" font-size="12" fill="{INK}">{ways}</text>'
