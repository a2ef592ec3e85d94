"""Solutions written as their variables, as `solve --json` prints them, and `solve` for a model with no board."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from cp_queens.inputs.boards.brackets import Atom, Items, Parser, Record, Value
from cp_queens.inputs.boards.instance import BoardError
from cp_queens.inputs.boards.params import is_instance_file, whole_number
from cp_queens.inputs.boards.scan import Part
from cp_queens.inputs.boards.sections import board_fields
from cp_queens.inputs.json_text import parse_json
from cp_queens.modelling.labels import Labels, spelled
from cp_queens.modelling.named_values import in_lists
from cp_queens.modelling.variables import Declaration


class Values(NamedTuple):
    line: int
    by_name: dict[str, object]
    """Ints and nested lists of them."""
    faults: tuple[str, ...] = ()
    """Why the values are no solution, where that showed while it was read."""
    is_table: bool = False
    """A table holds arrays with the same axes, so it can leave out the other variables."""


def unwrapped(parts: Iterable[Part], labelled: bool = False) -> Iterator[tuple[Part, bool]]:
    """Each part, with lists of records opened, and whether it stood under the name "solution" or "solutions"."""
    for part in parts:
        fields = part.fields if isinstance(part, Record) and not is_instance_file(part) and not labelled else {}
        if isinstance(part, Items) and any(isinstance(item, Record) for item in part.items):
            yield from unwrapped(part.items, labelled)
        elif isinstance(inner := fields.get("solutions") or fields.get("solution"), Items | Record):
            beside = {name: each for name, each in fields.items() if each is not inner and name != "places"}
            for name, value in board_fields(beside).items():
                raise BoardError(f"cannot tell what {name!r:.40} means beside the solution", value.line)
            yield from unwrapped([inner], labelled=True)
        else:
            yield part, labelled


def with_labels_in_brackets(text: str, declarations: Mapping[str, Declaration]) -> str:
    """`WA = red` as `WA = [red]`. The scanner takes a line with a word after its `=` for a title."""
    if not (names := [re.escape(name) for name, each in declarations.items() if each.labels and not each.shape]):
        return text
    label = r""" "(?:[^"\\\n]|\\.)*" | '[^'\n]*' | [^\s,;"'()\[\]{}]+ """
    return re.sub(rf"\b((?:{'|'.join(names)}) [ \t]*=[ \t]*) ({label})", r"\1[\2]", text, flags=re.VERBOSE)


def with_lists_for_axes(text: str, declarations: Mapping[str, Declaration]) -> str:
    """`x = {"Bob": 1, "Ann": 0}` as `x = [0, 1]`, in the order of the axes. Each line keeps its number."""
    named = {name: each for name, each in declarations.items() if each.axes}
    keys = {key: name for name in named for key in (name, json.dumps(name), json.dumps(name, ensure_ascii=False))}
    opening = re.compile(rf"(?<![\w\"])({'|'.join(map(re.escape, keys))})\s*[=:]\s*(?=\{{)")
    pieces, done = [], 0
    while named and (found := opening.search(text, done)):
        line, array = text.count("\n", 0, found.end()) + 1, named[keys[found[1]]]
        try:
            end = json.JSONDecoder().raw_decode(text, found.end())[1]
            lists = in_lists(parse_json(written := text[found.end() : end]), array.axes, repr(array.name))
        except (ValueError, RecursionError) as error:
            raise BoardError(error.msg if isinstance(error, json.JSONDecodeError) else str(error), line) from None
        pieces += [text[done : found.end()], json.dumps(lists)[:-1], "\n" * written.count("\n"), "]"]
        done = end
    return "".join([*pieces, text[done:]])


def read_values(record: Record, names: Mapping[str, Declaration]) -> Values:
    """The values of the named variables. Any other single value is a statistic, and any other list an error."""
    for name, value in board_fields({name: each for name, each in record.fields.items() if name not in names}).items():
        raise BoardError(f"the model has no variable {name!r:.40}", value.line)
    given = {name: _numbers(value, names[name].labels) for name, value in record.fields.items() if name in names}
    return Values(record.line, given)


def _numbers(value: Value, labels: Labels | None) -> object:
    if isinstance(value, Items):
        return [_numbers(item, labels) for item in value.items]
    if labels is None:
        return whole_number(value)
    if not isinstance(value, Atom) or value.text not in _spellings(labels):
        found = f"{value.text!r:.40}" if isinstance(value, Atom) else "an object"
        raise BoardError(f"expected one of the labels {labels}, not {found}", value.line)
    return _spellings(labels)[value.text]


@cache
def _spellings(labels: Labels) -> dict[str, int]:
    """The number of each label, under its own text and under what the parser makes of its JSON."""
    numbers = {text: number for number, text in enumerate(spelled(labels))}
    written = [(json.dumps(text, ensure_ascii=plain), numbers[text]) for text in numbers for plain in (True, False)]
    return {getattr(Parser(text, 0, 1).value(), "text", ""): number for text, number in written} | numbers
