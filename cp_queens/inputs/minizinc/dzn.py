"""A MiniZinc data file as a dict by name. MiniZinc itself reads the values."""

import re
from dataclasses import dataclass, field

from cp_queens.inputs.minizinc.source import masked
from cp_queens.modelling.errors import InputError

_ASSIGNMENT = re.compile(r"\s*([A-Za-z_]\w*|'[^'\n]+')\s*=")


@dataclass(frozen=True)
class Assigned:
    """The text after a name's `=`, and where that text starts."""

    text: str
    file: str = field(compare=False)
    line: int = field(compare=False)

    def __repr__(self) -> str:
        return " ".join(self.text.split())


def read_dzn(text: str, file: str) -> dict[str, int | Assigned]:
    """A plain whole number becomes an `int`, so that `n` can be the size."""
    text = re.sub(r"\r\n?", "\n", text)
    values: dict[str, int | Assigned] = {}
    start, line = 0, 1
    for item in masked(text).split(";"):
        if item.strip():
            found = _ASSIGNMENT.match(item)
            at = line + item.count("\n", 0, found.end() if found else len(item) - len(item.lstrip()))
            if found is None:
                raise InputError(f"{file}, line {at}: expected `name = value;`, not {item.strip()!r:.40}")
            if (name := found[1]) in values:
                raise InputError(f"{file}, line {at}: {name!r:.40} is given twice")
            value = item[found.end() :].rstrip()
            written = text[start + found.end() : start + found.end() + len(value)]
            values[name] = int(value) if re.fullmatch(r"\s*-?[0-9]{1,18}", value) else Assigned(written, file, at)
        start, line = start + len(item) + 1, line + item.count("\n")
    return values


def write_dzn(values: dict[str, Assigned]) -> str:
    """Each value keeps its line, so that MiniZinc's errors name the right one."""
    parts, line = [], 1
    for name, value in sorted(values.items(), key=lambda item: item[1].line):
        parts.append("\n" * (value.line - line) + f"{name} ={value.text};")
        line = value.line + value.text.count("\n")
    return "".join(parts) + "\n"
