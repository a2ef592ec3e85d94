"""The data of a model: a JSON or .dzn file, or values typed after `--param`."""

import ast
import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from enum import Enum
from os import PathLike
from typing import get_args

from cp_queens.inputs.files import decode, read_text, read_uncompressed
from cp_queens.inputs.json_text import parse_json
from cp_queens.inputs.minizinc.dzn import read_dzn
from cp_queens.modelling.containers import items_of
from cp_queens.modelling.errors import InputError, OperandError
from cp_queens.modelling.expressions import as_int
from cp_queens.modelling.notation import parse_value

MAX_BYTES = 20_000_000


class FileData(dict[str, object]):
    """The arguments that a data file holds. `lines` has the line of each key, if the file names its keys."""

    def __init__(self, values: Mapping[str, object], path: str, lines: Mapping[str, int] = {}) -> None:
        super().__init__(values)
        self.path, self.lines = path, lines

    @contextmanager
    def naming_errors(self, params: Collection[str]) -> Iterator[None]:
        """An error in this block begins with the file, and with the line of the first key that it mentions.

        `params` are the keys that were given in another way. An error that mentions one first is left as it is.
        """
        try:
            yield
        except InputError as error:
            words = re.findall(r"\w+", str(error).partition("its parameters are")[0])
            key = next((word for word in words if word in params or word in self), "")
            if key not in params and not str(error).startswith(self.path):
                place = f"{self.path}, line {self.lines[key]}" if key in self.lines else self.path
                error.args = (f"{place}: {error}",)
            raise


def is_dzn(source: object) -> bool:
    return bool(re.search(r"\.dzn(\.(gz|bz2|xz|zst))?$", str(source).lower()))


def is_json(source: object) -> bool:
    """Whether a file's name or first character shows JSON. A pipe can be read only once, so it counts as JSON."""
    if isinstance(source, str | PathLike) and os.path.isdir(source):
        return False
    if not isinstance(source, str | PathLike) or str(source).lower().endswith(".json") or not os.path.isfile(source):
        return True
    return (decode(read_uncompressed(source, MAX_BYTES)) or "").lstrip().startswith("{")


def read_data(source: object) -> dict[str, object]:
    """The keys and values of a file that holds one JSON object, or of a .dzn file. A dict is taken as it is."""
    if isinstance(source, Mapping):
        return dict(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"data must be the path of a JSON file, or a dict, not {source!r:.60}")
    text = read_text(source, MAX_BYTES)
    if is_dzn(source):
        return FileData(read_dzn(text, str(source)), str(source), _lines_of_keys(text))
    try:
        data = parse_json(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}, column {error.colno}: not JSON: {error.msg}") from None
    except ValueError as error:
        raise InputError(f"{source}: {error}") from None
    if not isinstance(data, dict):
        raise InputError(f'{source} must hold one JSON object, such as {{"capacity": 10}}, not {json.dumps(data):.40}')
    return FileData(data, str(source), _lines_of_keys(text))


def _lines_of_keys(text: str) -> dict[str, int]:
    lines = dict[str, int]()
    for number, line in enumerate(text.split("\n"), 1):
        for key in re.findall(r'\b(\w+)(?:"\s*:|\s*=)', line):
            lines.setdefault(key, number)
    return lines


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def parse_param(text: str) -> object:
    """A number, true or false, a list in square brackets, or else the text itself."""
    if text.startswith("["):
        try:
            return parse_json(text)
        except json.JSONDecodeError:
            pass
        except ValueError as error:
            raise InputError(f"the list {text!r:.40}: {error}") from None
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            if isinstance(tree := ast.parse(text, mode="eval").body, ast.List):
                return ast.literal_eval(_Words().visit(tree))
    return parse_value(text)


class _Words(ast.NodeTransformer):
    """A word without quotes, as in [red, green], is read as it would be outside a list."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant({"true": True, "false": False}.get(node.id.lower(), node.id))


def as_type(place: str, value: object, kind: object) -> object:
    """The value in plain lists and ints. `kind` is `int`, `str`, or a `Sequence` of such a kind."""
    if inner := get_args(kind):
        if not isinstance(value, Collection) or isinstance(value, str | Mapping):
            raise InputError(f"{place} must be a list, not {value!r:.40}")
        value = items_of(value, numbered=True)
        if inner[0] is int and all(type(item) is int for item in value):
            return list(value)
        return [as_type(f"{place}[{i}]", item, inner[0]) for i, item in enumerate(value)]
    if kind is int:
        with suppress(OperandError):
            if not isinstance(value, bool):
                return as_int(value, place)
        raise InputError(f"{place} must be a whole number, not {value!r:.40}")
    if kind is str and not isinstance(value, str | Enum):
        raise InputError(f"{place} must be text in quotes, not {value!r:.40}")
    return value
