"""What one line is: a row of a grid, numbers, chess squares, FEN, or words that are no part of a board."""

import re
from dataclasses import dataclass
from typing import Literal

from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.boards.symbols import SYMBOLS
from cp_queens.inputs.boards.titles import looks_like_data, not_understood, require_title

Kind = Literal["grid", "numbers", "squares", "fen"]

NUMBER = re.compile(r"[0-9]{1,18}|-1")
SQUARE = re.compile(r"[a-zA-Z]{1,5}[0-9]{1,9}")
FRAME = re.compile(r"[-|:\s]*+[+=\u2500-\u257f][-+=|:\s\u2500-\u257f]*+")

_FEN = re.compile(r"(?:[0-9pnbrqkPNBRQK]*+/)++[0-9pnbrqkPNBRQK]*+(?=$|\s+[wb](?:\s|$)|[,;])")
_FEN_FIELDS = re.compile(r"\s+[wb](?: +[-\w]+){0,4}")
LABEL = re.compile(r"[^:]*+:(?!-)|\s*+[0-9]++[.)](?=\s|$)(?!\s*[0-9]+\.)")  # "Solution 1:", "1." or "1)"
_REMARK = re.compile(r"\s(?://|%|\$|#\s*[^\W\d]{2}).*")
_HEADING = re.compile(
    r"""(?:\#|n[or]\.?|n\s)\s*[0-9]+ | ([-\#_]++)\s*[0-9]+\s*\1   # a board's number: No. 1, --- 1 ---
      | \#[01\s]*+[2-9][0-9\s]*                             # numbers commented out
      | \#?\s*[0-9]+\s*(?:x|×|by)\s*[0-9]+                   # a size
      | [0-9]+(?:[-.][0-9]+){2} | [0-9]+\.[0-9]+             # a date, a time taken""",
    re.VERBOSE | re.IGNORECASE,
)
_FLOAT = re.compile(r"[0-9]{1,9}(?:\.[0-9]{0,20}|,0+)?(?:[eE]\+?0[0-9]?)?")
_WORD = re.compile(r"[^\W\d_]{3}")
_SPELLED = {"true": "1", "false": "0", "null": "-1", "none": "-1"}


@dataclass(slots=True)
class Row:
    line: int
    kind: Kind
    cells: list[str]
    """A spreadsheet's empty cell is the empty string."""
    after_gap: bool = False
    """Whether a blank line or a title stands between this row and the one before."""


def split(text: str) -> list[str]:
    """The cells between bars, tabs, semicolons or commas, or else between spaces."""
    for delimiter in "|\t;,":
        if delimiter in text:
            framed = text.strip().removeprefix("|").removesuffix("|") if delimiter == "|" else text
            cells = [cell.strip().strip("\"'").strip() for cell in framed.split(delimiter)]
            if not any(re.search(r"[\s,;]", cell) and not _FLOAT.fullmatch(cell) for cell in cells):
                return [cell or "." for cell in cells] if delimiter == "|" else cells
    return re.findall(r"""[^\s|,;"']+""", text)


def read_row(line: int, text: str, strict: bool = False) -> Row | None:
    """None for a title, unless `strict`. A line that looks like data and is no row is an error."""
    whole, label = _REMARK.sub("", text), LABEL.match(text)
    text = _REMARK.sub("", text[label.end() :]) if label else whole
    if label:
        require_title(line, label[0], whole_line=False)
    bare = text.strip().strip("\"',;\t")
    if not strict and (_HEADING.fullmatch(bare) or (label and len(bare) < 4 and bare.isdigit())):
        return None
    if (fen := _FEN.match(bare)) and (re.search("[a-zA-Z]", fen[0]) or _is_empty_fen(fen[0])):
        require_title(line, _FEN_FIELDS.sub("", bare[fen.end() :]), whole_line=False)
        return Row(line, "fen", fen[0].rstrip("/").split("/"))
    if not (tokens := split(text)):
        return None
    if not SYMBOLS.issuperset(tokens):
        tokens = [spelled(token) for token in tokens]
    filled = [token for token in tokens if token]
    if filled and all(map(NUMBER.fullmatch, filled)):
        return Row(line, "numbers", tokens)
    if filled and all(re.fullmatch("[Q♛♕][a-z][0-9]+", token) for token in filled):
        filled = [token[1:] for token in filled]
    if filled and all(map(SQUARE.fullmatch, filled)) and not re.fullmatch("[Qq]0[01]*", filled[0]):
        return Row(line, "squares", filled)
    cells = tokens if SYMBOLS.issuperset(filled) else [cell for token in tokens for cell in _symbols(token)]
    others = [cell for cell in cells if cell and cell not in SYMBOLS]
    if all(map(NUMBER.fullmatch, others)) and 2 * sum(len(cell) > 1 for cell in others) < len(cells):
        return Row(line, "grid", cells)
    is_data = strict or looks_like_data(whole if label and _WORD.search(label[0]) else text)
    if cause := _mistake(filled, cells, (is_data and not _WORD.search(text)) or strict):
        raise BoardError(cause, line)
    if is_data:
        raise not_understood(line, whole)
    require_title(line, text, whole_line=False)
    return None


