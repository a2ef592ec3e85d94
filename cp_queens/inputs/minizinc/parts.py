"""Finds the constraints in the text of a MiniZinc model, and writes the text again with a switch on each.

MiniZinc folds a simple constraint into a domain, and writes a shared part once. So a constraint can be taken out of the
text, but not out of the FlatZinc.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cp_queens.inputs.minizinc.source import masked
from cp_queens.inputs.minizinc.values import string
from cp_queens.modelling.notation import shorten

NAME_FOUND = "cp-queens-name "
SWITCHES = "cp_queens_switches"

_TOKEN = re.compile(r"""'[^'\n]*'|"+|\w+|<->|->|<-|/\\|\\/|::|\S""")
_SPELLINGS = {"∧": "/\\", "∨": "\\/", "→": "->", "←": "<-", "↔": "<->", "⟷": "<->"}
_OPENING, _CLOSING = ("(", "[", "{", "if"), (")", "]", "}", "endif")
_NAMING = ("mzn_constraint_name", "mzn_expression_name")
_WRAPPERS = ("redundant_constraint", "implied_constraint", "symmetry_breaking_constraint")


class Part(NamedTuple):
    """A piece of text that must hold, so that `true` in its place can only add solutions."""

    file: int
    start: int
    end: int
    name: str | None
    """The MiniZinc expression that gives its name. Inside a loop, it can give many names."""
    text: str
    """The line and the words of a part that has no name."""


class Switches(NamedTuple):
    """What to change in the text."""

    off: frozenset[str | Part] = frozenset()
    """The names, and the parts without a name, to leave out."""
    free: tuple[str, ...] = ()
    """The names that each get a boolean variable, and hold only where it is true."""
    lists_names: bool = False
    """Leave out all the parts, and have MiniZinc print each name."""

    def applied(self, text: str, parts: Sequence[Part]) -> str:
        """Each line keeps its number."""
        pieces, at = [], 0
        for part in parts:
            body = text[part.start : part.end]
            if part.name is not None:
                body = f"(if cp_queens_keeps({part.name}) then {body} else true endif)"
                if self.free:
                    body = f"(cp_queens_switch({part.name}) -> {body})"
            elif self.lists_names or part in self.off:
                body = "(true" + re.sub(".", "", body) + ")"
            pieces += [text[at : part.start], body]
            at = part.end
        return "".join([*pieces, text[at:]])

    @property
    def definitions(self) -> str:
        """The functions that the changed text calls."""
        if self.lists_names:
            return f'test cp_queens_keeps(string: name) = trace_stdout("{NAME_FOUND}" ++ name ++ "\\n", false);\n'
        off = ", ".join(sorted(string(each) for each in self.off if isinstance(each, str)))
        text = f"array[int] of string: cp_queens_off = [{off}];\n"
        text += "test cp_queens_keeps(string: name) = forall(each in cp_queens_off)(each != name);\n"
        if self.free:
            places = f"1..{len(self.free)}"
            text += f"""array[int] of string: cp_queens_free = [{", ".join(map(string, self.free))}];
                array[{places}] of var bool: {SWITCHES};
                function var bool: cp_queens_switch(string: name) =
                    forall(i in {places} where cp_queens_free[i] = name)({SWITCHES}[i]);
                constraint cp_queens_bools("{SWITCHES}", [{len(self.free)}], {SWITCHES});\n"""
        return text


def parts_of(text: str, file: int, place: str) -> list[Part]:
    """The parts of the `constraint` items, in order. `place` is what comes before a line number in a report.

    A name inside a named part is no name of a group: the outer name covers it.
    """
    tokens = _Tokens(text)
    parts, line_ends = [], [found.start() for found in re.finditer("\n", text)]
    for item in tokens.split(range(len(tokens.words)), ";"):
        for span, name in tokens.of_item(item):
            start, end = tokens.starts[span[0]], tokens.ends[span[-1]]
            line = bisect(line_ends, start) + 1
            parts.append(Part(file, start, end, name, f"{place}line {line}: {shorten(tokens.text_of(span))}"))
    return parts


Found = Iterator[tuple[range, str | None]]
"""The tokens of each part, and its name."""


