"""The lines of an instance file, and errors that name the line."""

import re
from dataclasses import dataclass
from pathlib import Path

from cp_queens import InputError, LimitError
from cp_queens.inputs.data import MAX_BYTES
from cp_queens.inputs.files import read_text

MAX_COUNT = 100_000
"""The most jobs, tasks, machines or resources that a file may have."""


@dataclass(frozen=True)
class Line:
    place: str
    text: str

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def require_at_most(self, limit: int = MAX_COUNT, **counts: int) -> None:
        """Each keyword names something that this line counts."""
        for noun, count in counts.items():
            if count > limit:
                raise LimitError(f"{self.place}: the file has {count:,} {noun}, and the limit is {limit:,}")

    def numbers(self, count: int | None = None, meaning: str = "") -> list[int]:
        """The line must hold nothing but whole numbers that are not negative."""
        words = self.text.split()
        if wrong := [word for word in words if not re.fullmatch(r"\+?[0-9]{1,18}(\.0*)?", word)]:
            raise self.error(f"expected a whole number that is not negative, and found {wrong[0]!r:.40}")
        if count not in (None, len(words)):
            raise self.error(f"expected {meaning}, and found {self.text!r:.60}")
        return [int(word.partition(".")[0]) for word in words]


def read_lines(path: Path) -> list[Line]:
    """Without empty lines, and without comments. A comment is a line that begins with #."""
    texts = (
        "" if text.lstrip()[:1] == "#" else " ".join(text.split()) for text in read_text(path, MAX_BYTES).splitlines()
    )
    if not (lines := [Line(f"{path}, line {number}", text) for number, text in enumerate(texts, 1) if text]):
        raise InputError(f"{path} holds no data")
    return lines