def is_lone(row: Row) -> bool:
    """Whether the line is one word or number, as a title or a total may be."""
    return len(row.cells) == 1 and row.kind != "fen"


def _is_empty_fen(text: str) -> bool:
    ranks = text.split("/")
    return set(ranks) == {str(len(ranks))}


def spelled(token: str) -> str:
    """1.0 and TRUE as 1."""
    if not token.isdigit() and _FLOAT.fullmatch(token) and (value := float(token.replace(",", "."))).is_integer():
        return str(int(value))
    return _SPELLED.get(token.lower(), token)


def _symbols(token: str) -> list[str]:
    """The squares of an unspaced row, and its number if it has one."""
    if re.fullmatch(r"[0-9]{1,3}|[01]*+[2-9][0-9]*|[0-9]+\.[0-9]+", token):
        return [token]
    return re.findall(r"[2-9][0-9]*|.", token) or [""]


def require_title_between(line: int, text: str, before: Row | None, after: Row | None) -> None:
    """Refuse a line that was taken for a title, if it has the same form as the rows next to it."""
    if any(row and (row.kind, len(row.cells)) in (("squares", 1), ("numbers", 2)) for row in (before, after)):
        require_title(line, _REMARK.sub("", text), whole_line=False, beside_squares=True)
    if before and before.kind == "squares" and re.fullmatch(r"\s*[a-z]\W?\s*", text):
        raise not_understood(line, text)
    items = _items(split(text))
    strays = [item for item in items if item not in SYMBOLS and not NUMBER.fullmatch(item)]
    alike = sum(row is not None and len(_items(row.cells)) == len(items) > 1 for row in (before, after))
    if alike and 0 < 2 * len(strays) <= len(items):
        is_record, is_between = re.search(r"\S[,;\t]\S", text), alike == 2 and items[0] not in strays
        if is_record or is_between:
            raise BoardError(f"{strays[0]!r:.40} is not a number or a square", line)


def _items(cells: list[str]) -> list[str]:
    """The cells that are not empty; of a single one, its characters."""
    filled = [cell for cell in cells if cell]
    return list(filled[0]) if len(filled) == 1 else filled


def _mistake(tokens: list[str], cells: list[str], is_data: bool) -> str | None:
    """The wrong cell in a line whose other cells are right."""
    text = " ".join(tokens)
    if tokens and tokens[0].count("/") > 2 and len(strays := re.findall("[^0-9pnbrqkPNBRQK/]", tokens[0])) in (1, 2):
        return f"{strays[0]!r} is not a piece in FEN"
    for pattern, expected in ((NUMBER, "a whole number, 0 or more"), (SQUARE, "a square such as b4")):
        strays = [token for token in tokens if not pattern.fullmatch(token)]
        if 0 < 4 * len(strays) <= len(tokens):
            return f"{strays[0]!r:.40} is not {expected}"
    strays = [cell for cell in cells if cell and cell not in SYMBOLS and not NUMBER.fullmatch(cell)]
    is_grid = is_data and not set(cells).isdisjoint(SYMBOLS - {"0", "-", "b"})
    if strays and (is_grid or (4 * len(strays) <= len(cells) and not _WORD.search(text))):
        return f"{strays[0]!r:.40} is not a square: write Q for a queen, . for an empty square, # for a blocked one"
    return None
