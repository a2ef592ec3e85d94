"""Gathers the lines that belong together. No board runs from one section into the next."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from cp_queens.inputs.boards.brackets import Atom, Items, Record, Value
from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.boards.params import is_instance_file, stated_size
from cp_queens.inputs.boards.rows import SQUARE
from cp_queens.inputs.boards.scan import Line, Part
from cp_queens.inputs.boards.symbols import PIECES
from cp_queens.inputs.boards.titles import not_understood, require_title

_REMARKS = ("stats", "meta", "metadata", "tags", "history", "broken")
_FILES = re.compile(r"\s*a(?:  [a-z]| +[a-z]{2})*\s*")
_RANK = re.compile(r"\s*([0-9]{1,4})((?: .*)?)")


@dataclass
class Section:
    lines: list[Line] = field(default_factory=list)
    n: int | None = None
    """The size, where the file states it, as in `n = 8`."""
    bracketed: bool = False
    """In brackets, every line must be part of a board."""


def sections(parts: Iterable[Part], n: int | None = None) -> Iterator[Section | Record]:
    """Runs of lines, and the records of CSPLib instances."""
    plain = Section(n=n)
    for part in parts:
        if isinstance(part, Line):
            plain.lines.append(part)
            _mark_empty_squares(plain.lines)
        else:
            yield plain
            yield from _within(part, plain.n)
            plain = Section(n=(stated_size(part) if isinstance(part, Record) else None) or plain.n)
    yield plain


def _within(value: Value, n: int | None) -> Iterator[Section | Record]:
    if isinstance(value, Record):
        yield from _record(value, stated_size(value) or n)
    elif isinstance(value, Atom):
        yield Section([Line(value.line, value.text)], n, bracketed=True)
    elif row := _as_line(value):
        yield Section([row], n, bracketed=True)
    elif table := _as_table(value.items):
        yield Section(table, n)
    elif all(rows := [_as_line(item) for item in value.items]):
        yield Section([row for row in rows if row], n, bracketed=True)
    else:
        for item in value.items:
            if isinstance(item, Items) and not item.items and any(map(_as_line, value.items)):
                raise BoardError("this list is empty, but the lists beside it are not", item.line)
            yield from _within(item, n)


def _record(record: Record, n: int | None) -> Iterator[Section | Record]:
    numbered = [name for name in record.fields if re.fullmatch(r"(?:q|row)?[_\[]?\d+\]?", name)]
    if len(numbered) > 1 or _coordinates(record):
        raise not_understood(record.line, ", ".join(f"{name} = ..." for name in record.fields))
    boards = board_fields(record.fields)
    if is_instance_file(record):
        yield record
    elif bans := [name for name in boards if re.search("block|diag|forbid|exclu", name, re.I)]:
        cause = f"{bans[0]!r:.40} is not a list that can be read: CSPLib's are init, blocks and diags"
        raise BoardError(cause, boards[bans[0]].line)
    elif len(boards) > 1:
        raise BoardError(f"cannot tell which of {', '.join(boards)!s:.80} is the board", record.line)
    else:
        for value in boards.values():
            yield from _within(value, n)


def board_fields(fields: dict[str, Value]) -> dict[str, Value]:
    """The fields that may hold a board. The others, such as a title or statistics, must hold nothing like one."""
    boards = {}
    for name, value in fields.items():
        if isinstance(value, Atom) and not (value.quoted and name.lower() in ("board", "fen")):
            require_title(value.line, f"{name}: {value.text}", whole_line=False)
        elif name.lower() in _REMARKS:
            _require_remark(value)
        else:
            boards[name] = value
    return boards


def _require_remark(value: Value) -> None:
    if isinstance(value, Atom):
        require_title(value.line, value.text, whole_line=False)
    elif row := _as_line(value):
        require_title(*row, whole_line=False)
    else:
        for item in value.items if isinstance(value, Items) else value.fields.values():
            _require_remark(item)


def _as_line(value: Value) -> Line | None:
    """A string, or a list of single cells, as one line of text."""
    if isinstance(value, Atom):
        return Line(value.line, value.text)
    if isinstance(value, Record):
        return None
    atoms = [item for item in value.items if isinstance(item, Atom) and _is_cell(item)]
    if not atoms or len(atoms) < len(value.items):
        return None
    return Line(atoms[0].line, " ".join(atom.text.strip() or "." for atom in atoms))


def _coordinates(record: Record) -> bool:
    names = {name.lower() for name, value in record.fields.items() if isinstance(value, Atom)}
    return any(names >= pair for pair in ({"row", "col"}, {"row", "column"}, {"file", "rank"}, {"x", "y"}))


def _as_table(items: list[Value]) -> list[Line]:
    """Objects such as {"row": 0, "col": 1} as a heading and one line for each."""
    if not items or not isinstance(first := items[0], Record) or not _coordinates(first):
        return []
    lines = [Line(first.line, ",".join(first.fields))]
    for item in items:
        cells = [item.fields.get(name) for name in first.fields] if isinstance(item, Record) else []
        texts = [cell.text for cell in cells if isinstance(cell, Atom)]
        if not isinstance(item, Record) or not len(texts) == len(item.fields) == len(first.fields):
            raise BoardError(f"every item of this list must give just {', '.join(first.fields)!s:.80}", item.line)
        lines.append(Line(item.line, ",".join(texts)))
    return lines


def _is_cell(atom: Atom) -> bool:
    number = atom.text.isdigit() and len(atom.text) < 4 and atom.text[0] != "0"
    return not atom.quoted or len(atom.text) < 2 or number or bool(SQUARE.fullmatch(atom.text))


def _mark_empty_squares(lines: list[Line]) -> None:
    """A board pasted from the terminal shows an empty square by colour alone. Its last line names the files."""
    if not _FILES.fullmatch(lines[-1].text):
        return
    width, rank = len(lines[-1].text.split()), 0
    for place in range(len(lines) - 2, -1, -1):
        if not lines[place].text.strip():
            continue
        match, rank = _RANK.fullmatch(lines[place].text.rstrip()), rank + 1
        if not match or int(match[1]) != rank:
            return
        cells = [match[2][1 + 3 * c : 4 + 3 * c].strip() or "." for c in range(width)]
        if not match[2][3 * width :] and all(cell in PIECES or cell in (".", "×") for cell in cells):
            lines[place] = Line(lines[place].number, " ".join([match[1], *cells]))
