"""`study.json` and `study-files/`: all that an output folder needs to repeat its study, wherever it is moved.

The copies keep their places relative to each other and to the working folder, so imports and relative paths still work.
"""

import base64
import math
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from cp_queens.harness.bench.copies import Copies
from cp_queens.harness.bench.folder import FILES, REPORT_FILES, STUDY, output_folder
from cp_queens.harness.bench.inputs import Input
from cp_queens.harness.bench.journal import RESULTS, read_records
from cp_queens.harness.bench.records import INSTANCE, Record, grouped, without_home
from cp_queens.harness.bench.study import Study
from cp_queens.inputs.boards.instance import Instance
from cp_queens.inputs.boards.reader import BoardFile
from cp_queens.inputs.home import home, place_in_copies, split_at_home
from cp_queens.inputs.pickles import pickled, unpickled
from cp_queens.inputs.stored import Document
from cp_queens.inputs.user_code import describe_error
from cp_queens.inputs.writing import writing
from cp_queens.modelling.errors import InputError
from cp_queens.solvers.registry import as_solver, is_built_in

PAIR = (*INSTANCE, "solver")

CONTAINERS: dict[str, Callable[..., object]] = {"tuple": tuple, "frozenset": frozenset}
RECORDS: dict[str, type] = {"input": Input, "board": Instance, "board file": BoardFile}
"""Values that JSON lacks are stored as `{"tuple": [1, 2]}`, under these names. Anything else is pickled."""


@dataclass
class StudyFile:
    working_folder: str
    fingerprints: list[str]
    arguments: dict[str, Any] | None = None
    error: str | None = None
    """Why there are no arguments."""


DOCUMENT = Document("cp-queens study", 3, StudyFile)
"""Format 2 leaves the path of the home folder out of texts and pickles. Format 3 adds the argument `best`."""


@dataclass(frozen=True)
class Stored:
    arguments: dict[str, Any]
    """For `bench`."""
    working_folder: Path
    runs: list[Record]

    def runs_like(self, new: Sequence[Record]) -> list[Record]:
        """The stored runs of the same solvers on the same instances."""
        stored, names = grouped(map(without_home, self.runs), *PAIR), grouped(new, *PAIR)
        wanted = (dict(zip(PAIR, key)) for key in names)
        return [run | each for each in wanted for run in stored.get(tuple(without_home(each).values()), ())]


def require_room(folder: Path, copies: Copies) -> None:
    """Refuse, before the first run, a folder in which a file of the user's would be lost."""
    output_folder(folder).require_room([STUDY, *REPORT_FILES, *(f"{FILES}/{path}" for path in copies.layout()[1])])


def save(folder: Path, study: Study, copies: Copies, runs: Sequence[Record]) -> None:
    working_folder, files = copies.layout()
    document = StudyFile(working_folder, sorted({run["fingerprint"] for run in runs} - {None}))
    try:
        parts = [{name: _encoded(value) for name, value in vars(part).items()} for part in study.parts]
        document.arguments = vars(study) | {
            "parts": parts,
            "solvers": _encoded(study.solvers),
            "best": _encoded(study.best),
        }
    except InputError as error:
        warnings.warn(f"this study cannot be repeated from {folder} alone: {error}", stacklevel=1)
        document.error = without_home({"error": str(error)})["error"]
    contents = {f"{FILES}/{path}": copy.content for path, copy in files.items()}
    access = {f"{FILES}/{path}": copy.access for path, copy in files.items()}
    output_folder(folder).write({**contents, STUDY: DOCUMENT.text(document)}, access)


def load(folder: Path) -> Stored:
    """This runs the code in the folder's pickles."""
    if not os.path.isfile(path := folder / STUDY):
        raise InputError(f"{folder} has no {STUDY}; a benchmark writes it into its output folder when it ends")
    if (document := DOCUMENT.read(path)).arguments is None:
        raise InputError(f"the study in {folder} cannot be repeated: {document.error}")
    try:
        given: dict[str, Any] = {"best": None} | document.arguments  # formats 1 and 2 lack it
        parts = [{name: _decoded(value) for name, value in part.items()} for part in given.pop("parts")]
        arguments = {field.name: _decoded(given[field.name]) for field in fields(Study) if field.name != "parts"}
        working_folder, fingerprints = folder / FILES / document.working_folder, set(document.fingerprints)
    except Exception as error:  # a pickle can raise anything
        raise InputError(f"{path} is damaged, or needs something that is missing: {describe_error(error)}") from None
    if not working_folder.is_dir():
        with writing(working_folder):  # no file was copied there, or an archive dropped the empty folder
            working_folder.mkdir(parents=True)
    runs = read_records(folder / RESULTS) if os.path.exists(folder / RESULTS) else []
    return Stored(arguments | {"parts": parts}, working_folder, [r for r in runs if r["fingerprint"] in fingerprints])


def _encoded(value: Any) -> object:
    kind = type(value)
    if kind is str and len(parts := split_at_home(value)) > 1:
        return {"around home": parts}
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
        return {
            "file": {"name": _encoded(value.name), "path": _relative(value.source), "data": _encoded([*value.data])}
        }
    for name in (name for name, each in RECORDS.items() if kind is each):
        return {name: {field.name: _encoded(getattr(value, field.name)) for field in fields(value)}}
    with suppress(InputError):
        if is_built_in(value) and as_solver(value.label) == value:
            return _encoded(value.label)
    return {"pickle": base64.b64encode(pickled(value)).decode()}


def _relative(path: Path) -> str:
    """From the working folder. A Python file imports the files beside its real place, and not those beside a link."""
    place = Path(os.path.realpath(path) if path.suffix.lower() == ".py" else os.path.abspath(path))
    return Path(os.path.relpath(place_in_copies(place), place_in_copies(Path.cwd()))).as_posix()


def _decoded(stored: Any) -> Any:
    if isinstance(stored, list):
        return [_decoded(each) for each in stored]
    if not isinstance(stored, dict):
        return stored
    ((name, content),) = stored.items()
    match name:
        case "dict":
            return {key: _decoded(each) for key, each in content.items()}
        case "around home":
            return home().join(content)
        case "range":
            return range(*content)
        case "file":
            return Input(_decoded(content["name"]), Path(content["path"]), _decoded(content["data"]))
        case "pickle":
            return unpickled(base64.b64decode(content))
    return CONTAINERS[name](_decoded(content)) if name in CONTAINERS else RECORDS[name](**_decoded({"dict": content}))
