"""`mark`: a verdict for each model in a folder."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from numbers import Real
from os import PathLike
from pathlib import Path

from cp_queens.inputs.files import inputs
from cp_queens.inputs.gallery import GALLERY, load_data
from cp_queens.inputs.queens import require_size
from cp_queens.inputs.recipe import Recipe
from cp_queens.inputs.writing import parts_of
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int, as_switch
from cp_queens.modelling.model import Model
from cp_queens.modelling.notation import counted, shorten
from cp_queens.questions.over import Over
from cp_queens.questions.results import Interrupted
from cp_queens.runtime.deadline import Deadline
from cp_queens.runtime.processes.confinement import obstacle
from cp_queens.runtime.processes.workers import cores
from cp_queens.solvers.registry import SolverChoice, as_solver
from cp_queens.teaching.mark.access import real_files
from cp_queens.teaching.mark.asking import Asker
from cp_queens.teaching.mark.judge import Exercise
from cp_queens.teaching.mark.key import make_key
from cp_queens.teaching.mark.runs import Limits, outcomes
from cp_queens.teaching.mark.sheet import Mark, require_writable, write_csv, write_unfinished

TIME_LIMIT = 20.0
MEMORY_LIMIT = 1024.0
MIN_MEMORY = 100
"""In megabytes. Python and the solver need most of this."""
MAX_FILES = 10_000
SOLVER = "sat"
"""This solver loads quickly, and gives the same witness in every run."""


class Unfinished(Interrupted):
    """Ctrl-C. `result` has the finished marks, and `saved` is the file that holds them, if there is one."""

    def __init__(self, result: list[Mark], saved: Path | None) -> None:
        super().__init__(result)
        self.saved = saved


def mark(
    folder: str | PathLike[str],
    against: str | PathLike[str] | Model | Recipe,
    *,
    sizes: int | Iterable[int | None] | None = None,
    params: Mapping[str, object] | None = None,
    data: str | PathLike[str] | Mapping[str, object] | None = None,
    over: Over = None,
    solver: SolverChoice = SOLVER,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    workers: int | None = None,
    output: str | PathLike[str] | None = None,
    progress: Callable[[Mark], object] | None = None,
    confined: bool = True,
) -> list[Mark]:
    """Mark each `.py` file in a folder against a reference model. Each mark has `file`, `verdict` and `detail`.

    Each submission runs in its own process, for `time_limit` seconds and with `memory_limit` megabytes. It is
    confined: it cannot read or change your files, use the network, or signal a process. With `confined=False` it has
    all your rights. `output` names a CSV file. `progress` is called with each mark as it is ready.
    """
    limits = _limits(time_limit, memory_limit, workers, confined)
    sheet = None if output is None else Path(output)
    if isinstance(against, str | PathLike):
        against = Recipe(os.fspath(against), params or {}, data=load_data(against, data))
    elif not isinstance(against, Model | Recipe):
        raise InputError(f"against must be a gallery name, a model file or a Model, not {against!r:.60}")
    if sheet is not None:
        require_writable(sheet, Path(folder))
    reference = against.model if isinstance(against, Recipe) else None
    paths = _submissions(root := Path(folder), [Path(each) for each in (reference, output) if each])
    exercise = set_exercise(against, _sizes(sizes), params or {}, over, Asker(as_solver(solver), Deadline(time_limit)))
    if sheet is not None:
        require_writable(sheet)  # the reference's own files are known now
    marks: dict[Path, Mark] = {}
    private = _private_files(reference, sheet, paths)
    try:
        with closing(outcomes(root, paths, private, exercise, limits)) as stream:
            for path, outcome in stream:
                marks[path] = Mark(path.relative_to(root).as_posix(), *outcome)
                if progress:
                    progress(marks[path])
    except KeyboardInterrupt:
        finished = [marks[path] for path in paths if path in marks]
        raise Unfinished(finished, write_unfinished(sheet, finished) if sheet and finished else None) from None
    if sheet is not None:
        write_csv(sheet, (marks[path] for path in paths))
    return [marks[path] for path in paths]


def _limits(seconds: float, megabytes: float, workers: int | None, confined: bool) -> Limits:
    if not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"the time limit must be a number of seconds above 0, not {seconds!r:.40}")
    if not (isinstance(megabytes, Real) and megabytes >= MIN_MEMORY):
        raise InputError(f"the memory limit must be {MIN_MEMORY} MB or more, not {megabytes!r:.40}")
    if workers is None:
        workers = cores()
    if as_int(workers, "workers") < 1:
        raise InputError(f"workers must be 1 or more, not {workers}")
    if as_switch(confined, "confined") and (reason := obstacle()):
        raise InputError(
            f"this system cannot confine a submission, because {reason}. If you have read all the submissions and "
            "trust them with your files, pass --unconfined (in Python, confined=False)"
        )
    return Limits(seconds, megabytes, workers, confined)


def _private_files(reference: str | None, sheet: Path | None, submissions: list[Path]) -> set[Path]:
    """The teacher's files that we know of. A model of the gallery is public, unless it was given as a file."""
    named = [Path(reference)] if reference and os.path.isfile(reference) else []
    read = real_files(path for path in inputs if GALLERY not in path.parents) - real_files(submissions)
    return {*named, *read, *(part for path in named for part in parts_of(path)), *([sheet] if sheet else [])}


