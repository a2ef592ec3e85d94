"""What a benchmark, its rows and its lines are called. A name says all that tells it from the others."""

import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import PurePath

from cp_queens.harness.bench.records import Record, grouped, size_name
from cp_queens.modelling.notation import counted, shorten

ROW = ("task", "model", "n", "board", "params")
"""The keys of a row. Random boards that differ only in their seed share one."""
MAX_NAMED = 5


def varies(records: Sequence[Record], key: str) -> bool:
    return len({record[key] for record in records}) > 1


def is_mixed(records: Sequence[Record]) -> bool:
    """Whether the runs are of different problems. Otherwise the models are alternatives, on the same instances."""
    if varies(records, "task") or varies(records, "parameter"):
        return True
    points = [set(grouped(runs, "n", "board", "params")) for runs in grouped(records, "model").values()]
    return len(points) > 1 and (any(each != points[0] for each in points) or not any(n or b for n, b, _ in points[0]))


def configurations(records: Sequence[Record]) -> dict[str, list[Record]]:
    """The runs of each solver; and of each model apart, if the models are alternatives."""
    if not varies(records, "model") or is_mixed(records):
        return {solver: runs for (solver,), runs in grouped(records, "solver").items()}
    return {f"{model} / {solver}": runs for (model, solver), runs in grouped(records, "model", "solver").items()}


def rows(records: Sequence[Record]) -> list[list[Record]]:
    groups = list(grouped(records, *ROW).values())
    return groups if is_mixed(records) else sorted(groups, key=lambda runs: runs[0]["n"])


def title(records: Sequence[Record]) -> str:
    first, mixed = records[0], is_mixed(records)
    task = {"count": "Counting the solutions of", "solve": "Solving"}[first["task"]]
    task = "Solving and counting" if varies(records, "task") else task
    models = list(dict.fromkeys(record["model"] for record in records))
    subject = ", ".join(models) if len(models) <= MAX_NAMED else f"{len(models)} models"
    if mixed:
        subject = f"{len(grouped(records, *ROW, 'seed')):,} instances of {subject}"
    details = [] if mixed else [_sizes(records), _swept(records)]
    given = shorten(", ".join(_shared_options(records)), 200)
    parts = [f"{task} {subject}{'' if mixed else _boards(records)}", *details, given and f"with {given}"]
    return ", ".join(filter(None, parts))


def _boards(records: Sequence[Record]) -> str:
    if records[0]["seed"] is not None:
        seeds = len(grouped(records, "seed"))
        return " on " + counted(seeds, f"random {records[0]['board']} board")
    files = {record["board"] for record in records if record["board"]}
    noun = {"data": "data files", "board": "boards", "file": "files"}[file_kind(records)]
    return f" on {len(files)} {noun}" if len(files) > 1 else "".join(f" on {name}" for name in files)


def _sizes(records: Sequence[Record]) -> str:
    sizes = sorted({record["n"] for record in records})
    return f"N = {sizes[0]:,}" + (f" to {sizes[-1]:,}" if len(sizes) > 1 else "") if sizes[0] else ""


def _swept(records: Sequence[Record]) -> str:
    parameter, values = records[0]["parameter"], {record["value"] for record in records}
    return "" if parameter is None else f"for {len(values)} value{'s' if len(values) > 1 else ''} of {parameter}"


def _options(record: Record) -> list[str]:
    return re.split(r", (?=\w+=(?!=))", record["params"]) if record["params"] else []


def series(records: Sequence[Record], along: str) -> list[list[Record]]:
    """Groups of runs whose instances differ only in `along`, "n" or "value", and in the seeds of random boards."""
    groups: dict[object, list[Record]] = {}
    for run in records:
        fixed = (each for each in _options(run) if along == "n" or not each.startswith(f"{run['parameter']}="))
        groups.setdefault((run["board"], *fixed), []).append(run)
    return list(groups.values())


def _shared_options(records: Sequence[Record]) -> list[str]:
    first, *others = (_options(run) for run, *_ in grouped(records, "params").values())
    return [option for option in first if all(option in each for each in others)]


def file_kind(records: Sequence[Record]) -> str:
    is_data = {record["board"] == record["data"] for record in records if record["board"]}
    return "file" if len(is_data) > 1 else "data" if True in is_data else "board"


class RowNames:
    """Leaves out what all rows share, which the title says."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._varying = {key for key in ROW if varies(records, key)}
        self._shared, self._kind = _shared_options(records), file_kind(records)
        self._parameter = None if is_mixed(records) else records[0]["parameter"]
        self._files = {model: _short_files(runs) for (model,), runs in grouped(records, "model").items()}

    def columns(self, record: Record) -> dict[str, str]:
        """A swept parameter's heading ends in =, so that it cannot be taken for another column."""
        swept = {} if self._parameter is None else {f"{self._parameter}=": str(record["value"])}
        told = {*self._shared, *(key + value for key, value in swept.items())}
        return {
            "task": record["task"] if "task" in self._varying else "",
            "model": record["model"] if "model" in self._varying else "",
            "N": str(record["n"] or ""),
            self._kind: self._files[record["model"]].get(record["board"], "") if "board" in self._varying else "",
            **swept,
            "options": ", ".join(option for option in _options(record) if option not in told),
        }

    def text(self, record: Record) -> str:
        columns = self.columns(record)
        task, file = columns.pop("task"), columns[self._kind]
        if file.startswith(columns["model"]) and sum(file in each.values() for each in self._files.values()) == 1:
            columns["model"] = ""  # "tsp12" says as much as "tsp, tsp12"
        columns["N"] = size_name(record["n"]) if "n" in self._varying else ""
        order = sorted(columns, key=lambda key: key not in ("model", self._kind))
        texts = (key + columns[key] if key.endswith("=") else columns[key] for key in order)
        return f"{task} {', '.join(filter(None, texts)) or size_name(record['n']) or record['model']}".lstrip()


def _short_files(runs: Sequence[Record]) -> dict[str, str]:
    """Without the folders that the files share, and without their ending if they all have the same."""
    names = {run["board"]: run["board"].replace("\\", "/") for run in runs if run["board"]}  # Windows has both slashes
    folders = zip(*(path.split("/")[:-1] for path in names.values()))
    shared = len(list(takewhile(lambda each: len(set(each)) == 1, folders)))
    ending = endings.pop() if len(endings := {PurePath(name).suffix for name in names}) == 1 else ""
    ending = ending if ending.lower() in (".json", ".dzn", ".param") else ""
    return {name: path.split("/", shared)[-1].removesuffix(ending) for name, path in names.items()}
