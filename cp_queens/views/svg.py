"""Boards as SVG. Each has a background of its own, so it reads the same in light and dark themes."""

import math
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from cp_queens.modelling.squares import Position, Square, file_name

SIDE, MARGIN = 40, 22
LIGHT, DARK, INK, PAPER, ALERT = "#f0d9b5", "#b58863", "#1d1d1f", "#fbf8f3", "#d1242f"
REGION_COLOURS = (
    *("#bba3e2", "#ffc992", "#96beff", "#b3dfa0", "#dfdfdf", "#ff8f78", "#e6f388", "#b9b29e"),
    *("#dfa0bf", "#a3d2d8", "#62efea", "#f5d76e", "#8fc9a5", "#c9b6a0", "#9aa5ff", "#ffb3de"),
)
# A crown as a path, so that a queen looks the same whatever fonts are installed.
_CROWN = "M9 31h22v3.5H9zM9.5 29L6 13l7.5 8L15 8.5l5 11l5-11L26.5 21l7.5-8l-3.5 16z"


def text(content: object) -> str:
    """Anything as XML text, without the control characters that XML forbids."""
    return escape("".join(c if c.isprintable() else " " for c in str(content)))


def size(position: Position) -> tuple[int, int]:
    return position.columns * SIDE + MARGIN + 6, position.rows * SIDE + MARGIN + 6


def board_svg(
    position: Position,
    *,
    fills: Mapping[Square, str] | None = None,
    labels: Mapping[Square, object] | None = None,
    lines: Iterable[tuple[Square, Square]] = (),
) -> str:
    """A board, optionally with squares recoloured or labelled, and with lines between squares."""
    return document(*size(position), _drawing(position, fills or {}, labels or {}, lines))


def sheet_svg(positions: Sequence[Position]) -> str:
    """Boards of one size, side by side."""
    across = math.ceil(math.sqrt(len(positions)))
    width, height = (length + 10 for length in size(positions[0]))
    boards = (
        f'<g transform="translate({i % across * width} {i // across * height})">{_drawing(position, {}, {}, ())}</g>'
        for i, position in enumerate(positions)
    )
    return document(across * width, math.ceil(len(positions) / across) * height, "\n".join(boards))


def document(width: int, height: int, content: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        'role="img" font-family="sans-serif" text-anchor="middle" style="max-width:100%;height:auto">\n'
        f'<rect width="{width}" height="{height}" rx="4" fill="{PAPER}"/>\n{content}\n</svg>'
    )


def _drawing(
    position: Position,
    fills: Mapping[Square, str],
    labels: Mapping[Square, object],
    lines: Iterable[tuple[Square, Square]],
) -> str:
    rows, columns, half = position.rows, position.columns, SIDE // 2
    dark = "".join(
        f"M{c * SIDE} {r * SIDE}h{SIDE}v{SIDE}h-{SIDE}z"
        for r in range(rows)
        for c in range((rows - r + 1) % 2, columns, 2)
    )
    parts = [f'<rect width="{columns * SIDE}" height="{rows * SIDE}" fill="{LIGHT}"/><path d="{dark}" fill="{DARK}"/>']
    parts += [
        f'<rect x="{c * SIDE}" y="{r * SIDE}" width="{SIDE}" height="{SIDE}" fill="{text(fill)}" stroke="#0003"/>'
        for (r, c), fill in {**region_fills(position), **fills}.items()
    ]
    parts += [
        f'<path d="M{c * SIDE + 11} {r * SIDE + 11}l18 18m0-18l-18 18" stroke="{INK}" stroke-width="3" opacity=".6"/>'
        for r, c in sorted(position.blocked)
    ]
    parts += [
        f'<path d="M{a[1] * SIDE + half} {a[0] * SIDE + half}L{b[1] * SIDE + half} {b[0] * SIDE + half}" '
        f'stroke="{ALERT}" stroke-width="4" stroke-linecap="round"/>'
        for a, b in lines
    ]
    parts += [piece(position, square, kind) for square, kind in position.pieces]
    parts += [_label(c * SIDE + half, r * SIDE + half + 5, label, 14) for (r, c), label in labels.items()]
    parts += [_label(-MARGIN // 2, r * SIDE + half + 4, rows - r, 12) for r in range(rows)]
    parts += [_label(c * SIDE + half, rows * SIDE + 15, file_name(c), 12) for c in range(columns)]
    return f'<g transform="translate({MARGIN} 6)">' + "\n".join(parts) + "</g>"


def region_fills(position: Position) -> dict[Square, str]:
    names = {(r, c): name for r, row in enumerate(position.regions or ()) for c, name in enumerate(row)}
    order = list(dict.fromkeys(names.values()))
    return {square: REGION_COLOURS[order.index(name) % len(REGION_COLOURS)] for square, name in names.items()}


def piece(position: Position, square: Square, kind: int) -> str:
    x, y, glyph = square[1] * SIDE, square[0] * SIDE, position.glyphs.get(kind, str(kind))
    if glyph not in ("♛", "♕"):
        return _label(x + SIDE // 2, y + 31, glyph, 32 if len(glyph) == 1 else 56 // max(len(glyph), 2))
    fill, edge = (INK, "#fff") if glyph == "♛" else ("#fff", INK)
    return (
        f'<path transform="translate({x} {y})" d="{_CROWN}" fill="{fill}" stroke="{edge}" '
        f'stroke-linejoin="round"><title>{position.name(square)}</title></path>'
    )


def _label(x: int, y: int, content: object, points: int) -> str:
    return f'<text x="{x}" y="{y}" font-size="{points}" fill="{INK}">{text(content)}</text>'