def _sizes(sizes: int | Iterable[int | None] | None) -> list[int | None]:
    """The smallest first, because its witness is the easiest to read."""
    given = list(sizes) if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
    if not given:
        raise InputError("sizes is empty; give at least one size, or None for a model without N")
    return [None] if given == [None] else [*sorted({require_size(n) for n in given})]


def _submissions(folder: Path, own: list[Path]) -> list[Path]:
    """The model files in the folder and below it. Any other file is named, because a student may have sent it."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"there is no folder {folder}")

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: {error.strerror}")

    files, excluded = list[Path](), {path.resolve() for path in own}
    for place, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in ("__pycache__", "__MACOSX")]
        links = [name for name in folders if Path(place, name).is_symlink()]  # they are not followed
        files += [Path(place, name) for name in [*names, *links] if not name.startswith(".")]
        if len(files) > MAX_FILES:
            raise LimitError(f"{folder} holds more than the limit of {MAX_FILES:,} files")
    files = sorted(path for path in files if Path(os.path.realpath(path)) not in excluded)
    if others := [str(path.relative_to(folder)) for path in files if path.suffix.lower() != ".py"]:
        names_text = shorten(", ".join(others), 1000)
        warnings.warn(
            f"only .py files are marked, so {counted(len(others), 'file')} got no row: {names_text}", stacklevel=3
        )
    if len(others) == len(files):
        raise InputError(f"{folder} holds no .py file to mark")
    return [path for path in files if path.suffix.lower() == ".py"]


def set_exercise(
    against: Model | Recipe, sizes: list[int | None], params: Mapping[str, object], over: Over, asker: Asker
) -> Exercise:
    if isinstance(against, Model):
        if len(sizes) > 1:
            raise InputError("a Model has one size; to mark at several sizes, give its gallery name or its file")
        models, given, defaults = [(sizes[0], against)], dict(params), {}
    else:
        definition = against.definition()
        size = definition.size_parameter(against.given)
        if sizes == [None] and size and size.name not in against.given and size.default is size.empty:
            raise InputError(f"{definition.source} needs sizes to mark at, as in --sizes 4..8")
        models = [against.sized(n) for n in sizes]
        given = against.given | {key: text for key, text in against.typed.items() if key in definition.text_keys}
        defaults = {name: each.default for name, each in definition.keys.items() if each.default is not each.empty}
        if size is not None and models[0][0] is not None:  # N travels with each key
            given.pop(size.name, None)
            defaults.pop(size.name, None)
    try:
        keys = [make_key(n, model, over, asker) for n, model in models]
    except TimeoutError:
        raise LimitError("the reference model passes the time limit; raise that, or use smaller sizes") from None
    return Exercise(keys, given, defaults, asker.solver)
