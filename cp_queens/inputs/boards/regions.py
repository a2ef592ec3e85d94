"""Coloured-region puzzles: a square of letters, numbers or words, each naming the region of its square."""

from collections import Counter
from collections.abc import Iterable, Sequence

from cp_queens.inputs.boards.grids import without_numbers
from cp_queens.inputs.boards.instance import BoardError, Instance
from cp_queens.inputs.boards.rows import FRAME, spelled, split
from cp_queens.inputs.boards.scan import Line
from cp_queens.inputs.boards.symbols import SYMBOLS
from cp_queens.inputs.boards.titles import looks_like_data, not_understood
from cp_queens.modelling.squares import file_name

MAX_HEADINGS = 2


def read_regions(lines: Iterable[Line]) -> Instance:
    rows = [
        (number, cells)
        for number, text in lines
        if text.strip("-|: ") and not FRAME.fullmatch(text) and (cells := _names(text))
    ]
    if not rows:
        raise BoardError("there are no regions here: give rows of letters or numbers, such as AABB")
    widths = Counter(len(cells) for _, cells in rows)
    width = max(widths, key=lambda width: (widths[width], width))
    body = [(number, cells) for number, cells in rows if len(cells) == width]
    for number, cells in rows:
        if body[0][0] < number < body[-1][0] and len(cells) != width and len(body) < width:
            raise BoardError(f"this row has {len(cells)} squares, but the others have {width}", number)
    grid = [cells for _, cells in body]
    grid = without_numbers(grid) if len(grid) < width else grid
    n, first = len(grid[0]), body[0][0]
    # Column headings or a title may be just as wide as the puzzle.
    if len(grid) > n and _is_axis(grid[-1]):
        grid.pop()
    while n < len(grid) <= n + MAX_HEADINGS and (_is_axis(grid[0]) or not set(grid[0]) <= set().union(*grid[-n:])):
        grid.pop(0)
    if len(grid) != n:
        raise BoardError(f"the puzzle that starts here has {len(body)} rows of {n} squares; it must be square", first)
    if len(names := dict.fromkeys(name for row in grid for name in row)) != n:
        raise BoardError(f"{n} queens need {n} regions, but the puzzle has {len(names)}: {' '.join(names):.80}", first)
    return Instance(n, n, regions=tuple(map(tuple, grid)), line=first)


def require_only_puzzle(puzzle: Instance, lines: Iterable[Line]) -> None:
    """Refuse any line that is not one of the puzzle's rows, but looks like a row of regions or of a board."""
    rows = Counter(puzzle.regions or ())
    names = {name for row in rows for name in row}
    for number, text in lines:
        cells = tuple(_names(text))
        unnumbered = (row for row in (cells, cells[1:], cells[:-1], cells[1:-1]) if rows[row])
        if (row := next(unnumbered, None)) and (row == cells or cells[0].isdigit() or cells[-1].isdigit()):
            rows[row] -= 1
        elif not _is_axis(cells) and not text.strip().istitle():
            known = sum(cell in names for cell in cells)
            is_row = known >= max(len(cells) - 1, puzzle.n / 2, 3) or (known == len(cells) > 1 and text.isupper())
            if is_row or looks_like_data(text):
                raise not_understood(number, text)


def _is_axis(cells: Sequence[str]) -> bool:
    places = range(len(cells))
    axes = [file_name(c).upper() for c in places], [str(c) for c in places], [str(c + 1) for c in places]
    return list(cells) in axes


def surely_regions(lines: Iterable[Line]) -> Instance | None:
    """The puzzle, if the lines could be nothing else."""
    try:
        found = read_regions(lines)
    except BoardError:
        return None
    names = {name for row in found.regions or () for name in row}
    return found if found.n > 3 and not names & set(".-_#") and len(names - SYMBOLS) > 1 else None


def _names(text: str) -> list[str]:
    names = [name for name in split(text.upper()) if name]
    if len(names) == 2 and names[0].isdigit() and len(names[1]) > 2:  # a numbered row, unspaced
        return [names[0], *names[1]]
    return list(names[0]) if len(names) == 1 else list(map(spelled, names))
