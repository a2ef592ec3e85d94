"""Tells from the rows of a section which notation each board is in."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from cp_queens.inputs.boards.grids import is_rule, paragraphs, read_fen, read_grids, without_numbers
from cp_queens.inputs.boards.instance import BoardError, Instance
from cp_queens.inputs.boards.lists import Listed
from cp_queens.inputs.boards.rows import FRAME, Row, is_lone, read_row, require_title_between
from cp_queens.inputs.boards.sections import Section
from cp_queens.inputs.boards.symbols import BLOCKED, PIECES
from cp_queens.inputs.boards.tables import apply_headings
from cp_queens.inputs.boards.titles import not_understood

_BINARY = {"0", "1"}
_MARKS = PIECES | BLOCKED | {"1", ""}


def rows_of(section: Section) -> list[Row]:
    """The lines that hold part of a board: no titles, frames, column headings or empty margins."""
    lines = [line for line in apply_headings(section.lines) if not FRAME.fullmatch(line.text)]
    read = [None, *(read_row(*line, section.bracketed) for line in lines), None]
    rows = []
    for line, before, row, after in zip(lines, read, read[1:], read[2:]):
        if row:
            row.after_gap = before is None
            rows.append(row)
        else:
            require_title_between(*line, before, after)
    rows = _dropping(rows, [_is_heading(rows, place) for place in range(len(rows))])
    # Where nothing else stands for an empty square, a spreadsheet's empty cells do.
    marks = without_numbers([row.cells for row in rows if any(row.cells)])
    if len(rows) > 1 and all(_MARKS.issuperset(cells) for cells in marks) and any("" in cells for cells in marks):
        return [replace(row, kind="grid") for row in rows]
    for row in rows:
        if "" in row.cells:
            filled = [place for place, cell in enumerate(row.cells) if cell]
            row.cells = row.cells[filled[0] : filled[-1] + 1] if filled else []
    return _dropping(rows, [not row.cells for row in rows])


def _dropping(rows: list[Row], unwanted: Sequence[bool]) -> list[Row]:
    """The other rows, with a gap where these were."""
    for after, dropped in zip(rows[1:], unwanted):
        after.after_gap |= dropped
    return [row for row, dropped in zip(rows, unwanted) if not dropped]


def _is_heading(rows: Sequence[Row], place: int) -> bool:
    """Column numbers beside a grid, or names such as c1, c2, c3 above numbers."""
    row = rows[place]
    cells = [cell for cell in row.cells if cell and cell not in (".", "#")]
    if len(cells) < 2 or not (start := re.fullmatch(r"([a-zA-Z]*)([01])", cells[0])):
        return False
    if any(cell != f"{start[1]}{int(start[2]) + i}" for i, cell in enumerate(cells)):
        return False
    below, above = (
        [r for r in side if not is_rule(r)] for side in (rows[place + 1 : place + 4], rows[max(place - 3, 0) : place])
    )
    if start[1]:
        return bool(below) and below[0].kind in ("numbers", "grid")
    pairs = [pair for pair in (below[:2], above[-2:]) if len(pair) == 2]
    return cells != ["0", "1"] and any(all(_is_grid_row(other, len(cells)) for other in pair) for pair in pairs)


def _is_grid_row(row: Row, width: int) -> bool:
    """Whether the row shows squares, perhaps after its number. A pair such as 1 0 does not."""
    cells = [cell for cell in row.cells if cell]
    squares = cells[1 : width + 1] if len(cells) != width else cells
    return row.kind == "grid" or (len(row.cells) > 2 and _BINARY.issuperset(squares))


def drafts(rows: list[Row], n: int | None, one_board: bool) -> Iterator[Instance | Listed]:
    """The boards of a section. With `one_board`, lists on several lines are one list."""
    rows = _without_lone_cells(rows)
    for kind, group in groupby(rows, lambda row: row.kind if row.kind in ("fen", "squares") else "cells"):
        run = list(group)
        if kind == "fen":
            yield from map(read_fen, run)
        elif kind == "squares":
            merged = one_board or all(map(is_lone, run))
            for board in _lists(run, one_board) if merged else ([row] for row in run):
                yield Listed(board[0].line, "squares", [cell for row in board for cell in row.cells], n)
        else:
            yield from _grids_and_numbers(run, n, one_board)


def _without_lone_cells(rows: list[Row]) -> list[Row]:
    """A line with one cell is a title, a total, part of a permutation down the page, or digits such as 0100."""
    listed = [(row.kind, len(row.cells)) in (("squares", 1), ("numbers", 2)) for row in rows]
    if 2 * sum(listed) > len(rows) > 2:  # among squares or pairs, one on each line, anything else is a mistake
        kind = "squares" if 2 * sum(row.kind == "squares" for row in rows) > len(rows) else "numbers"
        for row in rows[1:]:
            if (
                row.kind != kind
                and len(row.cells) <= 2
                and (kind == "squares" or not is_lone(row))
                and not is_rule(row)
            ):
                raise not_understood(row.line, " ".join(row.cells))
    if full := [row for row in rows if not is_lone(row) and not is_rule(row)]:
        squares = any(row.kind == "squares" for row in full)
        titles = [is_lone(row) and not (squares and re.fullmatch(r"[a-zA-Z]\d+", row.cells[0])) for row in rows]
        return without_titles(rows, titles, {len(row.cells) for row in full})
    numbers = [row for row in rows if row.kind == "numbers"]
    if len(numbers) < 2 and (not numbers or len(numbers[0].cells[0]) == 1):
        return rows
    texts = [row.cells[0] for row in numbers]
    if all(text == str(int(text)) and int(text) <= len(texts) for text in texts):
        without_titles(rows, [row.kind != "numbers" for row in rows], set())
        return [replace(numbers[0], cells=texts)]
    shortest = min(max(map(len, texts)), 4)
    kept = without_titles(rows, [row.kind != "numbers" or len(row.cells[0]) < shortest for row in rows], set())
    return [replace(row, cells=list(row.cells[0].lstrip("-"))) for row in kept]


def without_titles(rows: list[Row], titles: Sequence[bool], widths: Collection[int]) -> list[Row]:
    """The rows without the lone cells that are taken for titles or totals. One that may be data is an error."""
    numbers = [int(row.cells[0]) for row, title in zip(rows, titles) if title and row.kind == "numbers"]
    counts_boards = titles[0] and not all(titles) and all(b == a + 1 for a, b in pairwise(numbers[:-1]))
    boards = 1 + sum(row.after_gap for row in rows[1:])
    for before, row, after, title in zip([None, *rows], rows, [*rows[1:], None], titles):
        if title:
            above = len(before.cells) if before and not row.after_gap else 0
            below = len(after.cells) if after and not after.after_gap else 0
            text = row.cells[0]
            if row.kind != "numbers":
                is_square = re.fullmatch("[a-z][0-9]+", text) and (above or below < 3)
                is_data = bool(is_square or (row.kind == "grid" and above and below and not is_rule(row)))
            elif len(text) > 3 and len(text) in widths and int(max(text)) <= len(text):  # 2413
                is_data = not text.startswith("202") and not (after and after.kind == "grid")
            elif below:  # between rows, a number must count the boards or give the next one's size
                is_data = bool(above) and not counts_boards and not (below > 2 and int(text) == below)
            else:  # after pairs, it may be half a pair
                is_data = above == 2 and not counts_boards and int(text) != boards
            if is_data:
                raise not_understood(row.line, text)
    return _dropping(rows, titles)


def _grids_and_numbers(rows: list[Row], n: int | None, one_board: bool) -> Iterator[Instance | Listed]:
    if all(row.kind == "numbers" or is_rule(row) for row in rows):
        numbers = _dropping(rows, [row.kind != "numbers" for row in rows]) or rows
        runs = [(_is_matrix(numbers, n), numbers)]
    else:  # a program may print both a permutation and its grid
        grouped = groupby(rows, lambda row: row.kind == "grid" or _is_matrix([row], n, alone=len(row.cells) > 2))
        runs = [(is_grid, list(run)) for is_grid, run in grouped]
    for is_grid, run in runs:
        if is_grid:
            if not all(map(is_rule, run)) or len(run) == len(run[0].cells) > 1:
                yield from read_grids(run, n)
        elif 2 * sum(len(row.cells) == 2 for row in run) > len(run):
            for row in run:
                if len(row.cells) != 2 or "" in row.cells:
                    raise BoardError(f"a pair is a row and a column, but this has {len(row.cells)} numbers", row.line)
            for board in _lists(run, one_board):
                yield Listed(board[0].line, "pairs", [cell for row in board for cell in row.cells], n)
        else:
            if n != len(run[0].cells):
                _require_permutations(run)
            yield from (Listed(row.line, "permutation", row.cells, n) for row in run)


def _require_permutations(rows: Sequence[Row]) -> None:
    """Refuse numbers that fit another layout better than one column for each row."""
    for row in rows:
        if len(row.cells) > 8 and _BINARY.issuperset(row.cells) and row.cells.count("1") ** 2 == len(row.cells):
            raise BoardError("this may be a whole matrix on one line: write each row on its own line", row.line)
    counting = [row.cells[0] for row in rows] in ([str(start + i) for i in range(len(rows))] for start in (0, 1))
    if len(rows) < 2 or not counting or len({len(row.cells) for row in rows}) > 1:
        return
    whole, rest = (sum(len(set(row.cells[at:])) == len(row.cells[at:]) > 3 for row in rows) for at in (0, 1))
    if rest > max(whole, len(rows) / 2):
        advice = "write an index as `1:`, or give N if there is none"
        raise BoardError(f"the first number of each line may be an index or a queen: {advice}", rows[0].line)


def _is_matrix(rows: Sequence[Row], n: int | None, alone: bool = False) -> bool:
    """Whether numbers are the squares of a board, which are mostly 0, and not columns or pairs."""
    if rows[0].kind == "grid":
        return True
    if len(rows) == 1 and not alone:
        return False
    if all(len(row.cells) == 2 for row in rows):
        sizes = {len(board) for board in paragraphs(rows)}
        return n in (None, 2) and sizes == {2} and all(_BINARY.issuperset(row.cells) for row in rows)
    plain = without_numbers([row.cells for row in rows])
    cells = [cell for row in plain for cell in row]
    return len(plain[0]) > 1 and (_BINARY.issuperset(cells) or 2 * cells.count("0") > len(cells))


def _lists(rows: list[Row], one_board: bool) -> list[list[Row]]:
    """One square on each line. Blank lines separate the boards, unless they are too few to fill more than one."""
    boards = paragraphs(rows)
    numbers = {number for row in rows for cell in row.cells for number in re.findall("[0-9]+", cell)}
    return [rows] if one_board or len(boards) == len(rows) or len(rows) <= len(numbers) else boards
