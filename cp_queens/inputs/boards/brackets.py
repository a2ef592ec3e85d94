"""Nested lists and objects as JSON, Python, NumPy, MiniZinc and Essence write them, with the line of each part."""

import re
from typing import NamedTuple

from cp_queens.inputs.boards.instance import BoardError

MAX_DEPTH = 20

_CLOSERS = {"[": "]", "(": ")", "{": "}"}
_TOKEN = re.compile(
    r"""(?: [\s,;]+ | (?:\#[ ]*[^\W\d]{2}|//|\$|%)[^\n]* | int\([\d. ]*\) )*+    # what lies between tokens
        ( "(?:[^"\\\n]|\\.)*+" | '[^'\n]*' | [^\s,;:|"'()\[\]{}]+ | . | \Z )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")


class Atom(NamedTuple):
    line: int
    text: str
    quoted: bool = False


class Items(NamedTuple):
    line: int
    items: list["Value"]


class Record(NamedTuple):
    """An object, or a run of `name = value` lines."""

    line: int
    fields: dict[str, "Value"]


Value = Atom | Items | Record


class Parser:
    """Reads values from a place in a text. Commas are optional, so a trailing one changes nothing."""

    def __init__(self, text: str, at: int, line: int) -> None:
        self.text, self.at, self.line = text, at, line

    def value(self) -> Value:
        return self._value(self._token(), 0)

    def _token(self) -> str:
        match = _TOKEN.match(self.text, self.at)
        assert match, "the pattern matches any character, and the end"
        self.line += self.text.count("\n", self.at, match.end())
        self.at = match.end()
        return match[1]

    def _value(self, token: str, depth: int) -> Value:
        line = self.line
        if token in ("", '"', "'", ":", *_CLOSERS.values()):
            raise BoardError(f"unexpected {token!r}" if token else "the file ends too early", line)
        if token[0] in "\"'":
            return Atom(line, _ESCAPE.sub(lambda match: chr(int(match[1], 16)), token[1:-1]), quoted=True)
        if token not in _CLOSERS:
            return Atom(line, token)
        if depth == MAX_DEPTH:
            raise BoardError(f"brackets nest past the limit of {MAX_DEPTH}", line)
        items: list[Value] = []
        fields: dict[str, Value] = {}
        rows: list[Value] = []
        while (inner := self._token()) != _CLOSERS[token]:
            if not inner:
                raise BoardError(f"this {token!r} is never closed", line)
            if inner == "|":  # MiniZinc writes a matrix as [| 0, 1 | 1, 0 |]
                rows, items = [*rows, Items(items[0].line, items)] if items else rows, []
            elif inner == ":" and token == "[" and items and isinstance(index := items.pop(), Atom):
                # MiniZinc writes the indices of an array that does not start at 1, as in [0: 1, 1: 3].
                if index.text not in (str(len(items)), str(len(rows))) and (items or rows or not index.text.isdigit()):
                    raise BoardError(f"the indices must count from 0, but this is {index.text!r:.40}", index.line)
            elif inner == ":" and token == "{" and items and isinstance(key := items.pop(), Atom):
                if key.text in fields:
                    raise BoardError(f"{key.text!r:.40} is given twice", key.line)
                fields[key.text] = self._value(self._token(), depth + 1)
            else:
                items.append(self._value(inner, depth + 1))
        if fields and items:
            raise BoardError("this value has no name before it", items[0].line)
        if rows and items:
            raise BoardError("this row does not end with |", items[0].line)
        return Record(line, fields) if fields else Items(line, rows or items)
