"""Splits a text into plain lines, bracketed values and `name = value` records."""

import re
from typing import NamedTuple

from cp_queens.puzzles.boards.brackets import Items, Parser, Record, Value

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\ufeff\u200b-\u200f\ufe0e\ufe0f\x1a]")
_LOOKALIKES = {**dict.fromkeys("\r\f\v\x85\u2028", "\n"), **dict.fromkeys("\xa0\u202f\u3000", " "), "…": "..."}
_LOOKALIKES |= dict(zip("０１２３４５６７８９", "0123456789"))
_LOOKALIKES |= {**dict.fromkeys("“”", '"'), **dict.fromkeys("‘’", "'"), **dict.fromkeys("│┃║", "|"), "−": "-"}

_COMMENT = re.compile(
    r"\s*(#+\s*(?!(?:DIV/0|REF|VALUE|NUM)!|NAME\?)[^\W\d]{2}|#\s*[nN]\s*=|//|/\*|%|\$|```|--\s+[^\W\d]{2})"
)
_ASSIGNMENT = re.compile(
    r"[ \t]*(?:letting +)?([^\W\d]\w*)[ \t]*(?:=| be\b)\s*(?=[\[({]|-?\d+[ \t;,]*(?:[$%#].*)?$)", re.I | re.M
)
_OPENING = re.compile(
    r"""[\s,]*+ (?: \d+[.)]\s* | [^:\[({]*:\s* )?+ (?=[\[({])     # perhaps after "1." or "Solution 1:"
      | [^\[]*+ (?=\[\s*(?: [\[("'] | \d+[, ]+\d+[, ]+\d ))       # or after anything, if it looks like a board""",
    re.VERBOSE,
)
_FLAT = re.compile(r"""[\[(]([^\[\](){}"']*)[\])][\s,;]*+(?![\[(])""")
_WORDS = re.compile(r"""[\[(][^\[\](){}"']*?[^\W\d]{3}""")
_BOXES = re.compile(r"(?:\[[^\]]\] ?){2,}")


class Line(NamedTuple):
    number: int
    text: str


Part = Line | Value


def normal(text: str) -> str:
    """The text without colours and invisible marks, and with plain spaces, quotes and line ends."""
    text = _INVISIBLE.sub("", text).replace("\r\n", "\n")
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    return text


def scan(text: str) -> list[Part]:
    """A flat list on one line, such as [0, 1, 0, 0], is a plain line. Comments are blank lines."""
    text = normal(text)
    parts: list[Part] = []
    record: Record | None = None
    at, number = 0, 1
    while at < len(text):
        line = text[at : (end := _line_end(text, at))]
        parser = None
        if _COMMENT.match(line):
            parts.append(Line(number, ""))
        elif assignment := _ASSIGNMENT.match(text, at):
            parser = Parser(text, assignment.end(), number + assignment[0].count("\n"))
            if record is None or assignment[1] in record.fields:
                parts.append(record := Record(number, {}))
            record.fields[assignment[1]] = parser.value()
        elif _BOXES.fullmatch(line.strip()):  # [ ][Q][ ][ ]
            parts.append(Line(number, re.sub(r"\] ?\[|[\[\]]", "|", line.strip())))
        elif not (opening := _OPENING.match(line)) or _WORDS.match(line, opening.end()):
            parts.append(Line(number, line))
        elif (flat := _FLAT.match(line, opening.end())) and flat[1].strip():
            parts.append(Line(number, flat[1]))
        else:
            parts.append(_values_in_a_row(parser := Parser(text, at + opening.end(), number)))
        if parser:
            end, number = _line_end(text, parser.at), parser.line
        at, number = end + 1, number + 1
    return parts


def _values_in_a_row(parser: Parser) -> Value:
    """One value, or several as in (1,2) (2,4), which make a list."""
    values, another = [parser.value()], re.compile(r"[ \t,;]*[\[({]")
    while another.match(parser.text, parser.at):
        values.append(parser.value())
    return values[0] if len(values) == 1 else Items(values[0].line, values)


def _line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)
