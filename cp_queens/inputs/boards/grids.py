"""Boards that spell out every square: grids, matrices and FEN."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from cp_queens.inputs.boards.instance import BoardError, Instance
from cp_queens.inputs.boards.rows import Row
from cp_queens.inputs.boards.symbols import BLOCKED, EMPTY
from cp_queens.modelling.squares import Square


def read_grids(rows: list[Row], n: int | None) -> list[Instance]:
    """Cut the rows into square boards, ignoring blank lines. If that fails, each paragraph is a board."""
    for candidate in _without_decoration(rows):
        if boards := _square_boards(candidate, n):
            return [_board(board) for board in boards]
    rows = next(_without_decoration(rows))
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    boards = paragraphs(rows)
    for board in boards:
        alone = len(board) == 1 and len(boards) > 1
        expected = width if alone else Counter(len(row.cells) for row in board).most_common(1)[0][0]
        for row in board:
            if len(row.cells) != expected:
                raise BoardError(f"this row has {len(row.cells)} squares, but the others have {expected}", row.line)
    return [_board(board) for board in boards]


def paragraphs(rows: Sequence[Row]) -> list[list[Row]]:
    found: list[list[Row]] = []
    for row in rows:
        if row.after_gap or not found:
            found.append([])
        found[-1].append(row)
    return found


def _square_boards(rows: list[Row], n: int | None) -> list[list[Row]] | None:
    """The rows as square boards, or None if a row is left over or has another width."""
    written = paragraphs(rows)
    if all(len(board) == n and len({len(row.cells) for row in board}) == 1 for board in written):
        return written
    boards, start = [], 0
    while start < len(rows):
        width = len(rows[start].cells)
        board, start = rows[start : start + width], start + width
        if [len(row.cells) for row in board] != [width] * width:
            return None
        # A board that is broken by a gap must end at one; if not, a row is missing and this took the next board's.
        if any(row.after_gap for row in board[1:]) and start < len(rows) and not rows[start].after_gap:
            return None
        boards.append(board)
    return boards


def _without_decoration(rows: list[Row]) -> Iterator[list[Row]]:
    """The likely readings, best first. A line such as ---- or #### may be a rule between boards, or a row."""
    real = [row for row in rows if not is_rule(row)] or rows
    numbered = [replace(row, cells=cells) for row, cells in zip(real, without_numbers([row.cells for row in real]))]
    by_line = {id(row): new for row, new in zip(real, numbered)}
    widths, used = {len(row.cells) for row in numbered}, {cell for row in numbered for cell in row.cells}

    def keeping(symbols: set[str]) -> list[Row]:
        kept, gap = [], False
        for row in rows:
            if id(row) in by_line or (len(row.cells) in widths and row.cells[0] in symbols):
                row = by_line.get(id(row), row)
                kept.append(replace(row, after_gap=True) if gap else row)
                gap = False
            else:
                gap = True
        return kept

    readings = [keeping(used), keeping(used | {"#"}), keeping({"-", "_", "#", ""}), keeping(set())]
    yield from readings
    for reading in readings:  # a spreadsheet's empty cells beside the board
        width = max(len(row.cells) for row in reading)
        if len(reading) < width and not any(cell for row in reading for cell in row.cells[len(reading) :]):
            yield [replace(row, cells=row.cells[: len(reading)]) for row in reading]


def is_rule(row: Row) -> bool:
    return row.cells[0] in ("-", "_", "#", "", "–", "—") and len(set(row.cells)) == 1


def without_numbers(rows: list[list[str]]) -> list[list[str]]:
    """The rows without a column of row numbers on either side."""
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))):
        if rows and all(len(row) > 1 and re.fullmatch("[0-9]{1,9}", row[end]) for row in rows):
            numbers = [int(row[end]) for row in rows]
            steps = [b - a for a, b in pairwise(numbers)]
            counting = 2 * max(steps.count(1), steps.count(-1)) >= len(steps)  # it starts again at each board
            # 0, 1 and 2 may also be the squares of a matrix.
            among_symbols = not all(cell.isdigit() for cell in rows[0][1:-1] or rows[0])
            one_too_many = len(set(numbers)) == len(rows) == len(rows[0]) - 1
            if counting and (max(numbers) > 2 or among_symbols or one_too_many):
                rows = [row[rest] for row in rows]
    return rows


def _board(rows: Sequence[Row]) -> Instance:
    pieces: dict[Square, str] = {}
    blocked = set()
    for r, row in enumerate(rows):
        for c, cell in enumerate(row.cells):
            if cell in BLOCKED:
                blocked.add((r, c))
            elif cell and cell not in EMPTY:
                pieces[r, c] = cell
    shape = len(rows), len(rows[0].cells)
    return Instance(*shape, tuple(pieces), frozenset(blocked), symbols=tuple(pieces.values()), line=rows[0].line)


def read_fen(row: Row) -> Instance:
    pieces: dict[Square, str] = {}
    widths = []
    for r, rank in enumerate(row.cells):
        column = 0
        for item in re.findall("[0-9]+|.", rank):
            if len(item) > 18:
                raise BoardError(f"{item:.20}... is too many empty squares", row.line)
            if not item.isdigit():
                pieces[r, column] = item
            column += int(item) if item.isdigit() else 1
        widths.append(column)
    width = Counter(widths).most_common(1)[0][0]
    for rank, found in zip(row.cells, widths):
        if found != width or not found:
            raise BoardError(f"the rank {rank!r:.40} has {found} squares, but the others have {width}", row.line)
    return Instance(len(widths), width, tuple(pieces), symbols=tuple(pieces.values()), line=row.line)
