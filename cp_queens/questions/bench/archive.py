"""`study.json` and `study-files/`: all that an output folder needs to repeat its study, wherever it is moved.

The copies keep their places relative to each other and to the working folder, so imports and relative paths still work.
"""

import base64
import json
import math
import os
import pickle
import sys
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from cp_queens.modelling.errors import InputError
from cp_queens.puzzles.boards.instance import Instance
from cp_queens.puzzles.boards.reader import BoardFile
from cp_queens.puzzles.files import read_utf8
from cp_queens.puzzles.user_code import describe_error
from cp_queens.questions.bench.copies import Copies, own_modules
from cp_queens.questions.bench.inputs import Input
from cp_queens.questions.bench.journal import MAX_BYTES, RESULTS, read_records, writing
from cp_queens.questions.bench.records import INSTANCE, Record, grouped
from cp_queens.questions.bench.study import Study
from cp_queens.questions.bench.worker import pack
from cp_queens.solvers.registry import as_solver, is_built_in

STUDY, FILES = "study.json", "study-files"
FORMAT, KIND = 1, "cp-queens study"

CONTAINERS: dict[str, Callable[..., Any]] = {"tuple": tuple, "frozenset": frozenset}
RECORDS: dict[str, Any] = {"input": Input, "board": Instance, "board file": BoardFile}
"""Values that JSON lacks are stored as `{"tuple": [1, 2]}`, under these names. Anything else is pickled."""


@dataclass(frozen=True)
class Stored:
    arguments: dict[str, Any]
    """For `bench`."""
    working_folder: Path
    runs: list[Record]

    def runs_like(self, new: Sequence[Record]) -> list[Record]:
        """The stored runs of the same solvers on the same instances."""
        wanted = grouped(new, *INSTANCE, "solver")
        return [run for key, runs in grouped(self.runs, *INSTANCE, "solver").items() if key in wanted for run in runs]


def require_room(folder: Path) -> None:
    """A file of the user's own that has the name study.json must not be lost."""
    if os.path.exists(folder / STUDY):
        _document(folder / STUDY)


def save(folder: Path, study: Study, copies: Copies, runs: Sequence[Record]) -> None:
    top = Path(os.path.commonpath([copies.working_folder, *(path.parent for path in copies.contents)]))
    document = {"kind": KIND, "format": FORMAT, "working_folder": str(copies.working_folder.relative_to(top))}
    try:
        parts = [{name: _encoded(value) for name, value in vars(part).items()} for part in study.parts]
        document["arguments"] = vars(study) | {"parts": parts, "solvers": _encoded(study.solvers)}
    except InputError as error:
        warnings.warn(f"this study cannot be repeated from {folder} alone: {error}", stacklevel=1)
        document["error"] = str(error)
    document["fingerprints"] = sorted({run["fingerprint"] for run in runs} - {None})
    with writing(folder):
        for path, content in copies.contents.items():
            (copy := folder / FILES / path.relative_to(top)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
            if path in copies.programs:
                copy.chmod(0o755)
        (fresh := folder / f"{STUDY}.new").write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
        fresh.replace(folder / STUDY)


def load(folder: Path) -> Stored:
    """This runs the code in the folder's pickles."""
    if not os.path.isfile(path := folder / STUDY):
        raise InputError(f"{folder} has no {STUDY}; a benchmark writes it into its output folder when it ends")
    if "error" in (document := _document(path)):
        raise InputError(f"the study in {folder} cannot be repeated: {document['error']}")
    try:
        given = dict(document["arguments"])
        parts = [{name: _decoded(value) for name, value in part.items()} for part in given.pop("parts")]
        arguments = {field.name: _decoded(given[field.name]) for field in fields(Study) if field.name != "parts"}
        working_folder, fingerprints = folder / FILES / document["working_folder"], set(document["fingerprints"])
    except Exception as error:  # a pickle can raise anything
        raise InputError(f"{path} is damaged, or needs something that is missing: {describe_error(error)}") from None
    if not working_folder.is_dir():
        with writing(working_folder):  # no file was copied there, or an archive dropped the empty folder
            working_folder.mkdir(parents=True)
    runs = read_records(folder / RESULTS) if os.path.exists(folder / RESULTS) else []
    return Stored(arguments | {"parts": parts}, working_folder, [r for r in runs if r["fingerprint"] in fingerprints])


def _document(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(read_utf8(path, MAX_BYTES))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InputError(f"{path} was not written by a benchmark; choose another folder")
    if document.get("format") != FORMAT:
        raise InputError(f"{path} has format {document.get('format')!r}, and this release reads version {FORMAT}")
    return document


def _encoded(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return [_encoded(each) for each in value]
    if kind is dict and all(type(key) is str for key in value):
        return {"dict": {key: _encoded(each) for key, each in value.items()}}
    if kind is range:
        return {"range": [value.start, value.stop, value.step]}
    if kind in CONTAINERS.values():
        return {kind.__name__: [_encoded(each) for each in value]}
    if kind is Input and isinstance(value.source, Path):
        return {"file": {"name": value.name, "path": _relative(value.source), "data": _encoded(list(value.data))}}
    for name in (name for name, each in RECORDS.items() if kind is each):
        return {name: {field.name: _encoded(getattr(value, field.name)) for field in fields(value)}}
    with suppress(InputError):
        if is_built_in(value) and as_solver(value.label) == value:
            return value.label
    return {"pickle": base64.b64encode(_pickled(value)).decode()}


def _relative(path: Path) -> str:
    """From the working folder. A Python file imports the files beside its real place, and not those beside a link."""
    return os.path.relpath(os.path.realpath(path) if path.suffix.lower() == ".py" else path)


def _pickled(value: Any) -> bytes:
    """With the code of the user's own modules inside, where a pickle would only name them."""
    import cloudpickle

    with ExitStack() as stack:
        for module in own_modules(sys.modules.keys() - cloudpickle.list_registry_pickle_by_value()):
            if sys.modules.get(module.__name__) is module:
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        return pack(value, f"{value!r:.60}")


def _decoded(stored: Any) -> Any:
    if isinstance(stored, list):
        return [_decoded(each) for each in stored]
    if not isinstance(stored, dict):
        return stored
    ((name, content),) = stored.items()
    match name:
        case "dict":
            return {key: _decoded(each) for key, each in content.items()}
        case "range":
            return range(*content)
        case "file":
            return Input(content["name"], Path(content["path"]), _decoded(content["data"]))
        case "pickle":
            return pickle.loads(base64.b64decode(content))
    return CONTAINERS[name](_decoded(content)) if name in CONTAINERS else RECORDS[name](**_decoded({"dict": content}))
