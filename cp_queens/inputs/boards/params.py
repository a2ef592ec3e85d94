"""CSPLib's instance files: completion and excluded diagonals (problem 79), and blocked queens (problem 80)."""

import re

from cp_queens.inputs.boards.brackets import Atom, Items, Record, Value
from cp_queens.inputs.boards.instance import BoardError, Instance, require_side
from cp_queens.modelling.squares import Square

_LISTS = ("init", "blocks", "diags")
_SIZES = ("n", "size")


def is_instance_file(record: Record) -> bool:
    return any(name.lower() in _LISTS for name in record.fields)


def stated_size(record: Record) -> int | None:
    size = None
    for name, value in record.fields.items():
        if name.lower() in _SIZES and isinstance(value, Atom) and (value.text.isdigit() or name == "n"):
            if (n := whole_number(value)) < 1:
                raise BoardError(f"n must be 1 or more, not {n}", value.line)
            require_side(n, value.line)
            if size not in (None, n):
                raise BoardError(f"the size is given twice, as {size} and as {n}", value.line)
            size = n
    return size


def read_instance(record: Record, n: int | None) -> Instance:
    fields: dict[str, Value] = {}
    for written, value in record.fields.items():
        if fields.setdefault(name := written.lower(), value)[1:] != value[1:]:  # [0] is the line
            raise BoardError(f"{name!r:.40} is given twice", value.line)
        if name not in (*_SIZES, *_LISTS, "numdiags") and not (isinstance(value, Atom) and value.quoted):
            raise BoardError(f"unknown name {name!r:.40}; an instance has n, {', '.join(_LISTS)}", value.line)
    if (size := stated_size(record) or n) is None:
        raise BoardError("the instance has no size: add a line such as `letting n = 8`", record.line)
    board, diagonal = range(size), range(2 * size - 1)
    placed = _pairs(fields, "init", board, board)
    blocked = _pairs(fields, "blocks", range(1, size + 1), range(1, size + 1))
    diagonals = _pairs(fields, "diags", diagonal, range(2))
    if (stated := fields.get("numdiags")) and whole_number(stated) != len(diagonals):
        raise BoardError(f"numdiags is {whole_number(stated)}, but diags lists {len(diagonals)}", stated.line)
    return Instance(
        size,
        size,
        tuple(sorted(set(placed))),
        frozenset((row - 1, column - 1) for row, column in blocked),
        tuple(diagonals),
        line=record.line,
    )


def _pairs(fields: dict[str, Value], name: str, firsts: range, seconds: range) -> list[Square]:
    value = fields.get(name, Items(0, []))
    pairs = []
    for pair in value.items if isinstance(value, Items) else [value]:
        if not isinstance(pair, Items) or len(pair.items) != 2:
            raise BoardError(f"{name} must be a list of pairs, such as [[1, 1], [2, 1]]", pair.line)
        first, second = map(whole_number, pair.items)
        if first not in firsts or second not in seconds:
            ends = f"[{firsts[0]}, {seconds[0]}] to [{firsts[-1]}, {seconds[-1]}]"
            raise BoardError(f"[{first}, {second}] is off the board: {name} runs from {ends}", pair.line)
        pairs.append((first, second))
    return pairs


def whole_number(value: Value) -> int:
    if not isinstance(value, Atom) or not (match := re.fullmatch(r"(-?[0-9]{1,30})(?:\.0+)?", value.text)):
        found = f"{value.text!r:.40}" if isinstance(value, Atom) else "a list"
        raise BoardError(f"expected a whole number, not {found}", value.line)
    return int(match[1])
