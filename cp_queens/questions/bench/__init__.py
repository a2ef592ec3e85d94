"""`bench`. A `schedule` runs a `grid` of instances on `configurations`, and keeps `records` in a `journal`."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.puzzles.queens import require_size
from cp_queens.questions.bench.configurations import configurations
from cp_queens.questions.bench.grid import Grid
from cp_queens.questions.bench.journal import open_journal
from cp_queens.questions.bench.measure import Question
from cp_queens.questions.bench.schedule import Benchmark, Schedule
from cp_queens.questions.over import Over, names_in
from cp_queens.questions.results import Interrupted

SOLVERS = {"count": ("cpsat", "sat", "backtrack", "compiled"), "solve": ("cpsat", "sat", "compiled")}
"""The default for each task. Solving is timed on boards so large that the reference would mostly time out."""
TIME_LIMIT = 60.0
MEMORY_LIMIT = 4096.0
MAX_SIZES, MAX_WORKERS, MAX_REPEATS, MAX_BOARDS = 1000, 256, 1000, 100_000


def bench(
    sizes: int | Iterable[int] = (),
    *,
    task: Literal["count", "solve"] = "count",
    solvers: Any = None,
    models: Any = "queens",
    data: Any = (),
    boards: Any = (),
    generate: str | None = None,
    instances: int | None = None,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    place: Iterable[str] = (),
    block: Iterable[str] = (),
    where: Iterable[str] = (),
    over: Over = None,
    optimal: bool | None = None,
    repeats: int | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    workers: int = 1,
    output: str | PathLike[str] | None = None,
    progress: Callable[[dict[str, Any], str | None], object] | None = None,
) -> Benchmark:
    """Time each solver on each instance, every run in a process of its own. Returns one dict for each run.

    `models` are gallery names, files, or functions. `data` are JSON files of their arguments. `generate` is a kind
    of random board, of which there are `instances`, with seeds from `seed` up. A parameter whose value is a range or a
    list is swept. `memory_limit` is in MB. The folder `output` keeps the runs, so that the same call resumes, and
    gets the report. `progress(record, disagreement)` is called after each run.
    """
    if not hasattr(os, "fork"):
        raise InputError("bench forks a process for each run, so it needs Linux or macOS; on Windows, use WSL")
    if task not in SOLVERS:
        raise InputError(f"the task must be count or solve, not {task!r}")
    if generate is None and (instances is not None or seed is not None):
        raise InputError("instances and seed choose random boards, so they need a kind, as in --generate blocked")
    if task == "solve" and (over is not None or optimal is not None):
        raise InputError("over and optimal say what to count, so they do not go with the task solve")
    first = 0 if seed is None else as_int(seed, "the seed")
    amount = _whole("instances", (10 if generate else 1) if instances is None else instances, MAX_BOARDS)
    names = None if over is None else names_in(over)
    grid = Grid(
        sizes=_sizes(sizes),
        models=list(dict.fromkeys(_listed(models))) or ["queens"],
        data=[] if data is None else [data] if isinstance(data, Mapping) else _listed(data),
        boards=_listed(boards),
        kind=generate,
        seeds=range(first, first + amount),
        params=params or {},
        place=_listed(place),
        block=_listed(block),
        where=_listed(where),
        counted={"over": names and "+".join(map(str, names)), "optimal": optimal},
    )
    question = Question(
        task,
        _positive("the time limit", time_limit, "seconds"),
        _positive("the memory limit", memory_limit, "MB"),
        names,
        optimal,
    )
    repeats = _whole("repeats", (1 if generate else 3) if repeats is None else repeats, MAX_REPEATS)
    workers = _whole("workers", workers, MAX_WORKERS)
    chosen = configurations(SOLVERS[task] if solvers is None else _listed(solvers))
    schedule = Schedule(grid.instances(), chosen, question, repeats, workers, progress)
    with open_journal(None if output is None else Path(output)) as journal:
        results = schedule.run(journal)
    if not results.complete:
        raise Interrupted(results)
    return results


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _sizes(given: Any) -> list[int]:
    sizes = given if isinstance(given, range) else _listed(given)
    if sizes[MAX_SIZES:]:
        raise LimitError(f"that is more than the limit of {MAX_SIZES} sizes")
    return sorted(set(map(require_size, sizes)))


def _whole(name: str, value: object, most: int) -> int:
    if not 1 <= (number := as_int(value, name)) <= most:
        raise InputError(f"{name} must be from 1 to {most:,}, not {number}")
    return number


def _positive(name: str, value: object, unit: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"{name} must be a positive number of {unit}, not {value!r}")
    return float(value)
