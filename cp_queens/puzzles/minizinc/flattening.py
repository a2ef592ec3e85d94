"""Flattens a .mzn file with the user's `minizinc`. The files in `library/` keep our global constraints whole."""

import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

from cp_queens.modelling.errors import InputError, LimitError, ModelError
from cp_queens.puzzles.files import MAX_SOURCE_BYTES, read_text
from cp_queens.puzzles.minizinc.dzn import Assigned, write_dzn
from cp_queens.puzzles.minizinc.flatzinc import MAX_BYTES, ONLY_INTEGERS
from cp_queens.puzzles.minizinc.messages import Message, messages, run_minizinc, words
from cp_queens.puzzles.outside import Workspace, workspace

CONFIGURATION = Path(__file__).parent / "library" / "cp_queens.msc"


@dataclass(frozen=True)
class MznFile:
    source: str

    @cached_property
    def interface(self) -> Message:
        """The type of each parameter that has no value yet ("input"), and of each decision variable ("output")."""
        with workspace() as space:
            found = self._run(space, ["--model-interface-only"], {})
        for message in found:
            if message["type"] == "interface":
                return message
        raise ModelError(f"{self.source}: minizinc did not list the model's parameters; use MiniZinc 2.6 or later")

    def flatten(self, data: Mapping[str, Any]) -> str:
        """The FlatZinc text."""
        listing = "".join(self._listing())
        with workspace() as space:
            files = _write_data(space, data) | {space.write("cp-queens-variables.mzn", listing): self.source}
            flat = space.folder / "flat.fzn"
            for message in self._run(space, ["--compile", "--no-output-ozn", "--fzn", flat], files):
                # MiniZinc takes a model that is named like a global, such as knapsack.mzn, for a redefinition of it.
                if message["type"] == "warning" and f'"{Path(self.source).name}" overrides' not in message["located"]:
                    warnings.warn(message["located"], stacklevel=2)
            if flat.stat().st_size > MAX_BYTES:
                raise LimitError(f"{self.source}: its FlatZinc is larger than the limit of {MAX_BYTES:,} bytes")
            return flat.read_text(encoding="utf-8", errors="replace")

    def _listing(self) -> Iterator[str]:
        """A call for each decision variable. FlatZinc loses the names of those that are fixed or are not output."""
        for kind in ("int", "bool"):
            yield f"predicate cp_queens_{kind}s(string: name, array[int] of int: shape, array[int] of var {kind}: x);\n"
        for name, variable in self.interface["output"].items():
            kind, axes = "set" if variable.get("set") else variable["type"], variable.get("dim", 0)
            if kind in ("float", "set"):
                raise ModelError(f"{self.source}: {name!r} is a {kind} variable; {ONLY_INTEGERS}")
            if kind in ("int", "bool") and not variable.get("optional") and re.fullmatch(r"\w+", name, re.ASCII):
                sets = ["index_set"] if axes == 1 else [f"index_set_{i + 1}of{axes}" for i in range(axes)]
                shape = ", ".join(f"card({each}({name}))" for each in sets)
                elements = f"array1d({name})" if axes else f"[{name}]"
                yield f'constraint cp_queens_{kind}s("{name}", [{shape}], {elements});\n'

    def _run(self, space: Workspace, options: Sequence[str | Path], files: Mapping[Path, str]) -> list[Message]:
        """`files` are more input files, each with the name that the user knows it by."""
        path, text = Path(self.source).absolute(), read_text(self.source, MAX_SOURCE_BYTES)
        if not text.strip():
            raise ModelError(f"{self.source} is empty")
        # MiniZinc reads only UTF-8 with no BOM, and lets a comment run on past a line that ends in CR alone.
        text = re.sub(r"\r(?!\n)", "\n", text)
        if path.suffix != ".mzn" or path.read_bytes() != text.encode():
            path, options = space.write("cp-queens-model.mzn", text), [*options, "-I", path.parent]
        with run_minizinc(space, ["--solver", CONFIGURATION, *options, path, *files]) as program:
            found = list(messages(program))
        found = [each | {"located": self._located(each, {path: self.source, **files})} for each in found]
        for error in (message for message in found if message["type"] == "error"):
            raise ModelError(error["located"])
        if program.exit_code:
            raise ModelError(f"{self.source}: minizinc {program.ending}")
        return found

    def _located(self, message: Message, files: Mapping[Path, str]) -> str:
        """The message, after its innermost place in one of the user's files."""
        names = {path.resolve(): name for path, name in files.items()}
        frames = [message, *reversed(message.get("stack", []))]
        places = [place for frame in frames if (place := frame.get("location")) and place.get("filename")]
        for place in sorted(places, key=lambda place: Path(place["filename"]).resolve() not in names):
            name = names.get(Path(place["filename"]).resolve(), place["filename"])
            line = "" if place["filename"].endswith(".json") else f", line {place['firstLine']}"
            return f"{name}{line}: {words(message)}"
        return f"{self.source}: {words(message)}"


def _write_data(space: Workspace, data: Mapping[str, Any]) -> dict[Path, str]:
    """Values from a .dzn file stay as they were written. Others go as JSON, so that text stays text."""
    assigned = {name: value for name, value in data.items() if isinstance(value, Assigned)}
    files = {}
    for number, file in enumerate(dict.fromkeys(value.file for value in assigned.values())):
        text = write_dzn({name: value for name, value in assigned.items() if value.file == file})
        files[space.write(f"data-{number}.dzn", text)] = file
    if others := {name: value for name, value in data.items() if name not in assigned}:
        files[space.write("data.json", json.dumps(others, default=_as_json, ensure_ascii=False))] = "the data"
    return files


def _as_json(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, set | frozenset):
        return {"set": sorted(value)}
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"MiniZinc takes numbers, text, lists and sets as data, not {value!r:.40}")
