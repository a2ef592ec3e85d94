"""The one reader and writer of the JSON files that we store. Each is a dataclass, and names its kind and version."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from cp_queens.inputs.files import read_utf8
from cp_queens.inputs.json_text import parse_json
from cp_queens.modelling.errors import InputError

T = TypeVar("T")
MAX_BYTES = 1_000_000_000


def converted(stored: object, kind: type[T]) -> T:
    """Plain JSON values as a dataclass. Raises a `ValueError` that names the key, if one is missing or does not fit."""
    import msgspec

    return msgspec.convert(stored, kind)


@dataclass(frozen=True)
class Document(Generic[T]):
    name: str
    version: int
    """The version that is written. All earlier ones are read too."""
    content: type[T]
    keys: tuple[str, str] = ("kind", "format")
    """The keys under which the name and the version are stored."""

    def text(self, content: Any) -> str:
        return json.dumps({self.keys[0]: self.name, self.keys[1]: self.version, **asdict(content)}, indent=1) + "\n"

    def read(self, path: Path) -> T:
        text = read_utf8(path, MAX_BYTES)
        try:
            stored = parse_json(text)
        except ValueError as error:
            raise InputError(f"{path} is not JSON: {error}") from None
        if not isinstance(stored, dict) or stored.get(self.keys[0]) != self.name:
            raise InputError(f"{path} is not a file of the kind {self.name!r}; choose another folder")
        if (version := stored.get(self.keys[1])) not in range(1, self.version + 1):
            raise InputError(f"{path} has format version {version!r}, and this release reads up to {self.version}")
        try:
            return converted(stored, self.content)
        except ValueError as error:
            raise InputError(f"{path} is damaged: {error}") from None
