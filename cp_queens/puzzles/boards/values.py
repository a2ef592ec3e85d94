"""Solutions written as their variables, as `solve --json` prints them, and `solve` for a model with no board."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cp_queens.puzzles.boards.brackets import Items, Record, Value
from cp_queens.puzzles.boards.instance import BoardError
from cp_queens.puzzles.boards.params import is_instance_file, whole_number
from cp_queens.puzzles.boards.scan import Part


class Values(NamedTuple):
    line: int
    by_name: dict[str, Any]
    """Ints and nested lists of them."""
    exact: bool
    """Whether they stand under "solution". A bare `q = [2, 4, 1, 3]` may be anyone's way to write a board."""


def read_values(parts: Iterable[Part], exact: bool = False) -> Iterator[Values]:
    for part in parts:
        if isinstance(part, Items):
            yield from read_values((item for item in part.items if isinstance(item, Record)), exact)
        elif isinstance(part, Record) and not is_instance_file(part):
            if not exact and (wrapped := part.fields.get("solutions") or part.fields.get("solution")):
                yield from read_values([wrapped], exact=True)
                continue
            try:
                yield Values(part.line, {name: _numbers(value) for name, value in part.fields.items()}, exact)
            except BoardError:
                continue  # not numbers, so it is left to be read as a board


def _numbers(value: Value) -> Any:
    if isinstance(value, Items):
        return [_numbers(item) for item in value.items]
    return whole_number(value)