class _Tokens:
    """A text that MiniZinc has accepted. A span is a range of its tokens."""

    def __init__(self, text: str) -> None:
        found = list(_TOKEN.finditer(masked(text)))
        self._text, self.words = text, [_SPELLINGS.get(each[0], each[0]) for each in found]
        self.starts, self.ends = [each.start() for each in found], [each.end() for each in found]
        self._closers: dict[int, int] = {}
        opened = []
        for place, word in enumerate(self.words):
            if word in _OPENING:
                opened.append(place)
            elif word in _CLOSING and opened:
                self._closers[opened.pop()] = place

    def text_of(self, span: range) -> str:
        """In one line, without comments."""
        return "".join(
            (" " if i > span[0] and self.ends[i - 1] < self.starts[i] else "")
            + self._text[self.starts[i] : self.ends[i]]
            for i in span
        )

    def split(self, span: range, *separators: str) -> list[range]:
        """The pieces between the separators that stand outside all brackets."""
        cuts = [span.start - 1, *(i for i in self._outside(span) if self.words[i] in separators), span.stop]
        return [range(before + 1, after) for before, after in pairwise(cuts)]

    def _outside(self, span: range) -> Iterator[int]:
        """The tokens outside all brackets. A pair of brackets counts as its first token."""
        place = span.start
        while place < span.stop:
            yield place
            place = self._closers.get(place, place) + 1

    def _inside(self, opening: int) -> range:
        return range(opening + 1, self._closers[opening])

    def of_item(self, item: range) -> Found:
        if len(item) > 1 and self.words[item[0]] == "constraint":
            if self.words[item[1]] == "::":
                yield item[3:], self.text_of(item[2:3])
            else:
                yield from self._of_expression(item[1:])

    def _of_expression(self, span: range) -> Found:
        if len(conjuncts := self._conjuncts(span)) > 1:
            for each in conjuncts:
                yield from self._of_expression(each)
            return
        if (name := self._name(span)) is not None:
            yield span, name
            return
        inner = list(self._within(span)) if "::" in self.words[span.start : span.stop] else []
        yield from inner if any(name is not None for _, name in inner) else [(span, None)]

    def _conjuncts(self, span: range) -> list[range]:
        """A `let` reaches to the end of the expression, so it is a part of the last conjunct."""
        head = self._before_let(span)
        if len(self.split(head, "\\/", "xor", "->", "<-", "<->")) > 1:
            return [span]
        *others, last = self.split(head, "/\\")
        return [*others, range(last.start, span.stop)]

    def _before_let(self, span: range) -> range:
        return range(span.start, next((i for i in self._outside(span) if self.words[i] == "let"), span.stop))

    def _name(self, span: range) -> str | None:
        """The name of a call or a bracket, as in `(x < y) :: "order"`. In `x < y :: "order"`, only `y` has the name."""
        term, *annotations = self.split(span, "::")
        after_term = [self.words[i] for i in self._outside(term)][1:]
        if not annotations or not set(after_term) <= {"(", "["} or self.words[term[0]] == "not":
            return None
        if any([self.words[i] for i in self._outside(each)][1:] not in ([], ["("]) for each in annotations):
            return None
        for each in annotations:
            if self.words[each[0]].startswith('"'):
                return self.text_of(each)
            if self.words[each[0]] in _NAMING:
                return self.text_of(each[1:])
        return None

    def _within(self, span: range) -> Found:
        """The parts inside an expression that is no conjunction."""
        head, places = self._before_let(span), list(self._outside(span))
        if len(self.split(head, "<-", "<->")) > 1:
            return
        if len(sides := self.split(head, "->")) > 1:
            yield from self._of_expression(range(sides[-1].start, span.stop))
            return
        if not head:  # let {...} in ...
            for item in self.split(self._inside(places[1]), ";", ","):
                yield from self.of_item(item)
            yield from self._of_expression(range(places[2] + 1, span.stop))
            return
        term, *annotations = self.split(span, "::")
        if any(len(list(self._outside(each))) > 2 for each in annotations):
            return
        places = list(self._outside(term))
        for each in self._bodies([self.words[i] for i in places], places):
            yield from self._of_expression(each)

    def _bodies(self, words: list[str], places: list[int]) -> list[range]:
        """The expressions that must hold inside a bracket, an `if` or a call."""
        match words:
            case ["("] | ["forall", "(", "("]:
                return [self._inside(places[-1])]
            case [wrapper, "("] if wrapper in _WRAPPERS:
                return [self._inside(places[-1])]
            case ["forall", "("] if [self.words[i] for i in self._outside(self._inside(places[1]))] == ["["]:
                elements = self.split(self._inside(places[1] + 1), "|")[0]
                return [each for each in self.split(elements, ",") if each and len(self.split(each, ":")) == 1]
            case ["if"]:
                pieces = self.split(self._inside(places[0]), "then", "elseif", "else")
                return [each for each in pieces if self.words[each.start - 1] in ("then", "else")]
        return []
