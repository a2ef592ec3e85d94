"""What `minizinc` does not report, and we read from the text ourselves: declarations, and what uses them."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

_COMMENT_OR_QUOTE = re.compile(r"""%[^\n]*|/\*.*?(?:\*/|\Z)|'[^'\n]*'|\"""", re.DOTALL)
_IN_STRING = re.compile(r'\\.|["\n]', re.DOTALL)
_IN_INTERPOLATION = re.compile(r"""'[^'\n]*'|["()]""")
_NAME = re.compile(r"[^\W\d]\w*|'[^'\n]+'")
_DEFINED = re.compile(rf"\s*(?:type|enum|predicate|test)\s+({_NAME.pattern})")


def masked(text: str) -> str:
    """The text with spaces for comments, and quotes for the content of strings. Each position stays the same."""
    pieces, at = [], 0
    while found := _COMMENT_OR_QUOTE.search(text, at):
        pieces.append(text[at : found.start()])
        if found[0] == '"':
            at = _end_of_string(text, found.end())
            pieces.append('"' * (at - found.start()))
        else:
            at = found.end()
            pieces.append(found[0] if found[0].startswith("'") else re.sub(".", " ", found[0]))
    return "".join([*pieces, text[at:]])


def _end_of_string(text: str, at: int) -> int:
    """A string may hold expressions, which may hold strings of their own."""
    closers = ['"']
    while closers and (found := (_IN_STRING if closers[-1] == '"' else _IN_INTERPOLATION).search(text, at)):
        if found[0] == "\n":  # the string is never closed, which MiniZinc reports
            return found.start()
        at = found.end()
        if found[0] == closers[-1]:
            closers.pop()
        elif found[0] in ("\\(", "(", '"'):
            closers.append('"' if found[0] == '"' else ")")
    return at


def split(text: str, separator: str) -> Iterator[slice]:
    """The pieces of a masked text between the separators that stand outside all brackets."""
    start = depth = 0
    for found in re.finditer(rf"'[^'\n]*'|::|[][(){{}}{separator}]", text):
        if found[0] in "[({":
            depth += 1
        elif found[0] in "])}":
            depth -= 1
        if found[0] == separator and not depth:
            yield slice(start, found.start())
            start = found.end()
    yield slice(start, None)


def names_in(text: str) -> set[str]:
    return {name.strip("'") for name in _NAME.findall(text)}


class Item(NamedTuple):
    name: str | None
    """What the item declares."""
    kind: str
    """The text before that name, such as `array[1..n] of var int`."""
    uses: set[str]


class Source:
    def __init__(self, text: str) -> None:
        plain = masked(text)
        self.items = [_item(plain[place], text[place]) for place in split(plain, ";")]

    @cached_property
    def kinds(self) -> dict[str, str]:
        return {item.name: item.kind for item in self.items if item.name and not item.kind.startswith("function")}

    def index_sets(self, name: str) -> list[str]:
        """The index sets as the declaration of an array writes them; none if that is not known."""
        if not (found := re.match(r"array\s*\[(.*?)\]\s*of\b", self.kinds.get(name, ""), re.DOTALL)):
            return []
        return [found[1][place].strip() for place in split(found[1], ",")]

    def is_variable(self, name: str) -> bool:
        others = [name for name, kind in self.kinds.items() if kind != "type"]
        return name not in self.kinds or bool({"var", "any"} & self.reached(names_in(self.kinds[name]), others))

    def output(self, ends: Collection[str] = ()) -> set[str]:
        """The names that the output uses."""
        roots = (item.uses for item in self.items if item.uses & {"output", "add_to_output"})
        return self.reached(set[str]().union(*roots), ends)

    def reached(self, names: Iterable[str], ends: Collection[str]) -> set[str]:
        """These names and all that their definitions use. The definitions of the `ends` are not followed."""
        found = set(names)
        while more := set[str]().union(*(i.uses for i in self.items if i.name in found and i.name not in ends)) - found:
            found |= more
        return found


def _item(plain: str, text: str) -> Item:
    uses = names_in(plain).union(*map(names_in, re.findall(r'\\\(([^"]*)', text)))  # a string may hold \(x)
    if found := _DEFINED.match(plain):
        return Item(found[1].strip("'"), plain.split()[0], uses)
    kind, *rest = (plain[place] for place in split(plain, ":"))
    if not rest or re.match(r"\s*(constraint|solve|output)\b", kind) or not (found := _NAME.search(rest[0])):
        return Item(None, "", uses)
    return Item(found[0].strip("'"), kind.strip(), uses)
