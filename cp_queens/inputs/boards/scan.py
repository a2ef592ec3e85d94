"""Splits a text into plain lines, bracketed values and `name = value` records."""

import re
from typing import NamedTuple

from cp_queens.inputs.boards.brackets import Atom, Items, Parser, Record, Value
from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.boards.titles import require_title

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\ufeff\u200b-\u200f\ufe0e\ufe0f\x1a]")
_NUMPY_SCALAR = re.compile(r"\bnp\.(?:u?int|float)[0-9]+\(([^()\n]*)\)")
_LOOKALIKES = {**dict.fromkeys("\r\f\v\x85\u2028", "\n"), **dict.fromkeys("\xa0\u202f\u3000", " "), "…": "..."}
_LOOKALIKES |= dict(zip("０１２３４５６７８９", "0123456789"))
_LOOKALIKES |= {**dict.fromkeys("“”", '"'), **dict.fromkeys("‘’", "'"), **dict.fromkeys("│┃║", "|"), "−": "-"}

_COMMENT = re.compile(
    r"\s*(#+\s*(?!(?:DIV/0|REF|VALUE|NUM)!|NAME\?|[QqXx]{2})[^\W\d]{2}|#\s*[nN]\s*=|//|/\*|%|\$|```|--\s+[^\W\d]{2})"
)
_STATISTIC = re.compile(
    r"""\s*(?:optimization|objective|costs?|bounds?|progression|(?:cpu\ )?time)
        \s*:(?:[-+\d\s.,;\[\]s]|inf)*+(?:\([^\W\d].*)?""",
    re.VERBOSE | re.IGNORECASE,
)
_HEADING_COMMENT = re.compile(r"#\W*(?:col|column|file)\W+(?:row|rank)\W*", re.IGNORECASE)
_OTHER_LIST = re.compile(r"\s*(?:blocked|blocks|forbidden|excluded|diags)(?: squares| cells| diagonals)?\s*:", re.I)
_ASSIGNMENT = re.compile(
    r"""[ \t;,]*(?:letting\ +)?([^\W\d]\w*)[ \t]*(?:=|\ be\b)\s*
        (?=[\[({] | -?\d+[ \t;,]*(?:[$%\#].*)?$ | -?\d+[ \t]*[;,][ \t]*\w+[ \t]*=[ \t]*\[)""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ATOM = r"-?[a-z_]\w*+\([-\w, ()]*?\)++\.?"
_ATOMS = re.compile(rf"[ \t]*+(?:(?>{_ATOM})(?:[ \t]*\n(?>{_ATOM}))*|(?>{_ATOM}[ \t]*)+)[ \t]*$", re.MULTILINE)
_QUEEN_ATOM = re.compile(r"(?:q|queens?)\( *([0-9]+), *([0-9]+) *\)\.?")
_EMPTY_ANSWER = re.compile(r"Answer: [0-9]+.*\n[ \t]*\n(?:Answer: |Optimization: |SATISFIABLE)")
_OPENING = re.compile(
    r"""[\s,]*+ (?: \d+[.)]\s* | [^:\[({]*:\s* )?+ (?=[\[({])     # perhaps after "1." or "Solution 1:"
      | [^\[]*+ (?=\[\s*(?: [\[("'] | \d+[, ]+\d+[, ]+\d ))       # or after anything, if it looks like a board""",
    re.VERBOSE,
)
_FLAT = re.compile(r"""[\[(]([^\[\](){}"']*)[\])][\s,;]*+(?![\[(])""")
_WORDS = re.compile(r"""[\[(][^\[\](){}"']*?\b(?!(?i:none|null|true|false)\b)[^\W\d]{3}""")
_BOXES = re.compile(r"(?:\[[^\]]\] ?){2,}")


class Line(NamedTuple):
    number: int
    text: str


Part = Line | Value


def normal(text: str) -> str:
    """The text without colours and invisible marks, and with plain spaces, quotes and line ends."""
    text = _NUMPY_SCALAR.sub(r"\1", _INVISIBLE.sub("", text)).replace("\r\n", "\n")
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
        parser, rest = None, ""
        if _HEADING_COMMENT.fullmatch(line):
            parts.append(Line(number, line))
        elif _COMMENT.match(line) or _STATISTIC.fullmatch(line):
            parts.append(Line(number, ""))
        elif _OTHER_LIST.match(line):
            raise BoardError("only queens can be listed: write # in a grid, or use --block", number)
        elif _EMPTY_ANSWER.match(text, at):
            raise BoardError("this answer shows no atoms: add `#show queen/2.` to the program", number)
        elif _ASSIGNMENT.match(text, at):
            parser = Parser(text, at, number)
            while assignment := _ASSIGNMENT.match(text, parser.at):
                if record and assignment[1] in record.fields and "letting" in assignment[0]:
                    raise BoardError(f"{assignment[1]!r:.40} is given twice", parser.line)
                if record is None or assignment[1] in record.fields:
                    parts.append(record := Record(parser.line, {}))
                parser = Parser(text, assignment.end(), parser.line + assignment[0].count("\n"))
                record.fields[assignment[1]] = parser.value()
        elif "[" not in line and re.search(r"\w\( *[0-9]+, *[0-9]+", line) and (atoms := _ATOMS.match(text, at)):
            parts.append(_pairs_of(atoms[0], number))
            parser = Parser(text, atoms.end(), number + atoms[0].count("\n"))
        elif _BOXES.fullmatch(line.strip()):  # [ ][Q][ ][ ]
            parts.append(Line(number, re.sub(r"\] ?\[|[\[\]]", "|", line.strip())))
        elif not (opening := _OPENING.match(line)) or _WORDS.match(line, opening.end()):
            parts.append(Line(number, line))
        else:
            require_title(number, opening[0], whole_line=False)
            if (flat := _FLAT.match(line, opening.end())) and flat[1].strip() and not re.search("[|:]", flat[1]):
                parts.append(Line(number, flat[1]))
                rest = line[flat.end() :]
            else:
                parts.append(_values_in_a_row(parser := Parser(text, at + opening.end(), number)))
        if parser:
            end, number = _line_end(text, parser.at), parser.line
            rest = text[parser.at : end]
        if rest := re.split("#|//|%|[$]", rest)[0].strip(" ,;"):
            require_title(number, rest, whole_line=False, beside_squares=bool(re.search(r"[\[(][0-9]", rest)))
        at, number = end + 1, number + 1
    return parts


def _pairs_of(atoms: str, line: int) -> Items:
    """An answer of clingo, such as queen(1,2) queen(2,4), as a list of pairs."""
    pairs: list[Value] = []
    for number, text in enumerate(atoms.split("\n"), line):
        for atom in re.findall(_ATOM, text):
            if not (match := _QUEEN_ATOM.fullmatch(atom)):
                raise BoardError(f"{atom!r:.40} is not queen(ROW,COLUMN): add `#show queen/2.` to the program", number)
            pairs.append(Items(number, [Atom(number, match[1]), Atom(number, match[2])]))
    return Items(line, pairs)


def _values_in_a_row(parser: Parser) -> Value:
    """One value, or several as in (1,2) (2,4), which make a list."""
    values, another = [parser.value()], re.compile(r"[ \t,;]*[\[({]")
    while another.match(parser.text, parser.at):
        values.append(parser.value())
    return values[0] if len(values) == 1 else Items(values[0].line, values)


def _line_end(text: str, at: int) -> int:
    return end if (end := text.find("\n", at)) >= 0 else len(text)
