"""Flattens a .mzn file with the user's `minizinc`. The files in `library/` keep our global constraints whole."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cp_queens.inputs.files import MAX_SOURCE_BYTES, read_text
from cp_queens.inputs.minizinc.dzn import Assigned, write_dzn
from cp_queens.inputs.minizinc.flatzinc import MAX_BYTES
from cp_queens.inputs.minizinc.includes import included_files, with_includes_moved
from cp_queens.inputs.minizinc.listing import Listing
from cp_queens.inputs.minizinc.messages import Message, messages, run_minizinc, words
from cp_queens.inputs.minizinc.occurs import with_safe_occurs
from cp_queens.inputs.minizinc.parts import NAME_FOUND, Part, Switches, parts_of
from cp_queens.inputs.minizinc.source import Source
from cp_queens.inputs.minizinc.values import Kind, assignment
from cp_queens.modelling.errors import LimitError, ModelError
from cp_queens.runtime.processes.programs import Workspace

CONFIGURATION = Path(__file__).parent / "library" / "cp_queens.msc"
"""MiniZinc 2.6 orders some operands by their place in its memory. So any edit to a file of this library may change the
FlatZinc of each model that includes that file, and with it the fingerprints in stored files."""
DATA, LISTING = "cp-queens-data.mzn", "cp-queens-listing.mzn"
NO_SETS = 'include "nosets.mzn";\n'
"""This file of MiniZinc's library turns each set variable into booleans."""


class DataFile(NamedTuple):
    file: str
    text: str
    known_as: str
    """The file's name in a message."""


class Flattened(NamedTuple):
    text: str
    listing: Listing
    output: set[str]
    """The names in the listing that the model outputs."""
    unused: set[str]
    """The variables that have a definition, and that the model does not output after all."""
    warnings: list[str]


