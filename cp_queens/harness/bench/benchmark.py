"""`bench`. A `schedule` runs the `grid`s of a `study` on `configurations`, and keeps `records` in a `journal`."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from contextlib import chdir
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from cp_queens.harness.bench import archive
from cp_queens.harness.bench.best_known import BestSource
from cp_queens.harness.bench.configurations import configurations
from cp_queens.harness.bench.copies import Copies, programs
from cp_queens.harness.bench.inputs import BoardSource, DataSource, Input, ModelSource, Source
from cp_queens.harness.bench.journal import Journal, open_journal
from cp_queens.harness.bench.prepared import HasObjectiveError
from cp_queens.harness.bench.schedule import Benchmark, Progress, Timetable
from cp_queens.harness.bench.study import Study
from cp_queens.modelling.errors import InputError
from cp_queens.questions.over import Over
from cp_queens.questions.results import Interrupted
from cp_queens.solvers.registry import SolverChoice

TIME_LIMIT = 60.0
MEMORY_LIMIT = 4096.0


def bench(
    sizes: int | Iterable[int] = (),
    *,
    task: Literal["count", "solve"] | None = None,
    solvers: SolverChoice | Source | Iterable[SolverChoice | Source] | None = None,
    models: ModelSource | Iterable[ModelSource] = "queens",
    data: DataSource | Iterable[DataSource] = (),
    boards: BoardSource | Iterable[BoardSource] = (),
    generate: str | None = None,
    instances: int | None = None,
    seed: int | None = None,
    params: Mapping[str, object] | None = None,
    place: Iterable[str] = (),
    block: Iterable[str] = (),
    where: Iterable[str] = (),
    without: Iterable[str] = (),
    over: Over = None,
    optimal: bool | None = None,
    best: BestSource | None = None,
    repeats: int | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    workers: int = 1,
    parts: Iterable[Mapping[str, object]] | None = None,
    again: str | PathLike[str] | None = None,
    output: str | PathLike[str] | None = None,
    progress: Progress | None = None,
) -> Benchmark:
    """Time each solver on each instance, every run in a process of its own. Returns one dict for each run.

    Without a `task`, the runs count; but if a model has an objective and `optimal` is not given, they solve.

    `models` are gallery names, files, or functions. `data` are files of their arguments. A folder or a pattern stands
    for the models, data or boards in it. `generate` is a kind of random board, of which there are `instances`, with
    seeds from `seed` up. A parameter whose value is a range or a list is swept. Each dict in `parts` is one grid of
    a larger study, and holds the arguments in which it differs. `memory_limit` is in MB.

    `best` is a JSON file or a dict, with the best known objective under the name of each data file. The result's
    `quality` and `ranking` measure gaps from it, or else from the best value of any run.

    The folder `output` keeps the runs, so that the same call resumes, and gets the report and a copy of the inputs.
    `again` repeats the study in such a folder, and runs the code in it. `progress(record, disagreement)` is called
    after each run.
    """
    arguments = {name: value for name, value in locals().items() if name not in ("again", "output", "progress")}
    folder = None if output is None else Path(output)
    if again is None:
        listed = {name: list(value) for name, value in arguments.items() if isinstance(value, Iterator)}
        try:
            results = _run(Study.of(**arguments | listed | {"task": task or "count"}), folder, progress)
        except HasObjectiveError:
            if task is not None or over is not None:
                raise
            results = _run(Study.of(**arguments | listed | {"task": "solve"}), folder, progress)
    else:
        results = _run_again(Path(again), arguments, folder, progress)
    if not results.complete:
        raise Interrupted(results)
    return results


def _run(study: Study, output: Path | None, progress: Progress | None) -> Benchmark:
    chosen = configurations(each.source if isinstance(each, Input) else each for each in study.solvers)
    grids = study.instances()
    if output is None:
        return Timetable(grids, chosen, study.workers, progress).run(Journal())
    copies = Copies(output)
    copies.add([*study.files, *programs(value for each in chosen for value in each.solver.options.values())])
    archive.require_room(output, copies)
    schedule = Timetable(grids, chosen, study.workers, progress)
    with open_journal(output) as journal:
        results = schedule.run(journal)
        if results.complete:
            copies.add(study.files)  # building the models may have loaded more modules
            archive.save(output, study, copies, results)
    return results


def _run_again(folder: Path, arguments: dict[str, Any], output: Path | None, progress: Progress | None) -> Benchmark:
    defaults = {name: each.default for name, each in inspect.signature(bench).parameters.items()}
    if changed := [name for name, value in arguments.items() if repr(value) != repr(defaults[name])]:
        raise InputError(f"a study is repeated with the options in its folder, so leave out {changed[0]}")
    if output is not None and output.resolve() == folder.resolve():
        raise InputError(f"{folder} holds the first results; choose another folder for the new ones")
    stored, output = archive.load(folder), output and output.absolute()
    with chdir(stored.working_folder):  # a model may open a file by a relative path
        results = _run(Study.of(**arguments | stored.arguments), output, progress)
    results.first_runs = stored.runs_like(results)
    return results
