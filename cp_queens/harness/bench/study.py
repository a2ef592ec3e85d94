"""The arguments of `bench`, checked, and with folders and patterns replaced by their files."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from cp_queens.harness.bench.best_known import BestKnown, read_best_known
from cp_queens.harness.bench.configurations import is_solver_file
from cp_queens.harness.bench.grid import Grid, Instance
from cp_queens.harness.bench.inputs import Input, find_boards, find_data, find_models
from cp_queens.harness.bench.records import instance_name
from cp_queens.inputs.queens import require_size
from cp_queens.modelling.errors import InputError, LimitError
from cp_queens.modelling.expressions import as_int
from cp_queens.questions.generate import Kind
from cp_queens.questions.over import Over, names_in
from cp_queens.solvers.registry import SolverChoice

DEFAULT_SOLVERS = {"count": ("cpsat", "sat", "backtrack", "compiled"), "solve": ("cpsat", "sat", "compiled")}
"""Solving is timed on boards so large that the reference would mostly time out."""
MAX_SIZES, MAX_WORKERS, MAX_REPEATS, MAX_BOARDS = 1000, 256, 1000, 100_000
GRID_OPTIONS = tuple(field.name for field in fields(Grid))


@dataclass(frozen=True)
class Study:
    """The fields of a study, and of its parts, are named like the arguments of `bench`, and are valid as such."""

    parts: Sequence[Grid]
    solvers: Sequence[SolverChoice | Input]
    time_limit: float
    memory_limit: float
    workers: int
    best: BestKnown

    @staticmethod
    def of(
        parts: object,
        solvers: object,
        time_limit: object,
        memory_limit: object,
        workers: object,
        best: object,
        **shared: Any,
    ) -> "Study":
        grids = [_grid(**shared | part) for part in _parts(parts)]
        known = {} if best is None else read_best_known(best)
        if isinstance(best, str | PathLike):
            grids = [_without_file(grid, Path(best)) for grid in grids]
        if known and not any(grid.data or any(model.data for model in grid.models) for grid in grids):
            raise InputError("the best known values are for data files, so they need --data")
        default = dict.fromkeys(name for grid in grids for name in DEFAULT_SOLVERS[grid.task])
        chosen = _listed(default if solvers is None else solvers)
        return Study(
            grids,
            [Input(str(each), Path(each)) if is_solver_file(each) else each for each in chosen],
            _positive("the time limit", time_limit, "seconds"),
            _positive("the memory limit", memory_limit, "MB"),
            _whole("workers", workers, MAX_WORKERS),
            known,
        )

    @property
    def files(self) -> list[Path]:
        """The files that the study names."""
        named = [each for grid in self.parts for each in (*grid.models, *grid.data, *grid.boards)]
        named += [each for each in self.solvers if isinstance(each, Input)]
        return [each.source for one in named for each in (one, *one.data) if isinstance(each.source, Path)]

    def instances(self) -> list[list[Instance]]:
        """The instances of each part."""
        grids = [grid.all_instances(self.time_limit, self.memory_limit, self.best) for grid in self.parts]
        for instance, amount in Counter(instance for grid in grids for instance in grid).most_common(1):
            if amount > 1:
                raise InputError(f"two parts have an instance with the same name: {instance_name(instance.fields)}")
        return grids


def _parts(given: object) -> list[dict[str, Any]]:
    parts = [{}] if given is None else _listed(given)
    if not parts or not all(isinstance(part, Mapping) for part in parts):
        raise InputError(f'parts must be a list of dicts, such as [{{"sizes": 8}}], not {given!r:.60}')
    if unknown := [key for part in parts for key in part if key not in GRID_OPTIONS]:
        raise InputError(f"a part has no option {unknown[0]!r}; its options are: {', '.join(GRID_OPTIONS)}")
    return [dict(part) for part in parts]


def _grid(
    *,
    task: str,
    generate: Kind | None,
    instances: int | None,
    seed: int | None,
    over: Over,
    repeats: int | None,
    **given: Any,
) -> Grid:
    if task not in tuple(DEFAULT_SOLVERS):
        raise InputError(f"the task must be count or solve, not {task!r}")
    if generate is None and (instances is not None or seed is not None):
        raise InputError("instances and seed choose random boards, so they need a kind, as in --generate blocked")
    if task == "solve" and (over is not None or given["optimal"] is not None):
        raise InputError("over and optimal say what to count, so they do not go with the task solve")
    if not isinstance(params := given["params"] or {}, Mapping):
        raise InputError(f'params must be a dict, such as {{"blocked": 20}}, not {params!r:.60}')
    data = [given["data"]] if isinstance(given["data"], Mapping) else _listed(given["data"] or ())
    models = _numbered(find_models(_listed(given["models"]) or ["queens"], with_data=not data))
    return Grid(
        task=task,
        sizes=_sizes(given["sizes"]),
        models=models,
        data=list(find_data(data, models)),
        boards=list(find_boards(_listed(given["boards"]))),
        generate=generate,
        instances=_whole("instances", 10 if instances is None else instances, MAX_BOARDS) if generate else None,
        seed=None if seed is None else as_int(seed, "the seed"),
        params=dict(params),
        place=_listed(given["place"]),
        block=_listed(given["block"]),
        where=_listed(given["where"]),
        without=_listed(given["without"]),
        over=None if over is None else names_in(over),
        optimal=given["optimal"],
        repeats=_whole("repeats", (1 if generate else 3) if repeats is None else repeats, MAX_REPEATS),
    )


def _without_file(grid: Grid, path: Path) -> Grid:
    """The file of best known values often lies among the data files, and is not one of them."""

    def others(files: Sequence[Input]) -> list[Input]:
        return [each for each in files if not (isinstance(each.source, Path) and each.source.samefile(path))]

    models = [replace(model, data=others(model.data)) for model in grid.models]
    return replace(grid, data=others(grid.data), models=models)


def _numbered(models: Iterable[Input]) -> list[Input]:
    """Each model once, and with a number where two would share a name."""
    seen, found = Counter[str](), []
    for model in {model.source: model for model in models}.values():
        seen[model.name] += 1
        found.append(model if seen[model.name] == 1 else replace(model, name=f"{model.name} ({seen[model.name]})"))
    return found


def _listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _sizes(given: object) -> list[int]:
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
