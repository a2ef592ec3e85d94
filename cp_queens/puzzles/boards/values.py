"""Solutions written as their variables, as `solve --json` prints them, and `solve` for a model with no board."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from cp_queens.puzzles.boards.brackets import Items, Record, Value
from cp_queens.puzzles.boards.instance import BoardError
from cp_queens.puzzles.boards.params import is_instance_file, whole_number
from cp_queens.puzzles.boards.scan import Part
from cp_queens.puzzles.boards.sections import may_be_a_board


class Values(NamedTuple):
    line: int
    by_name: dict[str, Any]
    """Ints and nested lists of them."""


def unwrapped(parts: Iterable[Part], labelled: bool = False) -> Iterator[tuple[Part, bool]]:
    """Each part, with lists of records opened, and whether it stood under the name "solution" or "solutions"."""
    for part in parts:
        fields = part.fields if isinstance(part, Record) and not is_instance_file(part) and not labelled else {}
        if isinstance(part, Items) and any(isinstance(item, Record) for item in part.items):
            yield from unwrapped(part.items, labelled)
        elif isinstance(inner := fields.get("solutions") or fields.get("solution"), Items | Record):
            yield from unwrapped([inner], labelled=True)
        else:
            yield part, labelled


def read_values(record: Record, names: Collection[str]) -> Values:
    """The values of the named variables. Any other single value is a statistic, and any other list an error."""
    for name, value in record.fields.items():
        if name not in names and may_be_a_board(name, value):
            raise BoardError(f"the model has no variable {name!r:.40}", value.line)
    return Values(record.line, {name: _numbers(value) for name, value in record.fields.items() if name in names})


def _numbers(value: Value) -> Any:
    if isinstance(value, Items):
        return [_numbers(item) for item in value.items]
    return whole_number(value)