@dataclass(frozen=True)
class MznFile:
    path: str

    @cached_property
    def interface(self) -> Message:
        """The type of each parameter that has no value yet ("input"), and of each decision variable ("output")."""
        with Workspace() as space:
            found = self._run(space, ["--model-interface-only"], {})
        for message in found:
            if message["type"] == "interface":
                return message
        raise ModelError(f"{self.path}: minizinc did not list the model's parameters; use MiniZinc 2.6 or later")

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        """The type of each declaration, with its enum."""
        with Workspace() as space:
            found = self._run(space, ["--model-types-only"], {})
        text = "".join(each["message"] if each["type"] == "text" else "" for each in found)
        return {name.strip("'"): kind for name, kind in json.loads(text)["var_types"]["vars"].items()}

    @cached_property
    def _texts(self) -> dict[Path, str]:
        """The model's file, and then those that it includes. They are read once, so a later edit changes nothing."""
        files = [Path(self.path), *sorted(included_files(Path(self.path)))]
        return {
            Path(os.path.abspath(file)): re.sub(r"\r\n?", "\n", read_text(file, MAX_SOURCE_BYTES)) for file in files
        }

    @cached_property
    def _source(self) -> Source:
        return Source("\n;".join(self._texts.values()))

    @cached_property
    def parts(self) -> list[Part]:
        """The constraints as they are written."""
        places = ["", *(f"{file.name}, " for file in list(self._texts)[1:])]
        return [part for i, text in enumerate(self._texts.values()) for part in parts_of(text, i, places[i])]

    @property
    def has_names(self) -> bool:
        return any(part.name is not None for part in self.parts)

    def names(self, data: Sequence[DataFile]) -> list[str]:
        """The names of the constraints. MiniZinc works them out, because they may depend on the data."""
        if not self.has_names:
            return []
        *_, found = self._flatten("", data, Switches(lists_names=True))
        printed = [each["message"] for each in found if each["type"] == "trace" and isinstance(each["message"], str)]
        return list(dict.fromkeys(each[len(NAME_FOUND) : -1] for each in printed if each.startswith(NAME_FOUND)))

    @property
    def _free(self) -> set[str]:
        return {name.strip("'") for name in self.interface["output"]}

    @cached_property
    def _listing(self) -> Listing:
        """The decision variables, and each variable that has a definition and that the output may use."""
        source, kinds = self._source, self._kinds
        free, used = self._free, source.output()
        defined = {name for name in used & source.kinds.keys() if kinds.get(name, {}).get("type") != "float"}
        listed = {name: kind for name, kind in kinds.items() if name in free | defined and source.is_variable(name)}
        try:
            return Listing(listed, taken=kinds)
        except ModelError as error:
            raise ModelError(f"{self.path}: {error}") from None

    def flatten(self, data: Sequence[DataFile], switches: Switches | None = None) -> Flattened:
        listing = self._listing
        has_sets = any(re.search(r"\bvar\s+set\b", kind) for kind in self._source.kinds.values())
        text, output, found = self._flatten((NO_SETS if has_sets else "") + listing.text, data, switches)
        if not has_sets and "var set of" in text:  # a predicate has made one
            text, output, found = self._flatten(NO_SETS + listing.text, data, switches)
        shown = Source(output).output(ends=set(listing.owners.values()))
        unused = {name for name, owner in listing.owners.items() if owner not in shown | self._free}
        warnings = [each["located"] for each in found if each["type"] == "warning" and self._is_for_the_user(each)]
        outputs = {name for name, owner in listing.owners.items() if owner in shown}
        return Flattened(text, listing, outputs, unused, warnings)

    def _flatten(
        self, addition: str, data: Sequence[DataFile], switches: Switches | None
    ) -> tuple[str, str, list[Message]]:
        """The FlatZinc, the model that MiniZinc would print each solution with, and MiniZinc's messages."""
        with Workspace() as space:
            addition += "" if switches is None else switches.definitions
            files = {space.write(each.file, each.text): each.known_as for each in data}
            files[space.write(LISTING, addition)] = self.path
            is_changed = switches is not None or any(with_safe_occurs(text) != text for text in self._texts.values())
            copies = self._write_copies(space, switches) if is_changed else {}
            flat, output = space.folder / "flat.fzn", space.folder / "output.ozn"
            found = self._run(space, ["--compile", "--fzn", flat, "--ozn", output], files, copies)
            if flat.stat().st_size > MAX_BYTES:
                raise LimitError(f"{self.path}: its FlatZinc is larger than the limit of {MAX_BYTES:,} bytes")
            return flat.read_text("utf-8", "replace"), output.read_text("utf-8", "replace"), found

    def _write_copies(self, space: Workspace, switches: Switches | None) -> dict[Path, str]:
        """The user's files with the switches, the model's first. They lie to each other as the originals do."""
        model, root = next(iter(self._texts)), os.path.commonpath([file.parent for file in self._texts])
        places = {file: space.folder / "model" / file.relative_to(root) for file in self._texts}
        places[model] = places[model].with_suffix(".mzn")
        for number, (file, text) in enumerate(self._texts.items()):
            changed = switches.applied(text, [part for part in self.parts if part.file == number]) if switches else text
            places[file].parent.mkdir(parents=True, exist_ok=True)
            places[file].write_bytes(with_includes_moved(with_safe_occurs(changed), places).encode())
        return {place: self.path if file == model else str(file) for file, place in places.items()}

    def _is_for_the_user(self, warning: Message) -> bool:
        """MiniZinc also warns of our listing, and takes a file such as knapsack.mzn for a redefinition of a global."""
        is_ours = (warning.get("location") or {}).get("filename", "").endswith(LISTING)
        if "model inconsistency" in warning["located"] and self.has_names:  # the user may be about to drop a group
            return False
        return not is_ours and f'"{Path(self.path).name}" overrides' not in warning["located"]

    def data_files(self, data: Mapping[str, object]) -> list[DataFile]:
        """Values from a .dzn file stay as they were written, each on its line."""
        assigned = {name: value for name, value in data.items() if isinstance(value, Assigned)}
        files = []
        for number, file in enumerate(dict.fromkeys(value.file for value in assigned.values())):
            text = write_dzn({name: value for name, value in assigned.items() if value.file == file})
            files.append(DataFile(f"data-{number}.dzn", text, file))
        others = {name.strip("'"): value for name, value in data.items() if name not in assigned}
        text = "".join(assignment(name, value, self._kinds[name], self._source) for name, value in others.items())
        return [*files, DataFile(DATA, text, "the data")]

    def _run(
        self,
        space: Workspace,
        options: Sequence[str | Path],
        files: Mapping[Path, str],
        copies: Mapping[Path, str] = {},
    ) -> list[Message]:
        """`files` are more input files, each with the name that the user knows it by. `copies` replace the user's."""
        model = [next(iter(copies))] if copies else self._readable(space)
        with run_minizinc(space, ["--solver", CONFIGURATION, *options, *model, *files]) as program:
            found = list(messages(program))
        names = {Path(model[-1]): self.path, **copies, **files}
        found = [each | {"located": self._located(each, names)} for each in found]
        for error in (message for message in found if message["type"] == "error"):
            raise ModelError(error["located"])
        if program.exit_code:
            raise ModelError(f"{self.path}: minizinc {program.ending}")
        return found

    def _readable(self, space: Workspace) -> Sequence[str | Path]:
        """The arguments that give MiniZinc the model. The last is its file."""
        path, text = Path(self.path).absolute(), read_text(self.path, MAX_SOURCE_BYTES)
        if not text.strip():
            raise ModelError(f"{self.path} is empty")
        # MiniZinc reads only UTF-8 with no BOM, and lets a comment run on past a line that ends in CR alone.
        text = re.sub(r"\r(?!\n)", "\n", text)
        if path.suffix != ".mzn" or path.read_bytes() != text.encode():
            return ["-I", path.parent, space.write("cp-queens-model.mzn", text)]
        return [path]

    def _located(self, message: Message, files: Mapping[Path, str]) -> str:
        """The message, after its innermost place in one of the user's files."""
        names = {path.resolve(): name for path, name in files.items()}
        frames = [message, *reversed(message.get("stack", []))]
        places = [place for frame in frames if (place := frame.get("location")) and place.get("filename")]
        for place in sorted(places, key=lambda place: Path(place["filename"]).resolve() not in names):
            name = names.get(Path(place["filename"]).resolve(), place["filename"])
            is_ours = place["filename"].endswith((DATA, LISTING))
            return f"{name}{'' if is_ours else ', line ' + str(place['firstLine'])}: {words(message)}"
        return f"{self.path}: {words(message)}"
