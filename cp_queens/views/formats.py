"""Positions and solutions as plain text, in each format that `solve` prints."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Literal

from cp_queens.inputs.boards.symbols import LETTERS
from cp_queens.modelling.errors import LimitError
from cp_queens.modelling.solution import Solution
from cp_queens.modelling.squares import Position
from cp_queens.views.svg import board_svg, sheet_svg

Format = Literal["board", "matrix", "pairs", "leetcode", "mermaid", "svg", "fen", "squares", "csv"]

MAX_DRAWN = 100
"""The `board` format prints a longer side than this as a list."""
MAX_GRID = 1000
"""The other formats that write every square refuse a longer side than this."""


def letter(position: Position, kind: int) -> str:
    """A piece in ASCII. As in FEN, black is lower case, but only where there are two colours."""
    letters = {value: LETTERS.get(glyph, glyph) for value, glyph in position.glyphs.items() if value}
    if len({text.upper() for text in letters.values()}) == len(letters):
        letters = {
            value: text.upper() if position.glyphs[value] in LETTERS else text for value, text in letters.items()
        }
    text = letters.get(kind, "")
    return text if text and text.isascii() and text.isprintable() else str(kind)


def cells(position: Position, piece: Callable[[int], str], empty: str, blocked: str) -> list[list[str]]:
    grid = [[empty] * position.columns for _ in range(position.rows)]
    for row, column in position.blocked:
        grid[row][column] = blocked
    for (row, column), kind in position.pieces:
        grid[row][column] = piece(kind)
    return grid


def board(position: Position) -> str:
    if max(position.rows, position.columns) > MAX_DRAWN:
        return pairs(position)
    return _aligned(cells(position, lambda kind: letter(position, kind), ".", "#"))


def matrix(position: Position) -> str:
    return _aligned(cells(position, str, "0", "0"))


def pairs(position: Position) -> str:
    return f"[{', '.join(f'({row + 1},{column + 1})' for row, column in position.squares)}]"


def squares(position: Position) -> str:
    return " ".join(map(position.name, position.squares))


def leetcode(position: Position) -> str:
    rows = cells(position, lambda kind: letter(position, kind), ".", ".")
    return json.dumps(["".join(row) for row in rows], separators=(",", ":"))


def fen(position: Position) -> str:
    occupied = {row: list(pieces) for row, pieces in groupby(position.pieces, key=lambda piece: piece[0][0])}
    ranks = []
    for row in range(position.rows):
        rank, done = "", 0
        for (_, column), kind in occupied.get(row, ()):
            rank, done = f"{rank}{column - done or ''}{letter(position, kind)}", column + 1
        ranks.append(f"{rank}{position.columns - done or ''}")
    return "/".join(ranks)


def mermaid(position: Position) -> str:
    """A `block-beta` diagram."""

    def label(kind: int) -> str:
        return "".join(c if c.isalnum() else f"#{ord(c)};" for c in letter(position, kind))

    lines, occupied = ["block-beta", f"  columns {position.columns}"], set(position.squares)
    classes: dict[str, list[str]] = {"light": [], "dark": [], "queen": []}
    for row, labels in enumerate(cells(position, label, " ", "x")):
        names = [position.name((row, column)) for column in range(position.columns)]
        lines.append("  " + " ".join(f'{name}["{text}"]' for name, text in zip(names, labels)))
        for column, name in enumerate(names):
            shade = "dark" if (position.rows - row + column) % 2 else "light"
            classes["queen" if (row, column) in occupied else shade].append(name)
    for (name, members), fill in zip(classes.items(), ["#f0d9b5", "#b58863", "#ffd23f"]):
        if members:
            lines += [
                f"  classDef {name} fill:{fill},stroke:#555,color:#000",
                f"  class {','.join(members)} {name}",
            ]
    return "\n".join(lines)


WRITERS: dict[str, Callable[[Position], str]] = {
    "board": board,
    "matrix": matrix,
    "pairs": pairs,
    "leetcode": leetcode,
    "mermaid": mermaid,
    "svg": board_svg,
    "fen": fen,
    "squares": squares,
}


def require_drawable(rows: int, columns: int, format: str) -> None:
    if format in ("matrix", "leetcode", "mermaid", "svg") and max(rows, columns) > MAX_GRID:
        raise LimitError(f"the {format} format draws at most {MAX_GRID} squares a side; use pairs, squares or fen")


def document(positions: Iterable[Position], format: str) -> Iterator[str]:
    """Any number of positions as one text, piece by piece."""
    if format == "svg":
        if drawn := list(positions):
            yield (board_svg(drawn[0]) if len(drawn) == 1 else sheet_svg(drawn)) + "\n"
        return
    opening, between, ending, closing = {
        "leetcode": ("[", ",", "", "]\n"),
        **dict.fromkeys(["board", "matrix", "mermaid"], ("", "\n", "\n", "")),
    }.get(format, ("", "", "\n", ""))
    first = True
    for position in positions:
        yield (opening if first else between) + WRITERS[format](position) + ending
        first = False
    yield opening * first + closing


def own_text(solution: Solution) -> str | None:
    """What the model file's `show` makes of a solution, if anything."""
    return None if solution.show is None else solution.show(solution)


def solution_text(solution: Solution) -> str:
    """A solution as the model file shows it, or else its variables."""
    own = own_text(solution)
    return variables(solution) if own is None else own


def variables(solution: Solution) -> str:
    """A solution without a board: one line for each declaration, or a block for a grid."""
    lines = []
    for name, value in solution.as_json().items():
        if isinstance(value, tuple) and value and isinstance(value[0], tuple):
            lines += [f"{name} = [", *(f"  {json.dumps(row, ensure_ascii=False)}," for row in value), "]"]
        elif isinstance(value, dict) and value:
            rows = (f"  {json.dumps({label: each}, ensure_ascii=False)[1:-1]}" for label, each in value.items())
            lines += [f"{name} = {{", ",\n".join(rows), "}"]
        else:
            lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}")
    return "\n".join(lines)


def _aligned(grid: list[list[str]]) -> str:
    width = max(len(text) for row in grid for text in row)
    return "\n".join(" ".join(text.rjust(width) for text in row) for row in grid)
