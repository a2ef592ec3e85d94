"""Tables whose headings say what each column holds. Their lines are rewritten as plain pairs, squares or lists."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.boards.rows import FRAME, LABEL, NUMBER, is_lone, read_row, spelled
from cp_queens.inputs.boards.scan import Line
from cp_queens.inputs.boards.symbols import SYMBOLS
from cp_queens.inputs.boards.titles import require_title
from cp_queens.modelling.squares import file_name

_AXIS = re.compile(r"(?:queen[ _]?)?(row|col|column|rank|file|[rcijxy])(?:[ _]?(?:index|idx|no|number))?")
_SAME_AXIS = {"r": "row", "i": "row", "column": "col", "c": "col", "j": "col"}
_KNOWN_AXES = ({"row", "col"}, {"file", "rank"})
_NOTES = re.compile(r"(?:note|remark|comment|name)s?")
_NUMBERED = re.compile(r"([a-z_]*[ \[]?)([0-9]{1,7})\]?")
_GROUP = re.compile(r"(?:solution|sol|board|answer)(?:[ _]?(?:id|no|number))?")
_MISSING = {"", "nan", "na", "<na>"}

Table = list[tuple[int, list[str]]]
"""The number and the cells of each line."""


def apply_headings(lines: Sequence[Line]) -> list[Line]:
    """A heading holds until the next one. Titles and blank lines below it stay as they are."""
    filled = [place for place, line in enumerate(lines) if re.search(r"[\w♛♕]", line.text)]
    below = {place: lines[after].text for place, after in pairwise(filled)}
    starts = [place for place in filled if _is_heading(lines[place], below.get(place, ""))]
    result = list(lines[: starts[0]] if starts else lines)
    for start, end in pairwise([*starts, len(lines)]):
        result += _rewritten(lines[start], lines[start + 1 : end])
    return result


def _cells(text: str) -> list[str]:
    text = text.lower().strip(" ").removeprefix("|").removesuffix("|")
    delimiter = next((each for each in "|\t;," if each in text), None)
    return [spelled(cell.strip(" \t\"'()#")) for cell in text.lstrip("# ").split(delimiter)]


def _axes(names: Sequence[str]) -> dict[str, int]:
    """The place of each column that holds a coordinate."""
    found = ((place, _AXIS.fullmatch(name)) for place, name in enumerate(names))
    return {_SAME_AXIS.get(match[1], match[1]): place for place, match in found if match}


def _numbered(names: Sequence[str]) -> list[int]:
    """The places of columns such as q0, q1, q2, in the order of their numbers."""
    found = sorted((m[1], int(m[2]), place) for place, name in enumerate(names) if (m := _NUMBERED.fullmatch(name)))
    counting = all(a[0] == b[0] and a[1] + 1 == b[1] for a, b in pairwise(found))
    places = [place for _, _, place in found]
    together = len(places) > 1 and max(places) - min(places) == len(places) - 1
    return places if together and counting and found[0][1] < 2 else []


def _is_heading(line: Line, below: str) -> bool:
    if re.match(r"[0-9.]+[\s,;]", line.text) or not re.search("[0-9]|[a-zA-Z].*[a-zA-Z]", line.text):
        return False
    names, cells = _cells(line.text), _cells(below)
    fits = len(cells) - len(names) in (0, 1)
    if len(axes := _axes(names)) == 2:
        changes_pairs = list(axes) == ["col", "row"] or "y" in axes or "rank" in axes
        if changes_pairs and not fits and len(names) == 2:
            raise BoardError("this heading needs one square on each line below it, such as 0,1", line.number)
        return fits and (set(axes) in _KNOWN_AXES or any(map(NUMBER.fullmatch, cells)))
    if not fits or not any(map(NUMBER.fullmatch, cells)) or not (places := _numbered(names)):
        return False
    if names[places[0]].isdigit():  # 0 1 2 3 is a heading only if there is an index column to its left
        has_index = len(cells) > len(names) if places[0] == 0 else places[0] == 1 and bool(cells[0])
        return has_index and places == sorted(places) and all(re.fullmatch(r"\w*", name) for name in names)
    return all(cell.isdigit() or cell in _MISSING for cell in cells[-len(names) :][places[0] :][:2])


def _rewritten(heading: Line, body: Sequence[Line]) -> list[Line]:
    names, table, misfits = _cells(heading.text), Table(), list[tuple[int, int]]()
    places = []
    for place, (number, text) in enumerate(body):
        unlabelled = text[label.end() :] if (label := LABEL.match(text)) else text
        cells = _cells(unlabelled)
        if not table and len(cells) == len(names) + 1 and (cells[-1] or names[0].isdigit()):
            names = ["", *names]  # a printed data frame has no heading for its index
        if len(cells) >= len(names) and not any(cells[len(names) :]) and _is_record(cells, text):
            table.append((number, cells))
            places.append(place)
        elif text.strip("-|:;, \t") and not FRAME.fullmatch(text) and not _is_title(number, text):
            misfits.append((number, len(cells)))
    columns = _numbered(names)
    for number, cells in table:
        for place in set(range(len(names))) - {*columns, *_axes(names).values()}:
            require_title(number, cells[place], whole_line=False)
    lists = [(number, [cells[column] for column in columns]) for number, cells in table]
    is_grid = all(cell in SYMBOLS or cell in ("", "1") for _, cells in lists for cell in cells)
    if len(_axes(names)) != 2 and is_grid and (len(columns) > 2 or len(lists) < 3):
        return [heading, *body]
    for number, count in misfits:
        cause = f"this line of {count} cells does not fit the {len(names)} headings on line {heading.number}"
        raise BoardError(cause, number)
    if len(_axes(names)) == 2:
        texts = list(_squares(heading.number, names, table))
    else:
        texts = [" ".join("-1" if c in _MISSING else _number(c, number) for c in cells) for number, cells in lists]
    new = dict(zip(places, texts))
    lines = (Line(n, part) for place, (n, text) in enumerate(body) for part in new.get(place, text).split("\n"))
    return [Line(heading.number, ""), *lines]


def _is_record(cells: Sequence[str], text: str) -> bool:
    """Whether the cells hold values: numbers, letters or missing ones. "Solution 1 of 2" is a title."""
    values = [bool(NUMBER.fullmatch(cell)) or len(cell) < 2 or cell in _MISSING for cell in cells]
    if re.search("[|\t;,]", text):
        return any(map(str.isalnum, cells)) and (any(values) if all(cells) else values[0] and sum(values) > 1)
    return sum(values) > 1 and values[0] and any(map(NUMBER.fullmatch, cells))


def _is_title(line: int, text: str) -> bool:
    return (row := read_row(line, text)) is None or is_lone(row)


def _squares(line: int, names: Sequence[str], table: Table) -> Iterator[str]:
    """Each line as a pair or a square's name. An empty line goes before each new board."""
    axes = _axes(names)
    if set(axes) not in _KNOWN_AXES:
        advice = "name them row and col (from the top left), or file and rank (from the bottom left)"
        raise BoardError(f"the headings {' and '.join(axes)} do not say where the first square is: {advice}", line)
    group = next((place for place, name in enumerate(names) if _GROUP.fullmatch(name)), None)
    for place in {i for i, name in enumerate(names) if not _NOTES.fullmatch(name)} - {*axes.values(), group}:
        column = [cells[place] for _, cells in table]
        counts = all(map(str.isdigit, column)) and all(int(a) < int(b) for a, b in pairwise(column))
        for number, cells in table:
            if not counts and cells[place] not in ("", "q", "queen", "♛", "♕", "1"):
                cause = f"{cells[place]!r:.40} in the column {names[place]!r:.40} is neither a queen nor an index"
                raise BoardError(cause, number)
    for (_, before), (number, cells) in zip([*table[:1], *table], table):
        gap = "\n" if group is not None and cells[group] != before[group] else ""
        if "row" in axes:
            yield f"{gap}{_number(cells[axes['row']], number)} {_number(cells[axes['col']], number)}"
        else:
            file, rank = cells[axes["file"]], _number(cells[axes["rank"]], number)
            file = file_name(int(file) - 1) if re.fullmatch("[1-9][0-9]{0,5}", file) else file
            if not re.fullmatch("[a-z]{1,5}", file):
                raise BoardError(f"{file!r:.40} is not a file: write a letter, or a number from 1", number)
            yield f"{gap}{file}{rank}"


def _number(cell: str, line: int) -> str:
    if not NUMBER.fullmatch(cell):
        raise BoardError(f"{cell!r:.40} is not a whole number", line)
    return cell
