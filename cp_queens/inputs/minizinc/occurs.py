"""Keeps `occurs(a[i])` and `absent(a[i])` from ruling out an index that is out of range.

MiniZinc 2.6 takes the argument of these two functions to be always defined, even in `i > 0 -> occurs(a[i])`. With the
argument in a `let`, it is right. Where the argument is always defined, the FlatZinc stays the same.
"""

import re

from cp_queens.inputs.minizinc.source import masked, split

_TOKEN = re.compile(r"'[^'\n]*'|\b(?:occurs|absent)\s*\(|[()]")
_MAY_BE_UNDEFINED = re.compile(r"[\[(]|\b(?:div|mod)\b")


def with_safe_occurs(text: str) -> str:
    """The text with a `let` around each such argument. Each line keeps its number."""
    if "occurs" not in text and "absent" not in text:
        return text
    plain, opened, edits = masked(text), [], []
    for token in _TOKEN.finditer(plain):
        if token[0].endswith("("):
            opened.append(token)
        elif token[0] == ")" and opened and (call := opened.pop())[0] != "(":
            argument = plain[call.end() : token.start()]
            is_one_term = all(len(list(split(argument, separator))) == 1 for separator in ",:")
            if is_one_term and _MAY_BE_UNDEFINED.search(argument) and not plain[token.end() :].lstrip().startswith("("):
                edits.append((call.span(), "(let {any: cp_queens_term = ("))
                edits.append((token.span(), f")}} in {text[call.start() : call.end()]}cp_queens_term))"))
    for (start, end), new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text
