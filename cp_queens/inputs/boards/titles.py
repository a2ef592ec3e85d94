"""Decides whether text that was not understood may be skipped. Every reader asks here before it skips any."""

import re

from cp_queens.inputs.boards.instance import BoardError
from cp_queens.modelling.squares import file_name

_TOKEN = re.compile(
    r"""(?P<word> \d{4}-\d\d?-\d\d? | \d+(?:/\d+){1,2}(?![/\d]) | \d+\.\d+\.\d+(?![.\d])   # a date
                | \d+(?::\d\d)+ | [\d.]{1,20}\s?(?:m?s\b|%)                            # a time or a share
                | \d+\s*(?:x|×|by)\s*\d+\b | \d+\.\.\d+ | n\s*=\s*\d+ | \d+-[a-z]{2,} )  # a size
      | (?P<value> -?\d++(?:\.0*+)?+(?!\w) | (?:[a-h]\d+|none|null|nan|true|false)\b
                 | (?<!\S)[._q♛♕](?![^\s,]) )
      | (?P<letter> \d+\.\d+ | [^\W_]\d*\b )
      | \w+""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_BOARD = re.compile(
    r"""(?<!\S)(?=[^\sQ♛♕]*+[Q♛♕])[Q♛♕]*+([^\s\dQ♛♕])(?:[Q♛♕]*+\1){2,}+[Q♛♕]*+(?!\S)   # a row, such as *Q**
      | \b(?:[\dQq]++/){3}                                                              # FEN
      | \[(?:[^\s,\d]*+\d[^\s,]*+,\ ?){3}                                               # a list
      | \b(?:q|queens?)\(\d                                                             # an atom of clingo
      | (?i:\((?:col|column|x)\W+(?:row|y)\))                                           # another order for pairs""",
    re.VERBOSE,
)
_MISSPELLED = re.compile(
    r"""(?i: [a-z]\d++[a-z]{1,2}\d                                  # squares without spaces: a1b2, R1C2
           | \b(?:on|at|queens?)\ +[a-z]\d+\b                       # queen on J10
           | \b(?:(?:zero|one|two|three|four|five|six|seven|eight|[a-z])\b\W*+){4}   # b d a c
           | \brow\W*\d+\W+col | \bcol(?:umn)?\W*\d+\W+row )        # row 2, column 3
      | \b[a-h]\d\d?\b                                             # a square
      | (?<![\d.-])\d\d?(?:[-._/:]\d\d?){3}(?!\d)                  # 1-3-0-2
      | (?<!\S)(?:[a-d]{4}|[a-h]{8})(?<!\s....)\s*$                # bdac""",
    re.VERBOSE,
)
_LONG_NUMBER = re.compile(r"\b(?:sol|solution|board|answer|q|x)\W*([0-9]{4,30})\b", re.IGNORECASE)
_SQUARE = re.compile(r"\b[a-h]\d+\b|\b\d{1,3}, *\d{1,3}\b|(?i:\brow\W*\d+\W+col|\bcol(?:umn)?\W*\d+\W+row)")


def looks_like_data(text: str, whole_line: bool = True, beside_squares: bool = False) -> bool:
    """Whether the text has three values in a row, or is a line that starts with two. Other text is a title.

    A value is a whole number, a square or a board's symbol. In a line without words, a single letter is one too.
    Beside a list of squares or pairs, one square or pair is enough.
    """
    if re.match(r"\s*#+\s.*[^\W\d]{2}", text) or _names_the_files(text):
        return False
    kinds = [match.lastgroup or "word" for match in _TOKEN.finditer(text)]
    has_words = "word" in kinds or re.search(r"[^\W\d]{2}", text)
    shape = "".join("v" if kind == "value" or (kind == "letter" and not has_words) else "w" for kind in kinds)
    if "vvv" in shape or (whole_line and shape.startswith("vv")):
        return True
    return bool(_BOARD.search(text) or _MISSPELLED.search(text) or (beside_squares and _SQUARE.search(text)))


def _names_the_files(text: str) -> bool:
    """Whether the text is the heading a b c d."""
    return all(name == file_name(column) for column, name in enumerate(re.findall(r"\w+", text.lower()) or [""]))


def require_title(line: int, text: str, whole_line: bool = True, beside_squares: bool = False) -> None:
    counted = _LONG_NUMBER.search(text)  # a number that counts the boards cannot be larger than the line's
    if looks_like_data(text, whole_line, beside_squares) or (counted and int(counted[1]) > line):
        raise not_understood(line, text)


def not_understood(line: int, text: str) -> BoardError:
    advice = "correct it, or start the line with // if it is a comment"
    return BoardError(f"{text.strip()!r:.60} looks like part of a board, but is not understood: {advice}", line)
